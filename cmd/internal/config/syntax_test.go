package config

import (
	"strings"
	"testing"
	"unicode/utf16"
)

func inUTF16(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	inProject(t)
	const (
		server = `"a": {"command": "x"}`
		clean  = "{\n" + `"mcpServers": {` + "\n" + server + "\n}}"
		want   = "a stdio x"
	)
	for name, c := range map[string]struct{ path, content, want, notes string }{
		"mark": {path: ".mcp.json", content: "\ufeff" + clean, want: want},
		"refused mark": {
			path:    "claude_desktop_config.json",
			content: "\ufeff" + clean,
			want:    want,
			notes:   "1: Claude Desktop refuses a file that starts with a byte order mark; save it as UTF-8 without BOM",
		},
		"UTF-16": {
			path:    ".mcp.json",
			content: inUTF16(clean),
			want:    want,
			notes:   "1: the file is UTF-16, and Claude Code expects UTF-8; save it as UTF-8",
		},
		"CRLF": {
			path:    ".mcp.json",
			content: strings.ReplaceAll(clean, "\n", "\r\n"),
			want:    want,
		},
		"empty":         {path: ".mcp.json", content: "", want: ""},
		"only comments": {path: "mcp.json", content: " // nothing yet", want: ""},
		"empty TOML":    {path: ".codex/config.toml", content: "", want: ""},
		"no list":       {path: ".mcp.json", content: `{"mcpServers": null}`, want: ""},
		"comments and commas": {
			path: ".mcp.json",
			content: "{\"mcpServers\": {\n// \"old\": {\"command\": \"y\"},\n" +
				"/* é\n*/ \"a\": {\"type\": \"http\", \"url\": \"https://x/*mcp*/,}\",}, // z\n}}",
			want: "a http https://x/*mcp*/,}",
			notes: "2: Claude Code refuses a file with comments; remove them\n" +
				"4: Claude Code refuses a comma after the last item; remove that comma",
		},
		"comments as members": {
			path:    ".mcp.json",
			content: `{"mcpServers": {"//": "ours", "_comment": ["x"], ` + server + `}}`,
			want:    want,
		},
		"numbers": {
			path: "mcp.json",
			content: `{"mcpServers": {"a": {"command": "x", "args": ["--port", 8080, 1.10], ` +
				`"env": {"N": 9007199254740993, "B": true}}}}`,
			want: "a stdio x|--port|8080|1.10 N=9007199254740993 B=true",
		},
		"numbers in TOML": {
			path:    ".codex/config.toml",
			content: "[mcp_servers.a]\ncommand = 'x'\nargs = [\n1.10]",
			want:    "a stdio x|1.10",
			notes:   "4: Codex refuses an item of args, which is not text; put it in double quotes",
		},
		"lists of tables in TOML": {
			path:    "any.toml",
			content: "[[a]]\n[a.b]\n[[a]]\n[a.b]\n[mcp_servers.a]\ncommand = 'x'",
			want:    want,
		},
		"dotted TOML": {
			path:    "any.toml",
			content: `mcp_servers."a.b" = {command = "x", env.A = "1"}`,
			want:    "a.b stdio x A=1",
		},
		"another's key": {
			path:    ".vscode/mcp.json",
			content: clean,
			want:    want,
			notes:   `2: VS Code looks for servers under "servers", not "mcpServers"; rename it`,
		},
		"misspelt key": {
			path:    ".mcp.json",
			content: `{"mcp-server": {` + server + `}}`,
			want:    want,
			notes:   `1: Claude Code looks for servers under "mcpServers", not "mcp-server"; rename it`,
		},
		"flat settings key": {
			path:    ".vscode/settings.json",
			content: `{"mcp.servers": {` + server + `}}`,
			want:    want,
		},
		"no key": {
			path:    ".cursor/mcp.json",
			content: "{" + server + "}",
			want:    want,
			notes:   `1: server a stands outside "mcpServers", where Cursor looks; move it inside`,
		},
		"two lists": {
			path:    ".mcp.json",
			content: `{"mcpServers": {` + server + "},\n" + `"mcpServers": {"b": {"command": "y"}}}`,
			want:    want + "\nb stdio y",
			notes:   `1: "mcpServers" comes again on line 2, and clients read only the last; join the two`,
		},
		"Gemini's own mcp key": {
			path:    ".gemini/settings.json",
			content: `{"mcp": {"allowed": ["a"]}, "mcpServers": {` + server + `}}`,
			want:    want,
		},
		"a server named servers": {
			path:    "opencode.json",
			content: `{"mcp": {"servers": {"type": "local", "command": ["x"]}}}`,
			want:    "servers stdio x",
		},
		"others' broken settings": {
			path:    ".vscode/settings.json",
			content: `{"editor.tabSize": 2 "a": 1}`,
			want:    "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := read(t, c.path, c.content)
			same(t, summaries(file.Entries), c.want)
			same(t, notesText(file), c.notes)
		})
	}
}

