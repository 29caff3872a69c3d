//go:build interop && linux

package interop

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/agents/agenttest"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// At first Claude Code only names the tools, and leaves them to tool search. Once the model
// has refused that, it sends them all, and with them this one of its own.
const claudeOffersTools = `"name":"WebFetch"`

func realClaudeCode() realAgent {
	return realAgent{
		id:          "claude-code",
		program:     npmFile("@anthropic-ai/claude-code-linux-x64/claude", "@anthropic-ai/claude-code@2.1.358"),
		setUp:       claudeSetUp,
		setUpLogin:  claudeSetUpLogin,
		beforeLogin: []string{"mcp", "list"},
		offersTools: claudeOffersTools,
		tools:       claudeTools,
	}
}

func claudeSetUp(t *testing.T, s stage) (args, env []string) {
	config := filepath.Join(s.dir, "mcp.json")
	writeFile(t, config, fmt.Sprintf(`{"mcpServers": {%s: {"command": %s, "args": %s}}}`,
		jsonrpc.Quote(s.list.Server), jsonrpc.Quote(s.server[0]), jsontext.Strings(s.server[1:])))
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

func TestAgentsClaudeCodeResults(t *testing.T) {
	call := ""
	for _, event := range []string{
		`{"type":"message_start","message":{"id":"m","role":"assistant","content":[],"usage":{"input_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"1","name":"mcp__zoo__get"}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{}"}}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`,
	} {
		call += "event: " + gjson.Get(event, "type").Str + "\ndata: " + event + "\n\n"
	}
	const outputSchema = `{"type":"object","properties":{"a":{"type":"integer"}}}`
	plan := modelPlan{Reply: call, Until: `"tool_use_id"`}
	checkResults(t, realClaudeCode(), plan, map[string]resultCase{
		"hidden": {
			outputSchema: outputSchema, // which is not checked before 2026-07-28
			result: `{"content":[{"type":"text","text":"lost-text"},{"type":"resource_link","name":"a","uri":"x:seen-link"},
				{"type":"audio","mimeType":"audio/wav","data":"lostAudi"},
				{"type":"image","mimeType":"image/png","data":"` + onePixel + `"}],"structuredContent":{"a":"seen-structure"}}`,
			changes: "result-hidden/content result-hidden/content/2",
			seen:    "seen-structure seen-link " + onePixel,
			lost:    "lost-text lostAudi",
		},
		"cut": {
			result:  textResult("seen-head" + strings.Repeat("x", 49983) + "lost-tail"),
			changes: "result-cut/content",
			seen:    "seen-head",
			lost:    "lost-tail",
		},
		"error": {
			result: `{"isError":true,"structuredContent":{"a":"lost-structure"},"content":[{"type":"text","text":"` +
				strings.Repeat("x", 4991) + "seen-head~" + strings.Repeat("x", 1023) + "~seen-tail" +
				strings.Repeat("x", 4991) + `"}]}`,
			changes: "result-cut/content result-hidden/structuredContent",
			seen:    "seen-head seen-tail",
			lost:    "head~ ~seen lost-structure",
		},
		"refused": {
			isModern:     true,
			outputSchema: outputSchema,
			result:       `{"content":[],"structuredContent":{"a":"lost-structure"}}`,
			changes:      "result-refused/structuredContent/a",
			lost:         "lost-structure",
		},
	})
}
