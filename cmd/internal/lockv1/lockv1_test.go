package lockv1

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"mcpcall/cmd/internal/config"
)

// The samples are as the last release to write version 1 masked them, leaks and all.
func TestTheMasksNeverChange(t *testing.T) {
	samples, err := os.ReadFile("testdata/masked.jsonl")
	if err != nil || len(samples) == 0 {
		t.Fatal("no samples: ", err)
	}
	for line := range strings.Lines(string(samples)) {
		var sample struct{ Command, Masked []string }
		if err := json.Unmarshal([]byte(line), &sample); err != nil {
			t.Fatal(err)
		}
		if got, _ := Mask(config.Entry{Command: sample.Command}); !slices.Equal(got, sample.Masked) {
			t.Errorf("\n got %q\nwant %q", got, sample.Masked)
		}
	}
}
