package main

import (
	"fmt"
	"strings"
)

// cut keeps the first limit characters of text, and marks where it cut.
func cut(text string, limit int) (kept string, truncated bool) {
	count := 0
	for offset := range text {
		if count >= limit {
			return text[:offset] + "…", true
		}
		count++
	}
	return text, false
}

// label bounds text that ought to be short: a heading, or an echoed argument.
func label(text string) string {
	kept, _ := cut(text, 200)
	return kept
}

// snippet returns line, or of a long one the part around the byte offset at.
func snippet(line string, at int) string {
	const lead = 80
	if before := []rune(line[:at]); len(before) > lead && label(line) != line {
		line = "…" + string(before[len(before)-lead:]) + line[at:]
	}
	return label(strings.TrimSpace(line))
}

// choices lists what an agent could have asked for.
func choices(names []string) string {
	const maxListed = 30
	switch {
	case len(names) == 0:
		return "none."
	case len(names) > maxListed:
		return fmt.Sprintf("%s and %d more.", encode(names[:maxListed]), len(names)-maxListed)
	}
	return encode(names) + "."
}
