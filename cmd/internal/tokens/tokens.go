// Package tokens estimates what a tool takes of a model's context, without a
// tokenizer's vocabulary. docs/doctor.md has the error of the estimate.
package tokens

import (
	"unicode/utf8"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// OfTool counts what clients hand a model of a tool, as compact JSON. inputSchema is JSON text, or "".
func OfTool(name, description, inputSchema string) int {
	text := `{"name":` + jsonrpc.Quote(name)
	if description != "" {
		text += `,"description":` + jsonrpc.Quote(description)
	}
	if inputSchema != "" {
		text += `,"inputSchema":` + jsontext.Key(inputSchema)
	}
	return inText(text + "}")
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

func inText(text string) int {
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
	case '0' <= r && r <= '9':
		return digitRun
	case 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z':
		return wordRun
	}
	return punctuationRun
}
