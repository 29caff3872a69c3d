package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/secret"
	"mcpcall/jsonrpc"
)

// Each sample is a file as its client wants it, so none may give a note.
func TestEveryClient(t *testing.T) {
	samples := absolute(filepath.Join("..", "..", "..", "testdata", "config"))
	inProject(t)
	const local = "notes stdio npx|-y|notes@1.2.3 LIMIT=500"
	for _, c := range []struct{ sample, path, client, want string }{
		{
			sample: "claude-code.json",
			path:   ".mcp.json",
			client: "Claude Code",
			want:   local + "\nwiki http https://wiki.example/mcp Authorization:Bearer ${WIKI_TOKEN}",
		},
		{
			sample: "claude-desktop.json",
			path:   "claude_desktop_config.json",
			client: "Claude Desktop",
			want:   local,
		},
		{
			sample: "cursor.json",
			path:   ".cursor/mcp.json",
			client: "Cursor",
			want:   local + "\nwiki sse? https://wiki.example/sse Authorization:Bearer ${env:WIKI_TOKEN}",
		},
		{
			sample: "vscode.json",
			path:   ".vscode/mcp.json",
			client: "VS Code",
			want:   local + "\nwiki http? https://wiki.example/mcp Authorization:Bearer ${input:wiki}",
		},
		{sample: "vscode-settings.json", path: ".vscode/settings.json", client: "VS Code", want: local},
		{
			sample: "windsurf.json",
			path:   "windsurf/mcp_config.json",
			client: "Windsurf",
			want:   local + "\nwiki http? https://wiki.example/mcp off",
		},
		{
			sample: "gemini.json",
			path:   ".gemini/settings.json",
			client: "Gemini CLI",
			want:   local + "\nwiki http https://wiki.example/mcp Authorization:Bearer $WIKI_TOKEN",
		},
		{
			sample: "codex.toml",
			path:   ".codex/config.toml",
			client: "Codex",
			want: local + "\nwiki http https://wiki.example/mcp off X-Team:docs " +
				"X-User:${env:WIKI_USER:-} Authorization:Bearer ${env:WIKI_TOKEN}",
		},
		{
			sample: "zed.json",
			path:   ".zed/settings.json",
			client: "Zed",
			want:   local + "\nold stdio node|old.js A=1\nwiki http https://wiki.example/mcp off",
		},
		{
			sample: "cline.json",
			path:   "cline_mcp_settings.json",
			client: "Cline",
			want:   local + "\nold sse https://old.example/events off\nwiki http https://wiki.example/mcp",
		},
		{
			sample: "roo.json",
			path:   ".roo/mcp.json",
			client: "Roo",
			want:   local + "\nwiki http https://wiki.example/mcp",
		},
		{
			sample: "opencode.jsonc",
			path:   "opencode.jsonc",
			client: "OpenCode",
			want:   local + "\nwiki http? https://wiki.example/mcp off Authorization:Bearer {env:WIKI_TOKEN}",
		},
		{
			sample: "kiro.json",
			path:   ".kiro/settings/mcp.json",
			client: "Kiro",
			want:   local + "\npower-docs-wiki http? https://wiki.example/mcp off Authorization:Bearer ${WIKI_TOKEN}",
		},
		{
			sample: "goose.yaml",
			path:   "goose/config.yaml",
			client: "goose",
			want:   local + "\nwiki http https://wiki.example/mcp off Authorization:Bearer ${WIKI_TOKEN}",
		},
		{
			sample: "continue.yaml",
			path:   ".continue/mcpServers/team/a.yml",
			client: "Continue",
			want:   local + "\nwiki http https://wiki.example/mcp X-Team:docs Authorization:Bearer ${{ secrets.WIKI_TOKEN }}",
		},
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
			copied := read(t, c.sample, string(content))
			if len(copied.Entries) != len(file.Entries) || summary(copied.Entries[0]) != local {
				t.Errorf("under another name it gives\n%s", summaries(copied.Entries))
			}
		})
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
	f.Add(`{"mcpServers": {"a": {"command": "x ${A}", "args": [1,], "env": {"B": null}}, `+
		`/**/ "b": {"url": "u"}}}`, false)
	f.Add("[mcp_servers.a]\ncommand = 'x'\nenv = {A = [1, [2]]}\n[[b.c]]\n[[b.c]]\nd = 1", true)
	f.Fuzz(func(t *testing.T, content string, isTOML bool) {
		path := "a.json"
		if isTOML {
			path = "a.toml"
		}
		checkRead(t, path, &clients.Formats()[0], content)
	})
}

func checkRead(t *testing.T, path string, format *clients.Format, content string) {
	r := fileReader{File: File{Path: path}, origin: origin{format: format, root: "nowhere"}}
	top, err := r.parse(content)
	if err != nil || r.collect(top) != nil {
		return
	}
	for _, entry := range Merge(r.Entries) {
		masked := entry.Masked(secret.Shown)
		if entry.Err == nil && (len(masked.Command) == 0) == (masked.URL == "") {
			t.Errorf("%s is usable, without exactly one of a command and a URL", summary(entry))
		}
	}
}

// BenchmarkRead shows that the time for an entry does not grow with the file.
func BenchmarkRead(b *testing.B) {
	const server = `"s%d": {
"command": "npx",
"args": ["-y", "pkg@1.2.%d"],
"env": {"API_KEY": "${KEY}"}
}`
	inProject(b)
	for _, count := range []int{1000, 10000} {
		servers := make([]string, count)
		for i := range servers {
			servers[i] = fmt.Sprintf(server, i, i)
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
