package diagnosis

import (
	"cmp"

	"mcpcall/cmd/internal/sorting"
	"mcpcall/cmd/internal/tokens"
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
		count := tokens.OfTool(nameOf(tool), tool.Get("description").Str(), tool.Get("inputSchema").Text())
		costs = append(costs, Cost{Tool: nameOf(tool), Tokens: count})
	}
	sorting.By(costs, func(a, b Cost) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return costs
}
