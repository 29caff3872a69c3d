package clitest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// mishap is what befalls a session while its callers are at work.
type mishap string

const (
	noMishap      mishap = "nothing"
	holderKilled  mishap = "holder killed"
	serverKilled  mishap = "server killed"
	stopped       mishap = "stopped"
	callersKilled mishap = "callers killed"
)

// TestChaosInSessions starts a session twice at once, lets 20 callers at it, and lets
// something befall it meanwhile. It then starts it again, over whatever was left.
func TestChaosInSessions(t *testing.T) {
	t.Parallel()
	mishaps := []mishap{noMishap, holderKilled, serverKilled, stopped, callersKilled}
	const probesPerRound = 25 // a round takes about as many processes
	for number := range max(len(mishaps), *chaosProbes/probesPerRound) {
		random := rand.New(rand.NewPCG(*chaosSeed, uint64(number)))
		t.Run(strconv.Itoa(number), func(t *testing.T) {
			round := sessionRound{t: t, work: t.TempDir(), random: random, mishap: mishaps[number%len(mishaps)]}
			round.run()
		})
	}
}

type sessionRound struct {
	t      *testing.T
	work   string
	random *rand.Rand
	mishap mishap
}

// ending is how a command ended.
type ending struct {
	exit           int
	stdout, stderr string
}

// begin starts mcpcall, and returns how to wait for it.
func (r sessionRound) begin(args ...string) (*os.Process, func() ending) {
	ctx, cancel := context.WithTimeout(r.t.Context(), helperTimeout*3/4)
	program := exec.CommandContext(ctx, "mcpcall", args...)
	program.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0 log_path="+filepath.Join(r.work, "race"))
	program.Env = slices.Concat(program.Env, homeVariables(r.work), []string{"WORK=" + r.work})
	var stdout, stderr strings.Builder
	program.Stdout, program.Stderr = &stdout, &stderr
	program.WaitDelay = helperTimeout / 4
	if err := program.Start(); err != nil {
		r.t.Fatal(err)
	}
	return program.Process, func() ending {
		defer cancel()
		err := program.Wait()
		if ctx.Err() != nil || err == exec.ErrWaitDelay { //nolint:errorlint // Wait returns it bare
			r.t.Errorf("%s: mcpcall %s hangs, or its streams are held: %s", r.mishap, args, &stderr)
		}
		return ending{program.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
}

func (r sessionRound) must(exit int, args ...string) string {
	_, wait := r.begin(args...)
	ended := wait()
	if ended.exit != exit {
		r.t.Errorf("%s: mcpcall %s: %+v, want exit %d", r.mishap, args, ended, exit)
	}
	return ended.stdout
}

// drawTarget returns a mock that answers each call with its own params, the earlier ones later.
func (r sessionRound) drawTarget(callers int) []string {
	chosen := pick(r.random, setting{era: "modern"}, setting{era: "legacy"})
	if r.mishap != serverKilled && r.random.IntN(3) == 0 {
		chosen = pick(r.random,
			setting{era: "modern", transport: "json"},
			setting{era: "legacy", transport: "events", sessions: true},
			setting{era: "legacy", transport: "sse"})
	}
	var script []string
	for call := 1; call <= callers; call++ {
		trigger := "tools/call#" + strconv.Itoa(call)
		script = append(script,
			fmt.Sprintf("%s sleep %dms", trigger, r.random.IntN(300)),
			trigger+` notify notifications/progress {"progressToken":${token},"progress":${id}}`)
	}
	if r.mishap == serverKilled {
		script = append(script, fmt.Sprintf("tools/call#%d exit kill", 1+r.random.IntN(callers)))
	}
	if err := chosen.writeScript(r.work+"/", script); err != nil {
		r.t.Fatal(err)
	}
	if chosen.transport != "" {
		mock := newHost(r.work + "/")
		mock.Start()
		r.t.Cleanup(hosts{"URL": mock}.close)
		return []string{"--url", mock.URL + "/mcp"}
	}
	target := []string{"--", "mock", filepath.Join(r.work, scriptFile)}
	if r.mishap == holderKilled && runtime.GOOS != "darwin" { // there an orphan cannot be found
		target = slices.Insert(target, 1, "with-child", pick(r.random, "group", "session"))
	}
	return target
}

func (r sessionRound) run() {
	const callers = 20
	start := append([]string{"session", "start", "s"}, r.drawTarget(callers)...)
	_, first := r.begin(start...)
	_, second := r.begin(start...)
	a, b := first(), second()
	if min(a.exit, b.exit) != 0 || max(a.exit, b.exit) != 2 {
		r.t.Fatalf("of two starts, one must work and one be refused: %+v, %+v", a, b)
	}
	holder := int(gjson.Get(r.must(0, "session", "list", "--json"), "sessions.0.pid").Int())
	if holder <= 0 {
		r.t.Fatal("the session is not listed")
	}

	var calling sync.WaitGroup
	var victims []*os.Process
	for number := range callers {
		args := fmt.Sprintf(`{"n":%d}`, number)
		process, wait := r.begin("--session", "s", "--tool", "echo", "--args", args, "-v")
		isVictim := r.mishap == callersKilled && number%3 == 0
		if isVictim {
			victims = append(victims, process)
		}
		calling.Go(func() { r.judge(wait(), args, isVictim) })
	}
	eventually(func() bool { return holdsText(filepath.Join(r.work, recordFile), "tools/call") })
	time.Sleep(time.Duration(r.random.IntN(200)) * time.Millisecond)
	for _, victim := range victims {
		_ = victim.Signal(pick(r.random, syscall.SIGINT, syscall.SIGKILL)) // it may have finished
	}
	switch r.mishap {
	case holderKilled:
		check(signalProcess(holder, "KILL"))
	case stopped:
		r.must(0, "session", "stop", "s")
	}
	calling.Wait()

	if r.mishap != noMishap && r.mishap != callersKilled {
		r.must(3, "--session", "s")
		r.mustBeGone()
		r.must(0, start...)
	}
	if names := r.must(0, "--session", "s", "--names"); names != "add\necho\nfail\nwipe\n" {
		r.t.Errorf("%s: afterwards it lists %q", r.mishap, names)
	}
	r.must(0, "session", "stop", "s")
	r.mustBeGone()
}

func (r sessionRound) judge(ended ending, args string, isVictim bool) {
	mayFail := r.mishap != noMishap && r.mishap != callersKilled
	progress := strings.Count(ended.stderr, "progress: ")
	switch {
	case ended.stdout != "" && ended.stdout != args+"\n", progress > 1:
		r.t.Errorf("%s: the caller with %s got what is another's: %+v", r.mishap, args, ended)
	case isVictim:
	case ended.exit == 0 && (ended.stdout == "" || progress != 1):
		r.t.Errorf("%s: exit 0 without the answer and its progress: %+v", r.mishap, ended)
	case ended.exit != 0 && (!mayFail || ended.exit != 3 || !strings.Contains(ended.stderr, "mcpcall: session s ended")):
		r.t.Errorf("%s: a wrong failure: %+v", r.mishap, ended)
	}
}

func (r sessionRound) mustBeGone() {
	if anyAlive(r.work) || isHeld(r.work, "s") {
		r.t.Errorf("%s: a process is left", r.mishap)
	}
	races, _ := filepath.Glob(filepath.Join(r.work, "race.*")) // the pattern is sound
	for _, race := range races {
		r.t.Errorf("%s", checked(os.ReadFile(race)))
	}
}
