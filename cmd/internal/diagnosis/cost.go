package diagnosis

import (
	"cmp"
	"slices"
)

// Cost is what a tool's definition takes of a model's context.
type Cost struct {
	Tool   string
	Tokens int // an estimate
}

// Costs returns the cost of each tool, largest first.
func Costs(offer Offer) []Cost {
	var costs []Cost
	for _, tool := range offer.tools() {
		costs = append(costs, Cost{Tool: tool.Get("name").Str, Tokens: len(tool.Raw) / 4})
	}
	slices.SortStableFunc(costs, func(a, b Cost) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return costs
}
