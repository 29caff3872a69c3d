package config

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/textfile"
)

// jsonExtensions holds the first lines at which a file departs from strict JSON.
// A line is 0 if it never does so in that way.
type jsonExtensions struct{ commentLine, trailingCommaLine int }

func parseJSON(path, source string) (node, jsonExtensions, error) {
	strict, extensions, err := toStrictJSON(path, source)
	if err != nil {
		return node{}, extensions, err
	}
	if strings.TrimSpace(strict) == "" {
		return node{kind: object}, extensions, nil
	}
	if fileErr := textfile.CheckJSON(path, strict); fileErr != nil {
		explainJSONError(strict, fileErr)
		return node{}, extensions, fileErr
	}
	builder := jsonBuilder{lines: indexLines(strict)}
	top := builder.node(gjson.Parse(strict), 0)
	if builder.values > maxValues {
		return node{}, extensions, limitError(path, 0, maxValues, "values")
	}
	return top, extensions, nil
}

// explainJSONError rewords the errors that come from pasting a snippet into a file.
func explainJSONError(source string, fileErr *textfile.Error) {
	trimmed := strings.TrimSpace(source)
	switch {
	case strings.HasPrefix(trimmed, `"`):
		fileErr.Line, _ = textfile.Position(source, strings.IndexByte(source, '"'))
		fileErr.Column = 0
		fileErr.Cause = "not valid JSON: the outer braces are missing"
		fileErr.Fix = "put { before the first line and } after the last"
	case strings.Contains(fileErr.Cause, "after the end") && hasSecondObject(trimmed):
		fileErr.Cause = "not valid JSON: a second object follows the first"
		fileErr.Fix = "move its servers into the first one"
	}
}

// hasSecondObject reports whether an object follows the value that source starts with.
func hasSecondObject(source string) bool {
	raw := gjson.Parse(source).Raw // for an object, this runs to the end of source
	first := gjson.Get("["+raw, "0").Raw
	rest := strings.TrimLeft(strings.TrimPrefix(raw, first), ", \t\n")
	return strings.HasPrefix(rest, "{")
}

// toStrictJSON turns comments and trailing commas into spaces, so that the
// lines and columns of what is left are those of the file.
func toStrictJSON(path, source string) (string, jsonExtensions, error) {
	var extensions jsonExtensions
	keepFirst := func(line *int, offset int) {
		if *line == 0 {
			*line, _ = textfile.Position(source, offset)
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
			keepFirst(&extensions.commentLine, i)
			out = appendBlanks(out, rest[:length])
			i += length
			continue
		case commaInOut >= 0 && (c == '}' || c == ']'):
			keepFirst(&extensions.trailingCommaLine, commaInSource)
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

func unclosedCommentError(path, source string, offset int) error {
	fileErr := &textfile.Error{File: path, Cause: "a comment is never closed", Fix: "end it with */"}
	fileErr.Line, fileErr.Column = textfile.Position(source, offset)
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

// jsonBuilder builds nodes from valid JSON. It stops once it is past maxValues.
type jsonBuilder struct {
	lines  lineIndex
	values int // seen so far
}

func (b *jsonBuilder) node(value gjson.Result, depth int) node {
	n := node{line: b.lines.lineAt(value.Index)}
	switch value.Type {
	case gjson.Null:
		n.kind = null
	case gjson.String:
		n.kind, n.text = text, value.Str
	case gjson.Number:
		n.kind, n.text = number, value.Raw
	case gjson.True, gjson.False:
		n.kind, n.text = boolean, value.Raw
	default:
		n.kind = list
		if value.IsObject() {
			n.kind = object
		}
		value.ForEach(func(key, item gjson.Result) bool {
			b.values++
			if depth == maxJSONDepth || b.values > maxValues {
				return false
			}
			child := b.node(item, depth+1)
			if n.kind == object {
				child.name = key.Str
				child.line = b.lines.lineAt(key.Index)
			}
			n.children = append(n.children, child)
			return true
		})
	}
	return n
}
