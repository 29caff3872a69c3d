package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strconv"
	"strings"
	"time"

	"mcpcall/jsonrpc"
)

// linesInRun keeps an event of many short lines from costing many times its size.
const linesInRun = 1024

// event is a server-sent event whose data is not blank.
type event struct {
	kind, data string
	unended    bool // the stream stopped where its blank line was due
}

// eventStream reads server-sent events as the HTML standard defines them.
type eventStream struct {
	source  *bufio.Reader
	limit   int
	afterCR bool // so that a LF next is part of the same line end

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
	s.source, s.afterCR = bufio.NewReaderSize(source, 32<<10), false
}

// next returns the next event. Where the standard drops an event that lacks
// its blank line, next keeps it if the data is whole JSON.
func (s *eventStream) next() (event, error) {
	var (
		kind string
		data []string
		size int
		runs int // how many of data's first strings are lines already joined
		id   = s.lastID
	)
	finish := func(unended bool) event {
		s.lastID = id
		return event{cmp.Or(kind, "message"), strings.TrimSpace(strings.Join(data, "\n")), unended}
	}
	for {
		line, err := s.line(s.limit - size + len("data: "))
		name, value, _ := strings.Cut(strings.TrimPrefix(line, "\ufeff"), ":")
		switch value = strings.TrimPrefix(value, " "); name {
		case "event":
			kind = value
		case "data":
			if size += len(value); size > s.limit {
				return event{}, &jsonrpc.TooLargeError{Limit: s.limit}
			}
			data, size = append(data, value), size+len("\n")
			if len(data)-runs == linesInRun {
				data, runs = append(data[:runs], strings.Join(data[runs:], "\n")), runs+1
			}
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
			if jsonrpc.Validate(strings.Join(data, "\n")) == nil {
				return finish(true), nil
			}
			return event{}, err
		case line == "":
			if complete := finish(false); complete.data != "" {
				return complete, nil
			}
			kind, data, size, runs = "", nil, 0, 0
		case name == "data" && len(data) == 1 && runs == 0 && s.source.Buffered() == 0 && strings.HasPrefix(value, "{") && jsonrpc.Validate(value) == nil:
			return finish(false), nil // do not wait for a blank line that may never come
		}
	}
}

// line returns the text up to CR, LF or CRLF, or with the error what is left.
func (s *eventStream) line(limit int) (string, error) {
	var line jsonrpc.Buffer
	for size := 0; ; {
		if _, err := s.source.Peek(1); err != nil {
			return line.String(), err
		}
		window, _ := s.source.Peek(s.source.Buffered())
		if afterCR := s.afterCR; afterCR {
			if s.afterCR = false; window[0] == '\n' {
				_, _ = s.source.Discard(1) // cannot fail: the byte is buffered
				continue
			}
		}
		piece, _, ended := bytes.Cut(window, []byte("\n"))
		if before, _, isCR := bytes.Cut(piece, []byte("\r")); isCR {
			piece, ended, s.afterCR = before, true, true
		}
		if size += len(piece); size > limit {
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
