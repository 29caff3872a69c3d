package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/versions"
)

type files map[string]string

var reachNames = map[versions.Reach]string{
	versions.Unreadable: "unreadable",
	versions.Open:       "open",
	versions.Bounded:    "bounded",
	versions.Exact:      "bounded",
}

// find writes files into a repository, and describes what command finds there.
func find(t *testing.T, command string, written files) string {
	top := t.TempDir()
	written[".git"] = ""
	for name, text := range written {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	words := strings.Fields(strings.ReplaceAll(command, "@", filepath.ToSlash(top)+"/"))
	source := *launcher.Parse(words)[0].Source
	if source.Folder == "." {
		source.Folder = top
	}
	project := (&Finder{Here: top}).Find(source)
	var parts []string
	for _, d := range project.SDKs {
		part := fmt.Sprintf("%s:%d %s %s", d.File, d.Line, reachNames[d.Range.Reach], d.Range.Capped)
		parts = append(parts, strings.TrimSpace(part))
	}
	for label, text := range map[string]string{"obeys ": project.Lock, "idle ": project.UnusedLock} {
		if text != "" {
			parts = append(parts, label+text)
		}
	}
	for _, fileErr := range project.FileErrors {
		parts = append(parts, fmt.Sprintf("error %s:%d", fileErr.File, fileErr.Line))
	}
	if project.Unknown != "" {
		parts = append(parts, "unknown")
	}
	return filepath.ToSlash(strings.Join(parts, " | "))
}

const (
	header = "#!/usr/bin/env python\n" +
		"# /// script\n# dependencies = [\n#   'mcp-other',\n#   'mcp>=1.2',\n# ]\n# ///\nimport mcp\n"
	pyproject = "[project]\nname = 'mcp'\ndependencies = [\n  'mcp-other',  # mcp\n  'mcp[cli]>=1.2',\n]\n"
	cargo     = "[package]\nname = 'rmcp'\n[dependencies]\nrmcp-macros = '*'\n"
)

type manifestTest struct {
	command string // in which @ is the repository's folder
	files   files
	want    string
}

func checkManifests(t *testing.T, tests []manifestTest) {
	t.Helper()
	for _, test := range tests {
		if got := find(t, test.command, test.files); got != test.want {
			t.Errorf("%s in %q\n got %s\nwant %s", test.command, test.files, got, test.want)
		}
	}
}

func TestPackageJSON(t *testing.T) {
	checkManifests(t, []manifestTest{
		{
			command: "node @dist/index.js",
			files: files{
				"dist/package.json": `{"type": "module"}`,
				"package-lock.json": "",
				"package.json": `{"name": "fastmcp", "dependencies": {
			"@modelcontextprotocol/server-memory": "*", "fastmcp-tools": "*",
			"@modelcontextprotocol/sdk": ">=1.12.0",
			"fastmcp": "^3.1.0"}, "devDependencies": {
			"@modelcontextprotocol/server": "latest",
			"alias": "npm:@modelcontextprotocol/client@>=2",
			"@modelcontextprotocol/core": "github:someone/fork",
			"@modelcontextprotocol/node": "workspace:*",
			"@modelcontextprotocol/hono": "catalog:"}}`,
			},
			want: `package.json:3 open ">=1.12.0 <2" | package.json:4 bounded | package.json:5 open | ` +
				`package.json:6 open "npm:@modelcontextprotocol/client@>=2 <3" | ` +
				"package.json:7 open | package.json:8 bounded | package.json:9 unreadable | idle package-lock.json",
		},
		{
			command: "node @app",
			files:   files{"app/package.json": "\n" + `{"dependencies": {"fastmcp": ""}}`},
			want:    "app/package.json:2 open",
		},
		{
			command: "deno run @main.ts",
			files:   files{"package.json": "{}", "deno.lock": ""},
			want:    "obeys deno.lock",
		},
		{
			command: "node @index.js",
			files:   files{"package.json": "{\n,}"},
			want:    "error package.json:2 | unknown",
		},
	})
}

func TestCargoAndGo(t *testing.T) {
	checkManifests(t, []manifestTest{
		{
			command: "cargo run",
			files:   files{"Cargo.toml": cargo + "rmcp = '0.3'"},
			want:    "Cargo.toml:5 bounded",
		},
		{
			command: "cargo run",
			files:   files{"Cargo.toml": cargo + "[dependencies.rmcp]\nfeatures = ['server']\nversion = '>=0.3'"},
			want:    `Cargo.toml:7 open ">=0.3, <0.4"`,
		},
		{
			command: "cargo run",
			files: files{
				"Cargo.toml": cargo + "sdk = {package = 'rmcp', git = 'https://h.example/r', branch = 'main'}",
			},
			want: "Cargo.toml:5 open",
		},
		{
			command: "cargo run",
			files:   files{"Cargo.toml": cargo + "rmcp = {git = 'https://h.example/r', tag = 'v1'}"},
			want:    "Cargo.toml:5 bounded",
		},
		{
			command: "cargo run --manifest-path @a/Cargo.toml",
			files: files{
				"a/Cargo.toml": cargo + "rmcp.workspace = true",
				"Cargo.toml":   "[workspace.dependencies]\nrmcp = '*'",
				"Cargo.lock":   "",
			},
			want: "Cargo.toml:2 open | obeys Cargo.lock",
		},
		{
			command: "@target/release/server",
			files:   files{"Cargo.toml": cargo + "rmcp = '*'", "Cargo.lock": ""},
			want:    "Cargo.toml:5 open | idle Cargo.lock",
		},
		{
			command: "go run ./server",
			files:   files{"go.mod": "require github.com/mark3labs/mcp-go v0.1.0"},
			want:    "",
		},
		{command: "go run ./server", files: files{}, want: "unknown"},
	})
}

func TestManifestsAsWindowsSavesThem(t *testing.T) {
	wide := func(text string) string {
		out := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(text)) {
			out = append(out, byte(unit), byte(unit>>8))
		}
		return string(out)
	}
	for _, test := range []struct{ command, name, text string }{
		{command: "python -m app", name: "requirements.txt", text: "a\nmcp>=1.2\n"},
		{command: "uv run serve", name: "pyproject.toml", text: pyproject},
		{command: "uv run @s.py", name: "s.py", text: header},
		{
			command: "node @index.js",
			name:    "package.json",
			text:    "{\n\"dependencies\": {\"fastmcp\": \">=1\"}}\n",
		},
		{command: "cargo run", name: "Cargo.toml", text: cargo + "rmcp = '>=1'\n"},
	} {
		want := find(t, test.command, files{"app.py": "", test.name: test.text})
		windows := strings.ReplaceAll(test.text, "\n", "\r\n")
		for _, text := range []string{windows, "\ufeff" + windows, wide(windows)} {
			got := find(t, test.command, files{"app.py": "", test.name: text})
			if got != want || !strings.Contains(got, " open ") {
				t.Errorf("%s as %q\n got %s\nwant %s", test.name, text, got, want)
			}
		}
	}
}
