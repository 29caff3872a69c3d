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
)

func realCodex() realAgent {
	return realAgent{
		id:          "codex",
		program:     npmFile(".bin/codex", "@openai/codex@0.177.3"),
		setUp:       codexSetUp,
		setUpLogin:  codexSetUpLogin,
		configFile:  codexConfigFile,
		offersTools: `"tools":\[`,
		tools:       codexTools,
	}
}

func codexConfigFile(s stage) string { return filepath.Join(s.home, ".codex", "config.toml") }

func codexSetUp(t *testing.T, s stage) (args, env []string) {
	// By default the first request waits only a second for a server. To make the server
	// required would not do, since a refused list would then end the run.
	const settings = `model = "mock"
model_provider = "observer"
mcp_optional_startup_grace_ms = 60000

[model_providers.observer]
name = "observer"
base_url = "%s/v1"
wire_api = "responses"

[mcp_servers.%s]
command = %q
args = %s
`
	text := fmt.Sprintf(settings, modelURL, jsontext.Marshal(s.list.Server), s.server[0], jsontext.Strings(s.server[1:]))
	writeFile(t, codexConfigFile(s), text+s.entryFields)
	return []string{"exec", "--skip-git-repo-check", "hi"}, nil
}

func codexTools(_ stage, request gjson.Result) []agenttest.Tool {
	var tools []agenttest.Tool
	for _, namespace := range request.Get(`tools.#(type=="namespace")#`).Array() {
		prefix := namespace.Get("name").Str
		if !strings.HasPrefix(prefix, "mcp__") {
			continue
		}
		for _, tool := range namespace.Get("tools").Array() {
			tools = append(tools, agenttest.Tool{
				Name:        prefix + "__" + tool.Get("name").Str,
				Description: tool.Get("description").Str,
				InputSchema: json.RawMessage(tool.Get("parameters").Raw),
			})
		}
	}
	return tools
}

func TestAgentsCodexResults(t *testing.T) {
	const call = `data: {"type":"response.output_item.done","item":{"type":"function_call","call_id":"1",` +
		`"namespace":"mcp__zoo","name":"get","arguments":"{}"}}` + "\n\n" +
		`data: {"type":"response.completed","response":{"id":"r"}}` + "\n\n"
	plan := modelPlan{Reply: call, Until: `"function_call_output"`}
	checkResults(t, realCodex(), plan, map[string]resultCase{
		"hidden": {
			result: `{"content":[{"type":"text","text":"seen-text"},{"type":"resource_link","name":"a","uri":"x:seen-link"},
				{"type":"audio","mimeType":"audio/wav","data":"lostAudi"},
				{"type":"image","mimeType":"image/png","data":"lostImag"},
				{"type":"image","mimeType":"image/png","data":"` + onePixel + `"}]}`,
			changes: "result-hidden/content/2 result-hidden/content/3",
			seen:    "seen-text seen-link " + onePixel,
			lost:    "lostAudi lostImag",
		},
		"structured": {
			outputSchema: `{"type":"object","properties":{"a":{"type":"integer"}}}`, // which is not checked
			result:       `{"content":[{"type":"text","text":"lost-text"}],"structuredContent":{"a":"seen-structure"}}`,
			changes:      "result-hidden/content",
			seen:         "seen-structure",
			lost:         "lost-text",
		},
		"cut": {
			result: textResult("seen-head" + strings.Repeat("x", 6000) + "lost-middle" +
				strings.Repeat("x", 6000) + "seen-tail"),
			changes: "result-cut/content",
			seen:    "seen-head seen-tail",
			lost:    "lost-middle",
		},
		"refused": {
			result:  `{"content":[{"type":"text","text":"lost-text"},{"type":"video"}]}`,
			changes: "result-refused/content/1/type",
			lost:    "lost-text",
		},
	})
}
