package contract

import (
	"fmt"
	"strings"
)

const (
	// minFolded is how many tools must share a change for it to be reported once.
	minFolded      = 3
	maxFoldedNames = 16
)

// Fold shortens changes for a person to read. What changed alike in three or
// more tools, as after an update of the server's SDK, becomes one change at a
// path such as tools.*.annotations.openWorldHint, which names the tools.
// Breaking changes keep a line each.
func Fold(changes []Change) []Change {
	tools := map[Change][]string{}
	for _, change := range changes {
		if general, tool := generalise(change); tool != "" {
			tools[general] = append(tools[general], tool)
		}
	}
	var folded []Change
	reported := map[Change]bool{}
	for _, change := range changes {
		general, _ := generalise(change)
		names := tools[general]
		switch {
		case len(names) < minFolded:
			folded = append(folded, change)
		case !reported[general]:
			reported[general] = true
			shown := listedUpTo(names, maxFoldedNames)
			general.Message += fmt.Sprintf(" (in %d tools: %s)", len(names), shown)
			folded = append(folded, general)
		}
	}
	return folded
}

// generalise takes the tool's name out of a change within a tool.
func generalise(change Change) (general Change, tool string) {
	rest, inTools := strings.CutPrefix(change.Path, "tools.")
	if !inTools || change.Severity == Breaking {
		return Change{}, ""
	}
	end := strings.IndexByte(rest, '.')
	if strings.HasPrefix(rest, `"`) {
		end = strings.Index(rest[1:], `".`) + 2
	}
	if end < 1 || end >= len(rest) || rest[end] != '.' {
		return Change{}, ""
	}
	change.Path = "tools.*" + rest[end:]
	return change, rest[:end]
}