func TestUnreadableFiles(t *testing.T) {
	inProject(t)
	for name, c := range map[string]struct{ path, content, want string }{
		"backslashes": {
			path:    "a.json",
			content: "{\"mcpServers\": {\n/* é */ \"a\": {\"command\": \"C:\\Users\\me\"}}}",
			want:    "a.json, line 2, column 30: not valid JSON: a single backslash in a string; double each",
		},
		"no braces": {
			path:    "a.json",
			content: "// mine\n\"mcpServers\": {}",
			want:    "line 2: not valid JSON: the outer braces are missing",
		},
		"two objects": {
			path:    "a.json",
			content: "{\"mcpServers\": {}}\n{\"mcpServers\": {}}",
			want:    "line 2, column 1: not valid JSON: a second object follows the first",
		},
		"lost comma": {
			path:    "a.json",
			content: "{\"mcpServers\": {\"a\": {}\n\"b\": {}}}",
			want:    "line 2, column 1: not valid JSON: a comma is missing",
		},
		"lone comma": {
			path:    "a.json",
			content: `{"mcpServers": {,}}`,
			want:    "column 17: not valid JSON",
		},
		"open comment": {
			path:    "a.json",
			content: "{}\n /* x",
			want:    "line 2, column 2: a comment is never closed",
		},
		"cut short": {
			path:    "a.json",
			content: `{"mcpServers": {"a": {"command": "x\`,
			want:    "line 1",
		},
		"a list": {
			path:    "a.json",
			content: `[]`,
			want:    "expected an object that holds servers by name",
		},
		"one bare": {
			path:    "a.json",
			content: `{"command": "x"}`,
			want:    `write {"mcpServers": {"NAME"`,
		},
		"listed": {
			path:    ".mcp.json",
			content: `{"mcpServers": [{"command": "x"}]}`,
			want:    "mcpServers is a list, where servers by name belong",
		},
		"our settings": {path: ".vscode/settings.json", content: `{"mcp": {`, want: "ends early"},
		"TOML path": {
			path:    "a.toml",
			content: "[mcp_servers.a]\ncommand = \"C:\\Users\"",
			want:    "line 2, column 14: not valid TOML: a single backslash",
		},
		"TOML space": {
			path:    "a.toml",
			content: "a =\u00a01",
			want:    "column 4: not valid TOML: an invisible character (U+00A0)",
		},
		"TOML quotes": {
			path:    "a.toml",
			content: "a = “x”",
			want:    "column 5: not valid TOML: curly quotes",
		},
		"TOML twice": {
			path:    "a.toml",
			content: "[mcp_servers.a]\ncommand = 'x'\n[mcp_servers.a]",
			want:    "line 3: not valid TOML: a is defined twice",
		},
		"TOML key": {
			path:    "a.toml",
			content: "[mcp_servers.a]\ncommand = 'x'\ncommand = 'y'",
			want:    "line 3: not valid TOML: command is defined twice",
		},
		"TOML array": {
			path:    "a.toml",
			content: "[[mcp_servers]]\nname = 'a'\ncommand = 'x'",
			want:    "line 1: mcp_servers is a list",
		},
		"JSON for TOML": {path: "a.toml", content: `{"mcpServers": {}}`, want: "takes TOML, not JSON"},
		"deep TOML": {
			path:    "a.toml",
			content: "a = " + strings.Repeat("[", 1<<20),
			want:    "not valid TOML",
		},
		"deep JSON": {path: "a.json", content: strings.Repeat("[", 1<<20), want: "a.json"},
	} {
		t.Run(name, func(t *testing.T) {
			write(t, c.path, c.content)
			_, err := Read(c.path)
			wantFileError(t, err, c.want)
		})
	}
}
