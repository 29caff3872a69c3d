package cmd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mcpcall/cmd/internal/calllog"
	"mcpcall/cmd/internal/stats"
	"mcpcall/cmd/internal/textfile"
)

const writeALogHint = "a log is written by mcpcall tap --log FILE -- COMMAND, or by --log FILE on a call, run or check"

// logFile is a log that is named as a FILE, after --compare, or both.
type logFile struct {
	path          string
	info          fs.FileInfo
	after, before bool
}

func (f *logFile) name() string {
	if f.path == "-" {
		return "stdin"
	}
	return f.path
}

// findLogs returns each file once, under however many names it was given.
func (a *app) findLogs(after, before []string) ([]*logFile, error) {
	var logs []*logFile
	for i, path := range slices.Concat(after, before) {
		log, err := a.findLog(path)
		if err != nil {
			return nil, err
		}
		if known := slices.IndexFunc(logs, func(other *logFile) bool { return os.SameFile(other.info, log.info) }); known >= 0 {
			log = logs[known]
		} else {
			logs = append(logs, log)
		}
		side := &log.after
		if i >= len(after) {
			side = &log.before
		}
		if *side {
			a.Warn(log.name() + " is named twice, and counted once")
		}
		*side = true
	}
	return logs, nil
}

func (a *app) findLog(path string) (log *logFile, err error) {
	if log = (&logFile{path: path}); path == "-" {
		log.info, err = a.In.Stat()
	} else {
		log.info, err = os.Stat(path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, withHint(textfile.SystemError(path, err), writeALogHint)
	case err != nil:
		return nil, textfile.SystemError(log.name(), err)
	case log.info.IsDir():
		return nil, &textfile.Error{File: log.name(), Cause: "is a folder", Fix: "name the logs in it, as in " + filepath.Join(path, "*.jsonl")}
	}
	return log, nil
}

// checkExports refuses to write over a log. That includes one that is not being
// read, as after "--html *.jsonl".
func checkExports(exports []export, logs []*logFile) error {
	if len(exports) == 2 && (exports[0].path == exports[1].path || textfile.IsSame(exports[0].path, exports[1].path)) {
		return usagef("--csv and --html cannot both write to %s", exports[0].path)
	}
	for _, file := range exports {
		info, err := os.Stat(file.path)
		if file.path == "-" || err != nil || !info.Mode().IsRegular() {
			continue
		}
		if slices.ContainsFunc(logs, func(log *logFile) bool { return os.SameFile(log.info, info) }) || startsAsLog(file.path) {
			return withHint(usagef("%s %s would overwrite a call log", file.flag, file.path), "name the file to write: "+file.flag+" calls."+file.flag[2:])
		}
	}
	return nil
}

func startsAsLog(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // it was only read
	lines, _ := calllog.Read(io.LimitReader(file, 64<<10), func(calllog.Record) {})
	return lines.Records+lines.Newer > 0
}

// logSide is the logs on one side of a comparison.
type logSide struct {
	stats.Tally
	lines   calllog.Lines
	refusal error // about its first file that has lines, but no record
}

func (s *logSide) count(log *logFile, lines calllog.Lines) {
	s.lines.Records += lines.Records
	s.lines.Unreadable += lines.Unreadable
	s.lines.Newer += lines.Newer
	if skipped := stats.Skipped(lines.Unreadable, lines.Newer); s.refusal == nil && lines.Records == 0 && skipped != "" {
		fault := &textfile.Error{File: log.name(), Cause: "no record to read, only " + skipped}
		fault.Fix = "a log, as tap and --log write it, has one JSON object a line: not indented, in no array, with numbers unquoted"
		if lines.Newer > 0 {
			fault.Fix = "use the mcpcall that wrote it"
		}
		s.refusal = fault
	}
}

func (s *logSide) report() *stats.Report {
	report := s.Report()
	report.Unreadable, report.Newer = s.lines.Unreadable, s.lines.Newer
	return report
}

// readLogs applies since to the FILEs only, since a log of before is older by
// nature. A log that is on both sides is cut in two by it.
func (a *app) readLogs(logs []*logFile, since time.Time) (*stats.Report, error) {
	var after, before logSide
	var warnings []string
	for _, log := range logs {
		lines, err := a.readLog(log, func(record calllog.Record) {
			counts := log.after && !record.Time.Before(since)
			if counts {
				after.Add(record)
			}
			if log.before && (!counts || since.IsZero()) {
				before.Add(record)
			}
		})
		if err != nil {
			return nil, err
		}
		if log.after {
			after.count(log, lines)
		}
		if log.before {
			before.count(log, lines)
		}
		if skipped := stats.Skipped(lines.Unreadable, lines.Newer); lines.Unreadable > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: skipped %s; see line %d", log.name(), skipped, lines.FirstUnreadable))
		} else if skipped != "" {
			warnings = append(warnings, log.name()+": skipped "+skipped)
		}
	}
	for _, side := range []*logSide{&after, &before} {
		if side.lines.Records == 0 && side.refusal != nil {
			return nil, side.refusal
		}
	}
	report := after.report()
	report.Since = since
	if slices.ContainsFunc(logs, func(log *logFile) bool { return log.before }) {
		report.Compare(before.report())
	}
	if report.Folded {
		warnings = append(warnings, stats.FoldedNote)
	}
	for _, warning := range warnings {
		a.Warn(warning)
	}
	return report, nil
}

func (a *app) readLog(log *logFile, take func(calllog.Record)) (lines calllog.Lines, err error) {
	source := a.In
	if log.path != "-" {
		if source, err = os.Open(log.path); err != nil {
			return lines, textfile.SystemError(log.path, err)
		}
		defer source.Close() //nolint:errcheck // it was only read
	}
	if lines, err = calllog.Read(source, take); errors.Is(err, calllog.ErrEndlessLine) {
		return lines, withHint(textfile.SystemError(log.name(), err), writeALogHint)
	} else if err != nil {
		return lines, textfile.SystemError(log.name(), err)
	}
	return lines, nil
}
