package stats

import (
	"math"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/calllog"
)

// Bounds for each table, since a client makes up tool names and a server codes.
const (
	maxRows       = 2000
	maxCodes      = 10_000
	maxCodesInRow = 100
	maxText       = 256 << 10 // bytes of all names, and of all codes, which escaping may multiply
)

// Tally takes records one by one. Of each it keeps only the duration.
type Tally struct {
	tools, requests tableTally
	runs            runList
	records         int
	from, to        time.Time
}

type key struct{ server, name string }

type tableTally struct {
	rows               map[key]*rowTally
	codes              int // in all its rows
	nameText, codeText int
	folded             bool
	timeline           timelineTally
}

type rowTally struct {
	Figures
	times   []time.Duration
	codes   map[string]int
	results int
	bytes   float64 // a sum that no log can overflow
	streak  streak
}

// Add counts a record.
func (t *Tally) Add(record calllog.Record) {
	t.records++
	if t.records == 1 || record.Time.Before(t.from) {
		t.from = record.Time
	}
	if record.Time.After(t.to) {
		t.to = record.Time
	}
	code := failureCode(record)
	if record.Method != "tools/call" {
		t.requests.add(key{record.Server, record.Method}, record, code)
		return
	}
	row, own := t.tools.add(key{record.Server, record.Tool}, record, code)
	if own {
		t.runs.follow(row, record, code)
	}
}

// failureCode returns "" for what is no failure.
func failureCode(record calllog.Record) string {
	switch {
	case record.Method == "server/discover":
		return "" // a refusal is how a client learns the server's era
	case record.Outcome == calllog.Failed:
		return cause(record)
	case wasAbandoned(record):
		return string(record.Outcome)
	}
	return ""
}

// wasAbandoned reports whether the client stopped waiting. The duration of such
// a call says nothing about the server.
func wasAbandoned(record calllog.Record) bool {
	return record.Outcome == calllog.Cancelled || record.Outcome == calllog.Unanswered
}

// add returns the record's row, and false if that is the one for Others.
func (t *tableTally) add(name key, record calllog.Record, code string) (row *rowTally, own bool) {
	row, own = t.row(name)
	if record.Outcome == calllog.InputRequired {
		row.Rounds++
		return row, own
	}
	row.Calls++
	t.timeline.add(record.Time, code != "")
	if code != "" {
		row.Failures++
		t.countCode(row, code, wasAbandoned(record))
	}
	if record.Outcome == calllog.Uninspected {
		row.Uninspected++
	}
	if !wasAbandoned(record) {
		row.times = append(row.times, record.Took)
	}
	if record.Bytes > 0 {
		row.results++
		row.bytes += float64(record.Bytes)
		row.MaxBytes = max(row.MaxBytes, record.Bytes)
	}
	return row, own
}

func (t *tableTally) row(name key) (row *rowTally, own bool) {
	if known := t.rows[name]; known != nil {
		return known, true
	}
	if t.rows == nil {
		t.rows = map[key]*rowTally{}
	}
	own = len(t.rows) < maxRows && t.nameText < maxText
	if !own {
		name = key{Others, Others}
		t.folded = true
	}
	row = t.rows[name]
	if row == nil {
		t.nameText += len(name.server) + len(name.name)
		row = &rowTally{codes: map[string]int{}}
		t.rows[key{strings.Clone(name.server), strings.Clone(name.name)}] = row
	}
	return row, own
}

func (t *tableTally) countCode(row *rowTally, code string, ignoreLimits bool) {
	hasRoom := len(row.codes) < maxCodesInRow && t.codes < maxCodes && t.codeText < maxText
	switch {
	case row.codes[code] > 0:
	case hasRoom || ignoreLimits:
		t.codes++
		t.codeText += len(code)
	default:
		code = Others
		t.folded = true
	}
	// Every assignment stores the key again, and code shares the memory of its line.
	row.codes[strings.Clone(code)]++
}

// Report ends the tally.
func (t *Tally) Report() *Report {
	for _, row := range t.tools.rows {
		t.runs.end(row)
	}
	return &Report{
		Tools:    t.tools.table(),
		Requests: t.requests.table(),
		Runs:     t.runs.longest(),
		RunCount: t.runs.count,
		From:     t.from,
		To:       t.to,
		Records:  t.records,
		Folded:   t.tools.folded || t.requests.folded,
	}
}

func (t *tableTally) table() Table {
	table := Table{Timeline: t.timeline.timeline()}
	answered := 0
	for _, row := range t.rows {
		answered += len(row.times)
	}
	total := rowTally{times: make([]time.Duration, 0, answered), codes: map[string]int{}}
	for name, row := range t.rows {
		table.Rows = append(table.Rows, Row{Server: name.server, Name: name.name, Figures: row.figures()})
		total.merge(row)
	}
	table.Total = total.figures()
	table.sort()
	return table
}

func (r *rowTally) merge(other *rowTally) {
	r.Calls += other.Calls
	r.Failures += other.Failures
	r.Rounds += other.Rounds
	r.Uninspected += other.Uninspected
	r.Retries += other.Retries
	r.results += other.results
	r.bytes += other.bytes
	r.MaxBytes = max(r.MaxBytes, other.MaxBytes)
	r.times = append(r.times, other.times...)
	for code, n := range other.codes {
		r.codes[code] += n
	}
}

func (r *rowTally) figures() Figures {
	figures := r.Figures
	figures.Codes = SortedCounts(r.codes)
	figures.MeanBytes = r.MaxBytes // the cap, since a huge mean may not fit an int
	if mean := math.Round(r.bytes / float64(max(r.results, 1))); mean < float64(r.MaxBytes) {
		figures.MeanBytes = int(mean)
	}
	figures.Answered = len(r.times)
	if figures.Answered > 0 {
		slices.Sort(r.times)
		figures.P50 = percentile(r.times, 50)
		figures.P95 = percentile(r.times, 95)
		figures.Max = percentile(r.times, 100)
	}
	return figures
}

// percentile goes by nearest rank, so it is always a time that a call took.
func percentile(sorted []time.Duration, percent int64) time.Duration {
	return sorted[(int64(len(sorted))*percent+99)/100-1]
}
