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
	source := *launcher.Parse(strings.Fields(strings.ReplaceAll(command, "@", filepath.ToSlash(top)+"/")))[0].Source
	if source.Folder == "." {
		source.Folder = top
	}
	project := (&Finder{Here: top}).Find(source)
	var parts []string
	for _, d := range project.SDKs {
		reach := map[versions.Reach]string{versions.Unreadable: "unreadable", versions.Open: "open", versions.Bounded: "bounded", versions.Exact: "bounded"}[d.Range.Reach]
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s:%d %s %s", d.File, d.Line, reach, d.Range.Capped)))
	}
	for label, text := range map[string]string{"obeys ": project.Lock, "idle ": project.UnusedLock} {
		if text != "" {
			parts = append(parts, label+text)
		}
	}
	for _, fault := range project.FileErrors {
		parts = append(parts, fmt.Sprintf("fault %s:%d", fault.File, fault.Line))
	}
	if project.Unknown != "" {
		parts = append(parts, "unknown")
	}
	return filepath.ToSlash(strings.Join(parts, " | "))
}

const (
	header    = "#!/usr/bin/env python\n# /// script\n# dependencies = [\n#   'mcp-other',\n#   'mcp>=1.2',\n# ]\n# ///\nimport mcp\n"
	pyproject = "[project]\nname = 'mcp'\ndependencies = [\n  'mcp-other',  # mcp\n  'mcp[cli]>=1.2',\n]\n"
	cargo     = "[package]\nname = 'rmcp'\n[dependencies]\nrmcp-macros = '*'\n"
)

