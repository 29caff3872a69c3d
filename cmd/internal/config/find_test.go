package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpcall/cmd/internal/clients"
)

// fileAt returns the path of a file of a format, given one that may be a folder.
func fileAt(place string, format *clients.Format) string {
	if isFolderOf(format, place) {
		return place + "/below/a" + format.Extensions[0]
	}
	return place
}

func TestFindsEveryClientsFiles(t *testing.T) {
	_, home := inProject(t)
	t.Setenv("OPENCODE_CONFIG", filepath.Join(home, "elsewhere.json"))
	var project, user, owners []string
	for _, format := range clients.Formats() {
		for _, path := range format.ProjectPaths {
			project = append(project, filepath.FromSlash(fileAt(path, &format)))
		}
		for _, pattern := range format.UserPaths {
			path := fileAt(strings.Replace(pattern.Path, "*", "x1", 1), &format)
			user = append(user, filepath.Join(pattern.Base(thisSystem()), path))
			owners = append(owners, format.ClientName)
		}
	}
	if found := append(ProjectPaths(), UserPaths()...); len(found) > 0 {
		t.Fatalf("found %v in empty folders", found)
	}
	for _, path := range slices.Concat(project, user) {
		write(t, path, `{"mcpServers": {}}`)
	}
	same(t, strings.Join(ProjectPaths(), "\n"), strings.Join(project, "\n"))
	same(t, strings.Join(UserPaths(), "\n"), strings.Join(user, "\n"))
	for i, path := range user {
		from := identify(path)
		if !from.user || from.format.ClientName != owners[i] || !strings.HasPrefix(path, home) {
			t.Errorf("%s is taken for %q's, user %v", path, from.format.ClientName, from.user)
		}
	}

	t.Chdir(home)
	if both := filepath.Join(home, ".cursor", "mcp.json"); slices.Contains(UserPaths(), both) {
		t.Errorf("in the home folder, %s is found twice", both)
	}
}

func TestSwitchesAndServersKeptElsewhere(t *testing.T) {
	root, home := inProject(t)
	file := read(t, filepath.Join(home, ".claude.json"), fmt.Sprintf(`{
		"mcpServers": {"a": {"command": "top"}, "b": {"command": "top"}},
		"projects": {
			"/another": {"mcpServers": {"c": {"command": "x"}}},
			%q: {"mcpServers": {"a": {"command": "here"}}, "disabledMcpServers": ["b"]}}}`, root))
	same(t, summaries(file.Entries), "b stdio top off\na stdio here")

	write(t, ".gemini/mcp-server-enablement.json", `{"s": {"enabled": false}}`)
	same(t, summary(readEntry(t, ".gemini/settings.json", `"command": "x"`)), "s stdio x off")
}

func TestMerge(t *testing.T) {
	inProject(t)
	write(t, "server.js", "")
	const first = `"command": "x", "env": {"A": "${A}", "B": "1"}`
	for _, c := range []struct{ first, path, second, want, wantErr string }{
		{
			first:  first,
			path:   ".vscode/mcp.json",
			second: `"type": "stdio", "command": "x", "cwd": "${workspaceFolder}", "env": {"B": 1, "A": "${env:A}"}`,
			want:   "s stdio x A=${A} B=1",
		},
		{first: first, path: "sub/.mcp.json", second: first, want: "s stdio x A=${A} B=1"},
		{
			first:  first,
			path:   "opencode.json",
			second: `"enabled": false`,
			want:   "s stdio x A=${A} B=1",
		},
		{
			first:  `"command": "x", "disabled": true`,
			path:   "mcp.json",
			second: `"command": "x"`,
			want:   "s stdio x",
		},
		{
			first:   first,
			path:    "mcp.json",
			second:  `"command": "x", "env": {"A": "${A}", "B": "2"}`,
			want:    "",
			wantErr: ".mcp.json, line 1: server s: it is defined differently in mcp.json, line 1",
		},
		{
			first:   `"command": "node server.js"`,
			path:    "sub/.mcp.json",
			second:  `"command": "node server.js"`,
			want:    "",
			wantErr: "defined differently",
		},
		{
			first:   `"type": "http", "url": "u"`,
			path:    "mcp.json",
			second:  `"type": "sse", "url": "u"`,
			want:    "",
			wantErr: "defined differently",
		},
		{
			first:   first,
			path:    "mcp.json",
			second:  `"args": []`,
			want:    "",
			wantErr: `mcp.json, line 1: server s: it has no "command"`,
		},
	} {
		merged := Merge([]Entry{readEntry(t, ".mcp.json", c.first), readEntry(t, c.path, c.second)})
		if c.wantErr != "" {
			wantFileError(t, merged[0].Err, c.wantErr)
			continue
		}
		same(t, summaries(merged), c.want)
		if merged[0].Err != nil {
			t.Error(merged[0].Err)
		}
	}
}
