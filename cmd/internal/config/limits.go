package config

import (
	"fmt"

	"mcpcall/cmd/internal/textfile"
)

const (
	// largestFile is generous because Claude Code keeps its history in its user file.
	largestFile = 64 << 20
	// largestTOML is less, since its parser holds all of an expression at once.
	largestTOML = 2 << 20
	maxTOMLKeys = 1000 // on the way to one value

	maxValues      = 1_000_000 // in a file, down to deepestLevel
	maxServers     = 10_000
	maxEntryValues = 10_000
	maxNotes       = 100 // on one entry
)

func pastLimit(path string, line, limit int, what string) error {
	return &textfile.Error{File: path, Line: line, Cause: fmt.Sprintf("past the limit of %d %s", limit, what), Fix: "check that this is the right file, or split it"}
}

// size counts the values within n.
func (n node) size() int {
	count := len(n.children)
	for _, child := range n.children {
		count += child.size()
	}
	return count
}
