// Package suggest finds the names that a mistyped word may have been meant as.
package suggest

import (
	"cmp"
	"strings"

	"mcpcall/cmd/internal/sorting"
)

const (
	maxSuggestions = 3
	// maxNameLength bounds the work: comparing is quadratic, and a server chooses its names.
	maxNameLength = 200
	// minOverlap is the shortest name that counts as a match for being part of another.
	minOverlap = 3
)

// DidYouMean returns a hint that names what is nearest to word, or "".
func DidYouMean(word string, names []string) string {
	near := nearest(word, names)
	if len(near) == 0 {
		return ""
	}
	return "did you mean " + strings.Join(near, " or ") + "?"
}

// Typo returns the name that word is a slip of the fingers for, or "". It is
// stricter than DidYouMean, for words that may well mean something else.
func Typo(word string, names []string) string {
	near := nearest(word, names)
	if len(near) == 0 || editDistance(word, near[0]) > len(near[0])/3 {
		return ""
	}
	return near[0]
}

// nearest returns the few names that word may have been meant as, best first.
func nearest(word string, names []string) []string {
	separators := strings.NewReplacer("_", "", "-", "", ".", "", " ", "")
	wanted := separators.Replace(strings.ToLower(word))
	distances := map[string]int{}
	var near []string
	for _, name := range names {
		candidate := separators.Replace(strings.ToLower(name))
		_, repeated := distances[name]
		if repeated || max(len(candidate), len(wanted)) > maxNameLength {
			continue
		}
		distances[name] = editDistance(wanted, candidate)
		if overlaps(wanted, candidate) || distances[name] <= max(1, len(wanted)/3) {
			near = append(near, name)
		}
	}
	sorting.By(near, func(a, b string) int {
		return cmp.Or(distances[a]-distances[b], strings.Compare(a, b))
	})
	return near[:min(len(near), maxSuggestions)]
}

func overlaps(a, b string) bool {
	return min(len(a), len(b)) >= minOverlap && (strings.Contains(a, b) || strings.Contains(b, a))
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(from, to string) int {
	a, b := []rune(from), []rune(to)
	older := make([]int, len(b)+1)
	last := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, last, row = last, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			change := last[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, last[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
