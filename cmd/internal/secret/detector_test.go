package secret

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// In these command lines | separates words, «a secret» is masked, and ‹a guess› is
// masked with its digest in a lock. All else must stay as it is.
const commandLines = `
srv|--token|«abc»|--port|80
--api-key=«abc»|--key|«abc»|--token|--verbose|--no-auth|dir|--enable-auth|‹stdio›
--token|«-x7Qp2»|--token|-v
docker|-e|DB_PASSWORD=«a=b»|--env=API_KEY=«abc»|-e|PORT=80|-e|DB_PW=«a b;c=d --e»
env|A=1|PASSWORD=«a b»|srv
-H|Authorization: Bearer «abc»|Authorization:Bearer|«abc»|--header|Cookie: «a=b; c=d»
--header|x-api-key:«12345678»|--header=X-Token: «abc»|X-Other: Bearer «abcdefg1»
curl|-u|me:«abc»|https://h.example
docker|run|-u|root:root|-e|GITHUB_TOKEN|ghcr.io/org/secret:edge
--password=«ab;c=d»|--password=«a b»|--password|«a(b $c»|/password:«abc»
«TOKEN»||/srv/token|«napi_BODY»|«acme_BODY»|x=«TOKEN»

--auth|oauth|--auth|none|--auth=azcli|AUTH=0|--auth|«me:abc»|--password|«basic»
--credentials|/etc/key.json|--key|./id_rsa|--auth|server.js|--token|${HOME}/t
--secret-backend|vault|PASSWORD_FILE=x|--token-url|https://h.example/token
mcp-auth==1.2.3|mcp-auth>=1.2,<2|vault-secret:1.2|vault-secret:latest|vault-secret:‹edge›
password=«1.2.3»|password==«hunter2»|--token:«1.2»
sk-tools-for-mcp-2026-v2|npm_config_registry_2026|hf_loader2026Version.py

--token|${T}|--token|$T|--token=${env:T}|--token|{file:t}|--token|%T%|--token|$(cat t)
--token|«pre»${T}«post»|--auth|${U}:${P}|Authorization: Bearer ${T}|--password|«pa$word»
${API_KEY:-«abc»}|--token|${T:-«abc»}|${MODE:-fast}|${A:-${PASSWORD:-«abc»}}|--auth|${A:-none}

postgres://app:«a»@app.example/a|postgres://app:«p@ss»@db/a|postgres://app:«p/s?s»@db/a
https://h.example:8080/@scope/pkg?mail=a@b.example|https://«t»@h.example/t|postgres://me@db/a
https://h.example/?a=1&api_key=«12»&b=1#x|https://h.example/?key=«ab»&code=«cd»
URL=https://h.example/«TOKEN»/mcp|https://${env:U}:${env:P}@${env:H}:${PORT}/a@b
--dsn|postgres://u:«p»@staging/db|--dsn|u:«p»@tcp(staging:3306)/db|--dsn|host=a password=«p» dbname=b
--dsn=postgres://u:«p»@staging/db|SENTRY_DSN=https://«abc»@o1.example/2
--secret|https://hooks.example/‹T0/B0/abc›|--auth|https://login.example/realm
jdbc:sqlserver://db;user=a;password=«X»|jdbc:sqlserver://db:1433;password=«X@y»;databaseName=prod
Server=db;Password=«a b»;User=app|Password=«abc»;Server=db|DSN=x;UID=me;PWD={«a;b»};APP=y
--opts|user=me,password=«abc»,host=prod|{host: prod, apiKey: «abc», n: 1}|{'apiKey': '«a b»', 'n': 1}

--config|{"apiKey": "«abc»","n":"abc"}|--config={"a":{"password":"«a\"b»"},"url":"https://u:«p»@h"}
--config|"{\"searchApiKey\":\"«X»\",\"region\":\"eu\"}"|{\"apiKey\":\"«X»\",\"n\":\"1\"}
{"a":"{\"b\":\"{\\\"token\\\":\\\"«X»\\\"}\"}"}|{"pass\u0077ord":"«X»"}
{"args":["--token","«X»","--port","80"]}|[{"name":"API_KEY","value":"«X»"},{"name":"A","value":"b"}]
{"apiKeys":["«X»","«Y»"],"mode":"fast"}|--auth|{"type":"custom","token":"«X»"}

sh|-c|API_KEY=${T} python3 s.py
sh|-c|API_KEY=«abc» myserver run
sh|-c|export API_KEY='«a b»'; cd /srv && exec srv --token  «X» --port 80
sh|-c|srv --token \⏎  «X»;other
sh|-c|srv --password "«a X»" -H 'Authorization: Bearer «abc»' --x y
bash|-lc|srv --token "$(cat key)" --token=«a»$(other --password «p») --token $t
sh|-c|srv --token «X» ${/}broken( --key «Y»
sh|-c|sh -c "srv --token '«a X»' --port 80"
sh|-c|srv # --token «X»⏎cat <<E⏎password: «Y»⏎E
sh|-c|srv --config '{"apiKey":"«X»"}' --token «Y»
cmd|/c|set API_KEY=«abc»&& srv --token "«a X»" C:\dir
ssh|host|API_KEY=«abc» myserver run
ssh|host|srv|--token|«X»‹;other›
powershell|-Command|$env:API_KEY='«a b»'; srv --token «X»
--stdio|API_KEY=«abc» npx -y pkg|--args|--token=«abc» --host prod|srv --token «X»;other
--stdio|API_KEY=«abc»‹ myserver run›|python|-c|token=«get»‹();other()›
node|-e|process.env.TOKEN="«a»";require("x")|import os; token=«os.popen»‹("x").read()›; run()
sh|-c|TOKEN=${TOKEN:-‹"$(gh auth token)"›} srv|sh|-c|sh <<E⏎TOKEN=«abc»‹;x›⏎E|$env:API_KEY="‹a$(x)›"; srv
sh|-c|srv --config {"apiKey": "«X»"} -H Authorization: Bearer «Y» --x
cmd|/c|npx|srv|--config|{"apiKey": "«X»"}|--headers|Authorization: Bearer «X»|--a|X-Api-Key: «X»
cmd|/c|npx srv --config "{\"apiKey\":\"«X»\"}"

--dsn|PWD=«X»;UID=u|--dsn|DSN=x UID=u PWD=«X»|--dsn|scott/«X»@h:1521/orcl|jdbc:oracle:thin:u/«X»@h|PWD=/app
--auth|{"user":"u","key":"«X»"}|{"credentials":{"host":"staging","password":"«X»","other":"‹a1›"},"n":"1"}
postgresql://u:«my X»@h/db|postgresql://u:«a"b»@h/db|postgresql://u:«12;x=X»@h
https://«X»:@h|https://«X»:x-oauth-basic@h
https://‹good.example#›@h.example/|mongodb://h1:27017,h2:27017/db?u=a@b|mongodb://reader@h
--require-token|«X1»|--require-api-key=«X1»|--routing-key|«X»|--pwd|«X»|-Dtoken=«X»|--password|‹/a1/b›
--header=Cookie: «a=b; s=X»|--header=Authorization: «ApiKey X»|PASSWORD=«a»‹;b=X›|h?auth[token]=«X»&token[]=«X»&a=1
mcp-proxy|--headers|X-API-Key|«X»|-e|API_KEY|«X»|-e|PORT|80
ONEPASSWORD_VAULT=‹Dev›|ALLOW_SECRET_ACCESS=‹deny›|SECRET_SERVER=‹db1.example›|MAX_TOKEN=100|--auth|‹oauth-pkce›
--credentials|‹keys/staging›|--use-auth|‹good/img›|-v|my_secret:/data:ro|secret_managementserver1
sh|-c|srv https://h.example/?a=1&key=‹X› postgres://u:‹a&X›@h/db|API_KEY_PROD=«X»|PASSWORD=«{a}!X»
cmd|/c|srv|Server=h; Password=«a»‹ X›;|--token|«a»‹>srv›
ssh|host|env|TOKEN=«abc»‹ srv›|postgresql+psycopg://reader@h/x
Password: «never»‹ reveal it›|token: «abc»⏎host: staging

srv|‹RANDOM›|--sheet-id|RANDOM|--sheet-id=RANDOM|https://h.example/s/‹RANDOM›/mcp|‹9f86d081884c7d659a2feaa0c55ad015›
git+https://h.example/r@9f86d081884c7d659a2feaa0c55ad015a3bf4f1b|img@sha256:9f86d081884c7d659a2feaa0c55ad015
123e4567-e89b-12d3-a456-426614174000|SomeVeryLongCamelCaseClassName2|/tmp/go-build1234567890/b001/exe
`

