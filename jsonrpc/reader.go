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
	source    *bufio.Reader
	limit     int
	begun     bool // past the place where a byte order mark may stand
	oversized oversizedFrame
}

// oversizedFrame is what Skip needs to find the end of a frame that was too large.
type oversizedFrame struct {
	boundary frameBoundary
	complete bool
	size     int
	tail     string
}

func (f *oversizedFrame) add(piece string) {
	f.size += len(piece)
	f.tail += piece[max(0, len(piece)-sampleSize):]
	f.tail = strings.Clone(f.tail[max(0, len(f.tail)-sampleSize):])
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
	var boundary frameBoundary
	complete := false
	for !complete {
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
			r.oversized = oversizedFrame{boundary: boundary, complete: complete}
			pieces := frame.pieces()
			for _, piece := range pieces {
				r.oversized.add(piece)
			}
			head := pieces[0][:min(len(pieces[0]), sampleSize)]
			return "", &TooLargeError{Limit: r.limit, Head: strings.Clone(head)}
		}
	}
	return strings.TrimRight(frame.String(), " \t\r\n"), nil
}

// sampleSize is how much of each end of a refused frame is kept.
const sampleSize = 1 << 10

// Skip passes over the rest of the frame that Next has just refused as too large,
// so that reading can go on. It returns the frame's size and its last bytes.
func (r *Reader) Skip() (size int, tail string) {
	frame := &r.oversized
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

// skipBlanks passes over white space, and a byte order mark before the first frame.
func (r *Reader) skipBlanks() error {
	const byteOrderMark = "\xef\xbb\xbf"
	for {
		first, err := r.source.Peek(1)
		if err != nil {
			return err
		}
		if isSpace(first[0]) {
			_, _ = r.source.Discard(1) // cannot fail: the byte is buffered
			continue
		}
		mayBeMark := !r.begun && first[0] == byteOrderMark[0]
		r.begun = true
		if !mayBeMark {
			return nil
		}
		if start, _ := r.source.Peek(len(byteOrderMark)); string(start) != byteOrderMark {
			return nil
		}
		_, _ = r.source.Discard(len(byteOrderMark))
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
		b.started = true
		b.isObject = window[0] == '{'
	}
	if !b.isObject {
		if end := bytes.IndexByte(window, '\n'); end >= 0 {
			return end, true
		}
		return len(window), false
	}
	for i := 0; i < len(window); i++ {
		c := window[i]
		switch {
		case b.inString && c != '\n':
			b.inString = b.escaped || c != '"'
			b.escaped = !b.escaped && c == '\\'
			if b.inString && !b.escaped {
				i += plainLength(window[i+1:])
			}
		case c == '\n':
			if !b.mayBreakLine() {
				return i, true // the line was cut short, or is noise
			}
			b.indented = true
			b.newLine = true
		case b.newLine && c == '{' && !b.expectsElement():
			return i, true // an unclosed brace must not swallow the next message
		case isSpace(c):
			b.newLine = false
		default:
			b.previous = c
			b.newLine = false
			switch c {
			case '"':
				b.inString = true
			case '{', '[':
				b.depth++
			case '}', ']':
				b.depth--
				if b.depth == 0 {
					return i + 1, true
				}
			}
		}
	}
	return len(window), false
}

// mayBreakLine reports whether indented JSON could have a line end here. Its
// first line ends only after an opening bracket or a comma.
func (b *frameBoundary) mayBreakLine() bool {
	return !b.inString && (b.indented || strings.ContainsRune("{[,", rune(b.previous)))
}

// expectsElement reports whether an element of an array could begin here.
func (b *frameBoundary) expectsElement() bool {
	return b.depth != 1 && (b.previous == '[' || b.previous == ',')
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
