package config

import (
	"slices"
	"strings"
)

// kind is a value's type, in the words that messages use.
type kind string

const (
	absent  kind = ""
	null    kind = "null"
	text    kind = "text"
	number  kind = "a number"
	boolean kind = "true or false"
	list    kind = "a list"
	object  kind = "an object"
)

// node is a value of a JSON, TOML or YAML file.
type node struct {
	kind     kind
	name     string // for an object's member
	text     string // a string's content; a number or a boolean as typed
	line     int
	children []node // in the file's order, with repeated names
}

// get returns the last member of that name, as JSON readers do.
func (n node) get(name string) node {
	for _, child := range slices.Backward(n.members()) {
		if child.name == name {
			return child
		}
	}
	return node{}
}

// texts returns the items of a list.
func (n node) texts() []string {
	var texts []string
	for _, item := range n.children {
		if n.kind == list {
			texts = append(texts, item.text)
		}
	}
	return texts
}

func (n node) members() []node {
	if n.kind != object {
		return nil
	}
	return n.children
}

func (n node) isSet() bool { return n.kind != absent && n.kind != null }

func (n node) isScalar() bool { return n.kind == text || n.kind == number || n.kind == boolean }

// canHoldMembers reports whether n is an object, or says that there is nothing: it is
// absent, null or an empty list.
func (n node) canHoldMembers() bool {
	isEmptyList := n.kind == list && len(n.children) == 0
	return n.kind == object || !n.isSet() || isEmptyList
}

// size counts the values within n.
func (n node) size() int {
	count := len(n.children)
	for _, child := range n.children {
		count += child.size()
	}
	return count
}

// lineIndex holds the offset of each newline, so that finding a line does not
// count from the top.
type lineIndex []int

func indexLines(source string) lineIndex {
	var index lineIndex
	for at := 0; ; at++ {
		next := strings.IndexByte(source[at:], '\n')
		if next < 0 {
			return index
		}
		at += next
		index = append(index, at)
	}
}

func (index lineIndex) lineAt(offset int) int {
	before, _ := slices.BinarySearch(index, offset)
	return before + 1
}
