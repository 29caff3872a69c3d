package jsontext

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`{"a":1,"b":[true,null]}`, `{ "b": [true, null], "a": 1 }`, true},
		{`{"a":1,"a":2}`, `{"a":2}`, true},
		{`"é/"`, `"\u00e9\/"`, true},
		{`1.10`, `1.1`, true},
		{`1200`, `1.2E+3`, true},
		{`0.05`, `5e-2`, true},
		{`-0.0`, `0`, true},
		{`9007199254740993`, `9007199254740992`, false},
		{`10`, `1`, false},
		{`-1`, `1`, false},
		{`"1"`, `1`, false},
		{`[1,2]`, `[2,1]`, false},
		{`{"a":null}`, `{}`, false},
		{`null`, ``, false},
	} {
		if got := Equal(c.a, c.b); got != c.want {
			t.Errorf("Equal(%s, %s) = %v", c.a, c.b, got)
		}
	}
}

func TestGetKeepsWhatPathsMean(t *testing.T) {
	const text = `{"a":"{\"b\":\"[1]\"}","list":["[2]","[3]"],"x@fromstr":4}`
	for _, path := range []string{
		"a.@fromstr.b|@fromstr|0",
		"list.#.@fromstr.0",
		"{a.@fromstr}",
		"[list.0.@fromstr,a]",
		"x@fromstr",
		"@fromstr",
	} {
		got, want := Get(text, path).Raw, gjson.Get(text, path).Raw
		if got != want || want == "" {
			t.Errorf("%s finds %s, want %s", path, got, want)
		}
	}
}
