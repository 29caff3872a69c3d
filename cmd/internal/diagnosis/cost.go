package diagnosis

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"mcpcall/cmd/internal/jsontext"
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
		costs = append(costs, Cost{Tool: nameOf(tool), Tokens: EstimateTokens(tool)})
	}
	slices.SortStableFunc(costs, func(a, b Cost) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return costs
}

// EstimateTokens counts what clients hand a model of a tool: its name, description and
// input schema, as compact JSON. docs/clients.md has the error of the estimate.
func EstimateTokens(tool *jsontext.Node) int {
	text := `{"name":` + tool.Get("name").Canonical()
	for _, field := range []string{"description", "inputSchema"} {
		if value := tool.Get(field); value != nil {
			text += `,"` + field + `":` + value.Canonical()
		}
	}
	return tokensIn(text + "}")
}

// run is a kind of character, of which a tokenizer takes several together.
type run struct {
	longest    int // a longer run counts again
	hundredths int // of a token
}

// The weights of words and punctuation were fitted to o200k_base, on real servers' tools.
var (
	wordRun        = run{longest: 12, hundredths: 95}
	punctuationRun = run{longest: 8, hundredths: 120}
	digitRun       = run{longest: 3, hundredths: 100}
	spaceRun       = run{longest: 16, hundredths: 100}
	otherRun       = run{longest: 1, hundredths: 100}
)

func tokensIn(text string) int {
	hundredths, length := 0, 0
	previous := rune(0)
	for _, r := range text {
		kind := runOf(r)
		startsWord := 'a' <= previous && previous <= 'z' && 'A' <= r && r <= 'Z'
		if kind != runOf(previous) || startsWord {
			length = 0
		}
		// A first space belongs to what follows it.
		if length%kind.longest == 0 && (r != ' ' || length > 0) {
			hundredths += kind.hundredths
		}
		length++
		previous = r
	}
	return (hundredths + 50) / 100
}

func runOf(r rune) run {
	switch {
	case r >= utf8.RuneSelf:
		return otherRun
	case r == ' ':
		return spaceRun
	case isDigit(r):
		return digitRun
	case isPlain(r, ""):
		return wordRun
	}
	return punctuationRun
}
