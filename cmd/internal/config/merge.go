package config

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/cmd/internal/variable"
)

// Merge returns one entry for each name, sorted by name. Of equal definitions it keeps
// the first file's. Where they differ, its Err names both places. It is Disabled only
// if no client starts it.
func Merge(entries []Entry) []Entry {
	sorted := ApplySwitches(entries)
	for i := range sorted {
		sorted[i].Disabled = sorted[i].IsOff()
	}
	// A switch stays only where nothing defines its name, and its Err then says so.
	for _, entry := range entries {
		if entry.switchOnly {
			sorted = append(sorted, entry)
		}
	}
	sorting.By(sorted, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	var merged []Entry
	for _, next := range sorted {
		if last := len(merged) - 1; last >= 0 && merged[last].Name == next.Name {
			merged[last] = combine(merged[last], next)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func combine(kept, next Entry) Entry {
	switch {
	case next.switchOnly && !kept.switchOnly:
		return kept
	case kept.Err != nil:
	case next.Err != nil:
		kept.Err = next.Err
	case !Same(kept, next):
		fix := "make the two the same, rename one, or choose a file with --config"
		if kept.File == next.File {
			fix = "remove one, or rename it"
		}
		cause := "it is defined differently in " + next.Place() + ": they differ in " + Difference(kept, next)
		kept.Err = kept.errorAt(kept.Line, cause, fix)
	case kept.File == next.File:
		if !next.isUnseen { // a client reads the last that it sees
			kept, next = next, kept
		}
	default:
		// Each client has fields of its own, so they are no difference, but a lock covers them all.
		kept.forwarded = slices.Concat(kept.forwarded, next.forwarded)
		kept.Fields = slices.Concat(kept.Fields, next.Fields)
		kept.otherTunings = append(slices.Clip(kept.otherTunings), clientTuning{next.Client, next.Tuning})
		if kept.OAuth.line == 0 {
			kept.OAuth = next.OAuth
		}
		kept.HeadersHelper = kept.HeadersHelper || next.HeadersHelper
	}
	kept.Disabled = kept.Disabled && next.Disabled // some client starts it
	return kept
}

// Same reports whether two entries reach the same server in the same way,
// whichever client's spelling each has.
func Same(a, b Entry) bool { return Difference(a, b) == "" }

// Difference names the first part in which two entries are not the Same, or is "".
// It quotes no value, since that may be a secret.
func Difference(a, b Entry) string {
	if a.Transport != b.Transport && !a.Detect && !b.Detect {
		return "its transport"
	}
	ofA, ofB := a.definition(), b.definition()
	for i := range min(len(ofA), len(ofB)) { // both end in the same part
		switch {
		case ofA[i] == ofB[i]:
		case ofA[i].Name == ofB[i].Name, !slices.ContainsFunc(ofB, ofA[i].hasName):
			return ofA[i].Name
		default:
			return ofB[i].Name
		}
	}
	if a.Root != b.Root && (a.needsRoot() || b.needsRoot()) {
		return "the folder that its paths start from"
	}
	return ""
}

// Fingerprint is equal for entries that are the Same, and for few others.
func (e Entry) Fingerprint() string {
	var texts []string
	for _, each := range e.definition() {
		texts = append(texts, each.Name, each.Value)
	}
	return strings.Join(texts, "\x00")
}

// part is one thing that an entry says, under the name that a message gives it.
type part struct{ Name, Value string }

func (p part) hasName(other part) bool { return p.Name == other.Name }

// definition returns the parts of the entry that Same compares, in one spelling.
func (e Entry) definition() []part {
	parts := []part{{"its URL", e.normalize(e.URL)}}
	for i, word := range e.Command {
		name := "its command"
		if i > 0 {
			name = "argument " + strconv.Itoa(i)
		}
		parts = append(parts, part{name, e.normalize(word)})
	}
	var settings []part
	for _, setting := range e.Env {
		settings = append(settings, part{"the variable " + setting.Name, "=" + e.normalize(setting.Value)})
	}
	for _, name := range e.unset {
		settings = append(settings, part{"the variable " + name, ""})
	}
	for _, header := range e.Headers {
		settings = append(settings, part{"the header " + strings.ToLower(header.Name), e.normalize(header.Value)})
	}
	sorting.By(settings, func(a, b part) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Value, b.Value))
	})
	dir := e.normalize(e.Dir)
	if dir == "." || dir == "${workspaceFolder}" {
		dir = ""
	}
	return slices.Concat(parts, settings, []part{{"its envFile", e.normalize(e.EnvFile)}, {"its working folder", dir}})
}

// normalize writes each environment variable as ${NAME}, and gives the home folder and
// the project's one name each.
func (e Entry) normalize(value string) string {
	const spellings = clients.PlainSyntax | clients.EnvSyntax | clients.BraceSyntax | clients.BareSyntax |
		clients.EditorSyntax | clients.SecretsSyntax
	var out strings.Builder
	copied := 0
	for found := range variable.References(value) {
		isProjectDir := found.Name == e.Format().ProjectDirVariable && found.Fallback == "."
		if found.IsFile || found.HasFallback && !isProjectDir || !found.Syntax.In(spellings) {
			continue
		}
		name := found.Name
		isEditors := found.Syntax == clients.EditorSyntax
		switch {
		case isEditors && name == "userHome":
			name = "HOME"
		case isEditors && name == "workspaceRoot", name == e.Format().ProjectDirVariable:
			name = "workspaceFolder"
		}
		spelt := "${" + name + "}"
		if isEditors && (name == "/" || name == "pathSeparator") {
			spelt = "/"
		}
		out.WriteString(value[copied:found.Start] + spelt)
		copied = found.End
	}
	return out.String() + value[copied:]
}

// needsRoot reports whether the entry names something in its workspace.
func (e Entry) needsRoot() bool {
	words := append([]string{e.Dir, e.EnvFile}, e.Command...)
	for _, setting := range e.Env {
		words = append(words, setting.Value)
	}
	return slices.ContainsFunc(words, func(word string) bool {
		if strings.Contains(word, "${workspace") || clients.MentionsProjectDir(word) {
			return true
		}
		path := within(e.Root, word)
		_, err := os.Stat(path)
		return word != "" && path != word && err == nil
	})
}
