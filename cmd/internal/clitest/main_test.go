// Package clitest tests mcpcall through its command line, with the scripts in
// testdata/script. Its binary doubles as mcpcall and as every server.
package clitest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	// Let every test start at once. The pools limit how many scripts run.
	check(flag.Set("test.parallel", "32"))
	testscript.Main(suite{m}, programs)
}

// suite prepares for the tests. It is not run when this binary acts as a program.
type suite struct{ *testing.M }

func (m suite) Run() int {
	check(os.Chdir(filepath.Join("..", "..", ".."))) // the top of the repository
	if runtime.GOOS == "darwin" {
		// Its own temporary folder is behind a link, and leaves no room for a socket's path.
		check(os.Setenv("TMPDIR", "/private/tmp"))
	}
	if signal.Ignored(syscall.SIGHUP) {
		// Under nohup, the scripts' programs would ignore it too. They do not inherit a handler.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	builds.dir = checked(os.MkdirTemp(os.Getenv("GOTMPDIR"), "clitest-builds"))
	defer os.RemoveAll(builds.dir) //nolint:errcheck // it is a temporary folder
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

// TestWindows runs the scripts that are about cmd.exe.
func TestWindows(t *testing.T) {
	if runtime.GOOS != "windows" {
		t.Skip("it needs Windows")
	}
	t.Parallel()
	runScripts(t, "windows", setting{era: "both"})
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
	held          []string // if set, only these scripts run, and TARGET is a held session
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
	switch s.transport {
	case "":
		return "stdio"
	case "sse":
		return "sse"
	}
	return "http"
}

func (s setting) holds(condition string) (bool, error) {
	if condition == "wine" {
		return isWine(), nil
	}
	known := []string{"modern", "legacy", "stdio", "http", "sse", "modern-http"}
	if !slices.Contains(known, condition) {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	return slices.Contains([]string{s.era, s.kind(), s.era + "-" + s.kind()}, condition), nil
}

func workFile(ts *testscript.TestScript, name string) string {
	return ts.Getenv("WORK") + "/" + name
}

// setFolders spells $WORK with slashes, so that it can stand in a pattern, and puts the home there.
func setFolders(env *testscript.Env) (home string) {
	work := filepath.ToSlash(env.WorkDir)
	home = work + "/.home"
	env.Setenv("WORK", work)
	env.Vars = append(env.Vars, homeVariables(home)...)
	return home
}

// homeVariables put all of a user's files in one folder, on every system.
func homeVariables(home string) []string {
	config := home + "/.config"
	variables := []string{"HOME=" + home, "XDG_CONFIG_HOME=" + config, "XDG_RUNTIME_DIR=" + home}
	if runtime.GOOS == "windows" {
		variables = append(variables, "USERPROFILE="+home, "APPDATA="+config, "LOCALAPPDATA="+home+"/.local/state")
	}
	return variables
}

// runScripts gives scripts $REVISION, $TRANSPORT, this folder as $MODULE, the
// conditions modern, legacy, stdio, http, sse, modern-http and wine, the programs
// of this binary, and:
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
// On Windows, what these print has its paths spelled as on Unix; see withSlashes.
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
//	gateway MODE                put the mock behind a gateway at $GATEWAY
//	dead-port                   an address that refuses connections, in $DEAD
//	static NAME FOLDER          serve a folder's files at $NAME; NAME.requests grows
//	mdkb-host                   serve the mdkb that was built, at $MDKB
//
// For held sessions:
//
//	meanwhile N PROGRAM...     exits, but a session may run on, and "received" grows
//	await FILE TEXT            wait until the file holds that
//	await-end NAME             wait until the session's holder is gone
//	signal-holder SIGNAL NAME
//
// A script that mostly waits should say so; see waitingMark.
func runScripts(t *testing.T, folder string, defaults setting) {
	module, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	folder = filepath.Join("testdata", "script", folder)
	runInPools(t, testscript.Params{
		Dir:                 folder,
		Files:               defaults.heldScripts(folder),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Condition:           defaults.holds,
		Setup: func(env *testscript.Env) error {
			home := setFolders(env)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("REVISION", defaults.revision)
			env.Setenv("MCPCALL_WAIT", "20") // so that a hang fails sooner
			env.Setenv("TRANSPORT", defaults.kind())
			env.Setenv("MODULE", filepath.ToSlash(module))
			mock := newHost(env.WorkDir + "/")
			mock.Start()
			all := hosts{"URL": mock}
			env.Values[hostsKey{}] = all
			env.Defer(all.close)
			env.Setenv("URL", mock.URL+"/mcp")
			env.Setenv("URL_ORIGIN", mock.URL)
			return errors.Join(os.Mkdir(home, 0o777), defaults.writeScript(mock.files, nil))
		},
		Cmds: map[string]scriptCommand{
			"serve":         command(0, defaults.serve),
			"exits":         command(2, defaults.exits),
			"meanwhile":     command(2, defaults.meanwhile),
			"await":         command(2, awaitText),
			"await-end":     command(1, awaitEnd),
			"signal-holder": command(2, signalHolder),
			"ok":            command(1, defaults.ok),
			"fails":         command(2, defaults.fails),
			"is":            command(2, is),
			"sequence":      command(0, defaults.sequence),
			"size":          command(2, size),
			"build":         command(1, build),
			"requests":      command(0, requests),
			"host":          command(1, defaults.host),
			"fill":          command(1, fill),
			"gateway":       command(1, gateway),
			"proxy":         command(1, proxy),
			"static":        command(2, static),
			"dead-port":     command(0, deadPort),
			"mdkb-host":     command(0, mdkbHost),
		},
	})
}

// check ends a helper program with a status that no script expects.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "test helper:", err)
		os.Exit(99)
	}
}

func checked[T any](value T, err error) T {
	check(err)
	return value
}