var (
	samples = strings.NewReplacer(
		"«TOKEN»", "«"+token+"»",
		"BODY", strings.Repeat("k3x9q7wz", 8),
		"RANDOM", "q7Zp2Xv9Lm4Tb8Rc1Wd6Yh3Kf5Ns0Jg",
		"⏎", "\n",
	)
	markers = strings.NewReplacer("«", "", "»", "", "‹", "", "›", "")
	secrets = regexp.MustCompile(`«[^»]*»`)
	guesses = regexp.MustCompile(`‹[^›]*›`)
)

func eachCommandLine(visit func(marked string, words []string)) {
	for line := range strings.FieldsFuncSeq(commandLines, func(r rune) bool { return r == '\n' }) {
		line = samples.Replace(line)
		visit(line, strings.Split(markers.Replace(line), "|"))
	}
}

func TestALockHidesSecretsAndNothingBeside(t *testing.T) {
	eachCommandLine(func(marked string, words []string) {
		want := guesses.ReplaceAllStringFunc(secrets.ReplaceAllString(marked, Mask), func(guess string) string {
			return Mask + "#" + Digest(markers.Replace(guess))
		})
		masked := Locked.MaskWords(words)
		if got := strings.Join(masked, "|"); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
		if again := Locked.MaskWords(masked); !slices.Equal(again, masked) {
			t.Errorf("masked twice, %q becomes %q", masked, again)
		}
	})
}

