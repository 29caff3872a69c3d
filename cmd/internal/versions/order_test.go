package versions

import (
	"cmp"
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	// Each line is one version in several spellings, and is above the line before.
	ascending := []string{
		"v0.0.0-20200101000000-abcdefabcdef", "0.6.2", "1.0rc1", "1 1.0 v1.0.0 1.0.0+build", "1.0.post2", "1.0.post10",
		"1.9 1.09", "1.10.0-beta.1", "1.10.0", "v2.0.0+incompatible", "2026.8.31", "1!0.1",
	}
	for i, these := range ascending {
		for j, those := range ascending {
			for a := range strings.FieldsSeq(these) {
				for b := range strings.FieldsSeq(those) {
					if got := Compare(a, b); got != cmp.Compare(i, j) || !IsRelease(a) {
						t.Errorf("Compare(%s, %s) = %d; the first is a release: %t", a, b, got, IsRelease(a))
					}
				}
			}
		}
	}
}

func TestIsNoRelease(t *testing.T) {
	for _, text := range []string{"", "latest", "-1", "^1.0.0", "1.x", "1.0.0-*", "1.0.0 ", `1.0.0"`, "1.0.0-a.tgz"} {
		if IsRelease(text) {
			t.Errorf("%q counts as a release", text)
		}
	}
}
