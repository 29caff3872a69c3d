package jsonrpc

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// maxDepth bounds nesting, because gjson and every walker of a schema recurse.
const maxDepth = 1000

// ErrTooDeep is what Validate and Parse return for JSON nested past the limit.
var ErrTooDeep = fmt.Errorf("JSON nested more than %d levels deep", maxDepth)

var errInvalid = errors.New("not valid JSON")

// Validate checks that text is one JSON value, nested at most 1,000 deep.
func Validate(text string) error {
	switch {
	case isTooDeep(text):
		return ErrTooDeep
	case !gjson.Valid(text):
		return errInvalid
	}
	return nil
}

func isTooDeep(text string) bool {
	if strings.Count(text, "{")+strings.Count(text, "[") <= maxDepth { // far quicker than the loop
		return false
	}
	depth := 0
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
	return depth > maxDepth
}

// Member is a name and its value as JSON text.
type Member struct {
	Name  string
	Value string
}

// Object is a JSON object that keeps its members' order and spelling.
type Object []Member

// ParseObject splits valid JSON text into members that share its memory.
// Anything but an object gives nil.
func ParseObject(text string) Object {
	i := skipSpace(text, 0)
	if i == len(text) || text[i] != '{' {
		return nil
	}
	object := make(Object, 0, 4)
	for {
		i = skipSpace(text, i+1) // past the brace or comma
		if i == len(text) || text[i] != '"' {
			return object
		}
		nameEnd := stringEnd(text, i)
		colon := skipSpace(text, nameEnd)
		start := skipSpace(text, colon+1)
		end := valueEnd(text, start)
		object = append(object, Member{gjson.Parse(text[i:nameEnd]).Str, text[start:end]})
		i = skipSpace(text, end)
		if i == len(text) || text[i] != ',' {
			return object
		}
	}
}

// Get returns the value of the member called name, or "" if there is none. Of
// several with one name the last counts, as in most JSON readers.
func (o Object) Get(name string) string {
	if i := o.index(name); i >= 0 {
		return o[i].Value
	}
	return ""
}

// Set gives the member called name a new value in its place, or appends it.
func (o *Object) Set(name, value string) {
	if i := o.index(name); i >= 0 {
		(*o)[i].Value = value
		return
	}
	*o = append(*o, Member{name, value})
}

func (o Object) index(name string) int {
	for i := len(o) - 1; i >= 0; i-- {
		if o[i].Name == name {
			return i
		}
	}
	return -1
}

// String returns o as JSON text.
func (o Object) String() string {
	size := 2
	for _, member := range o {
		size += len(member.Name) + len(member.Value) + len(`"":,`)
	}
	var text strings.Builder
	text.Grow(size)
	text.WriteByte('{')
	for i, member := range o {
		if i > 0 {
			text.WriteByte(',')
		}
		writeQuoted(&text, member.Name)
		text.WriteByte(':')
		text.WriteString(member.Value)
	}
	text.WriteByte('}')
	return text.String()
}

// Quote returns s as a JSON string, escaping only what JSON requires.
func Quote(s string) string {
	var text strings.Builder
	text.Grow(len(s) + 2)
	writeQuoted(&text, s)
	return text.String()
}

func writeQuoted(text *strings.Builder, s string) {
	text.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			text.WriteByte('\\')
			text.WriteByte(byte(r))
		case r == '\n':
			text.WriteString(`\n`)
		case r == '\r':
			text.WriteString(`\r`)
		case r == '\t':
			text.WriteString(`\t`)
		case r < ' ':
			fmt.Fprintf(text, `\u%04x`, r)
		case r < utf8.RuneSelf:
			text.WriteByte(byte(r))
		default:
			text.WriteRune(r)
		}
	}
	text.WriteByte('"')
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func skipSpace(text string, i int) int {
	for i < len(text) && isSpace(text[i]) {
		i++
	}
	return min(i, len(text))
}

// stringEnd returns the index after the string that opens at text[open].
func stringEnd(text string, open int) int {
	for i := open + 1; ; i++ {
		quote := strings.IndexByte(text[i:], '"')
		if quote < 0 {
			return len(text)
		}
		i += quote
		escaped := false
		for j := i - 1; text[j] == '\\'; j-- {
			escaped = !escaped
		}
		if !escaped {
			return i + 1
		}
	}
}

// valueEnd returns the index after the value that begins at text[start].
func valueEnd(text string, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '"':
			i = stringEnd(text, i) - 1
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == '}' || c == ']' || isSpace(c)):
			return i
		case c == '}' || c == ']':
			depth--
		}
	}
	return len(text)
}
