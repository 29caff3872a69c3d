package jsonrpc

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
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
	tail     string
}

func (f *refusal) add(piece string) {
	f.size += len(piece)
	f.tail += piece[max(0, len(piece)-glimpse):]
	f.tail = strings.Clone(f.tail[max(0, len(f.tail)-glimpse):])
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
	var frame Buffer
	for boundary, complete := (frameBoundary{}), false; !complete; {
		window, err := r.window()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return "", err
		}
		var length int
		length, complete = boundary.find(window)
		_, _ = frame.Write(window[:length])
		_, _ = r.source.Discard(length) // cannot fail: the bytes are buffered
		if frame.size > r.limit {
			r.refused = refusal{boundary: boundary, complete: complete}
			pieces := frame.pieces()
			for _, piece := range pieces {
				r.refused.add(piece)
			}
			return "", &TooLargeError{r.limit, strings.Clone(pieces[0][:min(len(pieces[0]), glimpse)])}
		}
	}
	return strings.TrimRight(frame.String(), " \t\r\n"), nil
}

// glimpse is how much of each end of a refused frame is kept.
const glimpse = 1 << 10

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
		frame.add(string(window[:length]))
		_, _ = r.source.Discard(length) // cannot fail: the bytes are buffered
	}
	return frame.size, frame.tail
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
	for i := 0; i < len(window); i++ {
		switch c := window[i]; {
		case b.inString && c != '\n':
			b.inString = b.escaped || c != '"'
			if b.escaped = !b.escaped && c == '\\'; b.inString && !b.escaped {
				i += plainLength(window[i+1:])
			}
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

// plainLength returns how many bytes of a string can be passed over unread.
func plainLength(text []byte) int {
	for i, c := range text {
		if c == '"' || c == '\\' || c == '\n' {
			return i
		}
	}
	return len(text)
}
