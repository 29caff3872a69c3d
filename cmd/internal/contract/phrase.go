package contract

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpcall/cmd/internal/render"
)

// Limits, in characters, on what a server can put into a path or a message.
const (
	maxName    = 128
	maxValue   = 160
	maxPath    = 1000
	maxMessage = 1000
	maxListed  = 8
)

// clip escapes s, and cuts it to limit characters.
func clip(s string, limit int) string {
	s = render.Line(s[:min(len(s), (limit+2)*utf8.UTFMax)])
	for i := range s {
		limit--
		if limit < 0 {
			return s[:i] + "…"
		}
	}
	return s
}

// brief shows JSON text in a message.
func brief(text string) string { return clip(text, maxValue) }

func quoted(name string) string {
	return `"` + strings.ReplaceAll(clip(name, maxName), `"`, `\"`) + `"`
}

// displayName shows a name bare, unless it could be mistaken for part of a path.
func displayName(name string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-$", r)
	}
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, needsQuotes) {
		return quoted(name)
	}
	return render.Line(name)
}

// member returns the path of an object's member.
func member(path, name string) string {
	if path == "" {
		return displayName(name)
	}
	return extend(path, "."+displayName(name))
}

// element returns the path of an array's element.
func element(path string, i int) string { return extend(path, "["+strconv.Itoa(i)+"]") }

// extend adds a step to a path, and drops the middle of one that grows too long.
func extend(path, step string) string {
	path += step
	if len(path) > maxPath {
		return strings.ToValidUTF8(path[:maxPath/3]+"…"+path[len(path)-maxPath/3:], "")
	}
	return path
}

// listed joins the first few items, and counts the rest.
func listed(items []string) string { return listedUpTo(items, maxListed) }

func listedUpTo(items []string, maxShown int) string {
	shown := make([]string, min(len(items), maxShown))
	for i := range shown {
		shown[i] = clip(items[i], maxValue/4)
	}
	if more := len(items) - len(shown); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}

// fromTo describes the change of a value, where "" is an absent one.
func fromTo(before, after string) string {
	switch {
	case before == "":
		return "added: " + brief(after)
	case after == "":
		return "removed; was " + brief(before)
	case len(before) > maxValue || len(after) > maxValue:
		return "changed: " + WordDiff(before, after)
	}
	return "changed from " + brief(before) + " to " + brief(after)
}
