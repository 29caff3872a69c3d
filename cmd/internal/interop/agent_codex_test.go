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
		offersTools: `"tools":\[`,
		tools:       codexTools,
	}
}

func codexSetUp(t *testing.T, s stage) (args, env []string) {
	// Only for a required server does the first request wait.
	const settings = `model = "mock"
model_provider = "observer"

[model_providers.observer]
name = "observer"
base_url = "%s/v1"
wire_api = "responses"

[mcp_servers.%s]
command = %q
args = %s
required = true
`
	text := fmt.Sprintf(settings, modelURL, jsontext.Marshal(s.list.Server), s.server[0], jsontext.Strings(s.server[1:]))
	writeFile(t, filepath.Join(s.home, ".codex", "config.toml"), text)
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
