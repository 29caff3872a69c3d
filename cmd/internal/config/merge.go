package config

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/clients"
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
	slices.SortStableFunc(sorted, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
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
		kept.Err = kept.errorAt(kept.Line, "it is defined differently in "+next.Place(), fix)
	case kept.File == next.File:
		kept, next = next, kept // a client reads the last
	default:
		// Each client has fields of its own, so they are no difference, but a lock covers them all.
		kept.forwarded = slices.Concat(kept.forwarded, next.forwarded)
		kept.Fields = slices.Concat(kept.Fields, next.Fields)
		kept.otherTunings = append(slices.Clip(kept.otherTunings), clientTuning{next.Client, next.Tuning})
		kept.HeadersHelper = kept.HeadersHelper || next.HeadersHelper
	}
	kept.Disabled = kept.Disabled && next.Disabled // some client starts it
	return kept
}

// Same reports whether two entries reach the same server in the same way,
// whichever client's spelling each has.
func Same(a, b Entry) bool {
	sameTransport := a.Transport == b.Transport || a.Detect || b.Detect
	sameFolder := a.Root == b.Root || !a.needsRoot() && !b.needsRoot()
	return sameTransport && sameFolder && slices.Equal(a.definition(), b.definition())
}

// Fingerprint is equal for entries that are the Same, and for few others.
func (e Entry) Fingerprint() string { return strings.Join(e.definition(), "\x00") }

// definition returns the parts of the entry that Same compares, in one spelling.
func (e Entry) definition() []string {
	var settings []string
	for _, setting := range e.Env {
		settings = append(settings, "env "+setting.Name+"="+normalizeVariables(setting.Value))
	}
	for _, header := range e.Headers {
		name := strings.ToLower(header.Name)
		settings = append(settings, "header "+name+"="+normalizeVariables(header.Value))
	}
	for _, name := range e.unset {
		settings = append(settings, "unset "+name)
	}
	slices.Sort(settings)
	dir := normalizeVariables(e.Dir)
	if dir == "." || dir == "${workspaceFolder}" {
		dir = ""
	}
	parts := []string{
		normalizeVariables(e.URL),
		dir,
		normalizeVariables(e.EnvFile),
		strconv.Itoa(len(e.Command)),
	}
	for _, word := range e.Command {
		parts = append(parts, normalizeVariables(word))
	}
	return append(parts, settings...)
}

// normalizeVariables writes each environment variable as ${NAME}.
func normalizeVariables(value string) string {
	const otherSpellings = clients.EnvSyntax | clients.BraceSyntax | clients.BareSyntax
	var out strings.Builder
	copied := 0
	for found := range variable.References(value) {
		if found.IsFile || found.HasFallback || !found.Syntax.In(otherSpellings) {
			continue
		}
		out.WriteString(value[copied:found.Start] + "${" + found.Name + "}")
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
