package cmd

import (
	"cmp"
	"slices"
	"strings"
)

const mostSuggestions = 3

// didYouMean returns a hint that names what is nearest to word, or "".
func didYouMean(word string, names []string) string {
	near := nearest(word, names)
	if len(near) == 0 {
		return ""
	}
	return "did you mean " + strings.Join(near, " or ") + "?"
}

// nearest returns the few names that word may have been meant as, best first.
func nearest(word string, names []string) []string {
	const longest = 200 // comparing is quadratic, and a server chooses its names
	fold := strings.NewReplacer("_", "", "-", "", ".", "", " ", "")
	wanted := fold.Replace(strings.ToLower(word))
	distances := map[string]int{}
	var near []string
	for _, name := range names {
		candidate := fold.Replace(strings.ToLower(name))
		if _, repeated := distances[name]; repeated || max(len(candidate), len(wanted)) > longest {
			continue
		}
		distances[name] = editDistance(wanted, candidate)
		overlaps := min(len(wanted), len(candidate)) >= 3 && (strings.Contains(candidate, wanted) || strings.Contains(wanted, candidate))
		if overlaps || distances[name] <= max(1, len(wanted)/3) {
			near = append(near, name)
		}
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(distances[a]-distances[b], strings.Compare(a, b)) })
	return near[:min(len(near), mostSuggestions)]
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(from, to string) int {
	a, b := []rune(from), []rune(to)
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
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