func TestManifests(t *testing.T) {
	for _, test := range []struct {
		command string
		files   files
		want    string
	}{
		{"python @s.py", files{"s.py": "", "requirements.txt": "# mcp\nmcp-other\nrmcp\nfastapi_mcp>=1\n\nmcp>=1.2  # <2\nFastMCP\n"}, "requirements.txt:6 open mcp>=1.2,<2 | requirements.txt:7 open"},
		{"python @s.py", files{"s.py": "", "requirements.txt": "--index-url x\nmcp==1.2 \\\n  --hash=sha256:ab\nfastmcp~=2.1"}, "requirements.txt:2 bounded | requirements.txt:4 bounded"},
		{"python @s.py", files{"s.py": "", "requirements.txt": "mcp>=1; python_version<'4'"}, "requirements.txt:1 open mcp>=1,<2; python_version<'4'"},
		{"python @s.py", files{"s.py": "", "requirements.txt": "-r more/base.txt", "more/base.txt": "-r ../requirements.txt\nmcp"}, "more/base.txt:2 open"},
		{"python @s.py", files{"s.py": "", "requirements.txt": "-c limits.txt\nmcp", "limits.txt": "mcp<2\nfastmcp"}, "requirements.txt:2 bounded"},
		{"python @s.py", files{"s.py": "", "requirements.txt": "-r absent.txt"}, "unknown"},
		{"python @s.py", files{"s.py": "", "requirements.txt": "-e git+https://h.example/r@main#egg=mcp"}, "requirements.txt:1 open"},
		{"python @s.py", files{"s.py": "", "requirements.txt": "mcp 1.2"}, "requirements.txt:1 unreadable"},
		{"python @s.py", files{"s.py": "", "requirements.txt": "mcp\xff\n"}, "fault requirements.txt:1 | unknown"},
		{"python @s.py", files{"s.py": "", "requirements.txt/x": ""}, "fault requirements.txt:0 | unknown"},
		{"python @s.py", files{"s.py": ""}, "unknown"},
		{"python @s.py", files{"requirements.txt": "mcp==1.2"}, "unknown"},
		{"python @a/b/s.py", files{"a/b/s.py": "", "a/pyproject.toml": pyproject, "a/uv.lock": "", "requirements.txt": "mcp"}, "a/pyproject.toml:5 open mcp[cli]>=1.2,<2 | idle a/uv.lock"},
		{"python -m app.main", files{"src/app/main.py": "", "requirements.txt": "mcp"}, "requirements.txt:1 open"},
		{"python -m installed", files{"requirements.txt": "mcp"}, "unknown"},

		{"uv run serve", files{"pyproject.toml": pyproject, "uv.lock": ""}, "pyproject.toml:5 open mcp[cli]>=1.2,<2 | obeys uv.lock"},
		{"uv run -U serve", files{"pyproject.toml": "", "uv.lock": ""}, "idle uv.lock"},
		{"uvx --from @ serve", files{"pyproject.toml": "", "uv.lock": ""}, "idle uv.lock"},
		{"uv run --project @a serve", files{"a/pyproject.toml": "", "pyproject.toml": "[tool.uv.workspace]", "uv.lock": ""}, "obeys uv.lock"},
		{"uv run --project @a serve", files{"a/pyproject.toml": "", "pyproject.toml": "", "uv.lock": ""}, ""},
		{"uv run --project @absent serve", files{"pyproject.toml": "", "uv.lock": ""}, "unknown"},
		{"uv run --with-requirements @r.txt serve", files{"r.txt": "mcp"}, "r.txt:1 open"},
		{"uv run serve", files{"pyproject.toml": "project.dependencies = ['mcp<2']\nproject.optional-dependencies.cli = ['mcp[cli]', 'fastmcp']"}, "pyproject.toml:1 bounded | pyproject.toml:2 bounded | pyproject.toml:2 open"},
		{"uv run serve", files{"pyproject.toml": "[project]\ndependencies = ['mcp']\n[project.optional-dependencies]\nold = ['mcp<2']"}, "pyproject.toml:2 open | pyproject.toml:4 bounded"},
		{"uv run serve", files{"pyproject.toml": "[project]\ndynamic = ['dependencies']\n[tool.other]\ndependencies = ['mcp']"}, "unknown"},
		{"uv run serve", files{"pyproject.toml": "[project]\ndependencies = ['mcp'\n\n[tool]"}, "fault pyproject.toml:4 | unknown"},
		{"poetry run serve", files{"pyproject.toml": "[tool.poetry.dependencies]\nmcp = {extras = ['cli'], version = '>=1.2'}\nfastmcp = '^2'\n[tool.poetry.group.dev.dependencies]\nmcp = '*'"},
			`pyproject.toml:2 open ">=1.2,<2" | pyproject.toml:3 bounded | pyproject.toml:5 open`},

		{"uv run @s.py", files{"s.py": header, "pyproject.toml": "", "uv.lock": ""}, "s.py:5 open mcp>=1.2,<2"},
		{"uv run @s.py", files{"s.py": header, "s.py.lock": ""}, "s.py:5 open mcp>=1.2,<2 | obeys s.py.lock"},
		{"pipx run @s.py", files{"s.py": header, "s.py.lock": ""}, "s.py:5 open mcp>=1.2,<2 | idle s.py.lock"},
		{"uv run @s.py", files{"s.py": "# dependencies = ['mcp']\n# /// other\n# dependencies = ['mcp']\n# ///\n"}, ""},
		{"uv run @s.py", files{"s.py": "# /// script\n# dependencies = ['mcp'\n# ///\n"}, "fault s.py:2 | unknown"},

		{"node @dist/index.js", files{"dist/package.json": `{"type": "module"}`, "package-lock.json": "", "package.json": `{"name": "fastmcp", "dependencies": {
			"@modelcontextprotocol/server-memory": "*", "fastmcp-tools": "*",
			"@modelcontextprotocol/sdk": ">=1.12.0",
			"fastmcp": "^3.1.0"}, "devDependencies": {
			"@modelcontextprotocol/server": "latest",
			"alias": "npm:@modelcontextprotocol/client@>=2",
			"@modelcontextprotocol/core": "github:someone/fork",
			"@modelcontextprotocol/node": "workspace:*",
			"@modelcontextprotocol/hono": "catalog:"}}`},
			`package.json:3 open ">=1.12.0 <2" | package.json:4 bounded | package.json:5 open | package.json:6 open "npm:@modelcontextprotocol/client@>=2 <3" | ` +
				"package.json:7 open | package.json:8 bounded | package.json:9 unreadable | idle package-lock.json"},
		{"node @app", files{"app/package.json": "\n" + `{"dependencies": {"fastmcp": ""}}`}, "app/package.json:2 open"},
		{"deno run @main.ts", files{"package.json": "{}", "deno.lock": ""}, "obeys deno.lock"},
		{"node @index.js", files{"package.json": "{\n,}"}, "fault package.json:2 | unknown"},

		{"cargo run", files{"Cargo.toml": cargo + "rmcp = '0.3'"}, "Cargo.toml:5 bounded"},
		{"cargo run", files{"Cargo.toml": cargo + "[dependencies.rmcp]\nfeatures = ['server']\nversion = '>=0.3'"}, `Cargo.toml:7 open ">=0.3, <0.4"`},
		{"cargo run", files{"Cargo.toml": cargo + "sdk = {package = 'rmcp', git = 'https://h.example/r', branch = 'main'}"}, "Cargo.toml:5 open"},
		{"cargo run", files{"Cargo.toml": cargo + "rmcp = {git = 'https://h.example/r', tag = 'v1'}"}, "Cargo.toml:5 bounded"},
		{"cargo run --manifest-path @a/Cargo.toml", files{"a/Cargo.toml": cargo + "rmcp.workspace = true", "Cargo.toml": "[workspace.dependencies]\nrmcp = '*'", "Cargo.lock": ""}, "Cargo.toml:2 open | obeys Cargo.lock"},
		{"@target/release/server", files{"Cargo.toml": cargo + "rmcp = '*'", "Cargo.lock": ""}, "Cargo.toml:5 open | idle Cargo.lock"},
		{"go run ./server", files{"go.mod": "require github.com/mark3labs/mcp-go v0.1.0"}, ""},
		{"go run ./server", files{}, "unknown"},
	} {
		if got := find(t, test.command, test.files); got != test.want {
			t.Errorf("%s in %q\n got %s\nwant %s", test.command, test.files, got, test.want)
		}
	}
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
		{"python -m app", "requirements.txt", "a\nmcp>=1.2\n"},
		{"uv run serve", "pyproject.toml", pyproject},
		{"uv run @s.py", "s.py", header},
		{"node @index.js", "package.json", "{\n\"dependencies\": {\"fastmcp\": \">=1\"}}\n"},
		{"cargo run", "Cargo.toml", cargo + "rmcp = '>=1'\n"},
	} {
		want, windows := find(t, test.command, files{"app.py": "", test.name: test.text}), strings.ReplaceAll(test.text, "\n", "\r\n")
		for _, text := range []string{windows, "\ufeff" + windows, wide(windows)} {
			if got := find(t, test.command, files{"app.py": "", test.name: text}); got != want || !strings.Contains(got, " open ") {
				t.Errorf("%s as %q\n got %s\nwant %s", test.name, text, got, want)
			}
		}
	}
}
