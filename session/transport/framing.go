package transport

import (
	"encoding/binary"
	"errors"
	"io"
	"strings"
)

// framingSample is how much of the start of a line tells its framing.
const framingSample = 16

const butLines = ", but MCP on stdio is one line of plain JSON for each message; "

// foreignFraming names the encoding or framing of output that is no line of UTF-8, or returns "".
// It goes by the first bytes, since such output may never have the line end that a frame waits for.
func foreignFraming(start string) string {
	start = start[:min(len(start), framingSample)]
	compression := compressionOf(start)
	switch {
	case compression != "":
		return "the server compresses its output with " + compression + butLines + "turn its compression off"
	case wideEncodingOf(start) != "":
		return wideEncodingError(wideEncodingOf(start))
	case hasLengthPrefix(start):
		return "the server puts a binary length before its messages" + butLines + "make it write lines"
	case isNetstring(start):
		return "the server writes its messages as netstrings" + butLines + "make it write lines"
	}
	return ""
}

func compressionOf(start string) string {
	switch {
	case strings.HasPrefix(start, "\x1f\x8b\x08"):
		return "gzip"
	case strings.HasPrefix(start, "\x28\xb5\x2f\xfd"):
		return "zstd"
	case strings.HasPrefix(start, "x\x9c"), strings.HasPrefix(start, "x\x01"), strings.HasPrefix(start, "x\xda"):
		return "zlib"
	}
	return ""
}

// wideEncodingOf recognises a JSON object or an event stream in UTF-16 or UTF-32, in either byte order.
func wideEncodingOf(start string) string {
	for _, mark := range []string{"\xff\xfe", "\xfe\xff", "\x00\x00\xfe\xff"} {
		start = strings.TrimPrefix(start, mark)
	}
	start = strings.TrimLeft(start, "\x00")
	switch {
	case strings.HasPrefix(start, "{\x00\x00\x00\""):
		return "UTF-32"
	case strings.HasPrefix(start, "{\x00\""),
		strings.HasPrefix(start, "e\x00v\x00e\x00n\x00t"),
		strings.HasPrefix(start, "d\x00a\x00t\x00a"):
		return "UTF-16"
	}
	return ""
}

func wideEncodingError(encoding string) string {
	return "the server writes " + encoding + ", but MCP is UTF-8; set its output encoding"
}

// hasLengthPrefix looks for two or four bytes of length, or the eight of Docker's stream header.
func hasLengthPrefix(start string) bool {
	const maxLength = 1 << 24
	if len(start) > 2 && strings.HasPrefix(start[2:], `{"`) {
		return min(start[0], start[1]) < '\t'
	}
	for _, size := range []int{4, 8} {
		if len(start) > size && strings.HasPrefix(start[size:], `{"`) {
			length := []byte(start[size-4 : size])
			return min(binary.BigEndian.Uint32(length), binary.LittleEndian.Uint32(length)) < maxLength
		}
	}
	return false
}

func isNetstring(start string) bool {
	rest := strings.TrimLeft(start, "0123456789")
	return rest != start && strings.HasPrefix(rest, `:{"`)
}

// framingWatch looks at a process's output as it comes. Where that is in a foreign
// framing and stops short of a line end, a request fails unless it is answered all the same.
type framingWatch struct {
	source    io.Reader
	inbox     *inbox
	isMidLine bool
}

func (w *framingWatch) Read(buffer []byte) (int, error) {
	n, err := w.source.Read(buffer)
	if n == 0 {
		return n, err
	}
	endsLine := buffer[n-1] == '\n'
	if !w.isMidLine && !endsLine {
		problem := foreignFraming(string(buffer[:min(n, framingSample)]))
		if problem != "" {
			w.inbox.failUnlessAnswered("", errors.New(problem))
		}
	}
	w.isMidLine = !endsLine
	return n, err
}
