package jsontext

import "testing"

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
