//go:build interop && linux

package interop

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/agents/agenttest"
	"mcpcall/cmd/internal/config"
)

// tunedAs returns the rules of --as for the config that a run has written.
func (a realAgent) tunedAs(t *testing.T, s stage) *agents.Agent {
	agent := agents.Find(a.id)
	if a.configFile == nil {
		return agent
	}
	file, err := config.Read(a.configFile(s))
	if err != nil || len(file.Entries) != 1 || file.Entries[0].Client != agent.Client.Name {
		t.Fatalf("%s holds %+v: %v", filepath.Base(a.configFile(s)), file.Entries, err)
	}
	return agent.Tuned(file.Entries[0].Tuning)
}

// TestAgentsFilterTools holds what an entry's lists of tools do. a.b and a_b would collide in Codex.
func TestAgentsFilterTools(t *testing.T) {
	var tools []string
	for _, name := range []string{"a.b", "a_b", "both", "other", "with"} {
		tools = append(tools, `{"name":"`+name+`","description":"d","inputSchema":{"type":"object"}}`)
	}
	list := agenttest.ParseList("five", `{"server":"zoo","pages":[{"tools":[`+strings.Join(tools, ",")+`]}]}`)
	broken := agenttest.ParseList("broken", `{"server":"zoo","pages":[{"tools":[`+tools[0]+`,{"name":"bad"}]}]}`)
	cases := []struct {
		name, fields string
		agent        realAgent
		list         agenttest.List
	}{
		{"codex", "enabled_tools = ['a.b', 'both', 'with(x)']\ndisabled_tools = ['both']", realCodex(), list},
		{"codex-none", "enabled_tools = []", realCodex(), list},
		{"codex-broken", "disabled_tools = ['bad']", realCodex(), broken},
		{"gemini", `"includeTools": ["a.b", "both", "with(x)"], "excludeTools": ["both"],`, realGeminiCLI(), list},
		{"gemini-none", `"includeTools": [],`, realGeminiCLI(), list},
		{"gemini-broken", `"excludeTools": ["bad"],`, realGeminiCLI(), broken},
	}
	bin := build(t, observerPackage)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.agent.entryFields = c.fields
			o := c.agent.observe(t, bin, c.list, modelPlan{Until: c.agent.offersTools})
			if !o.first("tools/list").Exists() {
				t.Fatalf("the agent did not ask for tools\n%.4000s", o.output)
			}
			agenttest.CheckView(t, c.agent.tunedAs(t, o.stage), c.list, c.agent.offered(t, o))
		})
	}
}

// TestAgentsGiveUp gives each agent a second for a server that takes three to start.
func TestAgentsGiveUp(t *testing.T) {
	list := agenttest.ParseList("slow",
		`{"server":"zoo","startSeconds":3,"pages":[{"tools":[{"name":"a","inputSchema":{"type":"object"}}]}]}`)
	cases := []struct {
		name, fields string
		agent        realAgent
	}{
		{"claude-code", "", realClaudeCode()},
		{"codex-sec", "startup_timeout_sec = 1.0\nstartup_timeout_ms = 60000", realCodex()},
		{"codex-ms", "startup_timeout_ms = 1_000", realCodex()},
		{"gemini-cli", `"timeout": 1000,`, realGeminiCLI()},
		{"opencode", `"timeout": 1000,`, realOpenCode()},
	}
	bin := build(t, observerPackage)
	variable := clients.ClaudeCode.StartWaitVariable
	t.Setenv(variable, "1000")
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			c.agent.entryFields = c.fields
			o := c.agent.observe(t, bin, list, modelPlan{Until: c.agent.offersTools}, variable+"=1000")
			if tools := c.agent.offered(t, o); len(tools) > 0 || o.env[0] == "" {
				t.Errorf("the server was started: %v, and the model got %d tools", o.env[0] != "", len(tools))
			}
			if wait := c.agent.tunedAs(t, o.stage).StartWait; wait != time.Second {
				t.Errorf("the rules wait %s", wait)
			}
		})
	}
}
