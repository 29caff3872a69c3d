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

func realOpenCode() realAgent {
	return realAgent{
		id:          "opencode",
		program:     npmFile("opencode-linux-x64/bin/opencode", "opencode-ai@1.19.5"),
		setUp:       setUpOpenCode,
		setUpLogin:  openCodeSetUpLogin,
		configFile:  openCodeConfigFile,
		offersTools: `"tools":\[`,
		tools:       openCodeTools,
	}
}

func openCodeConfigFile(s stage) string { return filepath.Join(s.project, "opencode.json") }

func setUpOpenCode(t *testing.T, s stage) (args, env []string) {
	writeFile(t, openCodeConfigFile(s), fmt.Sprintf(`{
		"model": "observer/mock",
		"provider": {"observer": {
			"npm": "@ai-sdk/openai-compatible",
			"options": {"baseURL": %q, "apiKey": %q},
			"models": {"mock": {"modalities": {"input": ["text", "image", "audio", "pdf"], "output": ["text"]}}}
		}},
		"mcp": {%s: {%s "type": "local", "command": %s}}
	}`, modelURL, dummyKey, jsonrpc.Quote(s.list.Server), s.entryFields, jsontext.Strings(s.server)))
	// With a title, it does not ask the model for one.
	args = []string{"run", "--title", "observed", "hi"}
	return args, []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1"}
}

func openCodeTools(_ stage, request gjson.Result) []agenttest.Tool {
	var tools []agenttest.Tool
	for _, tool := range request.Get("tools.#.function").Array() {
		// None of its own tools has an underscore.
		if name := tool.Get("name").Str; strings.Contains(name, "_") {
			tools = append(tools, agenttest.Tool{
				Name:        name,
				Description: jsontext.Parse(tool.Raw).Get("description").Str(),
				InputSchema: json.RawMessage(tool.Get("parameters").Raw),
			})
		}
	}
	return tools
}

func TestAgentsOpenCodeResults(t *testing.T) {
	const call = `data: {"choices":[{"index":0,"finish_reason":"tool_calls","delta":{"tool_calls":[` +
		`{"index":0,"id":"1","type":"function","function":{"name":"zoo_get","arguments":"{}"}}]}}]}` +
		"\n\ndata: [DONE]\n\n"
	plan := modelPlan{Reply: call, Until: `"tool_call_id"`}
	checkResults(t, realOpenCode(), plan, map[string]resultCase{
		"hidden": {
			result: `{"content":[{"type":"text","text":"seen-text"},{"type":"resource_link","name":"a","uri":"x:lost-link"},
				{"type":"audio","mimeType":"audio/wav","data":"lostAudi"}],"structuredContent":{"a":"lost-structure"}}`,
			changes: "result-hidden/content/1 result-hidden/content/2 result-hidden/structuredContent",
			seen:    "seen-text",
			lost:    "lost-link lostAudi lost-structure",
		},
		"cut": {
			result:  textResult(strings.Repeat("x\n", 1999) + "seen-line\nlost-line"),
			changes: "result-cut/content",
			seen:    "seen-line",
			lost:    "lost-line",
		},
		"refused": {
			outputSchema: `{"type":"object","properties":{"at":{"type":"string","format":"date-time"}}}`,
			result:       `{"content":[{"type":"text","text":"lost-text"}],"structuredContent":{"at":"2026-01-01T00:00:00"}}`,
			changes:      "result-refused/structuredContent/at",
			lost:         "lost-text",
		},
	})
}
