package survey

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/cmd/internal/variable"
)

// placeholder is the name that a lock has in place of a path.
type placeholder struct {
	path, name string
	isVariable bool // the path is the value of the variable that name spells
}

// placeholders has the longest path first.
type placeholders []placeholder

// pathsOf returns the paths that a server knows of and its config does not spell out.
func pathsOf(target connect.Target) placeholders {
	entry := target.Entry
	here, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	paths := []placeholder{
		{path: cmp.Or(entry.Root, here), name: "${workspaceFolder}"},
		{path: home, name: "${userHome}"},
	}
	for _, assignment := range target.Env {
		name, value, _ := strings.Cut(assignment, "=")
		paths = append(paths, placeholder{path: value, name: "${" + name + "}", isVariable: true})
	}
	var written []string
	if !entry.OnCommandLine() { // the shell has expanded a command line
		for i, word := range entry.Masked(secret.Locked).Command {
			if variable.In(word) && i < len(target.Command) {
				paths = append(paths, placeholder{path: target.Command[i], name: word, isVariable: true})
			}
		}
		written = append(slices.Clone(entry.Command), entry.Dir)
		for _, setting := range entry.Env {
			written = append(written, setting.Value)
		}
	}
	paths = slices.DeleteFunc(paths, func(each placeholder) bool {
		isWritten := slices.ContainsFunc(written, func(word string) bool { return strings.Contains(word, each.path) })
		return isWritten || !isSpecificPath(each.path)
	})
	for _, each := range paths {
		if resolved, err := filepath.EvalSymlinks(each.path); err == nil && resolved != each.path {
			each.path = resolved
			paths = append(paths, each)
		}
	}
	sorting.By(paths, func(a, b placeholder) int { return len(b.path) - len(a.path) })
	return paths
}

// isSpecificPath is false for a folder at the top, such as /app or /tmp, which may
// stand in anyone's prose.
func isSpecificPath(path string) bool {
	return filepath.IsAbs(path) && strings.Count(filepath.ToSlash(filepath.Clean(path)), "/") > 1
}

func (all placeholders) replaceIn(text string) string {
	for _, each := range all {
		path := filepath.Clean(each.path)
		text = each.replaceIn(text, path)
		if withSlashes := filepath.ToSlash(path); withSlashes != path { // Windows takes both
			text = each.replaceIn(text, withSlashes)
		}
	}
	return text
}

// replaceIn leaves a longer name alone: /home/bob is not in /home/bobby.
func (p placeholder) replaceIn(text, path string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, path)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		previous, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		if isInName(previous) || isInName(next) {
			out.WriteString(path)
		} else {
			out.WriteString(p.name)
		}
		text = after
	}
}

func isInName(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' }
