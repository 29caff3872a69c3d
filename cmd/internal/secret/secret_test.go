package secret

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpcall/jsonrpc"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

// token has the form of a credential, and is none.
var token = "ghp_" + strings.Repeat("0a", 12)

func TestIsName(t *testing.T) {
	for want, names := range map[bool]string{
		true: "API_KEY apiKey x-api-key APIKEY GITHUB_TOKEN token Authorization Cookie " +
			"PGPASSWORD MYSQL_PWD DB_PASS client_secret " +
			"AWS_SECRET_ACCESS_KEY SENTRY_DSN --token OPENAI_API_KEY_2 api_keys API_TOKENS",
		false: "PATH PWD key keys sort_key progressToken nextPageToken max_tokens total_tokens " +
			"author keyword PASSWORD_FILE TOKEN_URL secret_name bypass 123",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsName(name) != want {
				t.Errorf("IsName(%q) = %v", name, !want)
			}
		}
	}
}

func TestMasker(t *testing.T) {
	t.Setenv("INHERITED_TOKEN", "from-the-shell")
	var m Masker
	m.Add("abc", "hunter2", "hunter2-longer", "-----BEGIN-----\nbody-line\n")
	m.AddSetting("Authorization", "Bearer in-header")
	m.AddSetting("DATABASE", "postgres://app:p%40ss@db.example/a")
	m.AddSetting("WORKSPACE", "team-1234")
	m.AddSetting("MODE", "production")
	m.AddSetting("DATA", "/srv/data/2026")
	m.AddWords([]string{"srv", "--config", `{"apiKey":"in-a-word"}`})
	m.AddJSON(`{"a":{"password":"in-json"},"api_key":271828,"b":"harmless"}`)
	for _, hidden := range []string{
		"hunter2", "hunter2-longer", "body-line", "in-header", "p%40ss", "p@ss", "team-1234",
		"in-a-word", "in-json", "271828", "from-the-shell",
	} {
		if got := m.Text("<" + hidden + ">"); got != "<***>" {
			t.Errorf("%s is shown as %s", hidden, got)
		}
	}
	const needed = "abc production /srv/data/2026 harmless db.example"
	if got := m.Text(needed); got != needed {
		t.Errorf("too much is hidden: %s", got)
	}
}

func TestSecretIsHiddenInEverySpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := "<" + rapid.StringOfN(rapid.RuneFrom([]rune("ab é\"\\%&+/\t")), 4, 20, -1).Draw(t, "value") + ">"
		var m Masker
		m.Add(value)
		encoded, _ := json.Marshal(value) // spells < and & as escapes
		var partly strings.Builder
		for _, c := range []byte(value) {
			if c == '%' || rapid.Bool().Draw(t, "encoded") {
				fmt.Fprintf(&partly, "%%%02x", c)
			} else {
				partly.WriteByte(c)
			}
		}
		for _, got := range []string{
			`"` + m.Text(partly.String()) + `"`,
			`"` + m.Text(value) + `"`,
			`"` + m.Text(url.QueryEscape(value)) + `"`,
			m.Text(jsonrpc.Quote(value)),
			m.JSON(string(encoded)),
		} {
			if got != `"***"` {
				t.Fatalf("shown as %s", got)
			}
		}
	})
}

func FuzzMask(f *testing.F) {
	f.Add(`{"token":"a\"b","pass": 12345,"x":["`+token+`"]}`, `","x`)
	f.Add(`{"a":"\\","secret":-1.5e10}`, `a\\\\`)
	f.Add(`x://:@/?=&key=`, "%zz\n\n\n\n")
	eachCommandLine(func(_ string, words []string) { f.Add(words[len(words)-1], words[0]) })
	f.Fuzz(func(t *testing.T, text, value string) {
		var m Masker
		m.Add(value)
		m.AddWords([]string{value, text})
		m.AddSetting(value, text)
		for _, policy := range []Policy{Shown, Locked, Audited, Logged} {
			policy.MaskWords([]string{value, text, "sh", "-c", text, "cmd", "/c", text})
		}
		if masked := m.JSON(text); json.Valid([]byte(text)) && !json.Valid([]byte(masked)) {
			t.Fatalf("%s became %s", text, masked)
		}
	})
}

// BenchmarkNewSecretOnEachStep shows by its ns/step that the time is linear.
func BenchmarkNewSecretOnEachStep(b *testing.B) {
	for _, steps := range []int{1000, 4000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			for b.Loop() {
				var m Masker
				for i := range steps {
					args := fmt.Sprintf(`{"token":"secret-%06d","note":"with secret-%06[1]d"}`, i)
					m.AddJSON(args)
					if masked := m.Strings(args); strings.Contains(masked, "secret-") {
						b.Fatal(masked)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*steps), "ns/step")
		})
	}
}
