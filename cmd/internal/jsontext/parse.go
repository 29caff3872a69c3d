package jsontext

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/sorting"
)

// maxLazyLevels bounds how often a lazy tree scans one byte, which is once for
// each lazy level above it. Deeper values are split in one pass.
const maxLazyLevels = 16

// Parse splits valid JSON text into nodes that share its memory. Members come
// sorted by name, and of several with one name the last is kept.
func Parse(text string) *Node {
	p := parser{text: text}
	return p.value()
}

// ParseLazily is Parse for a caller that reads little of the text. It splits an
// object or array when that is first read, so the nodes are for one goroutine.
func ParseLazily(text string) *Node {
	p := parser{text: text, lazyLevels: maxLazyLevels}
	return p.value()
}

// split returns a container's children.
func (n *Node) split() []*Node {
	if n.lazyLevels > 0 {
		p := parser{text: n.text, at: 1, offset: n.Offset(), lazyLevels: n.lazyLevels - 1}
		n.children = p.children(n.Kind() == KindObject)
		n.lazyLevels = 0
	}
	return n.children
}

type parser struct {
	text       string
	at         int
	offset     int     // of text within the whole
	lazyLevels uint8   // above 0, containers are left to be split later
	pending    []*Node // children of the containers that are still open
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
	var lazyLevels uint8
	switch p.text[start] {
	case '}', ']':
		return nil
	case '{', '[':
		lazyLevels = p.lazyLevels
		if lazyLevels > 0 {
			p.skipContainer()
		} else {
			children = p.children(p.text[start] == '{')
		}
	case '"':
		p.skipString()
	default:
		for p.at < len(p.text) && strings.IndexByte(",]} \t\r\n", p.text[p.at]) < 0 {
			p.at++
		}
	}
	return &Node{
		text:       p.text[start:p.at],
		children:   children,
		offset:     uint32(p.offset + start),
		lazyLevels: lazyLevels,
	}
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

// skipString moves past the end of the string that has just been opened.
func (p *parser) skipString() {
	at := p.at
	for ; at < len(p.text) && p.text[at] != '"'; at++ {
		if p.text[at] == '\\' {
			at++
		}
	}
	p.at = min(at+1, len(p.text))
}

// skipContainer moves past the end of the container that has just been opened.
func (p *parser) skipContainer() {
	for depth := 1; depth > 0 && p.at < len(p.text); {
		c := p.text[p.at]
		p.at++
		switch c {
		case '"':
			p.skipString()
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
}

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
	sorting.By(children, byName)
	return slices.CompactFunc(children, func(a, b *Node) bool { return a.Name == b.Name })
}
