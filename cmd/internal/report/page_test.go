package report

import (
	"slices"
	"strings"
	"testing"
)

func TestPageCutsOnlyWhatItMust(t *testing.T) {
	large := strings.Repeat("| a row of new text |\n", 2000)
	sections := append([]string{large}, slices.Repeat([]string{"| small |\n"}, 20)...)
	if page := Page("head\n", sections); strings.Contains(page, "Cut to fit") {
		t.Errorf("a page of %d bytes is cut", len(page))
	}
	page := Page("head\n", []string{"| breaking " + strings.Repeat("x", maxMarkdown) + " |\n| next |\n"})
	for _, want := range []string{"| breaking x", "| next |", "Cut to fit"} {
		if !strings.Contains(page, want) || len(page) > maxMarkdown {
			t.Errorf("a page of %d bytes lacks %q, or is too long", len(page), want)
		}
	}
}
