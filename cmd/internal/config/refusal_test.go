package config

import (
	"path/filepath"
	"testing"
)

// Each verdict is that of the client's own "mcp list": Codex 0.177.3 and OpenCode 1.19.5.
func TestOneEntrySpoilsItsFile(t *testing.T) {
	root, home := inProject(t)
	judge := func(path, content string, wantRefused bool) {
		t.Helper()
		for _, entry := range read(t, path, content).Entries {
			if entry.Name == "good" {
				if refusals := entry.Refusals(); len(refusals) > 0 != wantRefused {
					t.Errorf("%s\nthe good server has the refusals %v", content, refusals)
				}
				return
			}
		}
		t.Errorf("%s\nthe good server is missing", content)
	}

	const goodTOML = "[mcp_servers.good]\ncommand = 'x'\n"
	ofProject := filepath.Join(root, ".codex", "config.toml")
	for fields, isRefused := range map[string]bool{
		"command = 'x'\nargs = '-x'\nenabled = false": true,
		"command = 'x'\nargs = [['a']]":               true,
		"command = 'x'\nurl = 'http://127.0.0.1:9'":   true,
		"command = 'x'\nenabled = 'no'":               true,
		"command = 'x'\nenv = ['A=b']":                true,
		"command = 'x'\ncwd = ['a']":                  true,
		"command = 1":                                 true,
		"command = ''":                                false,
		"command = 'x'\narguments = ['a']":            false,
		"command = 'x'\ntype = ['ws']":                false,
		"command = 'x'\ndisabled = 'no'":              false,
		"args = ['a']":                                false, // the user's file may have the rest
	} {
		judge(ofProject, goodTOML+"[mcp_servers.other]\n"+fields, isRefused)
	}
	judge(filepath.Join(home, ".codex", "config.toml"), goodTOML+"[mcp_servers.other]\nargs = ['a']", true)
	judge(ofProject, goodTOML+"[mcpServers.unseen]\ncommand = ['x']", false)

	const goodJSON = `"good": {"type": "local", "command": ["x"]}`
	for other, isRefused := range map[string]bool{
		`"x"`:                                   true,
		`{}`:                                    true,
		`{"type": "local"}`:                     true,
		`{"type": "local", "command": [["x"]]}`: true,
		`{"type": "remote", "command": ["x"]}`:  true,
		`{"type": "ws", "command": ["x"]}`:      true,
		`{"type": "local", "url": "http://127.0.0.1:9"}`:                   true,
		`{"type": "local", "command": ["x"], "environment": "A=b"}`:        true,
		`{"type": "local", "command": ["x"], "enabled": "no"}`:             true,
		`{"type": "local", "command": ["x"], "args": "x"}`:                 false,
		`{"type": "local", "command": ["x"], "url": "http://127.0.0.1:9"}`: false,
		`{"type": "local", "command": []}`:                                 false,
	} {
		judge("opencode.json", `{"mcp": {`+goodJSON+`, "other": `+other+`}}`, isRefused)
	}
	judge("opencode.json", `{"mcp": {`+goodJSON+`}, "mcpServers": {"unseen": {"command": "x"}}}`, false)
	judge("opencode.json", `{"mcp": {"unseen": {"command": "x"}}, "mcp": {`+goodJSON+`}}`, false)
}
