package config

import (
	"strings"
	"testing"
)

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
	for _, c := range []struct{ path, fields, want string }{
		{
			path:   ".mcp.json",
			fields: `"url": "https://x"`,
			want:   `Claude Code refuses a URL without a "type"; add "type": "http"`,
		},
		{
			path:   ".roo/mcp.json",
			fields: `"url": "https://x"`,
			want:   `Roo refuses a URL without a "type"; add "type": "streamable-http"`,
		},
		{
			path:   ".roo/mcp.json",
			fields: `"type": "http", "url": "https://x"`,
			want:   `Roo does not know the type "http"; use one of: stdio, sse, streamable-http`,
		},
		{
			path:   "claude_desktop_config.json",
			fields: `"url": "https://x"`,
			want: "Claude Desktop starts only commands, and refuses a URL here; " +
				"add it as a connector, or start it through mcp-remote",
		},
		{
			path:   "claude_desktop_config.json",
			fields: `"command": "./x"`,
			want: "Claude Desktop starts servers in no fixed folder, so a relative path may not be found; " +
				"write the whole path",
		},
		{
			path:   ".mcp.json",
			fields: `"command": "x", "cwd": "sub"`,
			want:   `Claude Code ignores "cwd"; remove it, or do without it in Claude Code`,
		},
		{path: ".mcp.json", fields: `"command": "x", "disabled": false`, want: ""},
		{
			path:   "opencode.json",
			fields: `"type": "local", "command": ["x"], "env": {"A": "1"}`,
			want:   `OpenCode ignores "env"; use "environment"`,
		},
		{
			path:   ".mcp.json",
			fields: `"command": "x y"`,
			want: `Claude Code takes the whole command, with its spaces and quotes, for a program's name; ` +
				`keep the program in "command", and move the rest to "args"`,
		},
		{
			path:   ".mcp.json",
			fields: `"command": "x", "args": ["${env:A}"]`,
			want:   "Claude Code leaves ${env:A} unexpanded; write ${A}",
		},
		{
			path:   ".mcp.json",
			fields: `"command": "~/x"`,
			want:   "Claude Code leaves ~ unexpanded; write the path out",
		},
		{
			path:   ".mcp.json",
			fields: `"command": "x", "env": {"A": "$B"}`,
			want:   "Claude Code and mcpcall leave $B unexpanded; write ${B}",
		},
		{path: ".mcp.json", fields: `"command": "x", "env": {"A": "pa$SWORD"}`, want: ""},
		{
			path:   ".cursor/mcp.json",
			fields: `"command": "x", "env": {"A": "${B:-hunter2}"}`,
			want:   "Cursor leaves ${B:-…} unexpanded; write ${env:B}",
		},
		{
			path:   ".cursor/mcp.json",
			fields: `"command": "x", "args": ["H:${A}"], "env": {"A": "1"}`,
			want:   "",
		},
		{path: ".cursor/mcp.json", fields: `"command": "sh", "args": ["-c", "$HOME ${HOME}"]`, want: ""},
		{
			path:   ".cursor/mcp.json",
			fields: `"command": "sh", "args": ["-c", "A=1; x $A '$B' ${C:-} $D $1 $PWD $(y \"$NO_SUCH\")"], "env": {"D": ""}`,
			want:   "$NO_SUCH is not set, so the shell makes it empty; set NO_SUCH in the environment that mcpcall runs in",
		},
		{path: ".cursor/mcp.json", fields: `"command": "sh", "args": ["-c", ". ./env; x $NO_SUCH"]`, want: ""},
		{path: ".cursor/mcp.json", fields: `"command": "sh", "args": ["-c", "export $(cat e); x $NO_SUCH"]`, want: ""},
		{path: ".cursor/mcp.json", fields: `"command": "bash", "args": ["-lc", "x $NO_SUCH"]`, want: ""},
		{path: "opencode.json", fields: `"enabled": false`, want: ""},
		{
			path:   "opencode.json",
			fields: `"command": ["x"]`,
			want:   `OpenCode refuses an entry without "type"; add it, as "local"`,
		},
		{
			path:   "opencode.json",
			fields: `"url": "u"`,
			want:   `OpenCode refuses a URL without a "type"; add "type": "remote"`,
		},
		{
			path:   "cline_mcp_settings.json",
			fields: `"command": "x", "args": [80]`,
			want:   "Cline refuses an item of args, which is not text; put it in double quotes",
		},
		{
			path:   ".codex/config.toml",
			fields: "url = 'u'\nenv = {}",
			want:   `3: Codex refuses "env" in an entry with a URL; remove it`,
		},
		{
			path:   ".codex/config.toml",
			fields: "command = 'x'\nbearer_token_env_var = 'A'",
			want:   `3: Codex refuses "bearer_token_env_var" in an entry with a command; remove it`,
		},
		{
			path:   "goose/config.yaml",
			fields: `"type": "stdio", "enabled": true, "command": "x", "args": []`,
			want:   `goose refuses "command" here; use "cmd"`,
		},
		{
			path:   "goose/config.yaml",
			fields: `"type": "streamable_http", "uri": "u/${A}"`,
			want: "goose leaves A unexpanded, since the entry does not name it; add it to env_keys\n" +
				`1: goose refuses an entry without "enabled"; add it, as true`,
		},
		{
			path:   ".cursor/mcp.json",
			fields: `"command": "x", "env": {"A": "${process.env.KEY}"}`,
			want:   "${process.env.KEY} is JavaScript, which Cursor does not fill in; write ${env:KEY}",
		},
		{
			path:   ".mcp.json",
			fields: `"command": "x", "env": {"A": "${{ secrets.KEY }}"}`,
			want:   "Claude Code and mcpcall leave ${{ secrets.KEY }} unexpanded; write ${KEY}",
		},
		{
			path:   ".mcp.json",
			fields: `"command": "${CLAUDE_PROJECT_DIR}/x"`,
			want:   "Claude Code leaves ${CLAUDE_PROJECT_DIR} unexpanded outside a plugin; write ${CLAUDE_PROJECT_DIR:-.}",
		},
		{
			path:   "mcp.json",
			fields: `"url": "u", "headers": {"A": "Bearer\u00a0b"}`,
			want:   "headers.A holds an invisible character (U+00A0); if it came from a web page, type the value again",
		},
		{
			path:   "mcp.json",
			fields: `"url": "u\u200b"`,
			want:   "url holds an invisible character (U+200B); if it came from a web page, type the value again",
		},
		{
			path:   ".mcp.json",
			fields: `"command": "x", "command": "y"`,
			want:   `"command" is given twice, and only the last counts; keep one`,
		},
		{
			path:   ".mcp.json",
			fields: `"command": "x", "b": {"command": "y", "args": []}`,
			want: "server b stands inside it, where no client looks; " +
				"move a closing brace, so that the two stand side by side",
		},
	} {
		file := File{Entries: []Entry{readEntry(t, c.path, c.fields)}}
		same(t, strings.TrimPrefix(notesText(file), "1: "), c.want)
	}
}

func TestSwitchThatItsClientIgnores(t *testing.T) {
	inProject(t)
	for path, ignored := range map[string]bool{".mcp.json": true, "mcp.json": false} {
		entry := readEntry(t, path, `"command": "x", "disabled": true`)
		if !entry.Disabled || entry.SwitchIgnored != ignored {
			t.Errorf("%s: Disabled is %t, and SwitchIgnored %t", path, entry.Disabled, entry.SwitchIgnored)
		}
	}
}
