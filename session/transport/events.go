package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"mcpcall/jsonrpc"
)

// linesInRun is how many data lines are joined at a time, so that an event of
// many short lines does not take many times its size in memory.
const linesInRun = 1024

// event is a server-sent event whose data is not blank.
type event struct {
	kind, data   string
	unterminated bool // the stream stopped where its blank line was due
}

// eventStream reads server-sent events as the HTML standard defines them.
type eventStream struct {
	source  *bufio.Reader
	limit   int
	afterCR bool // so that a LF next is part of the same line end
	isCut   bool // the body has ended in good order, but in the middle of an event

	// What resuming needs. It outlives a connection; see reset.
	lastID string
	retry  time.Duration
}

func newEventStream(source io.Reader, limit int) *eventStream {
	stream := &eventStream{limit: limit}
	stream.reset(source)
	return stream
}

func (s *eventStream) reset(source io.Reader) {
	s.source = bufio.NewReaderSize(source, 32<<10)
	s.afterCR = false
}

// eventData collects the data lines of one event.
type eventData struct {
	parts []string // runs of joined lines, then single lines
	runs  int      // how many of the parts are runs
	lines int
	size  int // with a line end after each line
}

func (d *eventData) add(line string) {
	d.parts = append(d.parts, line)
	d.lines++
	d.size += len(line) + len("\n")
	if len(d.parts)-d.runs == linesInRun {
		run := strings.Join(d.parts[d.runs:], "\n")
		d.parts = append(d.parts[:d.runs], run)
		d.runs++
	}
}

func (d *eventData) text() string { return strings.Join(d.parts, "\n") }

// next returns the next event. Where the standard drops an event that lacks
// its blank line, next keeps it if the data is whole JSON.
func (s *eventStream) next() (event, error) {
	var (
		kind string
		data eventData
		id   = s.lastID
	)
	finish := func(unterminated bool) event {
		s.lastID = id
		return event{
			kind:         cmp.Or(kind, "message"),
			data:         strings.TrimSpace(data.text()),
			unterminated: unterminated,
		}
	}
	for {
		line, err := s.line(s.limit - data.size + len("data: "))
		name, value, _ := strings.Cut(strings.TrimPrefix(line, "\ufeff"), ":")
		value = strings.TrimPrefix(value, " ")
		switch name {
		case "event":
			kind = value
		case "data":
			if data.size+len(value) > s.limit {
				return event{}, &jsonrpc.TooLargeError{Limit: s.limit}
			}
			data.add(value)
		case "id":
			if err == nil && !strings.Contains(value, "\x00") {
				id = value
			}
		case "retry":
			if milliseconds, err := strconv.ParseUint(value, 10, 32); err == nil {
				s.retry = time.Duration(milliseconds) * time.Millisecond
			}
		}
		switch {
		case err != nil:
			if jsonrpc.Validate(data.text()) == nil {
				return finish(true), nil
			}
			s.isCut = data.lines > 0 && errors.Is(err, io.EOF)
			return event{}, err
		case line == "":
			if complete := finish(false); complete.data != "" {
				return complete, nil
			}
			kind = ""
			data = eventData{}
		case name == "data" && data.lines == 1 && s.source.Buffered() == 0 && isJSONObject(value):
			return finish(false), nil // do not wait for a blank line that may never come
		}
	}
}

func isJSONObject(text string) bool {
	return strings.HasPrefix(text, "{") && jsonrpc.Validate(text) == nil
}

// line returns the text up to CR, LF or CRLF, or with the error what is left.
func (s *eventStream) line(limit int) (string, error) {
	var line jsonrpc.Buffer
	size := 0
	for {
		if _, err := s.source.Peek(1); err != nil {
			return line.String(), err
		}
		window, _ := s.source.Peek(s.source.Buffered())
		endsCRLF := s.afterCR && window[0] == '\n'
		s.afterCR = false
		if endsCRLF {
			_, _ = s.source.Discard(1) // cannot fail: the byte is buffered
			continue
		}
		piece, _, ended := bytes.Cut(window, []byte("\n"))
		if before, _, isCR := bytes.Cut(piece, []byte("\r")); isCR {
			piece = before
			ended = true
			s.afterCR = true
		}
		size += len(piece)
		if size > limit {
			return "", &jsonrpc.TooLargeError{Limit: s.limit}
		}
		_, _ = line.Write(piece)
		if !ended {
			_, _ = s.source.Discard(len(piece))
			continue
		}
		_, _ = s.source.Discard(len(piece) + 1)
		return line.String(), nil
	}
}
