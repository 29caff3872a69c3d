package sorting

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestByIsAStableSort(t *testing.T) {
	type item struct{ key, place int }
	byKey := func(a, b item) int { return a.key - b.key }
	random := rand.New(rand.NewPCG(1, 2))
	for count := range 100 {
		items := make([]item, count)
		for i := range items {
			items[i] = item{random.IntN(8), i}
		}
		got := Copy(items, byKey)
		slices.SortStableFunc(items, byKey)
		if !slices.Equal(got, items) {
			t.Fatalf("got %v, want %v", got, items)
		}
	}
}
