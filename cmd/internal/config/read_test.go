package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"mcpcall/cmd/internal/clients"
	"mcpcall/jsonrpc"
)

// Each sample is a file as its client wants it, so none may give a note.
func TestEveryClient(t *testing.T) {
	samples := absolute(filepath.Join("..", "..", "..", "testdata", "config"))
	inProject(t)
	const local = "notes stdio npx|-y|notes@1.2.3 LIMIT=500"
	for _, c := range []struct{ sample, path, client, want string }{
		{"claude-code.json", ".mcp.json", "Claude Code", local + "\nwiki http https://wiki.example/mcp Authorization:Bearer ${WIKI_TOKEN}"},
		{"claude-desktop.json", "claude_desktop_config.json", "Claude Desktop", local},
		{"cursor.json", ".cursor/mcp.json", "Cursor", local + "\nwiki sse? https://wiki.example/sse Authorization:Bearer ${env:WIKI_TOKEN}"},
		{"vscode.json", ".vscode/mcp.json", "VS Code", local + "\nwiki http? https://wiki.example/mcp Authorization:Bearer ${input:wiki}"},
		{"vscode-settings.json", ".vscode/settings.json", "VS Code", local},
		{"windsurf.json", "windsurf/mcp_config.json", "Windsurf", local + "\nwiki http? https://wiki.example/mcp off"},
		{"gemini.json", ".gemini/settings.json", "Gemini CLI", local + "\nwiki http https://wiki.example/mcp Authorization:Bearer $WIKI_TOKEN"},
		{"codex.toml", ".codex/config.toml", "Codex", local + "\nwiki http https://wiki.example/mcp off X-Team:docs X-User:${env:WIKI_USER:-} Authorization:Bearer ${env:WIKI_TOKEN}"},
		{"zed.json", ".zed/settings.json", "Zed", local + "\nold stdio node|old.js A=1\nwiki http https://wiki.example/mcp off"},
		{"cline.json", "cline_mcp_settings.json", "Cline", local + "\nold sse https://old.example/events off\nwiki http https://wiki.example/mcp"},
		{"roo.json", ".roo/mcp.json", "Roo", local + "\nwiki http https://wiki.example/mcp"},
		{"opencode.jsonc", "opencode.jsonc", "OpenCode", local + "\nwiki http? https://wiki.example/mcp off Authorization:Bearer {env:WIKI_TOKEN}"},
	} {
		t.Run(c.sample, func(t *testing.T) {
			content, err := os.ReadFile(filepath.Join(samples, c.sample))
			if err != nil {
				t.Fatal(err)
			}
			file := read(t, c.path, string(content))
			same(t, summaries(file.Entries), c.want)
			same(t, notesText(file), "")
			for _, entry := range file.Entries {
				line := strings.Split(string(content), "\n")[entry.Line-1]
				if entry.Err != nil || entry.Client != c.client || !strings.Contains(line, entry.Name) {
					t.Errorf("%s: client %q, line %q, error %v", entry.Name, entry.Client, line, entry.Err)
				}
			}
			if copied := read(t, c.sample, string(content)); len(copied.Entries) != len(file.Entries) || summary(copied.Entries[0]) != local {
				t.Errorf("under another name it gives\n%s", summaries(copied.Entries))
			}
		})
	}
}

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
		"mark":         {".mcp.json", "\ufeff" + clean, want, ""},
		"refused mark": {"claude_desktop_config.json", "\ufeff" + clean, want, "1: Claude Desktop refuses a file that starts with a byte order mark; save it as UTF-8 without BOM"},
		"UTF-16":       {".mcp.json", inUTF16(clean), want, "1: the file is UTF-16, and Claude Code expects UTF-8; save it as UTF-8"},
		"CRLF":         {".mcp.json", strings.ReplaceAll(clean, "\n", "\r\n"), want, ""},
		"empty":        {".mcp.json", "", "", ""},
		"only remarks": {"mcp.json", " // nothing yet", "", ""},
		"empty TOML":   {".codex/config.toml", "", "", ""},
		"no list":      {".mcp.json", `{"mcpServers": null}`, "", ""},
		"comments and commas": {
			".mcp.json", "{\"mcpServers\": {\n// \"old\": {\"command\": \"y\"},\n/* é\n*/ \"a\": {\"type\": \"http\", \"url\": \"https://x/*mcp*/,}\",}, // z\n}}",
			"a http https://x/*mcp*/,}", "2: Claude Code refuses a file with comments; remove them\n4: Claude Code refuses a comma after the last item; remove that comma",
		},
		"remarks as members":      {".mcp.json", `{"mcpServers": {"//": "ours", "_comment": ["x"], ` + server + `}}`, want, ""},
		"numbers":                 {"mcp.json", `{"mcpServers": {"a": {"command": "x", "args": ["--port", 8080, 1.10], "env": {"N": 9007199254740993, "B": true}}}}`, "a stdio x|--port|8080|1.10 N=9007199254740993 B=true", ""},
		"numbers in TOML":         {".codex/config.toml", "[mcp_servers.a]\ncommand = 'x'\nargs = [\n1.10]", "a stdio x|1.10", "4: Codex refuses an item of args, which is not text; put it in double quotes"},
		"lists of tables in TOML": {"any.toml", "[[a]]\n[a.b]\n[[a]]\n[a.b]\n[mcp_servers.a]\ncommand = 'x'", want, ""},
		"dotted TOML":             {"any.toml", `mcp_servers."a.b" = {command = "x", env.A = "1"}`, "a.b stdio x A=1", ""},
		"another's key":           {".vscode/mcp.json", clean, want, `2: VS Code looks for servers under "servers", not "mcpServers"; rename it`},
		"misspelt key":            {".mcp.json", `{"mcp-server": {` + server + `}}`, want, `1: Claude Code looks for servers under "mcpServers", not "mcp-server"; rename it`},
		"flat settings key":       {".vscode/settings.json", `{"mcp.servers": {` + server + `}}`, want, ""},
		"no key":                  {".cursor/mcp.json", "{" + server + "}", want, `1: server a stands outside "mcpServers", where Cursor looks; move it inside`},
		"two lists": {
			".mcp.json", `{"mcpServers": {` + server + "},\n" + `"mcpServers": {"b": {"command": "y"}}}`, want + "\nb stdio y",
			`1: "mcpServers" comes again on line 2, and clients read only the last; join the two`,
		},
		"Gemini's own mcp key":    {".gemini/settings.json", `{"mcp": {"allowed": ["a"]}, "mcpServers": {` + server + `}}`, want, ""},
		"a server named servers":  {"opencode.json", `{"mcp": {"servers": {"type": "local", "command": ["x"]}}}`, "servers stdio x", ""},
		"others' broken settings": {".vscode/settings.json", `{"editor.tabSize": 2 "a": 1}`, "", ""},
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
		"backslashes":   {"a.json", "{\"mcpServers\": {\n/* é */ \"a\": {\"command\": \"C:\\Users\\me\"}}}", "a.json, line 2, column 30: not valid JSON: a single backslash in a string; double each"},
		"no braces":     {"a.json", "// mine\n\"mcpServers\": {}", "line 2: not valid JSON: the outer braces are missing"},
		"two objects":   {"a.json", "{\"mcpServers\": {}}\n{\"mcpServers\": {}}", "line 2, column 1: not valid JSON: a second object follows the first"},
		"lost comma":    {"a.json", "{\"mcpServers\": {\"a\": {}\n\"b\": {}}}", "line 2, column 1: not valid JSON: a comma is missing"},
		"lone comma":    {"a.json", `{"mcpServers": {,}}`, "column 17: not valid JSON"},
		"open comment":  {"a.json", "{}\n /* x", "line 2, column 2: a comment is never closed"},
		"cut short":     {"a.json", `{"mcpServers": {"a": {"command": "x\`, "line 1"},
		"a list":        {"a.json", `[]`, "expected an object that holds servers by name"},
		"one bare":      {"a.json", `{"command": "x"}`, `write {"mcpServers": {"NAME"`},
		"listed":        {".mcp.json", `{"mcpServers": [{"command": "x"}]}`, "mcpServers is a list, where servers by name belong"},
		"our settings":  {".vscode/settings.json", `{"mcp": {`, "ends early"},
		"TOML path":     {"a.toml", "[mcp_servers.a]\ncommand = \"C:\\Users\"", "line 2, column 14: not valid TOML: a single backslash"},
		"TOML space":    {"a.toml", "a =\u00a01", "column 4: not valid TOML: an invisible character (U+00A0)"},
		"TOML quotes":   {"a.toml", "a = “x”", "column 5: not valid TOML: curly quotes"},
		"TOML twice":    {"a.toml", "[mcp_servers.a]\ncommand = 'x'\n[mcp_servers.a]", "line 3: not valid TOML: a is defined twice"},
		"TOML key":      {"a.toml", "[mcp_servers.a]\ncommand = 'x'\ncommand = 'y'", "line 3: not valid TOML: command is defined twice"},
		"TOML array":    {"a.toml", "[[mcp_servers]]\nname = 'a'\ncommand = 'x'", "line 1: mcp_servers is a list"},
		"JSON for TOML": {"a.toml", `{"mcpServers": {}}`, "takes TOML, not JSON"},
		"deep TOML":     {"a.toml", "a = " + strings.Repeat("[", 1<<20), "not valid TOML"},
		"deep JSON":     {"a.json", strings.Repeat("[", 1<<20), "a.json"},
	} {
		t.Run(name, func(t *testing.T) {
			write(t, c.path, c.content)
			_, err := Read(c.path)
			wantFileError(t, err, c.want)
		})
	}
}

func TestOneBadEntryLeavesTheOthers(t *testing.T) {
	inProject(t)
	for entry, want := range map[string]string{
		`{"command": "x", "env": {"TOOLS": ["a"]}}`:  "env.TOOLS is a list, where text belongs",
		`{"command": "x", "env": ["A=1"]}`:           "env is a list, where names with values belong",
		`{"command": "x", "args": "-y pkg"}`:         "args is text, where a list belongs",
		`{"command": "x", "args": [null]}`:           "an item of args is null",
		`{"command": "x", "arguments": ["a"]}`:       `no client knows the field "arguments"; write "args"`,
		`{"Command": "x"}`:                           `no client knows the field "Command"; write "command"`,
		`{"command": "C:\tools\node"}`:               "command looks like a Windows path",
		`{"command": "x 'y"}`:                        "the quotes in its command do not pair up",
		`{"command": "x\u0000"}`:                     "command holds a NUL character",
		`{"command": 7}`:                             "its command names no program",
		`{"command": "x", "url": "https://x"}`:       "it has both a command and a URL",
		`{"type": "http", "command": "x"}`:           `the type "http" needs a URL`,
		`{"type": "stdio", "url": "https://x"}`:      `the type "stdio" needs a command`,
		`{"type": "ws", "url": "wss://x"}`:           `mcpcall does not speak the type "ws"`,
		`{"command": "x", "disabled": "yes"}`:        "disabled must be true or false",
		`{"mcpServers": {"b": {"command": "x"}}}`:    "it holds other servers",
		`{"b": {"command": "x"}}`:                    "it holds other servers",
		`{"source": "extension", "settings": {}}`:    "an editor extension starts it",
		`{"url": "h", "bearer_token_env_var": "a-"}`: "this field takes the name of a variable",
		`{}`:    `it has no "command" and no "url"`,
		`"npx"`: "it is text, where an object belongs",
	} {
		file := read(t, "mcp.json", "{\"mcpServers\": {\n\"bad\": "+entry+`, "good": {"command": "y"}}}`)
		wantFileError(t, file.Entries[0].Err, "mcp.json, line 2: server bad: "+want)
		if good := file.Entries[1]; good.Err != nil || summary(good) != "good stdio y" {
			t.Errorf("beside %s: %s, %v", entry, summary(good), good.Err)
		}
	}
}

func TestCommandWithItsArguments(t *testing.T) {
	inProject(t)
	write(t, "my tools/server", "")
	for fields, want := range map[string]string{
		`"command": "npx -y  pkg"`:                             "npx|-y|pkg",
		`"command": " npx "`:                                   "npx",
		`"command": "node \"a b.js\" '' C:\\x"`:                `node|a b.js||C:\x`,
		`"command": "x ${A:-b c}"`:                             "x|${A:-b c}",
		`"command": "./my tools/server"`:                       "./my tools/server",
		`"command": "${workspaceFolder}/my tools/server"`:      "${workspaceFolder}/my tools/server",
		`"command": "./my tools/other"`:                        "./my|tools/other",
		`"command": "uv run", "args": ["a b"]`:                 "uv|run|a b",
		`"command": "C:\\Program Files\\x.exe", "args": ["a"]`: `C:\Program Files\x.exe|a`,
	} {
		same(t, strings.Join(readEntry(t, "mcp.json", fields).Command, "|"), want)
	}
}

func TestNotesOnEntries(t *testing.T) {
	inProject(t)
	for _, c := range [][3]string{
		{".mcp.json", `"url": "https://x"`, `Claude Code refuses a URL without a "type"; add "type": "http"`},
		{".roo/mcp.json", `"url": "https://x"`, `Roo refuses a URL without a "type"; add "type": "streamable-http"`},
		{".roo/mcp.json", `"type": "http", "url": "https://x"`, `Roo does not know the type "http"; use one of: stdio, sse, streamable-http`},
		{"claude_desktop_config.json", `"url": "https://x"`, "Claude Desktop starts only commands, and refuses a URL here; add it as a connector, or start it through mcp-remote"},
		{"claude_desktop_config.json", `"command": "./x"`, "Claude Desktop starts servers in no fixed folder, so a relative path may not be found; write the whole path"},
		{".mcp.json", `"command": "x", "cwd": "sub"`, `Claude Code ignores "cwd"; remove it, or do without it in Claude Code`},
		{".mcp.json", `"command": "x", "disabled": false`, ""},
		{"opencode.json", `"command": ["x"], "env": {"A": "1"}`, `OpenCode ignores "env"; use "environment"`},
		{".mcp.json", `"command": "x y"`, `Claude Code takes the whole command, with its spaces and quotes, for a program's name; keep the program in "command", and move the rest to "args"`},
		{".mcp.json", `"command": "x", "args": ["${env:A}"]`, "Claude Code leaves ${env:A} unexpanded; write ${A}"},
		{".mcp.json", `"command": "~/x"`, "Claude Code leaves ~ unexpanded; write the path out"},
		{".mcp.json", `"command": "x", "env": {"A": "$B"}`, "Claude Code and mcpcall leave $B unexpanded; write ${B}"},
		{".mcp.json", `"command": "x", "env": {"A": "pa$SWORD"}`, ""},
		{".cursor/mcp.json", `"command": "x", "env": {"A": "${B:-hunter2}"}`, "Cursor leaves ${B:-…} unexpanded; write ${env:B}"},
		{".cursor/mcp.json", `"command": "x", "args": ["H:${A}"], "env": {"A": "1"}`, ""},
		{".cursor/mcp.json", `"command": "sh", "args": ["-c", "$A ${B}"]`, ""},
		{"mcp.json", `"url": "u", "headers": {"A": "Bearer\u00a0b"}`, "headers.A holds an invisible character (U+00A0); if it came from a web page, type the value again"},
		{"mcp.json", `"url": "u\u200b"`, "url holds an invisible character (U+200B); if it came from a web page, type the value again"},
		{".mcp.json", `"command": "x", "command": "y"`, `"command" is given twice, and only the last counts; keep one`},
		{".mcp.json", `"command": "x", "b": {"command": "y", "args": []}`, "server b stands inside it, where no client looks; move a closing brace, so that the two stand side by side"},
	} {
		same(t, strings.TrimPrefix(notesText(File{Entries: []Entry{readEntry(t, c[0], c[1])}}), "1: "), c[2])
	}
}

// However a file is laid out, each word comes back with the line that it is on.
func TestLayoutChangesOnlyLines(t *testing.T) {
	inProject(t)
	gaps := []string{"", " ", "\n", "\r\n", "\t", `// "x": [,` + "\n", "/* é\n} // */", "/**/"}
	rapid.Check(t, func(r *rapid.T) {
		words := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune(`a/*,]}"\é `))), 1, 5).Draw(r, "words")
		var content strings.Builder
		add := func(tokens ...string) (line int) {
			for _, token := range tokens {
				content.WriteString(rapid.SampledFrom(gaps).Draw(r, "gap") + token)
			}
			return strings.Count(content.String(), "\n") + 1
		}
		lines := []int{add("{", `"mcpServers"`, ":", "{", `"s"`, ":", "{", `"command"`)}
		add(":", `"x"`, ",", `"args"`, ":", "[")
		for _, word := range words {
			lines = append(lines, add(jsonrpc.Quote(word)))
			add(",")
		}
		add("]", "}", ",", "}", "}", "")
		entry := read(t, "mcp.json", content.String()).Entries[0]
		if !slices.Equal(entry.Command[1:], words) || !slices.Equal(entry.CommandLines, lines) {
			r.Fatalf("%q gives %q on lines %v, want %v", content.String(), entry.Command, entry.CommandLines, lines)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(`{"mcpServers": {"a": {"command": "x ${A}", "args": [1,], "env": {"B": null}}, /**/ "b": {"url": "u"}}}`, false)
	f.Add("[mcp_servers.a]\ncommand = 'x'\nenv = {A = [1, [2]]}\n[[b.c]]\n[[b.c]]\nd = 1", true)
	f.Fuzz(func(t *testing.T, content string, isTOML bool) {
		from := origin{format: &clients.Formats()[0], root: "nowhere"}
		r := fileReader{File: File{Path: "a.json"}, origin: from}
		if isTOML {
			r.Path = "a.toml"
		}
		top, err := r.parse(content)
		if err != nil || r.collect(top) != nil {
			return
		}
		for _, entry := range Merge(r.Entries) {
			if masked := entry.Masked(); entry.Err == nil && (len(masked.Command) == 0) == (masked.URL == "") {
				t.Errorf("%s is usable, without exactly one of a command and a URL", summary(entry))
			}
		}
	})
}

// BenchmarkRead shows that the time for an entry does not grow with the file.
func BenchmarkRead(b *testing.B) {
	inProject(b)
	for _, count := range []int{1000, 10000} {
		servers := make([]string, count)
		for i := range servers {
			servers[i] = fmt.Sprintf("\"s%d\": {\n\"command\": \"npx\",\n\"args\": [\"-y\", \"pkg@1.2.%d\"],\n\"env\": {\"API_KEY\": \"${KEY}\"}\n}", i, i)
		}
		write(b, ".mcp.json", `{"mcpServers": {`+strings.Join(servers, ",\n")+"}}")
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if file, err := Read(".mcp.json"); err != nil || len(Merge(file.Entries)) != count {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestSwitchThatItsClientIgnores(t *testing.T) {
	inProject(t)
	for path, ignored := range map[string]bool{".mcp.json": true, "mcp.json": false} {
		if entry := readEntry(t, path, `"command": "x", "disabled": true`); !entry.Disabled || entry.SwitchIgnored != ignored {
			t.Errorf("%s: Disabled is %t, and SwitchIgnored %t", path, entry.Disabled, entry.SwitchIgnored)
		}
	}
}
