//go:build unix

package clitest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestExampleLock covers the one example server that needs only Go. The interop
// tests cover the others.
func TestExampleLock(t *testing.T) {
	t.Parallel()
	// Reading the files tells the test cache that the result depends on them.
	if err := os.CopyFS(t.TempDir(), os.DirFS("examples")); err != nil {
		t.Fatal(err)
	}
	check := exec.Command("mcpcall", "check", "--config", "mcp.json", "--lock", "mcp.lock.json", "--server", "mdkb", "--strict", "--wait", "5m")
	check.Dir = "examples"
	if output, err := check.CombinedOutput(); err != nil || !strings.Contains(string(output), "1 server: 1 ok") {
		t.Fatalf("%v; if the change is wanted, run mcpcall lock --server mdkb in examples\n%s", err, output)
	}
}
