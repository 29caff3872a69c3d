package textfile

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"mcpcall/jsonrpc"
)

// Object is a JSON object in a file, without its comments.
type Object struct {
	Line int // where it starts
	Text string
}

// Splitter finds the JSON objects of a text that it is fed line by line. They follow
// each other or stand in an array, and may have comments and trailing commas.
type Splitter struct {
	File  string
	Limit int // of one object, in bytes
	// IsLive refuses an object whose first line could be meant as all of it. Its
	// writer would wait for an answer, while we waited for the rest.
	IsLive bool
	// IsLost is set by an error after which the next line may be in the middle of an object.
	IsLost bool

	line        int
	arrayLine   int // where the array around the objects opens, or 0
	commentLine int // likewise, for a comment that is not closed yet

	// These are about the object that is open.
	start    int    // its first line
	indent   string // what stands before it there
	pending  []byte // its earlier lines
	open     []byte // its braces and brackets that are not closed yet
	previous byte   // the first byte of its last token
}

// Next returns the objects that end on a line. After an error it returns none of them,
// since one may have ended only by a stray brace.
func (s *Splitter) Next(line string) ([]Object, *Error) {
	s.line++
	line = strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), " \t\r\n")
	trimmed := strings.TrimSpace(line)
	switch {
	case s.commentLine > 0:
	case trimmed == "" || trimmed[0] == '#':
		line = ""
	case len(s.open) == 0 && trimmed[0] == '{' && jsonrpc.Validate(line) == nil:
		return []Object{{s.line, line}}, nil
	}
	isInside := len(s.open) > 0
	objects, err := s.scan(line + "\n")
	if err != nil {
		s.IsLost = isInside || s.arrayLine > 0
		s.open = nil
		return nil, err
	}
	return objects, nil
}

func (s *Splitter) scan(line string) ([]Object, *Error) {
	var objects []Object
	from := 0 // where the latest object starts on this line
	for i, length := 0, 0; i < len(line); i += length {
		length = s.skipLength(line[i:])
		if length > 0 {
			continue
		}
		length = 1
		c := line[i]
		switch {
		case len(s.open) == 0 && c == '{':
			from = i
			s.start = s.line
			s.indent = line[:i]
			s.pending = nil
			s.open = append(s.open, c)
		case len(s.open) == 0:
			if !s.takeSeparator(c) {
				return nil, s.strayError(line[from:], c)
			}
		case c == '"':
			length = stringLength(line[i:])
			if line[i+length-1] == '\n' {
				return nil, s.brokenError(line[from:])
			}
		case c == '{' && s.open[len(s.open)-1] == '{' && s.previous != ':':
			if s.start < s.line && strings.TrimSpace(line[:i]) == "" {
				line = "" // this is the next object, so the fault is before it
			}
			return nil, s.brokenError(line[from:])
		case c == '{' || c == '[':
			s.open = append(s.open, c)
		case c == '}' || c == ']':
			if (c == '}') != (s.open[len(s.open)-1] == '{') {
				return nil, s.brokenError(line[from:])
			}
			s.open = s.open[:len(s.open)-1]
			if len(s.open) > 0 {
				break
			}
			text, err := s.strict(line[from : i+1])
			if err != nil {
				return nil, err
			}
			objects = append(objects, Object{s.start, text})
		}
		s.previous = line[i]
	}
	switch {
	case len(s.open) == 0:
	case s.IsLive && s.start == s.line && s.arrayLine == 0 && !strings.ContainsRune("{[,:", rune(s.previous)):
		return nil, s.brokenError(line[from:])
	case len(s.pending)+len(line) > s.Limit:
		return nil, &Error{File: s.File, Line: s.start, Cause: "an object is larger than the limit of " + sizeText(s.Limit)}
	default:
		s.pending = append(s.pending, line[from:]...)
	}
	return objects, nil
}

// skipLength measures the white space or comment that the rest of a line starts with.
func (s *Splitter) skipLength(rest string) int {
	switch {
	case s.commentLine > 0:
		inside, _, closed := strings.Cut(rest, "*/")
		if !closed {
			return len(rest)
		}
		s.commentLine = 0
		return len(inside) + len("*/")
	case strings.HasPrefix(rest, "/*"):
		s.commentLine = s.line
		return len("/*")
	case strings.HasPrefix(rest, "//"), rest[0] == '#' && len(s.open) == 0:
		return len(rest)
	}
	return len(rest) - len(strings.TrimLeft(rest, " \t\r\n"))
}

// takeSeparator reports whether c may stand between objects.
func (s *Splitter) takeSeparator(c byte) bool {
	switch {
	case c == '[' && s.arrayLine == 0:
		s.arrayLine = s.line
	case c == ']' && s.arrayLine > 0:
		s.arrayLine = 0
	default:
		return c == ','
	}
	return true
}

// strict returns the open object as strict JSON, given its part of the current line.
func (s *Splitter) strict(last string) (string, *Error) {
	text, _, err := StrictJSON(s.File, string(s.pending)+last)
	if err == nil {
		err = CheckJSON(s.File, text)
	}
	if err == nil {
		return text, nil
	}
	if err.Line == 1 {
		err.Column += utf8.RuneCountInString(s.indent)
	}
	err.Line = s.start + max(err.Line-1, 0)
	return "", err
}

// brokenError explains an object that cannot become valid.
func (s *Splitter) brokenError(last string) *Error {
	_, err := s.strict(last)
	return cmp.Or(err, &Error{File: s.File, Line: s.start, Cause: "not valid JSON"})
}

// strayError explains a character outside any object, given the line from its latest object on.
func (s *Splitter) strayError(last string, stray byte) *Error {
	if s.start != s.line {
		s.pending = nil
		s.start = s.line
		s.indent = ""
	}
	_, err := s.strict(last)
	// Without a column the fault is the nesting. These characters are right in other places.
	if err == nil || err.Column > 0 && strings.IndexByte(`"[]}-0123456789`, stray) >= 0 {
		const fix = "look for a brace that is missing or closes too early"
		return &Error{File: s.File, Line: s.line, Cause: "a JSON object must start here", Fix: fix}
	}
	return err
}

// End returns an error if the text has ended in the middle of something.
func (s *Splitter) End() *Error {
	switch {
	case s.commentLine > 0:
		return &Error{File: s.File, Line: s.commentLine, Cause: "a comment is never closed", Fix: "end it with */"}
	case len(s.open) > 0:
		return s.brokenError("")
	case s.arrayLine > 0:
		return &Error{File: s.File, Line: s.arrayLine, Cause: "the array is never closed", Fix: "end it with ]"}
	}
	return nil
}
