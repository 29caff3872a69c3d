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

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/agents/agenttest"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

func realGeminiCLI() realAgent {
	return realAgent{
		id:          "gemini-cli",
		program:     npmFile(".bin/gemini", "@google/gemini-cli@0.72.0"),
		setUp:       setUpGemini,
		offersTools: `"functionDeclarations"`,
		tools:       geminiTools,
	}
}

func setUpGemini(t *testing.T, s stage) (args, env []string) {
	writeFile(t, filepath.Join(s.home, ".gemini", "settings.json"), fmt.Sprintf(`{
		"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
		"mcpServers": {%s: {"command": %s, "args": %s, "trust": true}}
	}`, jsonrpc.Quote(s.list.Server), jsonrpc.Quote(s.server[0]), jsontext.Strings(s.server[1:])))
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
	checkSDKResults(t, realGeminiCLI(), plan, map[string]sdkResultCase{
		"hidden": {
			result: `{"content":[{"type":"text","text":"seen-text"},{"type":"resource_link","name":"a","uri":"x:seen-link"},
				{"type":"audio","mimeType":"audio/wav","data":"lostAudi"}],"structuredContent":{"a":"lost-structure"}}`,
			changes: "result-hidden/content/2 result-hidden/structuredContent",
			seen:    "seen-text seen-link",
			lost:    "lostAudi lost-structure",
		},
		"cut": {
			result:  sdkTextResult("seen-head" + strings.Repeat("x", 7971) + "~" + strings.Repeat("x", 31970) + "seen-tail"),
			changes: "result-cut/content",
			seen:    "seen-head seen-tail",
			lost:    "x~ ~x",
		},
		"refused": {result: sdkTextResult(`["lost-array"]`), changes: "result-refused/content/0/text", lost: "lost-array"},
	})
}

// sdkResultCase is a result of the tool get, and what becomes of it. The lists are of words.
type sdkResultCase struct {
	outputSchema, result string
	changes              string // each a rule and its path
	seen, lost           string // by the model
}

func sdkTextResult(text string) string {
	return `{"content":[{"type":"text","text":` + jsonrpc.Quote(text) + `}]}`
}

// checkSDKResults holds both the agent and its rules to each case. The plan has the model call get.
func checkSDKResults(t *testing.T, a realAgent, plan modelPlan, cases map[string]sdkResultCase) {
	bin := build(t, observerPackage)
	plan.ReplyTo = a.offersTools
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tool := jsonrpc.ParseObject(`{"name":"get","inputSchema":{"type":"object"}}`)
			if c.outputSchema != "" {
				tool.Set("outputSchema", c.outputSchema)
			}
			var changes []string
			for _, change := range agents.Find(a.id).Result(tool.String(), c.result) {
				changes = append(changes, change.Rule+change.Path)
			}
			if got := strings.Join(changes, " "); got != c.changes {
				t.Errorf("the rules give %q, want %q", got, c.changes)
			}
			list := fmt.Sprintf(`{"server":"zoo","pages":[{"tools":[%s]}],"result":%s}`, tool, c.result)
			o := a.observe(t, bin, agenttest.ParseList(name, list), plan)
			wasCalled := slices.ContainsFunc(o.received, func(m gjson.Result) bool { return m.Get("method").Str == "tools/call" })
			if !wasCalled || !strings.Contains(o.requests[len(o.requests)-1].Raw, plan.Until) {
				t.Fatalf("no result reached the model\n%.4000s", o.output)
			}
			for _, word := range strings.Fields(c.seen + " " + c.lost) {
				isSeen := strings.Contains(o.requests[len(o.requests)-1].Raw, word)
				if isSeen != slices.Contains(strings.Fields(c.seen), word) {
					t.Errorf("the model gets %s: %v", word, isSeen)
				}
			}
		})
	}
}
