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
	"mcpcall/cmd/internal/report"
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
	return &audit.Facts{
		Servers: []*audit.Server{gatherer.Server(file.Entries[0])},
		Home:    gatherer.Home(),
		MaxAge:  90 * 24 * time.Hour,
	}
}

func entryFacts(t *testing.T, members string) *audit.Facts {
	return factsOf(t, "mcp.json", `{"mcpServers": {"s": {`+members+`}}}`)
}

// command returns an entry's members. Within a word, · is a space.
func command(line string) string {
	words := strings.Fields(line)
	members := fmt.Sprintf(`"command": %q, "args": %s`, words[0], jsontext.Strings(words[1:]))
	return strings.ReplaceAll(members, "·", " ")
}

// outcome describes what a rule made of the facts, and makes sure that no report holds a secret.
func outcome(t *testing.T, facts *audit.Facts, rule string) string {
	result := audit.Judge(facts, nil)
	reports := format.JSON(result) + format.Markdown(result) + format.SARIF(result, "1")
	if strings.Contains(reports, "SECRET") {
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

// Pasting the fix for a secret must give a file that its client takes.
func TestReplacementSuitsTheClient(t *testing.T) {
	const servers = `{"s": {"command": "server", "env": {"API_KEY": "SECRET"}}}`
	const usual = `{"mcpServers": ` + servers + "}"
	for name, text := range map[string]string{
		".mcp.json":                usual,
		".cursor/mcp.json":         usual,
		".gemini/settings.json":    usual,
		".roo/mcp.json":            usual,
		"cline_mcp_settings.json":  usual,
		"windsurf/mcp_config.json": usual,
		".copilot/mcp-config.json": usual,
		".vscode/mcp.json":         `{"servers": ` + servers + "}",
		"opencode.json": `{"mcp": {"s": {"type": "local", "command": ["server"], ` +
			`"environment": {"API_KEY": "SECRET"}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			replacement := strings.TrimPrefix(outcome(t, factsOf(t, name, text), "inline-secret"), "error ")
			fixed := factsOf(t, name, strings.Replace(text, "SECRET", replacement, 1))
			got := outcome(t, fixed, "inline-secret") + outcome(t, fixed, "config-syntax")
			if got != "" || !strings.Contains(replacement, "API_KEY") {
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
	for listeners, want := range map[string]string{
		"127.0.0.1 ::1": "",
		"127.0.0.1 ::":  "error",
		"0.0.0.0":       "error",
		"192.0.2.1":     "error",
	} {
		address.Listeners = nil
		for text := range strings.FieldsSeq(listeners) {
			address.Listeners = append(address.Listeners, netip.MustParseAddr(text))
		}
		if got := outcome(t, facts, "bind-address"); got != want {
			t.Errorf("%s: got %q, want %q", listeners, got, want)
		}
	}
	for status, want := range map[int]string{
		403: "",
		200: "error",
		202: "error",
		400: "note",
		429: "not checked",
		500: "not checked",
		307: "not checked",
	} {
		address.Probe.Status = status
		if got := outcome(t, facts, "origin-check"); got != want {
			t.Errorf("%d: got %q, want %q", status, got, want)
		}
	}
	// One half of the question is no answer to it.
	address.Listeners = []netip.Addr{netip.IPv6Loopback()}
	address.Probe = audit.Probe{Unknown: "offline"}
	answer := audit.Judge(facts, nil).Rows[0].Answers[audit.Exposure]
	if answer.Status != audit.NotChecked || answer.Label != "not checked" {
		t.Errorf("got %+v", answer)
	}
}

func TestApprovals(t *testing.T) {
	facts := entryFacts(t, command("server"))
	facts.Now = time.Date(2026, 4, 1, 23, 59, 0, 0, time.UTC)
	facts.LockState = audit.LockRead
	for date, want := range map[string]string{
		"2026-04-01": "",
		"2026-01-01": "",
		"2025-12-31": "warning",
		"2026-04-02": "",
		"2027-01-01": "not checked",
	} {
		facts.Servers[0].Approval = &contract.Approval{Approved: date}
		if got := outcome(t, facts, "stale-approval"); got != want {
			t.Errorf("%s: got %q, want %q", date, got, want)
		}
	}
	for definition, want := range map[string]string{
		`{"description": "Lines\r\n\t::warning ##[x] 日本語 👩‍💻 ❤️ 1️⃣"}`:               "",
		`{"description": "a\udb40\udc41"}`:                                           "warning",
		`{"inputSchema": {"properties": {"a": {"enum": ["\u202eb"]}}}}`:              "warning",
		`{"inputSchema": {"properties": {"a\u200b": {"description": "\u001b[8m"}}}}`: "warning",
	} {
		facts.Servers[0].Approval.Tools = []string{definition}
		if outcome(t, facts, "hidden-text") != want {
			t.Errorf("%s: want %q", definition, want)
		}
	}
}

func TestFirstIsTheCheapest(t *testing.T) {
	facts := entryFacts(t, command("npx mcp-remote http://h.example/sse --host 0.0.0.0")+`, "env": {"API_KEY": "SECRET"}`)
	var ignores report.Ignores
	for _, want := range []string{
		"bind-address",
		"inline-secret",
		"plain-http",
		"unpinned-package",
		"sse-transport",
		"never-approved",
		"",
	} {
		if first, _ := audit.Judge(facts, ignores).First(); first.Rule != want {
			t.Errorf("got %q, want %q", first.Rule, want)
		}
		ignores = append(ignores, report.Ignore{Rule: want})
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
		if strings.HasPrefix(line, "| `") {
			cells := strings.Split(strings.Trim(line, "| \n"), " | ")
			got = append(got, strings.Join(slices.Delete(cells, 3, 4), " "))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the table has\n%s\n\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
