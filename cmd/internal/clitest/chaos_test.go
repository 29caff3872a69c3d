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
	slots := make(chan struct{}, atOnce)
	var running sync.WaitGroup
	for number := range *chaosProbes {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			random := rand.New(rand.NewPCG(*chaosSeed, uint64(number)))
			t.Run(strconv.Itoa(number), drawProbe(random).run)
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

// failure is what a server does in place of an answer, as steps of its script.
type failure struct {
	steps  []string
	silent bool // only a deadline can tell
}

// evident is a failure that a client can recognise at once.
func evident(steps ...string) failure { return failure{steps: steps} }

// silent is a failure that a client cannot tell from a slow answer.
func silent(steps ...string) failure { return failure{steps: steps, silent: true} }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func drawProbe(random *rand.Rand) probe {
	p := probe{setting: pick(random,
		setting{era: "modern"},
		setting{era: "legacy"},
		setting{era: "both"},
		setting{era: "modern"}, // again, so that half of the probes use stdio
		setting{era: "legacy"},
		setting{era: "modern", transport: "json"},
		setting{era: "modern", transport: "events"},
		setting{era: "legacy", transport: "json"},
		setting{era: "legacy", transport: "events", sessions: true},
		setting{era: "legacy", transport: "sse"},
	)}
	points := p.drawWork(random)
	const discovery = "server/discover"
	points = append(points, discovery)
	if p.era == "legacy" {
		points = append(points, "initialize")
	}
	point := pick(random, points...)
	chosen := p.drawFailure(random)
	p.failAt(point, chosen)
	wait := "30"
	p.exits = []int{3}
	if chosen.silent {
		wait = "1.5"
		p.exits = []int{3, 4}
	}
	// If discovery fails, a server with a handshake can still be reached by that.
	if point == discovery && p.era != "modern" {
		p.exits = append(p.exits, 0)
	}
	p.args = append(p.args, "--wait", wait)
	return p
}

// failAt puts a failure in place of a point's own steps. The next pages fail too,
// since a page is asked for again where a reused connection breaks.
func (p *probe) failAt(point string, chosen failure) {
	triggers := []string{point}
	if method, page, isPage := strings.Cut(point, "#"); isPage {
		number, _ := strconv.Atoi(page)
		for next := number + 1; next <= number+3; next++ {
			triggers = append(triggers, method+"#"+strconv.Itoa(next))
		}
	}
	for _, trigger := range triggers {
		hasTrigger := func(line string) bool { return strings.HasPrefix(line, trigger+" ") }
		p.script = slices.DeleteFunc(p.script, hasTrigger)
		for _, step := range chosen.steps {
			p.script = append(p.script, trigger+" "+step)
		}
	}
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
		p.args = []string{"--names"}
		p.answer = "a\nb\necho\n"
		return pages
	case 1:
		p.args = []string{"--tool", "echo", "--arg", "n=1"}
		p.answer = `{"n":1}` + "\n"
		return append(pages, "tools/call", "tools/call")
	}
	p.args = []string{"--tool", "echo", pick(random, "-v", "--trace")}
	p.answer = "{}\n"
	return []string{"tools/call", "tools/call"}
}

func (p *probe) drawFailure(random *rand.Rand) failure {
	// Neither half nor garbage, which has no brace, can pass for an answer.
	const rest = `,"result":{"tools":[],"content":[{"type":"text","text":"half"}],"supportedVersions":["2026-07-28"]}}`
	half := `{"jsonrpc":"2.0","id":${id}` + rest[:random.IntN(len(rest))]
	bytes := make([]byte, 1+random.IntN(200))
	for i := range bytes {
		bytes[i] = byte(random.UintN(256))
	}
	garbage := "!" + strings.NewReplacer("{", "(", "$", "S").Replace(string(bytes))
	quote := strconv.QuoteToASCII
	pause := "sleep " + (time.Duration(random.IntN(20_000)) * time.Microsecond).String()

	choices := []failure{
		silent("silent"),
		silent("reply " + quote(garbage+"\n")),
		silent("reply " + quote(half+"\n")),
		evident(`reply {"jsonrpc":"2.0","id":${id}}`),
	}
	if p.transport != "json" { // a whole body is the answer, whatever its id
		choices = append(choices, silent(`reply {"jsonrpc":"2.0","id":"other","result":{}}`))
	}
	switch p.transport {
	case "":
		exit := "exit " + pick(random, "0", "1", "kill")
		choices = append(choices,
			evident(pause, exit),
			evident("stderr "+quote(garbage), exit),
			evident("write "+quote(half), pause, exit),
			evident("write "+quote(garbage), exit),
			silent("reply "+quote(half)),
			evident(pause, "close-stdout", "silent"),
			evident("reply "+quote(half), "close-stdout"),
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
			evident(pause, "drop", "silent"),
			evident("bytes "+quote(half), pause, end, "silent"),
			evident("bytes "+quote(garbage), end, "silent"),
			silent("bytes "+quote(half), "silent"),
			evident("status "+pick(random, "500", "502 <html>", "503 busy"), "silent"),
		)
		if p.transport != "sse" { // there it is the usual reply
			accepted := evident("status 202", "silent")
			accepted.silent = p.sessions // then the answer may yet come on the GET stream
			choices = append(choices, accepted)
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
	ctx, cancel := context.WithTimeout(t.Context(), helperTimeout*3/4)
	defer cancel()
	program := exec.CommandContext(ctx, "mcpcall", slices.Concat(p.args, target)...)
	program.Env = slices.Concat(os.Environ(), homeVariables(work), []string{"GORACE=atexit_sleep_ms=0"})
	var stdout, stderr strings.Builder
	program.Stdout, program.Stderr = &stdout, &stderr
	program.WaitDelay = helperTimeout / 4
	err := program.Run()
	exit := program.ProcessState.ExitCode()
	script := strings.Join(p.script, "\n")
	const format = "%+v\nmcpcall %s: %v\n%s\nstdout: %s\nstderr: %s"
	details := fmt.Sprintf(format, p.setting, p.args, err, script, &stdout, &stderr)
	switch {
	case ctx.Err() != nil:
		t.Error("it hangs:", details)
	case anyAlive(work):
		t.Error("a process is left:", details)
	case strings.Contains(stderr.String(), "DATA RACE"), !slices.Contains(p.exits, exit):
		t.Errorf("want an exit among %d, and no race: %s", p.exits, details)
	case exit == 0 && stdout.String() != p.answer:
		t.Error("exit 0 without the answer:", details)
	case exit != 0 && (stdout.Len() > 0 || !strings.Contains(stderr.String(), "mcpcall: ")):
		t.Error("a failure must say why, and print no answer:", details)
	}
	t.Log("exit", exit)
}
