//go:build interop && linux

package interop

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/agents/agenttest"
	"mcpcall/cmd/internal/jsontext"
)

func realClaudeCode() realAgent {
	return realAgent{
		id:          "claude-code",
		program:     npmFile("@anthropic-ai/claude-code-linux-x64/claude", "@anthropic-ai/claude-code@2.1.358"),
		setUp:       claudeSetUp,
		offersTools: `"name":"Bash"`,
		tools:       claudeTools,
	}
}

func claudeSetUp(t *testing.T, s stage) (args, env []string) {
	server := map[string]any{"command": s.server[0], "args": s.server[1:]}
	config := filepath.Join(s.dir, "mcp.json")
	writeFile(t, config, jsontext.Marshal(map[string]any{"mcpServers": map[string]any{s.list.Server: server}}))
	args = []string{"--strict-mcp-config", "--mcp-config", config, "--debug-file", filepath.Join(s.dir, "debug"), "-p", "hi"}
	env = []string{
		"ANTHROPIC_BASE_URL=" + modelURL,
		"ANTHROPIC_API_KEY=" + dummyKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
	return args, env
}

func claudeTools(s stage, request gjson.Result) []agenttest.Tool {
	var tools []agenttest.Tool
	for _, tool := range request.Get("tools").Array() {
		if name := tool.Get("name").Str; strings.HasPrefix(name, "mcp__") {
			tools = append(tools, agenttest.Tool{
				Name:        name,
				Description: tool.Get("description").Str,
				InputSchema: json.RawMessage(tool.Get("input_schema").Raw),
			})
		}
	}
	return tools
}
