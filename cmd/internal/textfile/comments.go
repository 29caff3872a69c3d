package textfile

import (
	"strings"
	"unicode/utf8"
)

// JSONExtensions holds the first lines at which a file departs from strict JSON.
// A line is 0 if it never does so in that way.
type JSONExtensions struct{ CommentLine, TrailingCommaLine int }

// StrictJSON turns comments and trailing commas into spaces, so that the
// lines and columns of what is left are those of the file.
func StrictJSON(path, source string) (string, JSONExtensions, *Error) {
	var extensions JSONExtensions
	keepFirst := func(line *int, offset int) {
		if *line == 0 {
			*line, _ = Position(source, offset)
		}
	}
	out := make([]byte, 0, len(source))
	var previous byte // the first byte of the last token
	// Where the comma after the last value is. commaInOut is -1 if there is none.
	commaInOut, commaInSource := -1, 0
	for i := 0; i < len(source); {
		c, rest := source[i], source[i:]
		switch {
		case c == ' ' || c == '\t' || c == '\n':
			out = append(out, c)
			i++
			continue
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "/*"):
			length := commentLength(rest)
			if length < 0 {
				return "", extensions, unclosedCommentError(path, source, i)
			}
			keepFirst(&extensions.CommentLine, i)
			out = appendBlanks(out, rest[:length])
			i += length
			continue
		case commaInOut >= 0 && (c == '}' || c == ']'):
			keepFirst(&extensions.TrailingCommaLine, commaInSource)
			out[commaInOut] = ' '
		}
		commaInOut = -1
		if c == ',' && !strings.ContainsRune("{[,:", rune(previous)) {
			commaInOut, commaInSource = len(out), i
		}
		length := 1
		if c == '"' {
			length = stringLength(rest)
		}
		out = append(out, rest[:length]...)
		i += length
		previous = c
	}
	return string(out), extensions, nil
}

func unclosedCommentError(path, source string, offset int) *Error {
	fileErr := &Error{File: path, Cause: "a comment is never closed", Fix: "end it with */"}
	fileErr.Line, fileErr.Column = Position(source, offset)
	return fileErr
}

// commentLength measures the comment that source starts with; -1 if it has no end.
func commentLength(source string) int {
	if source[1] == '/' {
		line, _, _ := strings.Cut(source, "\n")
		return len(line)
	}
	inside, _, closed := strings.Cut(source[2:], "*/")
	if !closed {
		return -1
	}
	return len(inside) + len("/**/")
}

// stringLength measures the string that source starts with. One that is not
// closed ends with its line.
func stringLength(source string) int {
	for i := 1; i < len(source); i++ {
		switch source[i] {
		case '\\':
			i++
		case '"', '\n':
			return i + 1
		}
	}
	return len(source)
}

func appendBlanks(out []byte, comment string) []byte {
	for i := range len(comment) {
		if comment[i] == '\n' {
			out = append(out, '\n')
		} else if utf8.RuneStart(comment[i]) {
			out = append(out, ' ')
		}
	}
	return out
}
