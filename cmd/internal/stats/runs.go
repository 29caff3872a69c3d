package stats

import (
	"cmp"
	"hash/crc32"
	"strings"
	"time"

	"mcpcall/cmd/internal/calllog"
	"mcpcall/cmd/internal/sorting"
)

const (
	minRunCalls = 3 // one retry is reasonable
	// After a longer pause it is a new attempt, or a scheduled check.
	maxPause     = 10 * time.Minute
	maxRuns      = 100
	maxArgsBytes = 200 // bytes
)

// Run is one call that was made again and again, and failed each time.
type Run struct {
	Server, Tool string
	Code         string // of the last failure
	Args         string // their start, if they were logged
	Calls        int
	From, To     time.Time // when the first and the last were sent
}

// streak is a tool's latest failures, which may grow into a run. Each tool has
// its own, so that other tools' and servers' calls in between do not matter.
type streak struct {
	Run
	argsSum uint32
	ended   time.Time // when the last call did
}

type runList struct {
	runs  []Run
	count int
}

// follow takes each record of a tool, with its failure's code.
func (l *runList) follow(row *rowTally, record calllog.Record, code string) {
	if record.Outcome == calllog.InputRequired {
		if record.Repeat == calllog.Varied { // only a call's first round says so
			l.end(row)
		}
		return
	}
	if code == "" {
		l.end(row)
		return
	}
	s := &row.streak
	sum := crc32.ChecksumIEEE([]byte(record.Args))
	if !s.continuesWith(record, code, sum) {
		l.end(row)
		s.Server = strings.Clone(record.Server)
		s.Tool = strings.Clone(record.Tool)
		s.From = record.Time
	}
	if s.Args == "" {
		s.Args = truncateArgs(record.Args)
		s.argsSum = sum
	}
	s.Calls++
	s.Code = strings.Clone(code)
	s.To = record.Time
	s.ended = record.Time.Add(record.Took)
}

func (s *streak) continuesWith(record calllog.Record, code string, argsSum uint32) bool {
	switch {
	case s.Calls == 0, record.Repeat == calllog.Varied:
		return false
	case record.Time.Sub(s.ended) > maxPause, s.To.Sub(record.Time) > maxPause:
		return false
	case s.Args != "" && record.Args != "":
		return argsSum == s.argsSum
	}
	return record.Repeat == calllog.Repeated || code == s.Code
}

func truncateArgs(args string) string {
	if len(args) > maxArgsBytes {
		args = args[:maxArgsBytes] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(args, ""))
}

// end closes a tool's streak.
func (l *runList) end(row *rowTally) {
	if run := row.streak.Run; run.Calls >= minRunCalls {
		row.Retries += run.Calls - 1
		l.count++
		l.runs = append(l.runs, run)
		if len(l.runs) >= 4*maxRuns { // pruning in batches saves sorting
			l.runs = l.longest()
		}
	}
	row.streak = streak{}
}

func (l *runList) longest() []Run {
	sorting.By(l.runs, func(a, b Run) int {
		if order := cmp.Or(b.Calls-a.Calls, b.From.Compare(a.From)); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Server, b.Server), strings.Compare(a.Tool, b.Tool))
	})
	return l.runs[:min(len(l.runs), maxRuns)]
}
