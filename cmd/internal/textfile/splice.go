package textfile

import (
	"slices"
	"strings"
	"unicode/utf16"
)

// Splice returns data with other text in place of text[start:end], where text is what
// Decode made of data. Every other byte stays, even one that Decode could not read.
func Splice(data []byte, text string, start, end int, other string) []byte {
	order := utf16Order(data)
	encode := func(part string) []byte {
		if order == nil {
			return []byte(part)
		}
		units := utf16.Encode([]rune(part))
		encoded := make([]byte, 2*len(units))
		for i, unit := range units {
			order.PutUint16(encoded[2*i:], unit)
		}
		return encoded
	}
	// Counting from the end leaves out the byte order marks, which text lacks.
	tail := len(data) - len(encode(text[end:]))
	head := tail - len(encode(text[start:end]))
	return slices.Concat(data[:head], encode(other), data[tail:])
}

// LineStart returns the offset of a line, from 1, in text that may have any kind of line end.
func LineStart(text string, line int) int {
	rest := text
	for ; line > 1; line-- {
		end := strings.IndexAny(rest, "\r\n")
		if strings.HasPrefix(rest[max(end, 0):], "\r\n") {
			end++
		}
		rest = rest[end+1:]
	}
	return len(text) - len(rest)
}
