//go:build interop

package interop

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	floorPackage = "mcpcall/cmd/internal/interop/floor"
	// lastGoTool is in a whole listing of the Go SDK's server.
	lastGoTool = "test_x_mcp_header"
)

// contender is a command to be timed.
type contender struct {
	name    string
	command []string
	want    string // is in its output if it did the job
}

// compare times whole processes, and divides each median by the first one's. A
// round runs every contender once, in shuffled order, so that a busy machine
// slows them all alike.
func compare(b *testing.B, contenders ...contender) {
	emptyHome(b)
	compareAtHome(b, contenders...)
}

// compareAtHome is compare for a benchmark that has prepared the home folder.
func compareAtHome(b *testing.B, contenders ...contender) {
	times := make([][]time.Duration, len(contenders))
	order := rand.New(rand.NewPCG(1, 2))
	for b.Loop() {
		for _, i := range order.Perm(len(contenders)) {
			times[i] = append(times[i], timeCommand(b, contenders[i].command, contenders[i].want))
		}
	}
	b.ReportMetric(0, "ns/op") // hides the time of a whole round
	for i, c := range contenders {
		b.ReportMetric(medianMillis(times[i]), c.name+"-ms")
		if i > 0 {
			b.ReportMetric(medianMillis(times[i])/medianMillis(times[0]), c.name+"/"+contenders[0].name)
		}
	}
}

var baseline = flag.String("baseline", "", "the absolute path of another mcpcall, which lists tools in the same run")

// listers returns the floor and mcpcall, each listing a server's tools.
func listers(bin, server, tool string) []contender {
	all := []contender{
		{name: "floor", command: []string{filepath.Join(bin, "floor"), server}, want: tool},
		{name: "mcpcall", command: []string{filepath.Join(bin, "mcpcall"), "--", server}, want: tool},
	}
	if *baseline != "" {
		all = append(all, contender{name: "baseline", command: []string{*baseline, "--", server}, want: tool})
	}
	return all
}

// BenchmarkList lists the tools of a server that starts fast, and of a usual one.
func BenchmarkList(b *testing.B) {
	bin := build(b, "mcpcall", floorPackage)
	b.Run("go_sdk", func(b *testing.B) { compare(b, listers(bin, locate(b, "go_sdk"), lastGoTool)...) })
	b.Run("memory", func(b *testing.B) { compare(b, listers(bin, locate(b, "memory"), "search_nodes")...) })
}

// BenchmarkDoctor examines a usual server, beside listing its tools.
func BenchmarkDoctor(b *testing.B) {
	mcpcall, server := filepath.Join(build(b, "mcpcall"), "mcpcall"), locate(b, "memory")
	compare(b,
		contender{name: "listing", command: []string{mcpcall, "--", server}, want: "9 tools"},
		contender{name: "doctor", command: []string{mcpcall, "doctor", "--", server}, want: "0 errors"},
	)
}

// BenchmarkPeers adds the Inspector, and the other clients that PATH has. It is
// apart from BenchmarkList, since they are slow and disturb what runs after them.
func BenchmarkPeers(b *testing.B) {
	server := locate(b, "go_sdk")
	contenders := listers(build(b, "mcpcall", floorPackage), server, lastGoTool)
	inspector := []string{locate(b, "inspector"), "--cli", server, "--method", "tools/list"}
	contenders = append(contenders, contender{name: "inspector", command: inspector, want: lastGoTool})
	for _, command := range [][]string{{"mcptools", "tools", server}, {"mcporter", "list", "--stdio", server}} {
		if path, err := exec.LookPath(command[0]); err == nil {
			b.Log("found", path)
			contenders = append(contenders, contender{name: command[0], command: command, want: lastGoTool})
		}
	}
	compare(b, contenders...)
}

