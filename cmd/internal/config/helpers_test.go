package config

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpcall/cmd/internal/textfile"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

// inProject moves to an empty project folder, with an empty home beside it.
func inProject(t testing.TB) (root, home string) {
	t.Helper()
	scratch, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root = filepath.Join(scratch, "project")
	home = filepath.Join(scratch, "home")
	write(t, filepath.Join(root, "README"), "")
	t.Chdir(root)
	for name, value := range map[string]string{
		"HOME":                home,
		"USERPROFILE":         home,
		"APPDATA":             filepath.Join(home, "Roaming"),
		"LOCALAPPDATA":        filepath.Join(home, "Local"),
		"XDG_CONFIG_HOME":     "",
		"CODEX_HOME":          "",
		"OPENCODE_CONFIG":     "",
		"CLAUDE_CONFIG_DIR":   "",
		"GEMINI_CLI_HOME":     "",
		"GOOSE_PATH_ROOT":     "",
		"CONTINUE_GLOBAL_DIR": "",
	} {
		t.Setenv(name, value)
	}
	return root, home
}

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o777); err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path, content string) File {
	t.Helper()
	write(t, path, content)
	file, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// readEntry reads a file that holds one server, s, under its client's key.
func readEntry(t testing.TB, path, fields string) Entry {
	t.Helper()
	content := fmt.Sprintf(`{%q: {"s": {%s}}}`, identify(path).format.ServersKey, fields)
	if strings.HasSuffix(path, ".toml") {
		content = "[mcp_servers.s]\n" + fields
	}
	return read(t, path, content).Entries[0]
}

// summary is an entry on one line.
func summary(e Entry) string {
	parts := []string{e.Name, e.Transport}
	if e.Detect {
		parts[1] += "?"
	}
	parts = append(parts, e.URL+strings.Join(e.Command, "|"))
	if e.Disabled {
		parts = append(parts, "off")
	}
	for _, setting := range e.Env {
		parts = append(parts, setting.Name+"="+setting.Value)
	}
	for _, header := range e.Headers {
		parts = append(parts, header.Name+":"+header.Value)
	}
	return strings.Join(parts, " ")
}

func summaries(entries []Entry) string {
	var lines []string
	for _, entry := range entries {
		lines = append(lines, summary(entry))
	}
	return strings.Join(lines, "\n")
}

func notesText(file File) string {
	notes := file.Notes
	for _, entry := range file.Entries {
		notes = append(notes, entry.Notes...)
	}
	var lines []string
	for _, note := range notes {
		lines = append(lines, fmt.Sprintf("%d: %s; %s", note.Line, note.Message, note.Fix))
	}
	return strings.Join(lines, "\n")
}

func wantFileError(t *testing.T, err error, want string) {
	t.Helper()
	fileErr, ok := errors.AsType[*textfile.Error](err)
	if !ok || !strings.Contains(fileErr.Error()+"; "+fileErr.Fix, want) {
		t.Errorf("got the error %#v, want one with %q", err, want)
	}
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