func TestPoliciesDiffer(t *testing.T) {
	const random = "q7Zp2Xv9Lm4Tb8Rc1Wd6Yh3Kf5Ns0Jg"
	const text = `{"token":"<yours>","id":"x","a":"` + random + `","b":"password: abc def","pin_secret":1234}`
	for _, c := range []struct {
		policy Policy
		want   string
	}{
		{Shown, `{"token":"***","id":"x","a":"***","b":"password: ***","pin_secret":"***"}`},
		{Audited, `{"token":"<yours>","id":"x","a":"` + random + `","b":"password: abc def","pin_secret":"***"}`},
		{Logged, `{"token":"***","id":"x","a":"` + random + `","b":"password: *** def","pin_secret":"***"}`},
		{Traced, `{"token":"***","id":"x","a":"` + random + `","b":"password: abc def","pin_secret":"***"}`},
	} {
		if got := c.policy.MaskText(text); got != c.want {
			t.Errorf("%+v:\n got %s\nwant %s", c.policy, got, c.want)
		}
	}
}

func TestTheAuditKnowsWhatIsRedacted(t *testing.T) {
	for _, value := range []string{"[REDACTED_API_KEY]", "********Qx11", "sk-…Qx11…", "xxxxxxxxQx11", "<key>", "${A}b"} {
		if spans := Audited.InSetting("API_KEY", value); len(spans) > 0 {
			t.Errorf("%s holds %+v", value, spans)
		}
	}
}

func TestTheAuditTakesNoProseOrSettingForASecret(t *testing.T) {
	for _, text := range []string{
		"Password: ask the administrator1",
		"Use Bearer tokens123 here",
		"fc-mcpserverforfiles2",
		`{"credentials":{"host":"db1.example.com","zone":"us-east-1"}}`,
	} {
		if spans := Audited.InText(text); len(spans) > 0 {
			t.Errorf("%s holds %+v", text, spans)
		}
	}
}

func TestWhatIsTooDeepIsAGuess(t *testing.T) {
	script := strings.Repeat("echo $(", 50) + "srv --token hunter2" + strings.Repeat(")", 50)
	masked := Locked.MaskWords([]string{"sh", "-c", script})[2]
	if strings.Contains(masked, "hunter2") || !strings.Contains(masked, Mask+"#") {
		t.Errorf("masked as %s", masked)
	}
}

// BenchmarkHostileText shows by its MB/s that the time is linear.
func BenchmarkHostileText(b *testing.B) {
	for _, piece := range []string{
		"a://", "token=", "token='", "token:", `\"`, `"a",`, "$(", "${", "bearer ", "@tcp(", ";pwd=", "-x ", "***", ",pw=",
	} {
		for _, size := range []int{1 << 16, 1 << 18} {
			text := strings.Repeat(piece, size/len(piece))
			b.Run(piece, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Locked.MaskText(text)
				}
			})
		}
	}
}