// BenchmarkRun makes 10,000 calls over one connection, and checks each answer.
// mdkb answers sooner than the Go SDK's server, so it hides less of a client's time.
func BenchmarkRun(b *testing.B) {
	const calls = 10_000
	bin := build(b, "mcpcall", floorPackage+"/calls", "mcpcall/examples/mdkb")
	for _, c := range []struct{ name, server, tool, args, answer string }{
		{
			name:   "go_sdk",
			server: locate(b, "go_sdk"),
			tool:   "test_simple_text",
			args:   "{}",
			answer: "a simple text response",
		},
		{
			name:   "mdkb",
			server: filepath.Join(bin, "mdkb"),
			tool:   "extract_md_summary",
			args:   `{"path":"retries.md"}`,
			answer: "Backoff",
		},
	} {
		b.Run(c.name, func(b *testing.B) {
			steps := filepath.Join(b.TempDir(), "steps.jsonl")
			step := fmt.Sprintf(`{"tool":%q,"args":%s,"expect":{"contains":%q}}`, c.tool, c.args, c.answer)
			writeFile(b, steps, strings.Repeat(step+"\n", calls))
			floor := contender{
				name:    "floor",
				command: []string{filepath.Join(bin, "calls"), strconv.Itoa(calls), c.tool, c.args, c.server},
				want:    c.answer,
			}
			mcpcall := contender{
				name:    "mcpcall",
				command: []string{filepath.Join(bin, "mcpcall"), "run", steps, "--", c.server},
				want:    fmt.Sprintf("%d passed, 0 failed", calls),
			}
			compare(b, floor, mcpcall)
		})
	}
}

// BenchmarkInit adds up what GODEBUG=inittrace=1 says of each package.
func BenchmarkInit(b *testing.B) {
	mcpcall := filepath.Join(build(b, "mcpcall"), "mcpcall")
	b.Setenv("GODEBUG", "inittrace=1")
	var totals []time.Duration
	for b.Loop() {
		trace, err := exec.Command(mcpcall, "--version").CombinedOutput()
		var total time.Duration
		for line := range strings.Lines(string(trace)) {
			var name string
			var start, millis float64
			if _, err := fmt.Sscanf(line, "init %s @%f ms, %f ms clock", &name, &start, &millis); err == nil {
				total += time.Duration(millis * float64(time.Millisecond))
			}
		}
		if err != nil || total == 0 {
			b.Fatalf("error %v, and the trace:\n%s", err, trace)
		}
		totals = append(totals, total)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMillis(totals), "init-ms")
}

// BenchmarkSize measures the binary that the other benchmarks run, which is built as a release is.
func BenchmarkSize(b *testing.B) {
	binary, err := os.Stat(filepath.Join(build(b, "mcpcall"), "mcpcall"))
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(binary.Size())/(1<<20), "binary-MiB")
}

// emptyHome keeps clients from the user's own files. Building and installing need
// those, so they come first.
func emptyHome(b *testing.B) {
	b.Setenv("HOME", b.TempDir())
	b.Setenv("XDG_CONFIG_HOME", b.TempDir())
}

func writeFile(b testing.TB, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		b.Fatal(err)
	}
}

// locate returns the path of one of programs, ready to run.
func locate(b *testing.B, name string) string {
	p := programs[name]
	path, err := p.install()
	if err != nil {
		b.Fatal(err)
	}
	if p.usesNode {
		node, err := nodeDir()
		if err != nil {
			b.Fatal(err)
		}
		b.Setenv("PATH", prependPath(node, os.Getenv("PATH")))
	}
	return path
}

// timeCommand fails on a wrong answer, which could otherwise pass for a fast one.
func timeCommand(b *testing.B, command []string, want string) time.Duration {
	client := exec.Command(command[0], command[1:]...)
	start := time.Now()
	output, err := client.CombinedOutput()
	elapsed := time.Since(start)
	if err != nil || !bytes.Contains(output, []byte(want)) {
		b.Fatalf("%s: error %v, want %q in:\n%.2000s", command, err, want, output)
	}
	return elapsed
}

func medianMillis(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times))
	middle := (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
	return middle.Seconds() * 1000
}
