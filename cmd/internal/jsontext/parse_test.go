package jsontext

import (
	"slices"
	"strings"
	"testing"
)

func TestLazyTreeIsTheSame(t *testing.T) {
	const leaf = `{ "z": "}]\"\\", "a": [1, {}, [ ]], "z": null, "s": "[{" }`
	for _, depth := range []int{0, 1, maxLazyLevels - 1, maxLazyLevels, 3 * maxLazyLevels} {
		text := " " + strings.Repeat(`["]\"",`, depth) + leaf + strings.Repeat("]", depth)
		got, want := ParseLazily(text).Canonical(), Parse(text).Canonical()
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		checkOffsets(t, text, Parse(text))
		checkOffsets(t, text, ParseLazily(text))
	}
}

func checkOffsets(t *testing.T, text string, node *Node) {
	if !strings.HasPrefix(text[node.Offset():], node.Text()) {
		t.Errorf("%s is not at %d of %s", node.Text(), node.Offset(), text)
	}
	for _, child := range slices.Concat(node.Members(), node.Elements()) {
		checkOffsets(t, text, child)
	}
}
