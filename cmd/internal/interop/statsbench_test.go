//go:build interop && linux

package interop

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"mcpcall/cmd/internal/calllog"
)

const loggedCalls = 1_000_000

// BenchmarkStats times the whole process, with every kind of output, beside
// encoding/json decoding the same lines and doing nothing with them.
func BenchmarkStats(b *testing.B) {
	bin := build(b, "mcpcall", peakPackage)
	for _, log := range []struct {
		name         string
		tools, codes int
	}{
		{name: "usual", tools: 300, codes: 10},
		{name: "endless-names", tools: loggedCalls, codes: loggedCalls},
	} {
		b.Run(log.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "calls.jsonl")
			writeCalls(b, path, log.tools, log.codes)
			var times, decodes []time.Duration
			peak := 0
			args := []string{"stats", path, "--csv", path + ".csv", "--html", path + ".html", "--get", "total.calls"}
			for b.Loop() {
				start := time.Now()
				bytes := peakOf(b, bin, args, strconv.Itoa(loggedCalls)+"\n")
				times = append(times, time.Since(start))
				peak = max(peak, bytes)
				decodes = append(decodes, timeDecoding(b, path))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(medianMillis(times), "stats-ms")
			b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
			b.ReportMetric(medianMillis(times)/medianMillis(decodes), "stats/decode")
		})
	}
}

func writeCalls(b *testing.B, path string, tools, codes int) {
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out := bufio.NewWriter(file)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range loggedCalls {
		record := calllog.Record{
			Time:    time.Unix(1_800_000_000+int64(i), 0),
			Server:  "notes",
			Method:  "tools/call",
			Tool:    "search_notes_" + strconv.Itoa(random.IntN(tools)),
			Took:    time.Duration(random.ExpFloat64() * 1e8),
			Bytes:   random.IntN(50_000),
			Outcome: calllog.OK,
			Repeat:  calllog.Varied,
		}
		if random.IntN(10) == 0 {
			record.Outcome = calllog.Failed
			record.Code = "E_" + strconv.Itoa(random.IntN(codes))
		}
		fmt.Fprint(out, record.Line())
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
}

func timeDecoding(b *testing.B, path string) time.Duration {
	start := time.Now()
	file, err := os.Open(path)
	lines := bufio.NewScanner(file)
	for err == nil && lines.Scan() {
		var record struct {
			Time                                time.Time
			Server, Method, Tool, Outcome, Code string
			Version, Ms, Bytes                  float64
		}
		err = json.Unmarshal(lines.Bytes(), &record)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		b.Fatal(err)
	}
	return time.Since(start)
}
