package jsontext

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func TestNumbersAgreeWithExactFractions(t *testing.T) {
	numbers := rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,4})?([eE][+-]?[0-9]{1,2})?`)
	exact := func(text string) *big.Rat {
		fraction, _ := new(big.Rat).SetString(text)
		return fraction
	}
	for seed := range 2000 {
		a, b := numbers.Example(seed), numbers.Example(seed/2+5000)
		x, y := exact(a), exact(b)
		if key := Key(a); exact(key).Cmp(x) != 0 || Key(key) != key || Equal(a, b) != (x.Cmp(y) == 0) {
			t.Errorf("%s is spelt %s, and %s is spelt %s", a, key, b, Key(b))
		}
		if CompareNumbers(a, b) != x.Cmp(y) || IsInteger(a) != x.IsInt() {
			t.Errorf("%s against %s: order %d, integer %v", a, b, CompareNumbers(a, b), IsInteger(a))
		}
		multiple, known := IsMultiple(a, b)
		wantKnown := y.Sign() != 0
		if known != wantKnown || known && multiple != new(big.Rat).Quo(x, y).IsInt() {
			t.Errorf("IsMultiple(%s, %s) = %v, %v", a, b, multiple, known)
		}
	}
}

func TestCanonicalSpelling(t *testing.T) {
	got := Key(` {"b":[1.50,1E3,1e400,9007199254740993,{}], "a":"\u00e9\ud800\u0041\/"}`)
	if want := "{\"a\":\"é\ufffdA/\",\"b\":[1.5,1000,1e400,9007199254740993,{}]}"; got != want {
		t.Errorf("got %s", got)
	}
}
