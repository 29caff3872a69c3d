//go:build interop && linux

package interop

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const peakPackage = "mcpcall/cmd/internal/interop/bench/peak"

// BenchmarkMemory reports mcpcall's highest peak of resident memory.
func BenchmarkMemory(b *testing.B) {
	bin := build(b, "mcpcall", replayPackage, peakPackage)
	dir := recording(b, 30)
	emptyHome(b)
	stdio := []string{"--", filepath.Join(bin, "replay"), dir}
	b.Run("list", func(b *testing.B) { reportPeak(b, bin, stdio, "\n30 tools\n") })

	const quotedLine = `2026-01-01T12:00:00Z\tGET \"/caf\u00e9\" by Zoë \ud83d\ude00 took 12 ms, ` +
		`from C:\\logs\\access.log\n`
	const line = "2026-01-01T12:00:00Z\tGET \"/café\" by Zoë 😀 took 12 ms, from C:\\logs\\access.log\n"
	const lines = 100 << 20 / len(quotedLine)
	text := strings.Repeat(line, lines)
	result := `{"content":[{"type":"text","text":"` + strings.Repeat(quotedLine, lines) + `"}]}`
	writeFile(b, filepath.Join(dir, "tools/call"), result)
	for _, reply := range []string{"stdio", "json", "chunked", "events"} {
		target := stdio
		if reply != "stdio" {
			target = []string{"--url", replayOverHTTP(b, dir, reply)}
		}
		for _, output := range []struct{ name, flag, want string }{
			{name: "text", want: text},
			{name: "json", flag: "--json", want: result + "\n"},
			{name: "get", flag: "--get=content.0.text", want: text},
		} {
			b.Run(reply+"/"+output.name, func(b *testing.B) {
				args := slices.Concat(strings.Fields("--tool search_0 "+output.flag), target)
				peak := reportPeak(b, bin, args, output.want)
				b.ReportMetric(peak/float64(len(result)), "peak/result")
			})
		}
	}
}

// peakOf runs mcpcall, whose output must end in want, and returns its peak memory in bytes.
func peakOf(b *testing.B, bin string, args []string, want string) int {
	var stdout, stderr strings.Builder
	stdout.Grow(len(want))
	command := exec.Command(filepath.Join(bin, "peak"), append([]string{filepath.Join(bin, "mcpcall")}, args...)...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	lastLine := stderr.String()[strings.LastIndexByte(stderr.String(), '\n')+1:] // after any warning
	kib, _ := strconv.Atoi(lastLine)
	if err != nil || kib == 0 || !strings.HasSuffix(stdout.String(), want) {
		b.Fatalf("%s: error %v\nstderr: %s\nstdout: %.500s", args, err, &stderr, &stdout)
	}
	return kib << 10
}

// reportPeak reports, and returns, the highest peakOf.
func reportPeak(b *testing.B, bin string, args []string, want string) float64 {
	highest := 0
	for b.Loop() {
		highest = max(highest, peakOf(b, bin, args, want))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(highest)/(1<<20), "peak-MiB")
	return float64(highest)
}

// replayOverHTTP serves a recording at the URL that it returns. A reply is "json"
// with a length, "chunked" JSON without one, or "events".
func replayOverHTTP(b *testing.B, dir, reply string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body) // a broken one names no file
		result, err := os.ReadFile(filepath.Join(dir, gjson.GetBytes(request, "method").Str))
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		before := fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":`, gjson.GetBytes(request, "id").Raw)
		after := "}"
		w.Header().Set("Content-Type", "application/json")
		switch reply {
		case "json":
			w.Header().Set("Content-Length", strconv.Itoa(len(before)+len(result)+len(after)))
		case "events":
			w.Header().Set("Content-Type", "text/event-stream")
			before = "data: " + before
			after += "\n\n"
		}
		for _, part := range [][]byte{[]byte(before), result, []byte(after)} {
			_, _ = w.Write(part) // the client's output shows a failure
		}
	}))
	b.Cleanup(server.Close)
	return server.URL
}
