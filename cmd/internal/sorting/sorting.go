// Package sorting sorts a slice of any type with one copy of the algorithm. slices.SortFunc
// is compiled again for each type, which adds some 20 KiB to the binary every time.
package sorting

import (
	"cmp"
	"slices"
)

// By sorts items in place, and keeps equal ones in their order.
func By[T any](items []T, compare func(a, b T) int) {
	const few = 12 // which are sorted without allocating
	if len(items) <= few {
		for i := 1; i < len(items); i++ {
			for j := i; j > 0 && compare(items[j], items[j-1]) < 0; j-- {
				items[j], items[j-1] = items[j-1], items[j]
			}
		}
		return
	}
	unsorted := slices.Clone(items)
	for to, from := range order(len(items), func(i, j int) int { return compare(unsorted[i], unsorted[j]) }) {
		items[to] = unsorted[from]
	}
}

// Copy is By for a copy of items, which it returns.
func Copy[T any](items []T, compare func(a, b T) int) []T {
	copied := slices.Clone(items)
	By(copied, compare)
	return copied
}

func order(count int, compare func(i, j int) int) []int {
	indexes := make([]int, count)
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortFunc(indexes, func(i, j int) int { return cmp.Or(compare(i, j), i-j) }) //nolint:forbidigo // the one copy
	return indexes
}
