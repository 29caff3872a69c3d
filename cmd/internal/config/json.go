package config

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/textfile"
)

// deepestLevel is as far down as any client keeps something that matters.
const deepestLevel = 7

// liberties are the first lines at which a file departs from strict JSON.
type liberties struct{ comment, trailingComma int }

func parseJSON(path, source string) (node, liberties, error) {
	strict, taken, err := blankLiberties(path, source)
	if err != nil {
		return node{}, taken, err
	}
	trimmed := strings.TrimSpace(strict)
	if trimmed == "" {
		return node{kind: object}, taken, nil
	}
	if failure := textfile.CheckJSON(path, strict); failure != nil {
		if strings.HasPrefix(trimmed, `"`) {
			failure.Line, _ = textfile.Position(strict, strings.IndexByte(strict, '"'))
			failure.Column, failure.Cause = 0, "not valid JSON: the outer braces are missing"
			failure.Fix = "put { before the first line and } after the last"
		} else if first := gjson.Parse(trimmed); strings.Contains(failure.Cause, "after the end") && startsSecondObject(first) {
			failure.Cause, failure.Fix = "not valid JSON: a second object follows the first", "move its servers into the first one"
		}
		return node{}, taken, failure
	}
	room := maxValues
	top := jsonNode(gjson.Parse(strict), indexLines(strict), 0, &room)
	if room < 0 {
		return node{}, taken, pastLimit(path, 0, maxValues, "values")
	}
	return top, taken, nil
}

// startsSecondObject reports whether another object follows the one that
// first.Raw starts with.
func startsSecondObject(first gjson.Result) bool {
	one := gjson.Get("["+first.Raw, "0").Raw
	return strings.HasPrefix(strings.TrimLeft(strings.TrimPrefix(first.Raw, one), ", \t\n"), "{")
}

// blankLiberties turns comments and trailing commas into spaces, so that the
// lines and columns of what is left are those of the file.
func blankLiberties(path, source string) (string, liberties, error) {
	var taken liberties
	mark := func(line *int, offset int) {
		if *line == 0 {
			*line, _ = textfile.Position(source, offset)
		}
	}
	out := make([]byte, 0, len(source))
	comma, commaInSource := -1, 0 // the comma that follows the last value, if any
	var previous byte
	for i := 0; i < len(source); {
		c, rest := source[i], source[i:]
		switch {
		case c == ' ' || c == '\t' || c == '\n':
			out, i = append(out, c), i+1
			continue
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "/*"):
			length := commentLength(rest)
			if length < 0 {
				line, column := textfile.Position(source, i)
				return "", taken, &textfile.Error{File: path, Line: line, Column: column, Cause: "a comment is never closed", Fix: "end it with */"}
			}
			mark(&taken.comment, i)
			out, i = appendBlanks(out, rest[:length]), i+length
			continue
		case comma >= 0 && (c == '}' || c == ']'):
			mark(&taken.trailingComma, commaInSource)
			out[comma] = ' '
		}
		if comma = -1; c == ',' && !strings.ContainsRune("{[,:", rune(previous)) {
			comma, commaInSource = len(out), i
		}
		length := 1
		if c == '"' {
			length = stringLength(rest)
		}
		out, i, previous = append(out, rest[:length]...), i+length, c
	}
	return string(out), taken, nil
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

// jsonNode counts room down for each value, and stops below zero.
func jsonNode(value gjson.Result, lines lineIndex, level int, room *int) node {
	n := node{line: lines.lineAt(value.Index)}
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
		if n.kind = list; value.IsObject() {
			n.kind = object
		}
		value.ForEach(func(key, item gjson.Result) bool {
			if *room--; level == deepestLevel || *room < 0 {
				return false
			}
			child := jsonNode(item, lines, level+1, room)
			if n.kind == object {
				child.name, child.line = key.Str, lines.lineAt(key.Index)
			}
			n.children = append(n.children, child)
			return true
		})
	}
	return n
}
