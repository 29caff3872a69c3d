//go:build interop && linux

package interop

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/agents/agenttest"
)

// Like the model's, these addresses are free.
const (
	loginServer = "http://127.0.0.1:18081"
	loginIssuer = "http://127.0.0.1:18082"
	loginURL    = loginServer + "/mcp"
)

// loginPlan is the observer's type of that name.
type loginPlan struct {
	Server, Issuer string
	Obstacle       agents.Obstacle
	Before         []string
}

// TestAgentsLogin holds at which obstacles each agent's login command stops.
func TestAgentsLogin(t *testing.T) {
	const control agents.Obstacle = ""
	obstacles := []agents.Obstacle{
		control, agents.NoChallenge, agents.Forbidden, agents.NoResourceMetadata, agents.BrokenMetadataLink,
		agents.OtherResource, agents.NoIssuer, agents.NoIssuerMetadata, agents.OtherIssuer, agents.UnstatedPKCE,
		agents.NoS256, agents.NoRegistration, agents.OnlyMetadataDocuments, agents.NeedsDPoP,
	}
	eachAgent(t, func(t *testing.T, a realAgent, bin string) {
		t.Parallel()
		for _, obstacle := range obstacles {
			t.Run(cmp.Or(string(obstacle), "control"), func(t *testing.T) {
				t.Parallel()
				stops, transcript := a.observeLogin(t, bin, obstacle)
				if want := slices.Contains(agents.Find(a.id).LoginStops, obstacle); stops != want {
					t.Errorf("the agent stops: %v, want %v\n%s", stops, want, transcript)
				}
			})
		}
	})
}

// observeLogin reports whether the agent stops. The transcript has its requests and its output.
func (a realAgent) observeLogin(t *testing.T, bin string, obstacle agents.Obstacle) (stops bool, transcript string) {
	usualSetUp := a.setUp
	a.setUp = func(t *testing.T, s stage) (args, env []string) {
		_, env = usualSetUp(t, s)
		// The observer follows the URL, and no real browser may start.
		browser := filepath.Join(s.bin, "xdg-open")
		writeFile(t, browser, "#!/bin/sh\n")
		if err := os.Chmod(browser, 0o700); err != nil {
			t.Fatal(err)
		}
		env = append(env, "BROWSER="+browser, "XDG_CONFIG_HOME="+filepath.Join(s.home, ".config"))
		return a.setUpLogin(t, s), env
	}
	plan := modelPlan{
		Until: a.offersTools,
		Login: &loginPlan{Server: loginServer, Issuer: loginIssuer, Obstacle: obstacle, Before: a.beforeLogin},
	}
	o := a.observe(t, bin, agenttest.ParseList("login", `{"server":"zoo","pages":[{"tools":[]}]}`), plan)
	requests, _ := os.ReadFile(filepath.Join(o.dir, "login.log")) // judged below
	transcript = fmt.Sprintf("%s\n%.4000s", requests, o.output)
	_, err := os.Stat(filepath.Join(o.dir, "went-on"))
	stops = err != nil
	// A run that broke for another reason must not count as a stop.
	if len(requests) == 0 {
		t.Fatalf("the agent did not reach the server\n%s", transcript)
	}
	if strings.Contains(string(requests), "/authorize") && !strings.Contains(string(requests), "/token") && stops {
		t.Fatalf("the agent was authorized, but asked for no token\n%s", transcript)
	}
	return stops, transcript
}

func claudeSetUpLogin(t *testing.T, s stage) []string {
	writeFile(t, filepath.Join(s.home, ".claude.json"),
		fmt.Sprintf(`{"mcpServers": {"zoo": {"type": "http", "url": %q}}}`, loginURL))
	return []string{"mcp", "login", "zoo"}
}

func codexSetUpLogin(t *testing.T, s stage) []string {
	writeFile(t, codexConfigFile(s), fmt.Sprintf("[mcp_servers.zoo]\nurl = %q\n", loginURL))
	return []string{"mcp", "login", "zoo"}
}

func geminiSetUpLogin(t *testing.T, s stage) []string {
	writeFile(t, geminiConfigFile(s), fmt.Sprintf(`{
		"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
		"mcpServers": {"zoo": {"type": "http", "url": %q}}
	}`, loginURL))
	return []string{"-m", "gemini-2.5-pro", "-p", "/mcp auth zoo"}
}

func openCodeSetUpLogin(t *testing.T, s stage) []string {
	writeFile(t, openCodeConfigFile(s), fmt.Sprintf(`{"mcp": {"zoo": {"type": "remote", "url": %q}}}`, loginURL))
	return []string{"mcp", "auth", "zoo"}
}
