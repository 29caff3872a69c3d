//go:build interop && linux

package interop

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/agents/agenttest"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

func realGeminiCLI() realAgent {
	return realAgent{
		id:          "gemini-cli",
		program:     npmFile(".bin/gemini", "@google/gemini-cli@0.72.0"),
		setUp:       setUpGemini,
		setUpLogin:  geminiSetUpLogin,
		configFile:  geminiConfigFile,
		offersTools: `"functionDeclarations"`,
		tools:       geminiTools,
	}
}

func geminiConfigFile(s stage) string { return filepath.Join(s.home, ".gemini", "settings.json") }

func setUpGemini(t *testing.T, s stage) (args, env []string) {
	writeFile(t, geminiConfigFile(s), fmt.Sprintf(`{
		"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
		"mcpServers": {%s: {%s "command": %s, "args": %s, "trust": true}}
	}`, jsonrpc.Quote(s.list.Server), s.entryFields, jsonrpc.Quote(s.server[0]), jsontext.Strings(s.server[1:])))
	// Without the approval mode, it hides the tools that it would have to ask about.
	args = []string{"-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", "hi"}
	// It would start itself a second time, only to have a larger heap.
	env = []string{"GEMINI_CLI_NO_RELAUNCH=1", "GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_API_KEY=" + dummyKey}
	return args, env
}

func geminiTools(_ stage, request gjson.Result) []agenttest.Tool {
	var tools []agenttest.Tool
	for _, tool := range request.Get("tools.0.functionDeclarations").Array() {
		if !strings.HasPrefix(tool.Get("name").Str, "mcp_") {
			continue
		}
		schema := jsonrpc.ParseObject(tool.Get("parametersJsonSchema").Raw)
		properties := jsonrpc.ParseObject(tool.Get("parametersJsonSchema.properties").Raw)
		properties = slices.DeleteFunc(properties, func(m jsonrpc.Member) bool { return m.Name == "wait_for_previous" })
		schema.Set("properties", properties.String())
		tools = append(tools, agenttest.Tool{
			Name:        tool.Get("name").Str,
			Description: jsontext.Parse(tool.Raw).Get("description").Str(),
			InputSchema: json.RawMessage(schema.String()),
		})
	}
	return tools
}

func TestAgentsGeminiResults(t *testing.T) {
	const call = `data: {"candidates":[{"finishReason":"STOP",` +
		`"content":{"role":"model","parts":[{"functionCall":{"name":"mcp_zoo_get","args":{}}}]}}]}` + "\n\n"
	plan := modelPlan{Reply: call, Until: `"functionResponse"`}
	checkResults(t, realGeminiCLI(), plan, map[string]resultCase{
		"hidden": {
			result: `{"content":[{"type":"text","text":"seen-text"},{"type":"resource_link","name":"a","uri":"x:seen-link"},
				{"type":"audio","mimeType":"audio/wav","data":"lostAudi"}],"structuredContent":{"a":"lost-structure"}}`,
			changes: "result-hidden/content/2 result-hidden/structuredContent",
			seen:    "seen-text seen-link",
			lost:    "lostAudi lost-structure",
		},
		"cut": {
			result:  textResult("seen-head" + strings.Repeat("x", 7971) + "~" + strings.Repeat("x", 31970) + "seen-tail"),
			changes: "result-cut/content",
			seen:    "seen-head seen-tail",
			lost:    "x~ ~x",
		},
		"refused": {result: textResult(`["lost-array"]`), changes: "result-refused/content/0/text", lost: "lost-array"},
	})
}
