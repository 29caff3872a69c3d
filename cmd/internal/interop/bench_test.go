//go:build interop

package interop

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// workload is one job, done by several clients on the same server.
type workload struct {
	name       string
	server     string // a key of programs
	want       string // is in the output of every client that did the job
	contenders []contender
}

// contender is a client's command line, up to the server's command. The first
// of a workload is the one that the others are divided by.
type contender struct {
	name    string
	command string // a key of programs, or one of localClients
	args    []string
}

var localClients = []string{"mcpcall", "mcpcall/cmd/internal/interop/floor"}

var workloads = []workload{
	{name: "list", server: "go_sdk", want: "test_x_mcp_header", contenders: []contender{
		{name: "floor", command: "floor"},
		{name: "mcpcall", command: "mcpcall", args: []string{"--"}},
	}},
}

// BenchmarkClients times whole processes. Each iteration runs every contender
// once, in shuffled order, so that a busy machine slows them all alike.
func BenchmarkClients(b *testing.B) {
	bin := build(b, localClients...)
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			server := locate(b, bin, w.server)
			commands := make([][]string, len(w.contenders))
			for i, c := range w.contenders {
				commands[i] = slices.Concat([]string{locate(b, bin, c.command)}, c.args, []string{server})
			}
			b.Setenv("HOME", b.TempDir())
			b.Setenv("XDG_CONFIG_HOME", b.TempDir())
			for _, command := range commands {
				timeCommand(b, command, w.want) // warms the page cache
			}

			times := make([][]time.Duration, len(commands))
			order := rand.New(rand.NewPCG(1, 2))
			for b.Loop() {
				for _, i := range order.Perm(len(commands)) {
					times[i] = append(times[i], timeCommand(b, commands[i], w.want))
				}
			}

			b.ReportMetric(0, "ns/op") // hides the time of a whole round
			for i, c := range w.contenders {
				b.ReportMetric(medianMillis(times[i]), c.name+"-ms")
				if i > 0 {
					b.ReportMetric(medianMillis(times[i])/medianMillis(times[0]), c.name+"/"+w.contenders[0].name)
				}
			}
		})
	}
}

// locate returns the path of an installed program, or else of one built into bin.
func locate(b *testing.B, bin, name string) string {
	p, known := programs[name]
	if !known {
		return filepath.Join(bin, name)
	}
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
		b.Fatalf("%s: error %v, want %q in:\n%s", command, err, want, output)
	}
	return elapsed
}

func medianMillis(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times))
	middle := (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
	return middle.Seconds() * 1000
}
