package config

import (
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/textfile"
)

func parseJSON(path, source string) (node, textfile.JSONExtensions, error) {
	strict, extensions, err := textfile.StrictJSON(path, source)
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
