package audit_test

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/audit/format"
	"mcpcall/cmd/internal/audit/gather"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/jsontext"
)

// factsOf reads a config file with one server, s. Nothing is contacted.
func factsOf(t *testing.T, name, text string) *audit.Facts {
	t.Chdir(t.TempDir())
	for _, variable := range []string{"HOME", "USERPROFILE"} {
		t.Setenv(variable, "/srv/people/ada")
	}
	t.Setenv("SET_TOKEN", "SECRET-from-a-variable")
	t.Setenv("RELEASE", "1.2.3")
	if err := os.MkdirAll(filepath.Join("node_modules", "installed"), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	file, err := config.Read(name)
	if err != nil {
		t.Fatal(err)
	}
	gatherer := gather.New(nil, nil)
	return &audit.Facts{Servers: []*audit.Server{gatherer.Server(file.Entries[0])}, Home: gatherer.Home(), MaxAge: 90 * 24 * time.Hour}
}

func entryFacts(t *testing.T, members string) *audit.Facts {
	return factsOf(t, "mcp.json", `{"mcpServers": {"s": {`+members+`}}}`)
}

// command returns an entry's members. Within a word, · is a space.
func command(line string) string {
	words := strings.Fields(line)
	return strings.ReplaceAll(fmt.Sprintf(`"command": %q, "args": %s`, words[0], jsontext.Strings(words[1:])), "·", " ")
}

// outcome describes what a rule made of the facts, and makes sure that no report holds a secret.
func outcome(t *testing.T, facts *audit.Facts, rule string) string {
	result := audit.Judge(facts, nil)
	if reports := format.JSON(result) + format.Markdown(result) + format.SARIF(result, "1"); strings.Contains(reports, "SECRET") {
		t.Errorf("a secret is echoed in %s", format.JSON(result))
	}
	var parts []string
	for _, f := range result.Findings {
		if f.Rule == rule {
			parts = append(parts, strings.TrimSpace(string(f.Severity)+" "+f.Replacement))
		}
	}
	if slices.ContainsFunc(result.Gaps, func(gap audit.Gap) bool { return gap.Rule == rule }) {
		parts = append(parts, "not checked")
	}
	return strings.Join(parts, ", ")
}

func TestRulesOnEntries(t *testing.T) {
	const memory, files = "npx -y @modelcontextprotocol/server-memory@1.0.0", "npx -y @modelcontextprotocol/server-filesystem@1.0.0 "
	env := func(name, value string) string { return fmt.Sprintf(`, "env": {%q: %q}`, name, value) }
	for rule, cases := range map[string]map[string][]string{
		"sse-transport": {
			"warning": {`"type": "sse", "url": "https://h.example/mcp"`, `"url": "https://h.example/sse/?a=b"`, command("npx mcp-remote https://h.example/sse"),
				command("npx mcp-remote https://h.example --transport sse-only")},
			"":            {command("server --transport sse"), `"type": "http", "url": "https://h.example/sse"`, command("npx mcp-remote https://h.example/sse --transport http-only")},
			"not checked": {`"url": "https://sse.example/classes"`, command("npx mcp-remote https://h.example/mcp")},
		},
		"plain-http": {
			"error": {`"url": "HTTP://me:SECRET-1@h.example/mcp?key=SECRET-2"`, `"url": "http://localhost.h.example"`, `"url": "http://127.0.0.1@h.example"`, `"url": "http://192.0.2.1"`,
				`"url": "http://h.example/${UNSET}"`, `"url": "http://${SET_TOKEN}.example"`, command("npx mcp-remote http://h.example --allow-http")},
			"":            {`"url": "https://h.example/?next=http://h.example"`, `"url": "http://LOCALHOST:1"`, `"url": "http://127.1.2.3"`, `"url": "http://[::1]:1"`, `"url": "http://0.0.0.0:1"`, command("fetch http://h.example")},
			"not checked": {`"url": "${UNSET}/mcp"`, `"url": "unix:///run/mcp.sock"`, `"url": "http://h.example:99999"`, command("npx mcp-remote")},
		},
		"bind-address": {
			"error 127.0.0.1":           {command("server --host 0.0.0.0"), command("uvx a --host=::"), command("server") + env("FASTMCP_HOST", "0.0.0.0"), command("env HOST=0.0.0.0 server"), command("docker run --network host image --host 0.0.0.0")},
			"error 127.0.0.1:80":        {command("server --listen :80"), command("server --bind [::]:80")},
			"error 127.0.0.1:8000:8000": {command("docker run -p 8000:8000 image"), command("podman run -ip8000:8000 image"), command("docker run --publish=[::]:8000:8000 image"), command("docker run -p 192.0.2.1:8000:8000 image")},
			"error 127.0.0.1::80":       {command("docker run -p 80 image")},
			"error":                     {command("docker run -P image")},
			"": {command("server --host 127.0.0.1 --db-host 0.0.0.0 0.0.0.0"), command("server") + env("DB_HOST", "0.0.0.0"), command("npx -p pkg program -p 80:80"),
				command("docker run -p 127.0.0.1:80:80 -p [::1]:80:80 -e HOST=0.0.0.0 image --host 0.0.0.0 -p 80:80"), `"url": "https://h.example"`},
			"not checked": {command("server --host ${UNSET}"), command("docker run -p ${UNSET} image"), `"url": "http://this-machine.example:8000"`},
		},
		"unpinned-package": {
			"warning":     {command("npx pkg"), command("npx pkg@${UNSET:-latest}"), command("npx installed@latest"), command("npx git+https://me:SECRET@h.example/r.git"), command("uvx --from git+https://SECRET@h.example/r a"), command("npx pkg --key ${UNSET}")},
			"":            {command("npx pkg@${RELEASE}"), command("npx installed"), command("npx git+https://${SET_TOKEN}@h.example/r#" + strings.Repeat("a", 40)), `"url": "https://h.example"`, command("npx pkg") + `, "disabled": true`},
			"not checked": {command("npx pkg@${UNSET}"), command("npx ${SET_TOKEN}"), command("./start.sh"), command("uv run --directory absent serve"), `"command": "npx", "args": "pkg"`},
		},
		"sdk-upper-bound": {
			"not checked": {command("python absent.py"), command("wsl python /s.py"), command("node ${UNSET}/index.js"), command("node ${SET_TOKEN}/index.js")},
		},
		"state-in-cache": {
			"warning": {command(memory), command("cmd /c " + memory), command(memory) + env("MEMORY_FILE_PATH", "memory.jsonl"), command(memory) + env("MEMORY_FILE_PATH", "~/memory.jsonl")},
			"": {command(memory) + env("MEMORY_FILE_PATH", "${HOME}/m.jsonl"), command(memory) + env("MEMORY_FILE_PATH", `C:\m.jsonl`), command("env MEMORY_FILE_PATH=/m.jsonl " + memory),
				command("sh -c MEMORY_FILE_PATH=$HOME/m·npx·@modelcontextprotocol/server-memory"), command("npx @other/server-memory"), command("npx @modelcontextprotocol/server-memory-plus")},
			"not checked": {command(memory) + env("MEMORY_FILE_PATH", "${UNSET}/m.jsonl"), command(memory) + `, "envFile": "absent.env"`},
		},
		"broad-root": {
			"warning": {command(files + "docs /"), command(files + "~"), command(files + "${HOME}/"), command(files + "/srv/people"), command(files + "/Users/ada/code/.."), command(files + "/home"), command(files + `C:\`),
				command(files + `C:\Users\ada`), command(files + "%USERPROFILE%"), command(files + strings.Repeat("../", 30)), command("mcp-server-filesystem /root"),
				command("docker run -v /:/projects mcp/filesystem /projects"), command("docker run --mount type=bind,src=/home/ada,dst=/p mcp/filesystem /p")},
			"":            {command(files + ". ~/code /home/ada/code /homework /srv/people/ad"), command(files + `C:\Users\ada\code`), command("npx other /"), command("docker run -v /srv/a:/home -v data:/d mcp/filesystem /home")},
			"not checked": {command(files + "${UNSET}")},
		},
		"inline-secret": {
			"error ${API_KEY}":        {command("server") + env("API_KEY", "SECRET"), command("server") + env("API_KEY", "SECRET") + `, "disabled": true`},
			"error ${GH}":             {command("server") + env("GH", "ghp_SECRET0000000000000000")},
			"error Bearer ${S_TOKEN}": {`"url": "https://h.example", "headers": {"Authorization": "Bearer SECRET"}`},
			"error ${S_TOKEN}": {command("server --token SECRET"), command("server --api-key=SECRET"), command("npx server-postgres postgresql://postgres:postgres@localhost/db"), command("server postgres://me:SECRET@h.example/db"), `"url": "https://h.example/?api_key=SECRET"`,
				command("server") + env("DATABASE_URL", "postgres://me:SECRET@h.example/db"), command("server") + env("API_KEY", "${API_KEY:-SECRET}"), command("docker run -e DB_PASSWORD=SECRET image"),
				command("sh -c TOKEN=SECRET·npx·pkg"), command("sh -c server·--header·'Authorization:·Bearer·SECRET'"), command("npx mcp-remote https://h.example --header Authorization:·Bearer·SECRET"),
				command(`server --config {"apiKey":·"SECRET"}`), command("server") + env("HEADERS", `{"Authorization": "Bearer SECRET"}`), command("npx ghp_SECRET0000000000000000")},
			"": {command("server") + env("API_KEY", "${API_KEY}"), command("server") + env("API_KEY", "${input:key}"), command("server") + env("API_KEY", "<your key>"), command("server") + env("API_KEY", "YOUR_API_KEY"),
				command("server") + env("API_KEY", ""), command("server") + env("API_KEY", "op://vault/item/key"), command("server") + env("GOOGLE_APPLICATION_CREDENTIALS", "/etc/key.json"), command("server") + env("MAX_TOKENS", "4096"),
				command("server") + env("USE_AUTH", "false"), command("server --token ${SET_TOKEN} --auth oauth --token-file t"), command("server postgres://me@h.example/db postgres://me:${PASSWORD}@h.example"),
				command("uvx mcp-auth==1.2.3"), command("sh -c uvx·mcp-auth==1.2.3·--token·$TOKEN"), command("docker run -e GITHUB_TOKEN vault-secret:1.2"), command(`server {"apiKey":"${KEY}"}`),
				`"url": "https://h.example", "headers": {"Authorization": "Bearer ${env:TOKEN}"}`, command("npx mcp-remote https://h.example --header Authorization:·Bearer·${AUTH}")},
		},
		"config-syntax": {
			"error":       {`"command": "npx", "args": "pkg"`, `"comand": "npx"`},
			"warning":     {command("server") + env("A", "$HOME/a")},
			"not checked": {`"settings": {}`, `"type": "ws", "url": "wss://h.example"`},
		},
	} {
		for want, entries := range cases {
			for _, members := range entries {
				t.Run(rule, func(t *testing.T) {
					if got := outcome(t, entryFacts(t, members), rule); got != want {
						t.Errorf("%s\n got %q, want %q", members, got, want)
					}
				})
			}
		}
	}
}

// Pasting the fix for a secret must give a file that its client takes.
func TestReplacementSuitsTheClient(t *testing.T) {
	const servers = `{"s": {"command": "server", "env": {"API_KEY": "SECRET"}}}`
	for name, text := range map[string]string{
		".mcp.json": `{"mcpServers": ` + servers + "}", ".cursor/mcp.json": `{"mcpServers": ` + servers + "}", ".vscode/mcp.json": `{"servers": ` + servers + "}",
		".gemini/settings.json": `{"mcpServers": ` + servers + "}", ".roo/mcp.json": `{"mcpServers": ` + servers + "}", "cline_mcp_settings.json": `{"mcpServers": ` + servers + "}",
		"windsurf/mcp_config.json": `{"mcpServers": ` + servers + "}", ".copilot/mcp-config.json": `{"mcpServers": ` + servers + "}",
		"opencode.json": `{"mcp": {"s": {"type": "local", "command": ["server"], "environment": {"API_KEY": "SECRET"}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			replacement := strings.TrimPrefix(outcome(t, factsOf(t, name, text), "inline-secret"), "error ")
			mended := factsOf(t, name, strings.Replace(text, "SECRET", replacement, 1))
			if got := outcome(t, mended, "inline-secret") + outcome(t, mended, "config-syntax"); got != "" || !strings.Contains(replacement, "API_KEY") {
				t.Errorf("with %s: %s", replacement, got)
			}
		})
	}
}

func TestSwitchThatTheClientIgnores(t *testing.T) {
	facts := factsOf(t, ".mcp.json", `{"mcpServers": {"s": {"command": "npx", "args": ["pkg"], "disabled": true}}}`)
	if got := outcome(t, facts, "unpinned-package"); got != "warning" {
		t.Errorf("got %q", got)
	}
}

func TestListenersAndProbes(t *testing.T) {
	facts := entryFacts(t, `"url": "http://localhost:8000/mcp"`)
	address := facts.Servers[0].Address
	for listeners, want := range map[string]string{"127.0.0.1 ::1": "", "127.0.0.1 ::": "error", "0.0.0.0": "error", "192.0.2.1": "error"} {
		address.Listeners = nil
		for text := range strings.FieldsSeq(listeners) {
			address.Listeners = append(address.Listeners, netip.MustParseAddr(text))
		}
		if got := outcome(t, facts, "bind-address"); got != want {
			t.Errorf("%s: got %q, want %q", listeners, got, want)
		}
	}
	for status, want := range map[int]string{403: "", 200: "error", 202: "error", 400: "note", 429: "not checked", 500: "not checked", 307: "not checked"} {
		if address.Probe.Status = status; outcome(t, facts, "origin-check") != want {
			t.Errorf("%d: got %q, want %q", status, outcome(t, facts, "origin-check"), want)
		}
	}
	// One half of the question is no answer to it.
	address.Listeners, address.Probe = []netip.Addr{netip.IPv6Loopback()}, audit.Probe{Unknown: "offline"}
	if answer := audit.Judge(facts, nil).Rows[0].Answers[audit.Exposure]; answer.Status != audit.NotChecked || answer.Label != "not checked" {
		t.Errorf("got %+v", answer)
	}
}

func TestApprovals(t *testing.T) {
	facts := entryFacts(t, command("server"))
	facts.Now, facts.LockState = time.Date(2026, 4, 1, 23, 59, 0, 0, time.UTC), audit.LockRead
	for date, want := range map[string]string{"2026-04-01": "", "2026-01-01": "", "2025-12-31": "warning", "2026-04-02": "", "2027-01-01": "not checked"} {
		if facts.Servers[0].Approval = (&contract.Approval{Approved: date}); outcome(t, facts, "stale-approval") != want {
			t.Errorf("%s: got %q, want %q", date, outcome(t, facts, "stale-approval"), want)
		}
	}
	for definition, want := range map[string]string{
		`{"description": "Lines\r\n\t::warning ##[x] 日本語 👩‍💻 ❤️ 1️⃣"}`:               "",
		`{"description": "a\udb40\udc41"}`:                                           "warning",
		`{"inputSchema": {"properties": {"a": {"enum": ["\u202eb"]}}}}`:              "warning",
		`{"inputSchema": {"properties": {"a\u200b": {"description": "\u001b[8m"}}}}`: "warning",
	} {
		if facts.Servers[0].Approval.Tools = []string{definition}; outcome(t, facts, "hidden-text") != want {
			t.Errorf("%s: want %q", definition, want)
		}
	}
}

func TestFirstIsTheCheapest(t *testing.T) {
	facts := entryFacts(t, command("npx mcp-remote http://h.example/sse --host 0.0.0.0")+`, "env": {"API_KEY": "SECRET"}`)
	var ignores []audit.Ignore
	for _, want := range []string{"bind-address", "inline-secret", "plain-http", "unpinned-package", "sse-transport", "never-approved", ""} {
		if first, _ := audit.Judge(facts, ignores).First(); first.Rule != want {
			t.Errorf("got %q, want %q", first.Rule, want)
		}
		ignores = append(ignores, audit.Ignore{Rule: want})
	}
}

func TestDocsHaveEveryRule(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", "audit.md"))
	if err != nil {
		t.Fatal(err)
	}
	var want, got []string
	for _, rule := range audit.Rules() {
		want = append(want, fmt.Sprintf("`%s` %s %s %s", rule.ID, rule.Question.Name(), rule.Severity, rule.Why))
	}
	_, section, _ := strings.Cut(string(page), "\n## Rules\n")
	section, _, _ = strings.Cut(section, "\n#")
	for line := range strings.Lines(section) {
		if cells := strings.Split(strings.Trim(line, "| \n"), " | "); strings.HasPrefix(line, "| `") {
			got = append(got, strings.Join(slices.Delete(cells, 3, 4), " "))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the table has\n%s\n\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
