package jsontext

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpcall/jsonrpc"
)

// Kind is a JSON type, named as JSON Schema names it.
type Kind string

// The kinds of value. An absent one has the kind "".
const (
	KindObject  Kind = "object"
	KindArray   Kind = "array"
	KindString  Kind = "string"
	KindNumber  Kind = "number"
	KindBoolean Kind = "boolean"
	KindNull    Kind = "null"
)

// Node is a JSON value that has been split up once, for walks that would
// otherwise scan its text again at every level. A nil Node is an absent value.
type Node struct {
	Name     string // of a member
	text     string
	offset   int
	children []*Node
}

// Parse splits valid JSON text into nodes that share its memory. Members come
// sorted by name, and of several with one name the last is kept.
func Parse(text string) *Node {
	p := parser{text: text}
	return p.value()
}

type parser struct {
	text    string
	at      int
	pending []*Node // children of the containers that are still open
}

// value returns the next value, or nil at the end of a container or the text.
func (p *parser) value() *Node {
	for p.at < len(p.text) && isSeparator(p.text[p.at]) {
		p.at++
	}
	if p.at == len(p.text) {
		return nil
	}
	start := p.at
	p.at++
	var children []*Node
	switch p.text[start] {
	case '}', ']':
		return nil
	case '{', '[':
		children = p.children(p.text[start] == '{')
	case '"':
		for ; p.at < len(p.text) && p.text[p.at] != '"'; p.at++ {
			if p.text[p.at] == '\\' {
				p.at++
			}
		}
		p.at = min(p.at+1, len(p.text))
	default:
		for p.at < len(p.text) && strings.IndexByte(",]} \t\r\n", p.text[p.at]) < 0 {
			p.at++
		}
	}
	return &Node{text: p.text[start:p.at], offset: start, children: children}
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

func (p *parser) children(isObject bool) []*Node {
	first := len(p.pending)
	for child := p.value(); child != nil; child = p.value() {
		if isObject {
			name := child.Str()
			child = p.value()
			if child == nil {
				break
			}
			child.Name = name
		}
		p.pending = append(p.pending, child)
	}
	children := slices.Clone(p.pending[first:])
	p.pending = p.pending[:first]
	if !isObject {
		return children
	}
	slices.Reverse(children)
	byName := func(a, b *Node) int { return strings.Compare(a.Name, b.Name) }
	slices.SortStableFunc(children, byName)
	return slices.CompactFunc(children, func(a, b *Node) bool { return a.Name == b.Name })
}

// Text returns the value as it was written, or "" for an absent one.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Offset returns where the value starts in the text that was given to Parse.
func (n *Node) Offset() int { return n.offset }

// Kind returns the value's type.
func (n *Node) Kind() Kind {
	if n == nil {
		return ""
	}
	switch n.text[0] {
	case '{':
		return KindObject
	case '[':
		return KindArray
	case '"':
		return KindString
	case 't', 'f':
		return KindBoolean
	case 'n':
		return KindNull
	}
	return KindNumber
}

// Str returns what a string says, and "" for any other value.
func (n *Node) Str() string {
	if n.Kind() != KindString {
		return ""
	}
	if n.isPlain() {
		return strings.TrimSuffix(n.text[1:], `"`)
	}
	// gjson would drop the character that follows half a surrogate pair.
	var decoded string
	if json.Unmarshal([]byte(n.text), &decoded) != nil {
		return n.text
	}
	return decoded
}

// isPlain reports whether a string's text needs no decoding.
func (n *Node) isPlain() bool { return !strings.Contains(n.text, `\`) && utf8.ValidString(n.text) }

// Members returns an object's members, and nil for any other value.
func (n *Node) Members() []*Node { return n.childrenOf(KindObject) }

// Elements returns an array's elements, and nil for any other value. To
// reorder them is to reorder what Canonical writes.
func (n *Node) Elements() []*Node { return n.childrenOf(KindArray) }

func (n *Node) childrenOf(kind Kind) []*Node {
	if n.Kind() != kind {
		return nil
	}
	return n.children
}

// Get returns the member called name, or nil.
func (n *Node) Get(name string) *Node {
	members := n.Members()
	compareName := func(m *Node, name string) int { return strings.Compare(m.Name, name) }
	if i, found := slices.BinarySearchFunc(members, name, compareName); found {
		return members[i]
	}
	return nil
}

// Depth returns how many objects and arrays deep the value goes.
func (n *Node) Depth() int {
	if n.Kind() != KindObject && n.Kind() != KindArray {
		return 0
	}
	deepest := 0
	for _, child := range n.children {
		deepest = max(deepest, child.Depth())
	}
	return deepest + 1
}

// Canonical returns the one spelling that all equal values share: JSON with
// sorted keys, no white space, and only the escapes and digits that it needs.
func (n *Node) Canonical() string { return n.Indented(0) }

// Indented is Canonical with a line for each member and element, down to the
// given number of levels. A limit keeps deep values from swelling with spaces.
func (n *Node) Indented(levels int) string {
	var out strings.Builder
	out.Grow(len(n.Text()))
	n.write(&out, 0, levels)
	return out.String()
}

func (n *Node) write(out *strings.Builder, level, levels int) {
	kind := n.Kind()
	switch {
	case kind == KindObject || kind == KindArray:
		n.writeChildren(out, level, levels)
	case kind == KindNumber:
		out.WriteString(canonicalNumber(n.text))
	case kind == KindString && !n.isPlain():
		out.WriteString(jsonrpc.Quote(n.Str()))
	default:
		out.WriteString(n.Text())
	}
}

func (n *Node) writeChildren(out *strings.Builder, level, levels int) {
	spread := level < levels && len(n.children) > 0
	breakLine := func(indent int) {
		if spread {
			out.WriteByte('\n')
			for range indent {
				out.WriteString("  ")
			}
		}
	}
	out.WriteByte(n.text[0])
	for i, child := range n.children {
		if i > 0 {
			out.WriteByte(',')
		}
		breakLine(level + 1)
		if n.Kind() == KindObject {
			out.WriteString(jsonrpc.Quote(child.Name))
			out.WriteByte(':')
			if spread {
				out.WriteByte(' ')
			}
		}
		child.write(out, level+1, levels)
	}
	breakLine(level)
	out.WriteByte(n.text[len(n.text)-1])
}
