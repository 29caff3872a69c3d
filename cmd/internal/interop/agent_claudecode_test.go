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

// At first Claude Code only names the tools, and leaves them to tool search. Once the model
// has refused that, it sends them all, and with them this one of its own.
const claudeOffersTools = `"name":"WebFetch"`

func realClaudeCode() realAgent {
	return realAgent{
		id:          "claude-code",
		program:     npmFile("@anthropic-ai/claude-code-linux-x64/claude", "@anthropic-ai/claude-code@2.1.358"),
		setUp:       claudeSetUp,
		offersTools: claudeOffersTools,
		tools:       claudeTools,
	}
}

func claudeSetUp(t *testing.T, s stage) (args, env []string) {
	server := map[string]any{"command": s.server[0], "args": s.server[1:]}
	config := filepath.Join(s.dir, "mcp.json")
	writeFile(t, config, jsontext.Marshal(map[string]any{"mcpServers": map[string]any{s.list.Server: server}}))
	args = []string{"--strict-mcp-config", "--mcp-config", config, "--allowedTools", "mcp__zoo", "-p", "hi"}
	env = []string{
		"ANTHROPIC_BASE_URL=" + modelURL,
		"ANTHROPIC_API_KEY=" + dummyKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
	return args, env
}

func claudeTools(_ stage, request gjson.Result) []agenttest.Tool {
	var tools []agenttest.Tool
	for _, tool := range request.Get("tools").Array() {
		if name := tool.Get("name").Str; strings.HasPrefix(name, "mcp__") {
			tools = append(tools, agenttest.Tool{
				Name:        name,
				Description: claudeOurWords(tool.Get("description").Str),
				InputSchema: json.RawMessage(tool.Get("input_schema").Raw),
			})
		}
	}
	return tools
}

// claudeOurWords leaves out the note on a flattened union, and the mark of a cut.
func claudeOurWords(description string) string {
	description = strings.TrimSuffix(description, "… [truncated]")
	if strings.HasPrefix(description, "Input constraint: ") {
		_, description, _ = strings.Cut(description, ").\n\n")
	}
	return description
}
