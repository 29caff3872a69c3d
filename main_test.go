//go:build unix

package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	// Scripts mostly wait, so more of them can run than there are cores.
	check(flag.Set("test.parallel", "8"))
	testscript.Main(m, programs)
}

// TestStdio runs the scripts that are about a child process.
func TestStdio(t *testing.T) {
	t.Parallel()
	runScripts(t, "stdio", setting{era: "both", target: stdioTarget})
}

// TestCommands runs the scripts whose outcome is the same in every setting.
func TestCommands(t *testing.T) {
	t.Parallel()
	for name, each := range map[string]setting{
		"stdio-modern": {era: "modern", revision: "2026-07-28", target: stdioTarget},
		"stdio-legacy": {era: "legacy", revision: "2025-11-25", target: stdioTarget},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runScripts(t, "commands", each)
		})
	}
}

// setting is the mock's era, unless a script names another, and how to reach it.
type setting struct {
	era, revision string
	target        func(ts *testscript.TestScript) []string
}

// Files in a script's folder.
const (
	scriptFile = "mock.script"
	recordFile = "received"
	aliveFile  = "alive"
)

func stdioTarget(ts *testscript.TestScript) []string {
	return []string{"--", "mock", workFile(ts, scriptFile)}
}

func workFile(ts *testscript.TestScript, name string) string {
	return filepath.Join(ts.Getenv("WORK"), name)
}

// runScripts gives scripts $REVISION, the programs of this binary, and:
//
//	serve [LINE|@FILE]...  what the mock does from now on; see package sessiontest
//	exits N PROGRAM...     run it; it must exit with N, and leave no process behind
//	ok PROGRAM...          exits 0, with nothing on stderr
//	fails N PROGRAM...     exits N, with nothing on stdout
//	is FILE LINE...        FILE, which may be stdout or stderr, is exactly these lines
//	sequence WORD...       the mock's starts and the methods it got, in the last run
//	size FILE BYTES
//	build PACKAGE          build a program of this module into the script's folder
//
// In a program's arguments, TARGET stands for the words that reach the mock.
// The file "received" holds what the mock was sent in the last run.
func runScripts(t *testing.T, folder string, in setting) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script", folder),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Setenv("HOME", home)
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("REVISION", in.revision)
			env.Setenv("MCPCALL_WAIT", "20") // so that a hang fails sooner
			return errors.Join(os.Mkdir(home, 0o777), in.writeScript(env.WorkDir, nil))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve":    command(0, in.serve),
			"exits":    command(2, in.exits),
			"ok":       command(1, in.ok),
			"fails":    command(2, in.fails),
			"is":       command(2, is),
			"sequence": command(0, sequence),
			"size":     command(2, size),
			"build":    command(1, build),
		},
	})
}

func command(least int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf("this command takes at least %d arguments, and no !", least)
		}
		run(ts, args)
	}
}

func (s setting) writeScript(work string, lines []string) error {
	lines = append([]string{"era " + s.era, "record " + filepath.Join(work, recordFile)}, lines...)
	return os.WriteFile(filepath.Join(work, scriptFile), []byte(strings.Join(lines, "\n")), 0o666)
}

func (s setting) serve(ts *testscript.TestScript, lines []string) {
	for i, line := range lines {
		if path, isFile := strings.CutPrefix(line, "@"); isFile {
			lines[i] = ts.ReadFile(path)
		}
	}
	ts.Check(s.writeScript(ts.Getenv("WORK"), lines))
}

func (s setting) exits(ts *testscript.TestScript, args []string) {
	ts.Check(os.WriteFile(workFile(ts, recordFile), nil, 0o666))
	if i := slices.Index(args, "TARGET"); i >= 0 {
		args = slices.Replace(args, i, i+1, s.target(ts)...)
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
	if anyAlive(ts.Getenv("WORK")) {
		ts.Fatalf("a process was left running")
	}
}

func (s setting) ok(ts *testscript.TestScript, args []string) {
	s.exits(ts, append([]string{"0"}, args...))
	if ts.ReadFile("stderr") != "" {
		ts.Fatalf("stderr is not empty")
	}
}

func (s setting) fails(ts *testscript.TestScript, args []string) {
	s.exits(ts, args)
	if ts.ReadFile("stdout") != "" {
		ts.Fatalf("stdout is not empty")
	}
}

func is(ts *testscript.TestScript, args []string) {
	if got, want := ts.ReadFile(args[0]), strings.Join(args[1:], "\n")+"\n"; got != want {
		ts.Fatalf("%s is\n%q, want\n%q", args[0], got, want)
	}
}

func sequence(ts *testscript.TestScript, want []string) {
	var got []string
	for line := range strings.Lines(ts.ReadFile(workFile(ts, recordFile))) {
		if line == "start\n" {
			got = append(got, "start")
		} else if method := gjson.Get(line, "method").Str; method != "" {
			got = append(got, method)
		}
	}
	if !slices.Equal(got, want) {
		ts.Fatalf("the mock saw %q", got)
	}
}

func size(ts *testscript.TestScript, args []string) {
	if got := len(ts.ReadFile(args[0])); strconv.Itoa(got) != args[1] {
		ts.Fatalf("%s has %d bytes", args[0], got)
	}
}

func build(ts *testscript.TestScript, args []string) {
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", ts.Getenv("WORK"), args[0]).CombinedOutput(); err != nil {
		ts.Fatalf("%v: %s", err, output)
	}
}

// check ends a helper program with a status that no script expects.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "test helper:", err)
		os.Exit(99)
	}
}
