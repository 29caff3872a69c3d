package clitest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/textfile"
)

// TestHeld runs scripts of TestCommands again, with TARGET standing for a held session.
// The others count requests, which a session's start adds to.
func TestHeld(t *testing.T) {
	t.Parallel()
	scripts := []string{"content", "raw", "resources", "wait_progress", "linger", "questions_terminal"}
	for name, each := range map[string]setting{
		"stdio-legacy": {era: "legacy", revision: "2025-11-25", held: scripts},
		"json-modern":  {era: "modern", revision: "2026-07-28", transport: "json", held: scripts},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runScripts(t, "commands", each)
		})
	}
}

// hold starts a session for one run, and returns the words that reach it.
func (s setting) hold(ts *testscript.TestScript) (target []string, stop func()) {
	session := func(args ...string) {
		if output, err := inScript(ts, append([]string{"session"}, args...)...).CombinedOutput(); err != nil {
			ts.Fatalf("%v: %s", err, output)
		}
	}
	session(append([]string{"start", "held"}, s.target(ts)...)...)
	return []string{"--session", "held"}, func() { session("stop", "held") }
}

// inScript returns mcpcall in a script's surroundings. Unlike ts.Exec, it leaves the script's stdin alone.
func inScript(ts *testscript.TestScript, args ...string) *exec.Cmd {
	program := exec.Command("mcpcall", args...)
	program.Dir = ts.MkAbs(".")
	program.Env = append(homeVariables(ts.Getenv("HOME")), "PATH="+ts.Getenv("PATH"), "GORACE="+ts.Getenv("GORACE"))
	return program
}

// signalHolder is the command signal-holder SIGNAL NAME.
func signalHolder(ts *testscript.TestScript, args []string) {
	listed, err := inScript(ts, "session", "list", "--json").Output()
	ts.Check(err)
	pid := gjson.GetBytes(listed, `sessions.#(name==`+strconv.Quote(args[1])+`).pid`).Int()
	if pid <= 0 {
		ts.Fatalf("no session %s runs", args[1])
	}
	ts.Check(signalProcess(int(pid), args[0]))
}

func signalProcess(pid int, name string) error {
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return errors.Join(process.Signal(signalNamed(name)), process.Release())
}

// awaitEnd is the command await-end NAME.
func awaitEnd(ts *testscript.TestScript, args []string) {
	ts.Check(waitUntil(func() bool { return !isHeld(ts.Getenv("XDG_RUNTIME_DIR"), args[0]) }))
}

// isHeld reports whether a session's holder lives, by its lock.
func isHeld(runtimeDir, name string) bool {
	release, busy := textfile.TryExclusive(filepath.Join(runtimeDir, "mcpcall", name, "record.json"))
	release()
	return busy
}

// awaitText is the command await FILE TEXT.
func awaitText(ts *testscript.TestScript, args []string) {
	ts.Check(waitUntil(func() bool { return holdsText(ts.MkAbs(args[0]), args[1]) }))
}

// heldScripts returns the files of the scripts that a setting runs, or nil for all.
func (s setting) heldScripts(folder string) []string {
	var files []string
	for _, name := range s.held {
		files = append(files, filepath.Join(folder, name+".txtar"))
	}
	return files
}

// withoutOpening drops what only a session's start sends.
func withoutOpening(methods []string) []string {
	opening := []string{"start", "server/discover", "initialize", "notifications/initialized"}
	return slices.DeleteFunc(methods, func(method string) bool { return slices.Contains(opening, method) })
}
