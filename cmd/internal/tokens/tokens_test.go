package tokens

import (
	"strings"
	"testing"
)

func TestNoLongRunIsFree(t *testing.T) {
	for _, character := range []string{"x", "X", "7", "-", " ", "中"} {
		if count := inText(strings.Repeat(character, 1600)); count < 99 {
			t.Errorf("1600 of %q are %d tokens", character, count)
		}
	}
}
