//go:build interop

package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// checkCommand returns a check of count servers, each started by script in sh,
// with mdkb as $0 and its number as $1. It may open 100 descriptors.
func checkCommand(b *testing.B, count int, script string) []string {
	bin := build(b, "mcpcall", "mcpcall/examples/mdkb")
	b.Chdir(b.TempDir())
	emptyHome(b)
	const entry = `"s%d":{"command":"sh","args":["-c",%q,%q,"%d"]}`
	entries := make([]string, count)
	for i := range entries {
		entries[i] = fmt.Sprintf(entry, i, script, filepath.Join(bin, "mdkb"), i)
	}
	writeFile(b, "mcp.json", `{"mcpServers":{`+strings.Join(entries, ",")+"}}")
	limited := []string{"sh", "-c", `ulimit -n 100 && exec "$@"`, "sh", filepath.Join(bin, "mcpcall")}
	timeCommand(b, append(limited, "lock"), fmt.Sprintf("%d new", count))
	return append(limited, "check", "--strict")
}

func timeChecks(b *testing.B, command []string, want string) {
	var times []time.Duration
	for b.Loop() {
		times = append(times, timeCommand(b, command, want))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMillis(times), "check-ms")
}

// BenchmarkCheckSlow checks 8 servers that each take 2 s to answer.
func BenchmarkCheckSlow(b *testing.B) {
	timeChecks(b, checkCommand(b, 8, `sleep 2; exec "$0"`), "8 servers: 8 ok")
}

// BenchmarkCheckMany checks 200 servers, of which every tenth leaves a child. One
// descriptor lost for each would pass the limit, and fail the check.
func BenchmarkCheckMany(b *testing.B) {
	const script = `case $1 in *0) sleep 60 & esac; echo $$ $! >> started; exec "$0"`
	timeChecks(b, checkCommand(b, 200, script), "200 servers: 200 ok")
	started, err := os.ReadFile("started")
	if err != nil {
		b.Fatal(err)
	}
	for id := range strings.FieldsSeq(string(started)) {
		number, _ := strconv.Atoi(id)
		if process, err := os.FindProcess(number); err == nil && process.Signal(syscall.Signal(0)) == nil {
			b.Errorf("process %s was left running", id)
		}
	}
}
