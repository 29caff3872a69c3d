// Package textfile reads the files that people write, however their editor or
// shell saved them, and says where they are wrong.
package textfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Error is a mistake in an input file.
type Error struct {
	File         string
	Line, Column int // from 1; 0 where unknown
	Cause        string
	Fix          string // what to try, if known
	Err          error  // the system's error, if it was one
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place += fmt.Sprintf(", line %d", e.Line)
	}
	if e.Column > 0 {
		place += fmt.Sprintf(", column %d", e.Column)
	}
	return place + ": " + e.Cause
}

func (e *Error) Unwrap() error { return e.Err }

// SystemError describes a failure to read or write a file.
func SystemError(file string, err error) *Error {
	cause := err
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		cause = pathError.Err
	}
	text := cause.Error()
	if errors.Is(cause, fs.ErrNotExist) {
		text = "no such file or directory" // Windows has several sentences for it
	}
	return &Error{File: file, Cause: text, Err: err}
}

// Read returns a file's text as UTF-8. It refuses more than limit bytes.
func Read(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", SystemError(path, err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	return ReadFrom(path, file, limit)
}

// ReadFrom is Read for a stream, which errors call name.
func ReadFrom(name string, source io.Reader, limit int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(source, int64(limit)+1))
	switch {
	case err != nil:
		return "", SystemError(name, err)
	case len(data) > limit:
		return "", &Error{File: name, Cause: "larger than the limit of " + sizeText(limit)}
	}
	return Decode(name, data)
}

func sizeText(bytes int) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d bytes", bytes)
}

// Decode reads UTF-8 with or without a byte order mark, and UTF-16 as PowerShell writes it.
func Decode(name string, data []byte) (string, error) {
	if order := utf16Order(data); order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	text := strings.TrimLeft(string(data), "\ufeff")
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return text, nil
	}
	offset := 0
	for i, r := range text {
		offset = i
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], string(r)) {
			break
		}
	}
	line, column := Position(text, offset)
	return "", &Error{File: name, Line: line, Column: column, Cause: "not UTF-8 or UTF-16 text", Fix: "save it as UTF-8"}
}

func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2 || len(data)%2 != 0:
		return nil
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}

// ScanLines is bufio.ScanLines for lines that go to Decode: it also finds their
// ends in UTF-16.
func ScanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if len(data) == 1 && !atEOF {
		return 0, nil, nil // too little to tell the encoding
	}
	order := utf16Order(data[:min(len(data), 2)])
	if order == nil {
		return bufio.ScanLines(data, atEOF)
	}
	for end := 2; end <= len(data); end += 2 {
		if order.Uint16(data[end-2:]) == '\n' {
			return end, data[:end], nil
		}
	}
	if atEOF {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// Position returns the line and column, from 1, of a byte offset in text.
func Position(text string, offset int) (line, column int) {
	before := text[:min(max(offset, 0), len(text))]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[lineStart:]) + 1
}

// UnixLines turns Windows and old Mac line ends into newlines.
func UnixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
