package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/render"
)

// withConfigs moves to a folder that holds files, and is also the parent of the home folder.
func withConfigs(t *testing.T, files map[string]string) *app {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "CODEX_HOME"} {
		t.Setenv(name, "home")
	}
	moved := []string{"OPENCODE_CONFIG", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "GOOSE_PATH_ROOT", "CONTINUE_GLOBAL_DIR"}
	for _, name := range moved {
		t.Setenv(name, "")
	}
	return &app{streams: render.NewStreams(os.Stdin, os.Stdout, os.Stderr)}
}

func TestConfiguredURLGetsOnlyItsOwnHeaders(t *testing.T) {
	a := withConfigs(t, map[string]string{"mcp.json": `{"mcpServers": {
		"bare": {"url": "http://127.0.0.1/mcp"},
		"old": {"type": "sse", "url": "http://127.0.0.1/${PART}", "headers": {"X-A": "${PART}", "X-B": "entry"}}}}`})
	t.Setenv("MCPCALL_TOKEN", "swordfish")
	t.Setenv("PART", "events")
	const withToken = "default http://127.0.0.1/mcp  map[Authorization:[Bearer swordfish]]"
	for flags, want := range map[string]string{
		"--url http://127.0.0.1/mcp":                withToken,
		"--server bare":                             "bare http://127.0.0.1/mcp  map[]",
		"--server old":                              "old http://127.0.0.1/events sse map[X-A:[events] X-B:[entry]]",
		"--server old -H x-b:flag --transport http": "old http://127.0.0.1/events http map[X-A:[events] X-B:[flag]]",
	} {
		connect := addConnectFlags(&cobra.Command{})
		if err := connect.set.Parse(strings.Fields(flags)); err != nil {
			t.Fatal(err)
		}
		found, _, err := connect.target(a, nil)
		got := fmt.Sprintf("%s %s %s %v", found.Entry.Name, found.URL, found.Transport, found.Header)
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", flags, got, err, want)
		}
	}
}

func TestProjectEntriesLeaveTheUsersAlone(t *testing.T) {
	a := withConfigs(t, map[string]string{
		".mcp.json":             `{"mcpServers": {"b": {"command": "x"}, "a": {"command": "x"}}}`,
		"mcp.json":              `{"mcpServers": {"a": {"command": "x"}}}`,
		"none.json":             `{}`,
		"home/.cursor/mcp.json": `{"mcpServers": {"mine": {"command": "x"}}}`,
	})
	selection, err := lookup.Project(nil, lookup.Filter{}, a.streams.Warn)
	got := fmt.Sprint(selection.Names(), selection.Files)
	if err != nil || got != "[a b] [.mcp.json mcp.json]" {
		t.Errorf("got %s, %v", got, err)
	}
	for _, flags := range []struct{ files, servers []string }{
		{servers: []string{"mine"}},
		{files: []string{"none.json"}},
		{files: []string{".mcp.json", "missing.json"}},
	} {
		_, err := lookup.Project(flags.files, lookup.Filter{Named: flags.servers}, a.streams.Warn)
		if err == nil || failure.Explain(err).Exit != failure.ExitUsage {
			t.Errorf("%+v gives %v", flags, err)
		}
	}
}
