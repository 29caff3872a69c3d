package stats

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
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
)

// WriteALogHint is for someone who has no log to give.
const WriteALogHint = "a log is written by mcpcall tap --log FILE -- COMMAND, or by --log FILE on a call, run or check"

// Logs are the files that the stats command reads.
type Logs struct {
	files   []*logFile
	streams *render.Streams
}

// logFile is a log that is named as a FILE, after --compare, or both.
type logFile struct {
	path          string // "-" is stdin
	info          fs.FileInfo
	after, before bool
}

func (f *logFile) name() string {
	if f.path == "-" {
		return "stdin"
	}
	return f.path
}

// FindLogs takes each file once, under however many names it was given. before
// has the files of --compare.
func FindLogs(streams *render.Streams, after, before []string) (*Logs, error) {
	logs := &Logs{streams: streams}
	for i, path := range slices.Concat(after, before) {
		log, err := findLog(path, streams.In)
		if err != nil {
			return nil, err
		}
		if known := logs.index(log.info); known >= 0 {
			log = logs.files[known]
		} else {
			logs.files = append(logs.files, log)
		}
		side := &log.after
		if i >= len(after) {
			side = &log.before
		}
		if *side {
			streams.Warn(log.name() + " is named twice, and counted once")
		}
		*side = true
	}
	return logs, nil
}

func (l *Logs) index(info fs.FileInfo) int {
	return slices.IndexFunc(l.files, func(log *logFile) bool { return os.SameFile(log.info, info) })
}

func findLog(path string, stdin *os.File) (*logFile, error) {
	log := &logFile{path: path}
	var err error
	if path == "-" {
		log.info, err = stdin.Stat()
	} else {
		log.info, err = os.Stat(path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, failure.Explain(textfile.SystemError(path, err)).WithHint(WriteALogHint)
	case err != nil:
		return nil, textfile.SystemError(log.name(), err)
	case log.info.IsDir():
		fix := "name the logs in it, as in " + filepath.Join(path, "*.jsonl")
		return nil, &textfile.Error{File: log.name(), Cause: "is a folder", Fix: fix}
	}
	return log, nil
}

// IsLog reports whether a file is one of the logs, or else holds a log. The latter
// is for a slip such as "--html *.jsonl".
func (l *Logs) IsLog(path string) bool {
	const sampleSize = 64 << 10
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if l.index(info) >= 0 {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // it was only read
	lines, _ := calllog.Read(io.LimitReader(file, sampleSize), func(calllog.Record) {})
	return lines.Records+lines.Newer > 0
}

// logSide is the logs on one side of a comparison.
type logSide struct {
	tally     Tally
	lines     calllog.Lines
	noRecords error // about its first file that has lines, but no record
}

func (s *logSide) count(log *logFile, lines calllog.Lines) {
	s.lines.Records += lines.Records
	s.lines.Unreadable += lines.Unreadable
	s.lines.Newer += lines.Newer
	skipped := Skipped(lines.Unreadable, lines.Newer)
	if s.noRecords != nil || lines.Records > 0 || skipped == "" {
		return
	}
	fix := "a log, as tap and --log write it, has one JSON object a line: " +
		"not indented, in no array, with numbers unquoted"
	if lines.Newer > 0 {
		fix = "use the mcpcall that wrote it"
	}
	s.noRecords = &textfile.Error{File: log.name(), Cause: "no record to read, only " + skipped, Fix: fix}
}

func (s *logSide) report() *Report {
	report := s.tally.Report()
	report.Unreadable = s.lines.Unreadable
	report.Newer = s.lines.Newer
	return report
}

// Report reads the logs. since applies to the FILEs only, as a log of before is
// older by nature. A log that is on both sides is cut in two by it.
func (l *Logs) Report(since time.Time) (*Report, error) {
	var after, before logSide
	var warnings []string
	for _, log := range l.files {
		lines, err := l.read(log, func(record calllog.Record) {
			isAfter := log.after && !record.Time.Before(since)
			if isAfter {
				after.tally.Add(record)
			}
			if log.before && (!isAfter || since.IsZero()) {
				before.tally.Add(record)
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
		if warning := skippedWarning(log, lines); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	for _, side := range []*logSide{&after, &before} {
		if side.lines.Records == 0 && side.noRecords != nil {
			return nil, side.noRecords
		}
	}
	report := after.report()
	report.Since = since
	if slices.ContainsFunc(l.files, func(log *logFile) bool { return log.before }) {
		report.Compare(before.report())
	}
	if report.Folded {
		warnings = append(warnings, FoldedNote)
	}
	for _, warning := range warnings {
		l.streams.Warn(warning)
	}
	return report, nil
}

func skippedWarning(log *logFile, lines calllog.Lines) string {
	skipped := Skipped(lines.Unreadable, lines.Newer)
	switch {
	case lines.Unreadable > 0:
		return fmt.Sprintf("%s: skipped %s; see line %d", log.name(), skipped, lines.FirstUnreadable)
	case skipped != "":
		return log.name() + ": skipped " + skipped
	}
	return ""
}

func (l *Logs) read(log *logFile, take func(calllog.Record)) (calllog.Lines, error) {
	source := l.streams.In
	if log.path != "-" {
		file, err := os.Open(log.path)
		if err != nil {
			return calllog.Lines{}, textfile.SystemError(log.path, err)
		}
		defer file.Close() //nolint:errcheck // it was only read
		source = file
	}
	lines, err := calllog.Read(source, take)
	switch {
	case errors.Is(err, calllog.ErrEndlessLine):
		return lines, failure.Explain(textfile.SystemError(log.name(), err)).WithHint(WriteALogHint)
	case err != nil:
		return lines, textfile.SystemError(log.name(), err)
	}
	return lines, nil
}
