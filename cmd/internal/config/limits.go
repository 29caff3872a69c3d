package config

import (
	"fmt"

	"mcpcall/cmd/internal/textfile"
)

const (
	// maxFileBytes is generous because Claude Code keeps its history in its user file.
	maxFileBytes = 64 << 20
	// maxTOMLBytes is less, since the parser holds all of an expression at once.
	maxTOMLBytes = 2 << 20
	maxYAMLBytes = 1 << 20 // whose parser takes some 250 times that
	// maxYAMLText bounds the text of a file with its aliases followed.
	maxYAMLText  = 4 << 20
	maxTOMLDepth = 1000 // keys on the way to one value
	// maxJSONDepth is as far down as any client keeps something that matters.
	maxJSONDepth = 7

	maxFolderItems = 10_000    // in a folder of config files, and below it
	maxValues      = 1_000_000 // in a file, down to maxJSONDepth
	maxServers     = 10_000
	maxEntryValues = 10_000
	maxNotes       = 100 // on one entry

	maxNamedFileBytes = 1 << 20 // an envFile, or ${file:PATH}
	// These bound what variables and named files bring in.
	maxEntryExpansion = 4 << 20
	maxFileExpansion  = 16 << 20
)

func limitError(path string, line, limit int, what string) error {
	return &textfile.Error{
		File:  path,
		Line:  line,
		Cause: fmt.Sprintf("past the limit of %d %s", limit, what),
		Fix:   "check that this is the right file, or split it",
	}
}
