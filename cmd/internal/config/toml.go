package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/tomlwalk"
)

// tomlBuilder builds nodes from a TOML file, and refuses keys that are defined twice.
type tomlBuilder struct{ path string }

// tomlNode is a node under construction.
type tomlNode struct {
	node
	isDefined    bool // by a header or a value, not merely on the way to another key
	isArrayTable bool // a list of [[tables]]
	depth        int  // the number of keys on the way to it
	order        []*tomlNode
	byName       map[string]*tomlNode
}

func parseTOML(path, source string) (node, error) {
	if len(source) > maxTOMLBytes {
		return node{}, limitError(path, 0, maxTOMLBytes>>20, "MiB for TOML")
	}
	root := &tomlNode{node: node{kind: object, line: 1}}
	err := tomlwalk.Walk(source, root, tomlBuilder{path: path})
	if syntaxErr, ok := errors.AsType[*tomlwalk.SyntaxError](err); ok {
		return node{}, explainTOMLError(path, source, syntaxErr)
	}
	if err != nil {
		return node{}, err
	}
	return root.finish(), nil
}

// explainTOMLError names the usual causes of a syntax error in a hand-edited file.
func explainTOMLError(path, source string, err *tomlwalk.SyntaxError) error {
	offset := len(source)
	if err.Offset >= 0 {
		offset = min(err.Offset, len(source))
	}
	fileErr := &textfile.Error{File: path, Cause: err.Error()}
	fileErr.Line, fileErr.Column = textfile.Position(source, offset)

	rest := source[offset:]
	// The parser names only the first byte of a character that is not ASCII.
	found, _ := utf8.DecodeRuneInString(rest)
	mentions := func(word string) bool { return strings.Contains(err.Message, word) }
	switch {
	case isInvisible(found):
		fileErr.Cause = fmt.Sprintf("not valid TOML: an invisible character (%U)", found)
		fileErr.Fix = "replace it with a plain space"
	case strings.ContainsRune("“”„‘’", found):
		fileErr.Cause = "not valid TOML: curly quotes"
		fileErr.Fix = `retype them as plain quotes (")`
	case mentions("escape"), mentions("hex"), mentions("unicode"):
		fileErr.Cause = "not valid TOML: a single backslash in a string"
		fileErr.Fix = `double each backslash, or use single quotes, as in 'C:\Users'`
	case strings.HasPrefix(rest, "<<<<<<<"):
		fileErr.Cause = "not valid TOML: merge conflict markers"
		fileErr.Fix = "resolve the conflict"
	case strings.HasPrefix(rest, "```"):
		fileErr.Cause = "not valid TOML: a Markdown code fence"
		fileErr.Fix = "remove the lines of backticks"
	case strings.HasPrefix(rest, "{"), strings.HasPrefix(rest, ":"):
		fileErr.Fix = `this file takes TOML, not JSON: [mcp_servers.NAME], and below it command = "..."`
	}
	return fileErr
}

// Key defines the node at a dotted key.
func (b tomlBuilder) Key(table *tomlNode, key tomlwalk.Key) (*tomlNode, error) {
	n, err := b.descend(table, key)
	if err != nil {
		return nil, err
	}
	isNew := !n.isDefined && len(n.order) == 0
	switch {
	case key.Kind == tomlwalk.ArrayTableHeader && (isNew || n.isArrayTable):
		n.kind = list
		n.isArrayTable = true
		n.isDefined = true
		return b.Item(n, key.Line), nil
	case isNew, key.Kind == tomlwalk.TableHeader && !n.isDefined: // [a] may follow [a.b]
		n.isDefined = true
		return n, nil
	}
	return nil, b.definedTwice(n.name, key.Line)
}

// descend follows a dotted key from n, and adds the tables that are missing.
func (b tomlBuilder) descend(n *tomlNode, key tomlwalk.Key) (*tomlNode, error) {
	for _, name := range key.Names {
		if n.isArrayTable {
			n = n.order[len(n.order)-1]
		}
		if n.kind != object {
			return nil, b.definedTwice(n.name, key.Line)
		}
		if n.depth == maxTOMLDepth {
			return nil, limitError(b.path, key.Line, maxTOMLDepth, "levels")
		}
		n = n.member(name, key.Line)
	}
	return n, nil
}

func (b tomlBuilder) definedTwice(name string, line int) error {
	return &textfile.Error{
		File:  b.path,
		Line:  line,
		Cause: "not valid TOML: " + name + " is defined twice",
		Fix:   "keep one, or rename the other",
	}
}

// Array makes n a list.
func (tomlBuilder) Array(n *tomlNode) { n.kind = list }

// Item adds a node to a list.
func (tomlBuilder) Item(array *tomlNode, line int) *tomlNode {
	item := &tomlNode{node: node{kind: object, line: line}, depth: array.depth}
	array.order = append(array.order, item)
	return item
}

// Scalar gives n its value.
func (tomlBuilder) Scalar(n *tomlNode, value tomlwalk.Scalar) {
	n.text = value.Text
	switch value.Kind {
	case tomlwalk.String:
		n.kind = text
	case tomlwalk.Bool:
		n.kind = boolean
	default:
		n.kind = number
	}
}

// member returns the member of that name, which it adds if there is none.
func (n *tomlNode) member(name string, line int) *tomlNode {
	if child := n.byName[name]; child != nil {
		return child
	}
	if n.byName == nil {
		n.byName = map[string]*tomlNode{}
	}
	child := &tomlNode{node: node{kind: object, name: name, line: line}, depth: n.depth + 1}
	n.byName[name] = child
	n.order = append(n.order, child)
	return child
}

func (n *tomlNode) finish() node {
	for _, child := range n.order {
		n.children = append(n.children, child.finish())
	}
	return n.node
}
