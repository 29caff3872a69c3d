//go:build unix

// Package clitest tests mcpcall through its command line, with the scripts in
// testdata/script. Its binary doubles as mcpcall and as every server.
package clitest

import (
	"cmp"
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
	testscript.Main(fromTop{m}, programs)
}

// fromTop runs the tests, but not the programs, in the top folder of the repository.
type fromTop struct{ *testing.M }

func (m fromTop) Run() int {
	check(os.Chdir(filepath.Join("..", "..", "..")))
	return m.M.Run()
}

// TestStdio runs the scripts that are about a child process.
func TestStdio(t *testing.T) {
	t.Parallel()
	runScripts(t, "stdio", setting{era: "both"})
}

// TestHTTP runs the scripts that are about a server at a URL.
func TestHTTP(t *testing.T) {
	t.Parallel()
	runScripts(t, "http", setting{era: "both", transport: "json"})
}

// TestCommands runs the scripts whose outcome is the same in every setting.
func TestCommands(t *testing.T) {
	t.Parallel()
	for name, each := range map[string]setting{
		"stdio-modern":  {era: "modern", revision: "2026-07-28"},
		"stdio-legacy":  {era: "legacy", revision: "2025-11-25"},
		"json-modern":   {era: "modern", revision: "2026-07-28", transport: "json"},
		"json-legacy":   {era: "legacy", revision: "2025-11-25", transport: "json", sessions: true},
		"events-modern": {era: "modern", revision: "2026-07-28", transport: "events"},
		"events-legacy": {era: "legacy", revision: "2025-11-25", transport: "events", sessions: true},
		"sse-legacy":    {era: "legacy", revision: "2025-11-25", transport: "sse"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runScripts(t, "commands", each)
		})
	}
}

// setting is the mock's era and transport, unless a script names others.
type setting struct {
	era, revision string
	transport     string // as package sessiontest names it, or "" for stdio
	sessions      bool
}

// Files in a script's folder.
const (
	scriptFile   = "mock.script"
	recordFile   = "received"
	requestsFile = "requests"
	aliveFile    = "alive"
)

func (s setting) target(ts *testscript.TestScript) []string {
	if s.transport != "" {
		return []string{"--url", ts.Getenv("URL")}
	}
	return []string{"--", "mock", workFile(ts, scriptFile)}
}

// kind is the transport as mcpcall names it.
func (s setting) kind() string {
	return cmp.Or(map[string]string{"": "stdio", "sse": "sse"}[s.transport], "http")
}

func (s setting) holds(condition string) (bool, error) {
	if !slices.Contains([]string{"modern", "legacy", "stdio", "http", "sse", "modern-http"}, condition) {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	return slices.Contains([]string{s.era, s.kind(), s.era + "-" + s.kind()}, condition), nil
}

func workFile(ts *testscript.TestScript, name string) string {
	return filepath.Join(ts.Getenv("WORK"), name)
}

// runScripts gives scripts $REVISION, $TRANSPORT, this folder as $MODULE, the
// conditions modern, legacy, stdio, http, sse and modern-http, the programs of
// this binary, and:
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
//
// In every setting the mock is also at $URL, which is $URL_ORIGIN/mcp, and the
// file "requests" holds the HTTP requests of the last run.
//
//	requests WORD...            their methods; GETs count only if one is listed
//	host [-tls] NAME [LINE]...  one more mock, at $NAME, with NAME.received,
//	                            NAME.requests and its certificate in NAME.pem
//	fill FILE...                replace @URL@ and each @NAME@ with that mock's URL
//	proxy NAME                  a proxy at $PROXY that leads only to that mock;
//	                            the file "proxied" holds its last request
//	dead-port                   an address that refuses connections, in $DEAD
//	mdkb-host                   serve the mdkb that was built, at $MDKB
func runScripts(t *testing.T, folder string, in setting) {
	module, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script", folder),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Condition:           in.holds,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Setenv("HOME", home)
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("REVISION", in.revision)
			env.Setenv("MCPCALL_WAIT", "20") // so that a hang fails sooner
			env.Setenv("TRANSPORT", in.kind())
			env.Setenv("MODULE", module)
			mock := newHost(env.WorkDir + "/")
			mock.Start()
			all := hosts{"URL": mock}
			env.Values[hostsKey{}] = all
			env.Defer(all.close)
			env.Setenv("URL", mock.URL+"/mcp")
			env.Setenv("URL_ORIGIN", mock.URL)
			return errors.Join(os.Mkdir(home, 0o777), in.writeScript(mock.files, nil))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve":     command(0, in.serve),
			"exits":     command(2, in.exits),
			"ok":        command(1, in.ok),
			"fails":     command(2, in.fails),
			"is":        command(2, is),
			"sequence":  command(0, sequence),
			"size":      command(2, size),
			"build":     command(1, build),
			"requests":  command(0, requests),
			"host":      command(1, in.host),
			"fill":      command(1, fill),
			"proxy":     command(1, proxy),
			"dead-port": command(0, deadPort),
			"mdkb-host": command(0, mdkbHost),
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

// writeScript takes the prefix of the names of a mock's files.
func (s setting) writeScript(files string, lines []string) error {
	settings := []string{"era " + s.era, "transport " + cmp.Or(s.transport, "json"), "record " + files + recordFile, "record-http " + files + requestsFile}
	if s.sessions {
		settings = append(settings, "sessions on")
	}
	return os.WriteFile(files+scriptFile, []byte(strings.Join(append(settings, lines...), "\n")), 0o666)
}

func scriptLines(ts *testscript.TestScript, lines []string) []string {
	for i, line := range lines {
		if path, isFile := strings.CutPrefix(line, "@"); isFile {
			lines[i] = ts.ReadFile(path)
		}
	}
	return lines
}

func (s setting) serve(ts *testscript.TestScript, lines []string) {
	ts.Check(s.writeScript(hostsOf(ts)["URL"].files, scriptLines(ts, lines)))
}

func (s setting) exits(ts *testscript.TestScript, args []string) { s.run(ts, args) }

// run is the command exits. It returns stderr as the script will see it.
func (s setting) run(ts *testscript.TestScript, args []string) (stderr string) {
	hostsOf(ts).settle()
	for _, h := range hostsOf(ts) {
		ts.Check(errors.Join(os.WriteFile(h.files+recordFile, nil, 0o666), os.WriteFile(h.files+requestsFile, nil, 0o666)))
	}
	if i := slices.Index(args, "TARGET"); i >= 0 {
		args = slices.Replace(args, i, i+1, s.target(ts)...)
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	hostsOf(ts).settle()
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
	if anyAlive(ts.Getenv("WORK")) {
		ts.Fatalf("a process was left running")
	}
	if stderr = ts.ReadFile("stderr"); s.transport == "sse" {
		// Every run gets this warning, which has its own test.
		stderr = strings.Replace(stderr, "warning: the server uses the HTTP+SSE transport, which is deprecated; it should move to Streamable HTTP\n", "", 1)
		fmt.Fprint(ts.Stdout(), ts.ReadFile("stdout"))
		fmt.Fprint(ts.Stderr(), stderr)
	}
	return stderr
}

func (s setting) ok(ts *testscript.TestScript, args []string) {
	if s.run(ts, append([]string{"0"}, args...)) != "" {
		ts.Fatalf("stderr is not empty")
	}
}

func (s setting) fails(ts *testscript.TestScript, args []string) {
	s.run(ts, args)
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
