//go:build interop

package interop

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// caller is a connection to mdkb on which one call follows another.
type caller struct {
	process *exec.Cmd
	stdin   io.WriteCloser
	stdout  *bufio.Reader
	times   []time.Duration
}

func startCaller(b *testing.B, command ...string) *caller {
	process := exec.Command(command[0], command[1:]...)
	process.Stderr = os.Stderr
	stdin, err := process.StdinPipe()
	if err != nil {
		b.Fatal(err)
	}
	stdout, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
	return &caller{process: process, stdin: stdin, stdout: bufio.NewReader(stdout)}
}

func (c *caller) call(b *testing.B) {
	const format = `{"jsonrpc":"2.0","id":%d,"method":"tools/call",` +
		`"params":{"name":"extract_md_summary","arguments":{"path":"retries.md"}}}` + "\n"
	request := fmt.Sprintf(format, len(c.times))
	start := time.Now()
	_, _ = io.WriteString(c.stdin, request) // if that fails, so does reading
	answer, err := c.stdout.ReadString('\n')
	c.times = append(c.times, time.Since(start))
	if err != nil || !strings.Contains(answer, `"summary"`) {
		b.Fatalf("got %q, %v", answer, err)
	}
}

func (c *caller) hangUp(b *testing.B) {
	_ = c.stdin.Close()
	if err := c.process.Wait(); err != nil {
		b.Fatal(err)
	}
}

// peakMiB returns the most memory that the process has had, or 0 outside Linux.
func (c *caller) peakMiB() (peak float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.process.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &peak)
	return peak / 1024
}

// BenchmarkTap times calls to mdkb, direct and through a tap, in shuffled pairs.
// An iteration is 200 pairs, so -benchtime 500x makes 100,000 calls of each kind.
func BenchmarkTap(b *testing.B) {
	bin := build(b, "mcpcall", "mcpcall/examples/mdkb")
	mdkb := filepath.Join(bin, "mdkb")
	log := filepath.Join(b.TempDir(), "calls.jsonl")
	direct := startCaller(b, mdkb)
	tapped := startCaller(b, filepath.Join(bin, "mcpcall"), "tap", "--log", log, "--", mdkb)
	callers := []*caller{direct, tapped}
	order := rand.New(rand.NewPCG(1, 2))
	var peaks []float64
	for b.Loop() {
		for range 200 {
			for _, i := range order.Perm(len(callers)) {
				callers[i].call(b)
			}
		}
		peaks = append(peaks, tapped.peakMiB())
	}
	direct.hangUp(b)
	tapped.hangUp(b)
	records, err := os.ReadFile(log)
	logged := bytes.Count(records, []byte(`"outcome":"ok"`))
	if err != nil || logged != len(tapped.times) {
		b.Fatalf("%d of %d calls were logged: %v", logged, len(tapped.times), err)
	}

	b.ReportMetric(0, "ns/op") // hides the time of a whole iteration
	b.ReportMetric(medianMillis(direct.times), "direct-ms")
	b.ReportMetric(medianMillis(tapped.times), "tapped-ms")
	b.ReportMetric(medianMillis(tapped.times)-medianMillis(direct.times), "added-ms")
	b.ReportMetric(peaks[len(peaks)/10], "early-MiB")
	b.ReportMetric(peaks[len(peaks)-1], "final-MiB")
}
