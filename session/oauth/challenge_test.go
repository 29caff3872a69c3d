package oauth

import (
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func parse(headers []string) challenge {
	return parseChallenge(0, http.Header{"Www-Authenticate": headers})
}

func TestParseChallenge(t *testing.T) {
	for headers, want := range map[string]challenge{
		``:       {},
		`Bearer`: {isBearer: true},
		`bEARER ERROR = insufficient_scope,Scope="a  b"`: {
			isBearer: true,
			reasons:  []string{"insufficient_scope"},
			scopes:   []string{"a", "b"},
		},
		`Bearer resource_metadata=https://a.test/x?y=1`: {isBearer: true, metadataURL: "https://a.test/x?y=1"},
		`Basic realm="Bearer scope=\"no\""`:             {},
		`Bearer error_description="a \", scope=no", scope=yes`: {
			isBearer: true, description: `a ", scope=no`, scopes: []string{"yes"},
		},
		`Negotiate YWI==, Bearer scope=yes, DPoP scope=no`: {isBearer: true, isDPoP: true, scopes: []string{"yes"}},
		`DPoP error=use_dpop_nonce, scope=a`: {
			isDPoP: true, reasons: []string{"use_dpop_nonce"}, scopes: []string{"a"},
		},
		`Bearer x_scope="no", error="unended`:                     {isBearer: true, reasons: []string{"unended"}},
		"Basic realm=\"unended\nBearer scope=\"yes\"\nscope=else": {isBearer: true, scopes: []string{"yes"}},
	} {
		if got := parse(strings.Split(headers, "\n")); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, want %+v", headers, got, want)
		}
	}
}

// A parser that copied the rest of the header for each word would never finish.
func TestLongChallenge(t *testing.T) {
	got := parse([]string{"Bearer " + strings.Repeat("a=b,", 1<<20) + "error=last"})
	if !slices.Equal(got.reasons, []string{"last"}) {
		t.Errorf("got %+v", got)
	}
}

func FuzzChallenge(f *testing.F) {
	f.Add(`Bearer resource_metadata="https://a.test/", scope="a b"`)
	f.Add(`Basic a=="\", =,Bearer error=\`)
	f.Add("\xff\"\\")
	f.Fuzz(func(t *testing.T, text string) {
		if got := parse([]string{text}); !got.asksForToken() && !reflect.DeepEqual(got, challenge{}) {
			t.Errorf("parameters of another scheme: %+v", got)
		}
		// Any text survives quoting, and changes nothing around it.
		quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
		const template = "Basic realm=TEXT, Bearer scope=a, resource_metadata=TEXT, error=e, Digest error=TEXT"
		got := parse([]string{text, strings.ReplaceAll(template, "TEXT", quoted)})
		endsInReason := got.reasons[len(got.reasons)-1] == "e"
		if !got.isBearer || got.metadataURL != text || !endsInReason || !slices.Equal(got.scopes, []string{"a"}) {
			t.Errorf("got %+v", got)
		}
	})
}
