package oauth

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestParseChallenge(t *testing.T) {
	for headers, want := range map[string]challenge{
		``:       {},
		`Bearer`: {isBearer: true},
		`bEARER ERROR = insufficient_scope,Scope="a  b"`: {
			isBearer: true,
			reason:   "insufficient_scope",
			scopes:   []string{"a", "b"},
		},
		`Bearer resource_metadata=https://a.test/x?y=1`:           {isBearer: true, metadataURL: "https://a.test/x?y=1"},
		`Basic realm="Bearer scope=\"no\""`:                       {},
		`Bearer error_description="a \", scope=no", scope=yes`:    {isBearer: true, scopes: []string{"yes"}},
		`Negotiate YWI==, Bearer scope=yes, DPoP scope=no`:        {isBearer: true, scopes: []string{"yes"}},
		`Bearer x_scope="no", error="unended`:                     {isBearer: true, reason: "unended"},
		"Basic realm=\"unended\nBearer scope=\"yes\"\nscope=else": {isBearer: true, scopes: []string{"yes"}},
	} {
		if got := parseChallenge(strings.Split(headers, "\n")); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, want %+v", headers, got, want)
		}
	}
}

// A parser that copied the rest of the header for each word would never finish.
func TestLongChallenge(t *testing.T) {
	if got := parseChallenge([]string{"Bearer " + strings.Repeat("a=b,", 1<<20) + "error=last"}); got.reason != "last" {
		t.Errorf("got %+v", got)
	}
}

func FuzzChallenge(f *testing.F) {
	f.Add(`Bearer resource_metadata="https://a.test/", scope="a b"`)
	f.Add(`Basic a=="\", =,Bearer error=\`)
	f.Add("\xff\"\\")
	f.Fuzz(func(t *testing.T, text string) {
		if got := parseChallenge([]string{text}); !got.isBearer && !reflect.DeepEqual(got, challenge{}) {
			t.Errorf("parameters of another scheme: %+v", got)
		}
		// Any text survives quoting, and changes nothing around it.
		quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
		const template = "Basic realm=TEXT, Bearer scope=a, resource_metadata=TEXT, error=e, DPoP error=TEXT"
		got := parseChallenge([]string{text, strings.ReplaceAll(template, "TEXT", quoted)})
		if !got.isBearer || got.metadataURL != text || got.reason != "e" || !slices.Equal(got.scopes, []string{"a"}) {
			t.Errorf("got %+v", got)
		}
	})
}
