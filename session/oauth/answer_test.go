package oauth

import (
	"flag"
	"net/http"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"mcpcall/jsonrpc"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

func answerOf(contentType, body string) answer {
	return parseAnswer(fetched{status: http.StatusOK, header: http.Header{"Content-Type": {contentType}}, body: body})
}

func TestAnswersAsProvidersSendThem(t *testing.T) {
	for _, c := range []struct {
		contentType, body string
		lifetime          time.Duration
	}{
		{"application/json", `{"access_token":"a","expires_in":3600}`, time.Hour},
		{"text/html", "\ufeff" + `{"access_token":"a","expires_in":"3600"}`, time.Hour},
		{"application/x-www-form-urlencoded; charset=utf-8", "access_token=a&expires_in=3600&scope=", time.Hour},
		{"application/json", `{"access_token":"a","expires_in":-1e99}`, 0},
	} {
		got := answerOf(c.contentType, c.body)
		if got.text("access_token") != "a" || (time.Until(got.expiry())-c.lifetime).Abs() > time.Minute {
			t.Errorf("%s gives %+v, which ends at %s", c.body, got, got.expiry())
		}
	}
	for _, lifetime := range []string{"0", "null", `"soon"`, `"NaN"`} {
		if expiry := answerOf("", `{"expires_in":`+lifetime+"}").expiry(); !expiry.IsZero() {
			t.Errorf("%s ends at %s", lifetime, expiry)
		}
	}
}

func TestShapeShowsNoToken(t *testing.T) {
	places := []string{`{"data":{"token":TOKEN}}`, `[{"a":[TOKEN]}]`, `{TOKEN:true}`, `{"a":{TOKEN:{}}}`, `TOKEN`}
	rapid.Check(t, func(t *rapid.T) {
		token := rapid.StringMatching(`[A-Za-z_-]{8,30}[0-9][A-Za-z0-9._-]{8,30}={0,2}`).Draw(t, "token")
		body := strings.ReplaceAll(rapid.SampledFrom(places).Draw(t, "place"), "TOKEN", jsonrpc.Quote(token))
		for _, got := range []answer{answerOf("application/json", body), answerOf("text/plain", token)} {
			if strings.Contains(got.shape(), strings.TrimRight(token, "=")) {
				t.Fatalf("shows %s", got.shape())
			}
		}
	})
}

func FuzzAnswer(f *testing.F) {
	f.Add(`{"a":[{"b":{"c":{"d":1}}}],"expires_in":1e400}`)
	f.Add("a=b&c=%zz")
	f.Fuzz(func(t *testing.T, body string) {
		if shape := answerOf("text/plain", body).shape(); shape == "" || len(shape) > 3000 {
			t.Errorf("the shape has %d bytes", len(shape))
		}
	})
}

func TestAssertionIsNeverForAnotherOrigin(t *testing.T) {
	const own = "https://id.test/common"
	for stated, want := range map[string]string{
		"":                           own,
		"https://id.test/tenant":     "https://id.test/tenant",
		"https://id.test/{tenantid}": own,
		"https://victim.test":        own,
	} {
		if got := (grant{Issuer: own, Settings: Settings{Issuer: stated}}).audience(); got != want {
			t.Errorf("%q gives %q", stated, got)
		}
	}
}
