package diagnosis

import (
	"slices"
	"strings"
	"testing"
)

func TestCostsCountOnlyWhatAModelGets(t *testing.T) {
	costs := Costs(offerOf("s",
		`{"name":"a","description":"é","inputSchema":{"type":"object"}}`,
		`{"name":"b", "description":"\u00e9", "inputSchema": { "type": "object" }, "outputSchema":{}, "title":"T"}`,
		`{"name":"c","description":"`+strings.Repeat("word ", 100)+`"}`,
	))
	if want := []Cost{{"c", 105}, {"a", 18}, {"b", 18}}; !slices.Equal(costs, want) {
		t.Errorf("got %v, want %v", costs, want)
	}
}

func TestNoLongRunIsFree(t *testing.T) {
	for _, character := range []string{"x", "X", "7", "-", " ", "中"} {
		if tokens := tokensIn(strings.Repeat(character, 1600)); tokens < 99 {
			t.Errorf("1600 of %q are %d tokens", character, tokens)
		}
	}
}
