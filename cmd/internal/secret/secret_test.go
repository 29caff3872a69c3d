package secret

import (
	"encoding/json"
	"flag"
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

func TestMaskWords(t *testing.T) {
	for _, c := range [][2]string{ // | separates words
		{"srv|--token|abc|--port|80", "srv|--token|***|--port|80"},
		{
			"--api-key=abc|--key|abc|--token|--verbose|--no-auth|dir",
			"--api-key=***|--key|***|--token|--verbose|--no-auth|dir",
		},
		{"-e|DB_PASSWORD=a=b|--env=API_KEY=abc|-e|PORT=80", "-e|DB_PASSWORD=***|--env=API_KEY=***|-e|PORT=80"},
		{"-H|Authorization: Bearer abc", "-H|Authorization: Bearer ***"},
		{"postgres://app:a@app.example/a", "postgres://app:***@app.example/a"},
		{"postgres://app:p@ss@db.example/a", "postgres://app:***@db.example/a"},
		{"postgres://app:p/s?s@db.example/a", "postgres://app:***@db.example/a"},
		{"https://h.example:8080/@scope/pkg?mail=a@b.example", "https://h.example:8080/@scope/pkg?mail=a@b.example"},
		{"https://t@h.example/t", "https://***@h.example/t"},
		{"https://h.example/?a=1&api_key=1&b=1", "https://h.example/?a=1&api_key=***&b=1"},
		{"https://h.example/?a=1&b=2&api_key=1", "https://h.example/?a=1&b=2&api_key=***"},
		{"URL=https://h.example/" + token + "/mcp", "URL=https://h.example/***/mcp"},
		{"Server=db;Password=abc;User=app", "Server=db;Password=***"},
		{token + "||/srv/token", "***||/srv/token"},
		{`--config|{"apiKey": "abc","n":"abc"}`, `--config|{"apiKey": "***","n":"abc"}`},
	} {
		if got := strings.Join(MaskWords(strings.Split(c[0], "|")), "|"); got != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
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
		for _, got := range []string{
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
	f.Fuzz(func(t *testing.T, text, value string) {
		var m Masker
		m.Add(value)
		m.AddWords([]string{value, text})
		MaskWords([]string{value, text})
		if masked := m.JSON(text); json.Valid([]byte(text)) && !json.Valid([]byte(masked)) {
			t.Fatalf("%s became %s", text, masked)
		}
	})
}

func TestAVersionIsNoSecret(t *testing.T) {
	for word, want := range map[string]string{
		"mcp-auth==1.2.3":     "mcp-auth==1.2.3",
		"mcp-auth>=1.2,<2":    "mcp-auth>=1.2,<2",
		"vault-secret:1.2":    "vault-secret:1.2",
		"vault-secret:latest": "vault-secret:latest",
		"password=1.2.3":      "password=***",
		"password==hunter2":   "password==***",
		"--token:1.2":         "--token:***",
		"x-api-key:12345678":  "x-api-key:***",
	} {
		if got := MaskWords([]string{word})[0]; got != want {
			t.Errorf("%s became %s, want %s", word, got, want)
		}
	}
}
