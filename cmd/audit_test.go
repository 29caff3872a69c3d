package cmd

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lock"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/survey"
)

// auditOffline audits the current folder's mcp.json, and returns the exit code.
func auditOffline(tb testing.TB, out io.Writer, flags ...string) int {
	return runInProcess(tb, out, append([]string{"audit", "--offline", "--config", "mcp.json"}, flags...)...)
}

// runInProcess runs a command line that starts no server, and returns the exit code.
func runInProcess(tb testing.TB, out io.Writer, args ...string) int {
	discard, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		tb.Fatal(err)
	}
	defer discard.Close() //nolint:errcheck // nothing of it is kept
	a := &app{streams: render.NewStreams(discard, discard, discard), args: args}
	a.streams.Out = bufio.NewWriter(out)
	return a.execute(tb.Context())
}

func TestExampleConfigIsClean(t *testing.T) {
	t.Chdir(filepath.Join("..", "examples"))
	t.Setenv("HOME", t.TempDir())
	var out strings.Builder
	exit := auditOffline(t, &out, "--json", "--ignore", "stale-approval")
	const path = "servers.#.answers.[transport.status,exposure.status,pins.status]|@flatten"
	statuses := gjson.Get(out.String(), path).Raw
	if exit != failure.ExitOK || statuses != `["ok","ok","ok","ok","ok","ok","ok","ok","ok"]` {
		t.Errorf("exit %d: %s", exit, &out)
	}
}

func TestBadExampleShowsEachStaticRule(t *testing.T) {
	t.Chdir(filepath.Join("..", "examples", "bad"))
	var out strings.Builder
	if exit := auditOffline(t, &out, "--json"); exit != failure.ExitFindings {
		t.Errorf("exit %d", exit)
	}
	for _, rule := range audit.Rules() {
		shown := slices.ContainsFunc(gjson.Get(out.String(), "findings").Array(), func(f gjson.Result) bool {
			return f.Get("rule").Str == rule.ID && f.Get("line").Int() > 0
		})
		// One needs a running server, and the other a second file.
		if needsMore := rule.ID == "origin-check" || rule.ID == "defined-differently"; shown == needsMore {
			t.Errorf("%s: shown is %v", rule.ID, shown)
		}
	}
}

// BenchmarkAuditOfOneName shows that the time for an entry does not grow with the number
// of others that have its name: different definitions, and as many switches.
func BenchmarkAuditOfOneName(b *testing.B) {
	for _, count := range []int{1000, 4000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			b.Chdir(b.TempDir())
			var members []string
			for i := range count {
				members = append(members, fmt.Sprintf(`"s": {"command": "npx", "args": ["server-%d"]}`, i))
				members = append(members, `"s": {"enabled": true}`)
			}
			text := `{"mcpServers": {` + strings.Join(members, ",\n") + "}}"
			if err := os.WriteFile("mcp.json", []byte(text), 0o666); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if exit := auditOffline(b, io.Discard); exit != failure.ExitFindings {
					b.Fatalf("exit %d", exit)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/entry")
		})
	}
}

// BenchmarkAudit times the whole command on 1,000 entries of eight kinds, with
// 125 manifests, and a lock that has every entry with one tool.
func BenchmarkAudit(b *testing.B) {
	b.Chdir(b.TempDir())
	write := func(name, text string) {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			b.Fatal(err)
		}
	}
	kinds := []string{
		`"command": "npx", "args": ["-y", "@scope/server-#"], "env": {"API_KEY": "fake-key-#"}`,
		`"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem@2026.8.31", "${HOME}/#"]`,
		`"command": "uvx", "args": ["--from", "server-#==1.2.3", "serve"]`,
		`"command": "docker", "args": ["run", "-i", "--rm", "-p", "8000:8000", "image-#:latest"]`,
		`"command": "sh", "args": ["-c", "exec npx -y mcp-remote https://server-#.example/sse"]`,
		`"command": "python", "args": ["#/server.py"]`,
		`"type": "http", "url": "https://server-#.example/mcp", "headers": {"Authorization": "Bearer ${TOKEN}"}`,
		`"type": "sse", "url": "http://server-#.example/sse"`,
	}
	var members []string
	for i := range 1000 {
		number := strconv.Itoa(i)
		fields := strings.ReplaceAll(kinds[i%len(kinds)], "#", number)
		members = append(members, fmt.Sprintf(`"s%d": {%s}`, i, fields))
		if strings.Contains(members[i], "python") {
			write(number+"/server.py", "import mcp\n")
			write(number+"/requirements.txt", "httpx\nmcp>=1.2\n")
		}
	}
	write("mcp.json", `{"mcpServers": {`+strings.Join(members, ",\n")+"}}")
	locked := contract.Lock{Servers: map[string]contract.Approval{}}
	for _, entry := range (lookup.Paths{"mcp.json"}).Read().Entries() {
		tool := `{"name":"search","description":"Search the notes.","inputSchema":{"type":"object"}}`
		_, launch, err := survey.CompareLaunch(nil, entry, contract.Approval{})
		if err != nil {
			b.Fatal(err)
		}
		offered := contract.Contract{Launch: launch, Revision: "2025-11-25", Tools: []string{tool}}
		locked.Servers[entry.Name] = contract.Approval{Approved: "2026-01-01", Contract: offered}
	}
	write(lock.DefaultPath, locked.Text())
	var out bytes.Buffer
	for b.Loop() {
		out.Reset()
		exit := auditOffline(b, &out)
		if exit != failure.ExitFindings || bytes.Count(out.Bytes(), []byte("warning sdk-upper-bound")) != 125 {
			b.Fatalf("the report is not as expected: %.500s", &out)
		}
	}
}
