package clitest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// needGo skips a test where the test binary runs without the Go that built it, as under Wine.
func needGo(t *testing.T) {
	if os.Getenv(builtVariable) != "" {
		t.Skip("it runs go")
	}
}

// TestExampleLock covers the one example server that needs only Go. The interop
// tests cover the others.
func TestExampleLock(t *testing.T) {
	needGo(t)
	t.Parallel()
	// Reading the files tells the test cache that the result depends on them.
	if err := os.CopyFS(t.TempDir(), os.DirFS("examples")); err != nil {
		t.Fatal(err)
	}
	const args = "check --config mcp.json --lock mcp.lock.json --server mdkb --strict --wait 5m"
	mcpcall := exec.Command("mcpcall", strings.Fields(args)...)
	mcpcall.Dir = "examples"
	output, err := mcpcall.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "1 server: 1 ok") {
		t.Fatalf("%v; if the change is wanted, run mcpcall lock --server mdkb in examples\n%s", err, output)
	}
}
