package jsonrpc

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
)

// TooLargeError reports a frame past a Reader's limit.
type TooLargeError struct {
	Limit int    // in bytes
	Head  string // the frame's first bytes, where a Reader refused it
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("a message is larger than the limit of %d bytes", e.Limit)
}

// Reader cuts a stream into frames. A frame is normally one line. Because
// peers forget newlines and indent their JSON, a frame that opens with a brace
// ends at the matching brace instead.
type Reader struct {
	source  *bufio.Reader
	limit   int
	begun   bool
	refused refusal
}

// refusal is what Skip needs to find the end of a frame that was too large.
type refusal struct {
	boundary frameBoundary
	complete bool
	size     int
	tail     []byte
}

func (f *refusal) add(piece []byte) {
	f.size += len(piece)
	f.tail = append(f.tail, piece[max(0, len(piece)-glimpse):]...)
	f.tail = f.tail[max(0, len(f.tail)-glimpse):]
}

// NewReader returns a Reader that refuses frames of more than limit bytes.
func NewReader(source io.Reader, limit int) *Reader {
	return &Reader{source: bufio.NewReaderSize(source, 64<<10), limit: limit}
}

// Next returns the next frame that is not blank, without the white space
// around it. It need not be JSON. After the last frame it returns io.EOF.
func (r *Reader) Next() (string, error) {
	if err := r.skipBlanks(); err != nil {
		return "", err
	}
	var (
		boundary frameBoundary
		pieces   [][]byte
		size     int
	)
	for {
		window, err := r.window()
		if errors.Is(err, io.EOF) {
			return join(pieces, nil, size), nil
		}
		if err != nil {
			return "", err
		}
		length, complete := boundary.find(window)
		_, _ = r.source.Discard(length) // cannot fail: the bytes are buffered
		if size += length; size > r.limit {
			pieces = append(pieces, window[:length])
			r.refused = refusal{boundary: boundary, complete: complete}
			for _, piece := range pieces {
				r.refused.add(piece)
			}
			return "", &TooLargeError{r.limit, head(pieces)}
		}
		if complete {
			return join(pieces, window[:length], size), nil
		}
		pieces = append(pieces, bytes.Clone(window))
	}
}

// glimpse is how much of each end of a refused frame is kept.
const glimpse = 1 << 10

func head(pieces [][]byte) string {
	var start []byte
	for _, piece := range pieces {
		start = append(start, piece[:min(len(piece), glimpse-len(start))]...)
	}
	return string(start)
}

// Skip passes over the rest of the frame that Next has just refused as too large,
// so that reading can go on. It returns the frame's size and its last bytes.
func (r *Reader) Skip() (size int, tail string) {
	frame := &r.refused
	for !frame.complete {
		window, err := r.window()
		if err != nil {
			break
		}
		var length int
		length, frame.complete = frame.boundary.find(window)
		frame.add(window[:length])
		_, _ = r.source.Discard(length) // cannot fail: the bytes are buffered
	}
	return frame.size, string(frame.tail)
}

// window returns the bytes at hand, and waits only if there are none.
func (r *Reader) window() ([]byte, error) {
	if _, err := r.source.Peek(1); err != nil {
		return nil, err
	}
	return r.source.Peek(r.source.Buffered())
}

func (r *Reader) skipBlanks() error {
	const byteOrderMark = "\xef\xbb\xbf"
	for {
		first, err := r.source.Peek(1)
		if err != nil {
			return err
		}
		skip := 1
		if !isSpace(first[0]) {
			if r.begun || first[0] != byteOrderMark[0] {
				r.begun = true
				return nil
			}
			r.begun = true
			if start, _ := r.source.Peek(len(byteOrderMark)); string(start) != byteOrderMark {
				return nil
			}
			skip = len(byteOrderMark)
		}
		_, _ = r.source.Discard(skip) // cannot fail: the bytes are buffered
	}
}

// join makes one string of a frame's pieces. For a very large frame it hands
// the copied pieces back as it goes, so that memory peaks near one copy.
func join(pieces [][]byte, last []byte, size int) string {
	const releaseEvery = 16 << 20
	var frame strings.Builder
	frame.Grow(size)
	released := 0
	for i, piece := range pieces {
		frame.Write(piece)
		pieces[i] = nil
		if frame.Len()-released >= releaseEvery {
			released = frame.Len()
			debug.FreeOSMemory()
		}
	}
	frame.Write(last)
	return strings.TrimRight(frame.String(), " \t\r\n")
}

// frameBoundary finds where a frame ends, over as many reads as that takes.
type frameBoundary struct {
	started  bool
	isObject bool
	depth    int
	inString bool
	escaped  bool
	previous byte // the last byte outside a string that is not white space
	indented bool // the object has gone on past a line end
	newLine  bool // the next byte is the first of a line
}

// find returns how many bytes of window belong to the frame, and whether it
// ends there.
func (b *frameBoundary) find(window []byte) (length int, complete bool) {
	if !b.started {
		b.started, b.isObject = true, window[0] == '{'
	}
	if !b.isObject {
		if end := bytes.IndexByte(window, '\n'); end >= 0 {
			return end, true
		}
		return len(window), false
	}
	for i, c := range window {
		switch {
		case b.inString && c != '\n':
			b.inString = b.escaped || c != '"'
			b.escaped = !b.escaped && c == '\\'
		case c == '\n':
			// A first line that stops anywhere else was cut short, or is noise.
			if b.inString || !b.indented && !strings.ContainsRune("{[,", rune(b.previous)) {
				return i, true
			}
			b.indented, b.newLine = true, true
		case b.newLine && c == '{' && (b.depth == 1 || b.previous != '[' && b.previous != ','):
			return i, true // an unclosed brace must not swallow the next message
		case isSpace(c):
			b.newLine = false
		default:
			b.previous, b.newLine = c, false
			switch c {
			case '"':
				b.inString = true
			case '{', '[':
				b.depth++
			case '}', ']':
				if b.depth--; b.depth == 0 {
					return i + 1, true
				}
			}
		}
	}
	return len(window), false
}
