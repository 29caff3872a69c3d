//go:build interop

package interop

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
)

// BenchmarkHeld calls a usual server in a session, beside mcpcall's own start.
func BenchmarkHeld(b *testing.B) {
	mcpcall, _ := holdMemory(b)
	compareAtHome(b, contender{name: "version", command: []string{mcpcall, "--version"}, want: "mcpcall"},
		heldCall(mcpcall, "held", "--args", `{"query":"tea"}`),
		heldCall(mcpcall, "typed", "--arg", "query=tea"))
}

// BenchmarkCold adds a call without a session, and a held call by each other client that
// PATH has. They are slow, and would disturb BenchmarkHeld.
func BenchmarkCold(b *testing.B) {
	mcpcall, server := holdMemory(b)
	contenders := []contender{
		heldCall(mcpcall, "held", "--args", `{"query":"tea"}`),
		{name: "cold", command: []string{mcpcall, "--tool", "search_nodes", "--arg", "query=tea", "--", server}, want: found},
	}
	config := filepath.Join(b.TempDir(), "mcp.json")
	writeFile(b, config, fmt.Sprintf(`{"mcpServers":{"memory":{"command":%q,"lifecycle":"keep-alive"}}}`, server))
	for _, peer := range []struct{ start, call, stop []string }{{
		start: []string{"mcpc", "connect", config + ":memory", "@memory"},
		call:  []string{"mcpc", "@memory", "tools-call", "search_nodes", "query:=tea"},
		stop:  []string{"mcpc", "close", "@memory"},
	}, {
		start: []string{"mcporter", "--config", config, "daemon", "start"},
		call:  []string{"mcporter", "--config", config, "call", "memory.search_nodes", "query=tea"},
		stop:  []string{"mcporter", "--config", config, "daemon", "stop"},
	}} {
		if _, err := exec.LookPath(peer.call[0]); err == nil {
			hold(b, peer.start, peer.stop)
			contenders = append(contenders, contender{name: peer.call[0], command: peer.call, want: found})
		}
	}
	compareAtHome(b, contenders...)
}

// found is in every answer of search_nodes.
const found = "entities"

func heldCall(mcpcall, name string, args ...string) contender {
	command := append([]string{mcpcall, "--session", "memory", "--tool", "search_nodes"}, args...)
	return contender{name: name, command: command, want: found}
}

func holdMemory(b *testing.B) (mcpcall, server string) {
	mcpcall, server = filepath.Join(build(b, "mcpcall"), "mcpcall"), locate(b, "memory")
	emptyHome(b)
	b.Setenv("XDG_RUNTIME_DIR", b.TempDir())
	hold(b, []string{mcpcall, "session", "start", "memory", "--", server}, []string{mcpcall, "session", "stop", "memory"})
	return mcpcall, server
}

func hold(b *testing.B, start, stop []string) {
	timeCommand(b, start, "")
	b.Cleanup(func() { timeCommand(b, stop, "") })
}
