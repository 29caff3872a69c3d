package calllog

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

const (
	maxRecordBytes = 1 << 20   // a longer line is skipped
	maxLineBytes   = 256 << 20 // past this, it may never end
	recordOpening  = `{"version":`
)

// ErrEndlessLine is what Read returns for a stream that does not come in lines.
var ErrEndlessLine = errors.New("a line is longer than the limit of 256 MiB")

// Lines counts what a log held. Blank lines are not counted.
type Lines struct {
	Records         int
	Unreadable      int // torn, or not ours
	Newer           int // records of a later Version
	FirstUnreadable int // its line number
}

// Read passes each record of a log to take, and skips every other line. A
// record's strings share the memory of its line, so take copies those it keeps.
func Read(source io.Reader, take func(Record)) (Lines, error) {
	var counts Lines
	var lines lineSplitter
	try := func(text string) bool {
		record, version := parseRecord(text)
		switch {
		case version == 0:
			return false
		case version > Version:
			counts.Newer++
		default:
			counts.Records++
			take(record)
		}
		return true
	}
	// A writer that dies in mid-line leaves the next one's record stuck to it.
	tryJoined := func(line string) bool {
		start := strings.LastIndex(line, recordOpening)
		if start <= 0 {
			return false
		}
		firstOK := try(trim(line[:start]))
		secondOK := try(line[start:])
		return firstOK && secondOK
	}
	scanner := bufio.NewScanner(asUTF8(source))
	scanner.Buffer(make([]byte, 64<<10), maxRecordBytes)
	scanner.Split(lines.split)
	for scanner.Scan() {
		line := trim(scanner.Text())
		if line == "" {
			continue
		}
		if readable := try(line) || tryJoined(line); !readable {
			counts.Unreadable++
			counts.FirstUnreadable = cmp.Or(counts.FirstUnreadable, lines.number)
		}
	}
	return counts, scanner.Err()
}

// trim also drops a byte order mark, which joined files have in the middle too.
func trim(line string) string {
	return strings.TrimSpace(strings.TrimLeft(line, "\ufeff"))
}

// asUTF8 decodes UTF-16, which is what PowerShell's > makes of a log.
func asUTF8(source io.Reader) io.Reader {
	buffered := bufio.NewReader(source)
	start, _ := buffered.Peek(2) // a lasting error comes again with the next read
	switch string(start) {
	case "\xff\xfe", "{\x00":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(buffered)
	case "\xfe\xff", "\x00{":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(buffered)
	}
	return buffered
}

// lineSplitter ends lines at LF, CRLF or CR, and holds no more than one record.
type lineSplitter struct {
	number  int  // of the last line
	afterCR bool // the last line ended in one
	dropped int  // bytes of the line at hand
}

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start := 0
	if s.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	end := lineEnd(data[start:])
	switch {
	case end >= 0:
		line = data[start : start+end]
		advance = start + end + 1
	case atEOF && len(data)+s.dropped > 0:
		line = data[start:]
		advance = len(data)
	case len(data) < maxRecordBytes:
		return 0, nil, nil
	default:
		s.afterCR = false
		s.dropped += len(data)
		if s.dropped > maxLineBytes {
			return 0, nil, ErrEndlessLine
		}
		return len(data), nil, nil
	}
	if s.dropped > 0 {
		line = []byte("too long") // a placeholder, which Read counts as unreadable
	}
	*s = lineSplitter{number: s.number + 1, afterCR: end >= 0 && data[advance-1] == '\r'}
	return advance, line, nil
}

// lineEnd returns the index of the first CR or LF, or -1. It searches in windows,
// so that a file without one of the two is not read to the buffer's end for each line.
func lineEnd(data []byte) int {
	const size = 512
	for start := 0; start < len(data); start += size {
		window := data[start:min(start+size, len(data))]
		feed := bytes.IndexByte(window, '\n')
		if feed >= 0 {
			window = window[:feed]
		}
		if end := bytes.IndexByte(window, '\r'); end >= 0 {
			return start + end
		}
		if feed >= 0 {
			return start + feed
		}
	}
	return -1
}
