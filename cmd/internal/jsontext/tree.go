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

// Node is a JSON value that is split up once, for walks that would
// otherwise scan its text again at every level. A nil Node is an absent value.
type Node struct {
	Name       string // of a member
	text       string
	children   []*Node
	offset     uint32 // these two are small, to keep a Node within 64 bytes
	lazyLevels uint8  // above 0 for a container that is not split yet
}

// Text returns the value as it was written, or "" for an absent one.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Offset returns where the value starts in the text that was parsed.
func (n *Node) Offset() int { return int(n.offset) }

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
	return n.split()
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
	for _, child := range n.split() {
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
	spread := level < levels && len(n.split()) > 0
	breakLine := func(indent int) {
		if spread {
			out.WriteByte('\n')
			for range indent {
				out.WriteString("  ")
			}
		}
	}
	out.WriteByte(n.text[0])
	for i, child := range n.split() {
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
