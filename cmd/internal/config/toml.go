package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"mcpcall/cmd/internal/textfile"
)

// tomlReader builds nodes from go-toml's parser, which unlike its decoder
// gives lines, and numbers as they were typed.
type tomlReader struct {
	path   string
	lines  lineIndex
	parser unstable.Parser
}

// tomlTable is an object under construction.
type tomlTable struct {
	node
	defined bool // by a header or a value, not merely on the way to another key
	repeats bool // a list of [[tables]]
	keys    int  // on the way to it
	order   []*tomlTable
	byName  map[string]*tomlTable
}

func parseTOML(path, source string) (node, error) {
	if len(source) > largestTOML {
		return node{}, pastLimit(path, 0, largestTOML>>20, "MiB for TOML")
	}
	r := tomlReader{path: path, lines: indexLines(source)}
	r.parser.Reset([]byte(source))
	root := &tomlTable{node: node{kind: object, line: 1}}
	for current := root; r.parser.NextExpression(); {
		var err error
		if expression := r.parser.Expression(); expression.Kind == unstable.KeyValue {
			err = r.assign(current, expression)
		} else {
			current, err = r.define(root, expression)
		}
		if err != nil {
			return node{}, err
		}
	}
	if err := r.parser.Error(); err != nil {
		return node{}, r.syntaxError(source, err)
	}
	return root.finish(), nil
}

func (r *tomlReader) syntaxError(source string, err error) error {
	failure := &textfile.Error{File: r.path, Cause: "not valid TOML: " + err.Error()}
	syntax, ok := errors.AsType[*unstable.ParserError](err)
	if !ok {
		return failure
	}
	offset := len(source)
	if len(syntax.Highlight) > 0 {
		offset = cap(r.parser.Data()) - cap(syntax.Highlight)
	}
	failure.Line, failure.Column = textfile.Position(source, offset)
	rest := source[min(max(offset, 0), len(source)):]
	// The parser names only the first byte of a character that is not ASCII.
	switch found, _ := utf8.DecodeRuneInString(rest); {
	case isInvisible(found):
		failure.Cause, failure.Fix = fmt.Sprintf("not valid TOML: an invisible character (%U)", found), "replace it with a plain space"
	case strings.ContainsRune("“”„‘’", found):
		failure.Cause, failure.Fix = "not valid TOML: curly quotes", `retype them as plain quotes (")`
	case strings.Contains(syntax.Message, "escape"), strings.Contains(syntax.Message, "hex"), strings.Contains(syntax.Message, "unicode"):
		failure.Cause, failure.Fix = "not valid TOML: a single backslash in a string", `double each backslash, or use single quotes, as in 'C:\Users'`
	case strings.HasPrefix(rest, "<<<<<<<"):
		failure.Cause, failure.Fix = "not valid TOML: merge conflict markers", "resolve the conflict"
	case strings.HasPrefix(rest, "{"), strings.HasPrefix(rest, ":"):
		failure.Fix = `this file takes TOML, not JSON: [mcp_servers.NAME], and below it command = "..."`
	}
	return failure
}

// define returns the table at an expression's dotted key.
func (r *tomlReader) define(table *tomlTable, expression *unstable.Node) (*tomlTable, error) {
	var line int
	for keys := expression.Key(); keys.Next(); {
		name := string(keys.Node().Data)
		line = r.lines.lineAt(int(keys.Node().Raw.Offset))
		if table.kind != object {
			return nil, r.repeated(table.name, line)
		}
		if table.keys == maxTOMLKeys {
			return nil, pastLimit(r.path, line, maxTOMLKeys, "levels")
		}
		child := table.byName[name]
		if child == nil {
			child = &tomlTable{node: node{kind: object, name: name, line: line}, keys: table.keys + 1}
			if table.byName == nil {
				table.byName = map[string]*tomlTable{}
			}
			table.byName[name], table.order = child, append(table.order, child)
		}
		if table = child; table.repeats && !keys.IsLast() {
			table = table.order[len(table.order)-1]
		}
	}
	if expression.Kind == unstable.ArrayTable && (table.repeats || !table.defined && len(table.order) == 0) {
		item := &tomlTable{node: node{kind: object, line: line}, keys: table.keys}
		table.kind, table.repeats, table.defined, table.order = list, true, true, append(table.order, item)
		return item, nil
	}
	if table.defined || expression.Kind != unstable.Table && len(table.order) > 0 {
		return nil, r.repeated(table.name, line)
	}
	table.defined = true
	return table, nil
}

func (r *tomlReader) repeated(name string, line int) error {
	return &textfile.Error{File: r.path, Line: line, Cause: "not valid TOML: " + name + " is defined twice", Fix: "keep one, or rename the other"}
}

func (r *tomlReader) assign(parent *tomlTable, expression *unstable.Node) error {
	table, err := r.define(parent, expression)
	if err != nil {
		return err
	}
	return r.fill(table, expression.Value())
}

func (r *tomlReader) fill(table *tomlTable, value *unstable.Node) error {
	switch value.Kind {
	case unstable.InlineTable:
		for members := value.Children(); members.Next(); {
			if err := r.assign(table, members.Node()); err != nil {
				return err
			}
		}
	case unstable.Array:
		table.kind = list
		for items := value.Children(); items.Next(); {
			item := &tomlTable{node: node{kind: object, line: max(table.line, r.lines.lineAt(int(items.Node().Raw.Offset)))}, keys: table.keys}
			table.order = append(table.order, item)
			if err := r.fill(item, items.Node()); err != nil {
				return err
			}
		}
	case unstable.String:
		table.kind, table.text = text, string(value.Data)
	case unstable.Bool:
		table.kind, table.text = boolean, string(value.Data)
	default:
		table.kind, table.text = number, string(value.Data)
	}
	return nil
}

func (t *tomlTable) finish() node {
	for _, child := range t.order {
		t.children = append(t.children, child.finish())
	}
	return t.node
}
