//go:build unix

package clitest

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	chaosProbes = flag.Int("chaos.probes", 32, "how many probes TestChaos makes")
	chaosSeed   = flag.Uint64("chaos.seed", 1, "what TestChaos draws its failures from")
)

// TestChaos runs mcpcall against servers that fail at a random point. A probe
// depends only on the seed and its number, so -run TestChaos/^17$ repeats one.
func TestChaos(t *testing.T) {
	t.Parallel()
	const atOnce = 16 // they mostly wait
	turns := make(chan struct{}, atOnce)
	var running sync.WaitGroup
	for number := range *chaosProbes {
		turns <- struct{}{}
		running.Go(func() {
			defer func() { <-turns }()
			t.Run(strconv.Itoa(number), drawProbe(rand.New(rand.NewPCG(*chaosSeed, uint64(number)))).run)
		})
	}
	running.Wait()
}

// probe is one command, a server that fails, and the outcomes that are right.
type probe struct {
	setting
	args   []string
	script []string
	answer string // stdout, if it exits 0
	exits  []int
}

// mishap is what a server does in place of an answer, as steps of its script.
type mishap struct {
	steps  []string
	silent bool // only a deadline can tell
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func drawProbe(random *rand.Rand) probe {
	p := probe{setting: pick(random,
		setting{era: "modern"}, setting{era: "legacy"}, setting{era: "both"}, setting{era: "modern"}, setting{era: "legacy"},
		setting{era: "modern", transport: "json"}, setting{era: "modern", transport: "events"},
		setting{era: "legacy", transport: "json"}, setting{era: "legacy", transport: "events", sessions: true},
		setting{era: "legacy", transport: "sse"},
	)}
	points := p.drawWork(random)
	// A server with a handshake has another way in, if its probe goes wrong.
	const discovery = "server/discover"
	if points = append(points, discovery); p.era == "legacy" {
		points = append(points, "initialize")
	}
	point := pick(random, points...)
	failure := p.drawMishap(random)
	// The failure takes the place of that point's own steps. It lasts, since a
	// page is asked for again where a reused connection breaks.
	triggers := []string{point}
	if method, page, isPage := strings.Cut(point, "#"); isPage {
		for next, _ := strconv.Atoi(page); len(triggers) < 4; next++ {
			triggers = append(triggers, method+"#"+strconv.Itoa(next+1))
		}
	}
	for _, trigger := range triggers {
		p.script = slices.DeleteFunc(p.script, func(line string) bool { return strings.HasPrefix(line, trigger+" ") })
		for _, step := range failure.steps {
			p.script = append(p.script, trigger+" "+step)
		}
	}
	wait := "30"
	if p.exits = []int{3}; failure.silent {
		wait, p.exits = "1.5", []int{3, 4}
	}
	if point == discovery && p.era != "modern" {
		p.exits = append(p.exits, 0)
	}
	p.args = append(p.args, "--wait", wait)
	return p
}

// drawWork chooses the command, and returns the requests that it cannot do without.
func (p *probe) drawWork(random *rand.Rand) (points []string) {
	pages := []string{"tools/list#1", "tools/list#2", "tools/list#3"}
	p.script = []string{
		pages[0] + ` result {"tools":[{"name":"a","inputSchema":{}}],"nextCursor":"2"}`,
		pages[1] + ` result {"tools":[{"name":"b","inputSchema":{}}],"nextCursor":"3"}`,
		pages[2] + ` result {"tools":[{"name":"echo","inputSchema":{"properties":{"n":{"type":"integer"}}}}]}`,
	}
	switch random.IntN(3) {
	case 0:
		p.args, p.answer = []string{"--names"}, "a\nb\necho\n"
		return pages
	case 1:
		p.args, p.answer = []string{"--tool", "echo", "--arg", "n=1"}, `{"n":1}`+"\n"
		return append(pages, "tools/call", "tools/call")
	}
	p.args, p.answer = []string{"--tool", "echo", pick(random, "-v", "--trace")}, "{}\n"
	return []string{"tools/call", "tools/call"}
}

func (p *probe) drawMishap(random *rand.Rand) mishap {
	// No part of a whole answer is one, and neither are bytes without a brace.
	const rest = `,"result":{"tools":[],"content":[{"type":"text","text":"half"}],"supportedVersions":["2026-07-28"]}}`
	half := `{"jsonrpc":"2.0","id":${id}` + rest[:random.IntN(len(rest))]
	bytes := make([]byte, 1+random.IntN(200))
	for i := range bytes {
		bytes[i] = byte(random.UintN(256))
	}
	garbage := "!" + strings.NewReplacer("{", "(", "$", "S").Replace(string(bytes))
	quote := strconv.QuoteToASCII
	pause := "sleep " + (time.Duration(random.IntN(20_000)) * time.Microsecond).String()

	choices := []mishap{
		{[]string{"silent"}, true},
		{[]string{"reply " + quote(garbage+"\n")}, true},
		{[]string{"reply " + quote(half+"\n")}, true},
		{[]string{`reply {"jsonrpc":"2.0","id":${id}}`}, false},
	}
	if p.transport != "json" { // a whole body is the answer, whatever its id
		choices = append(choices, mishap{[]string{`reply {"jsonrpc":"2.0","id":"other","result":{}}`}, true})
	}
	switch p.transport {
	case "":
		exit := "exit " + pick(random, "0", "1", "kill")
		choices = append(choices,
			mishap{[]string{pause, exit}, false},
			mishap{[]string{"stderr " + quote(garbage), exit}, false},
			mishap{[]string{"write " + quote(half), pause, exit}, false},
			mishap{[]string{"write " + quote(garbage), exit}, false},
			mishap{[]string{"reply " + quote(half)}, true},
			mishap{[]string{pause, "close-stdout", "silent"}, false},
			mishap{[]string{"reply " + quote(half), "close-stdout"}, false},
		)
		if random.IntN(8) == 0 { // it has to be killed
			p.script = append(p.script, "start ignore-term", "end sleep 1h")
		}
	default:
		end := pick(random, "drop", "finish")
		if p.transport == "events" || p.transport == "sse" {
			half = "data: " + half
		}
		choices = append(choices,
			mishap{[]string{pause, "drop", "silent"}, false},
			mishap{[]string{"bytes " + quote(half), pause, end, "silent"}, false},
			mishap{[]string{"bytes " + quote(garbage), end, "silent"}, false},
			mishap{[]string{"bytes " + quote(half), "silent"}, true},
			mishap{[]string{"status " + pick(random, "500", "502 <html>", "503 busy"), "silent"}, false},
		)
		if p.transport != "sse" { // there it is the usual reply
			choices = append(choices, mishap{[]string{"status 202", "silent"}, false})
		}
	}
	chosen := pick(random, choices...)
	if random.IntN(6) == 0 {
		chosen.steps = slices.Insert(chosen.steps, 0, `notify notifications/progress {"progressToken":${id},"progress":1}`)
		chosen.silent = chosen.silent || p.transport == "sse" // its POST is answered by then
	}
	return chosen
}

func (p probe) run(t *testing.T) {
	work := t.TempDir()
	if err := p.writeScript(work+"/", p.script); err != nil {
		t.Fatal(err)
	}
	target := []string{"--", "mock", filepath.Join(work, scriptFile)}
	if p.transport != "" {
		mock := newHost(work + "/")
		mock.Start()
		defer hosts{"URL": mock}.close()
		target = []string{"--url", mock.URL + "/mcp"}
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience*3/4)
	defer cancel()
	program := exec.CommandContext(ctx, "mcpcall", slices.Concat(p.args, target)...)
	program.Env = append(os.Environ(), "HOME="+work, "XDG_CONFIG_HOME="+work, "GORACE=atexit_sleep_ms=0")
	var stdout, stderr strings.Builder
	program.Stdout, program.Stderr, program.WaitDelay = &stdout, &stderr, patience/4
	err := program.Run()
	exit := program.ProcessState.ExitCode()
	story := fmt.Sprintf("%+v\nmcpcall %s: %v\n%s\nstdout: %s\nstderr: %s", p.setting, p.args, err, strings.Join(p.script, "\n"), &stdout, &stderr)
	switch {
	case ctx.Err() != nil:
		t.Error("it hangs:", story)
	case anyAlive(work):
		t.Error("a process is left:", story)
	case strings.Contains(stderr.String(), "DATA RACE"), !slices.Contains(p.exits, exit):
		t.Errorf("want an exit among %d, and no race: %s", p.exits, story)
	case exit == 0 && stdout.String() != p.answer:
		t.Error("exit 0 without the answer:", story)
	case exit != 0 && (stdout.Len() > 0 || !strings.Contains(stderr.String(), "mcpcall: ")):
		t.Error("a failure must say why, and print no answer:", story)
	}
	t.Log("exit", exit)
}
