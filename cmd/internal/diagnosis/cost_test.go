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
	if want := []Cost{{"c", 104}, {"a", 17}, {"b", 17}}; !slices.Equal(costs, want) {
		t.Errorf("got %v, want %v", costs, want)
	}
}
