package contract

import (
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/render"
)

const (
	// minFolded is how many tools must share a change for it to be reported once.
	minFolded      = 3
	maxFoldedNames = 16
)

// likeness is all that a report shows of a change, but for its tool. Changes that
// differ in their new text are therefore never folded together.
type likeness struct {
	severity            Severity
	path, message, text string
}

// Fold shortens changes for a person to read. What changed alike in three or
// more tools, as after an update of the server's SDK, becomes one change at a
// path such as tools.*.annotations.openWorldHint, which names the tools.
func Fold(changes []Change) []Change {
	keys := make([]likeness, len(changes))
	tools := map[likeness][]string{}
	for i, change := range changes {
		if key, tool := generalise(change); tool != "" {
			keys[i] = key
			tools[key] = append(tools[key], tool)
		}
	}
	var folded []Change
	reported := map[likeness]bool{}
	for i, change := range changes {
		key := keys[i]
		switch {
		case len(tools[key]) < minFolded:
			folded = append(folded, change)
		case !reported[key]:
			reported[key] = true
			folded = append(folded, foldedChange(change, key, slices.Compact(tools[key])))
		}
	}
	return folded
}

func foldedChange(first Change, key likeness, tools []string) Change {
	shown := listedUpTo(tools, maxFoldedNames)
	if first.Severity == Breaking { // each of them has callers to mend
		shown = strings.Join(tools, ", ")
	}
	first.Text = slices.Clone(first.Text)
	for i, p := range first.Text {
		if rest, isBelow := strings.CutPrefix(p.Path, first.Path); isBelow {
			first.Text[i].Path = key.path + rest
		}
	}
	first.Path = key.path
	first.Message = fmt.Sprintf("%s (in %s: %s)", key.message, render.Count(len(tools), "tool"), shown)
	return first
}

// generalise takes the tool's name out of a change within a tool.
func generalise(change Change) (key likeness, tool string) {
	rest, inTools := strings.CutPrefix(change.Path, "tools.")
	end := strings.IndexByte(rest, '.')
	if strings.HasPrefix(rest, `"`) {
		end = strings.Index(rest[1:], `".`) + 2
	}
	if !inTools || end < 1 || end >= len(rest) || rest[end] != '.' {
		return likeness{}, ""
	}
	if change.isSafeBound && len(change.Text) == 0 {
		const message = "integers gained or lost the bounds ±" + maxSafeInteger + ", which are JavaScript's own"
		return likeness{severity: Compatible, path: "tools.*", message: message}, rest[:end]
	}
	return likeness{
		severity: change.Severity,
		path:     "tools.*" + rest[end:],
		message:  change.Message,
		text:     strings.Join(change.TextLines(), "\n"),
	}, rest[:end]
}
