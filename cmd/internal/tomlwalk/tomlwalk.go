// Package tomlwalk visits the keys and values of a TOML file in their order. Unlike
// a decoder, it gives their lines, and numbers as they were typed.
package tomlwalk

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Key is a dotted key, in a header or before an equals sign.
type Key struct {
	Kind  KeyKind
	Names []string // reused for the next key, so copy it to keep it
	Line  int
}

// KeyKind says where a key stands.
type KeyKind int

// The values of Key.Kind.
const (
	Assignment       KeyKind = iota // a.b = 1
	TableHeader                     // [a.b]
	ArrayTableHeader                // [[a.b]]
)

// Scalar is a value that is neither a table nor an array.
type Scalar struct {
	Kind ScalarKind
	Text string // a string's content; anything else as it was typed
	Line int
}

// ScalarKind is the type of a Scalar.
type ScalarKind int

// The values of Scalar.Kind.
const (
	String ScalarKind = iota
	Bool
	NumberOrDate
)

// Visitor is told what a file holds. A Place is whatever the visitor uses to stand for
// a table, an array or a value; Walk only hands it back.
type Visitor[Place any] interface {
	// Key returns the place that key names within table. An error ends the walk.
	Key(table Place, key Key) (Place, error)
	// Array says that the value at place is an array.
	Array(place Place)
	// Item returns the place of an array's next item.
	Item(array Place, line int) Place
	// Scalar gives the value at place.
	Scalar(place Place, value Scalar)
}

// SyntaxError is text that is not TOML.
type SyntaxError struct {
	Message string
	Offset  int // in bytes; -1 if the parser points at nothing, as at the end of the file
}

func (e *SyntaxError) Error() string { return "not valid TOML: " + e.Message }

// Walk visits source, whose top-level table is root. The error is the visitor's or a
// *SyntaxError. It is left to the visitor to notice a key that is defined twice.
func Walk[Place any](source string, root Place, visitor Visitor[Place]) error {
	var parser unstable.Parser
	parser.Reset([]byte(source))
	w := walker[Place]{visitor: visitor, source: source, line: 1}
	table := root
	for parser.NextExpression() {
		var err error
		switch expression := parser.Expression(); expression.Kind {
		case unstable.KeyValue:
			err = w.assignment(table, expression)
		case unstable.ArrayTable:
			table, err = visitor.Key(root, w.key(ArrayTableHeader, expression))
		default:
			table, err = visitor.Key(root, w.key(TableHeader, expression))
		}
		if err != nil {
			return err
		}
	}
	return syntaxError(&parser)
}

func syntaxError(parser *unstable.Parser) error {
	err := parser.Error()
	if err == nil {
		return nil
	}
	offset := -1
	parseErr, ok := errors.AsType[*unstable.ParserError](err)
	if ok && len(parseErr.Highlight) > 0 {
		// Highlight is a slice of the parser's data, so the capacities give its start.
		offset = cap(parser.Data()) - cap(parseErr.Highlight)
	}
	return &SyntaxError{Message: err.Error(), Offset: offset}
}

type walker[Place any] struct {
	visitor Visitor[Place]
	names   []string // the storage of Key.Names

	source       string
	offset, line int // how far lines have been counted
}

func (w *walker[Place]) key(kind KeyKind, expression *unstable.Node) Key {
	key := Key{Kind: kind, Names: w.names[:0]}
	for parts := expression.Key(); parts.Next(); {
		key.Names = append(key.Names, string(parts.Node().Data))
		key.Line = w.lineOf(parts.Node(), w.line)
	}
	w.names = key.Names
	return key
}

func (w *walker[Place]) assignment(table Place, expression *unstable.Node) error {
	key := w.key(Assignment, expression)
	place, err := w.visitor.Key(table, key)
	if err != nil {
		return err
	}
	return w.value(place, expression.Value(), key.Line)
}

func (w *walker[Place]) value(place Place, value *unstable.Node, line int) error {
	switch value.Kind {
	case unstable.InlineTable:
		for members := value.Children(); members.Next(); {
			if err := w.assignment(place, members.Node()); err != nil {
				return err
			}
		}
	case unstable.Array:
		w.visitor.Array(place)
		for items := value.Children(); items.Next(); {
			itemLine := w.lineOf(items.Node(), line)
			item := w.visitor.Item(place, itemLine)
			if err := w.value(item, items.Node(), itemLine); err != nil {
				return err
			}
		}
	default:
		scalar := Scalar{Kind: scalarKind(value.Kind), Text: string(value.Data), Line: line}
		w.visitor.Scalar(place, scalar)
	}
	return nil
}

func scalarKind(kind unstable.Kind) ScalarKind {
	switch kind {
	case unstable.String:
		return String
	case unstable.Bool:
		return Bool
	}
	return NumberOrDate
}

// lineOf returns the line of node, or fallback if the parser gives it no position.
// Nodes come in the file's order, so counting goes on from the last one.
func (w *walker[Place]) lineOf(node *unstable.Node, fallback int) int {
	offset := int(node.Raw.Offset)
	if offset <= w.offset {
		return fallback
	}
	w.line += strings.Count(w.source[w.offset:offset], "\n")
	w.offset = offset
	return w.line
}
