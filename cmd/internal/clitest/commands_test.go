package clitest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// scriptCommand is a command as testscript calls it.
type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

// command makes a scriptCommand that cannot be negated.
func command(minArgs int, run func(*testscript.TestScript, []string)) scriptCommand {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < minArgs {
			ts.Fatalf("this command takes at least %d arguments, and no !", minArgs)
		}
		run(ts, args)
	}
}

// writeScript takes the prefix of the names of a mock's files.
func (s setting) writeScript(files string, lines []string) error {
	settings := []string{
		"era " + s.era,
		"transport " + cmp.Or(s.transport, "json"),
		"record " + files + recordFile,
		"record-http " + files + requestsFile,
	}
	if s.sessions {
		settings = append(settings, "sessions on")
	}
	script := strings.Join(append(settings, lines...), "\n")
	return os.WriteFile(files+scriptFile, []byte(script), 0o666)
}

func scriptLines(ts *testscript.TestScript, lines []string) []string {
	for i, line := range lines {
		if name, isFile := strings.CutPrefix(line, "@"); isFile {
			lines[i] = ts.ReadFile(name)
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
	hostsOf(ts).reset()
	stop := func() {}
	if i := slices.Index(args, "TARGET"); i >= 0 && s.held != nil {
		var target []string
		target, stop = s.hold(ts)
		args = slices.Replace(args, i, i+1, target...)
	}
	for _, h := range hostsOf(ts) {
		ts.Check(os.WriteFile(h.files+recordFile, nil, 0o666))
		ts.Check(os.WriteFile(h.files+requestsFile, nil, 0o666))
	}
	stderr = s.execute(ts, args)
	stop()
	hostsOf(ts).reset()
	if anyAlive(ts.Getenv("WORK")) {
		ts.Fatalf("a process was left running")
	}
	return stderr
}

func (s setting) meanwhile(ts *testscript.TestScript, args []string) { s.execute(ts, args) }

func (s setting) execute(ts *testscript.TestScript, args []string) (stderr string) {
	if i := slices.Index(args, "TARGET"); i >= 0 {
		args = slices.Replace(args, i, i+1, s.target(ts)...)
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
	stdout := withSlashes(ts, ts.ReadFile("stdout"))
	stderr = withSlashes(ts, ts.ReadFile("stderr"))
	if s.transport == "sse" {
		// Every run gets this warning, which has its own test.
		const deprecation = "warning: the server uses the HTTP+SSE transport, which is deprecated; " +
			"it should move to Streamable HTTP\n"
		stderr = strings.Replace(stderr, deprecation, "", 1)
	}
	if stdout != ts.ReadFile("stdout") || stderr != ts.ReadFile("stderr") {
		fmt.Fprint(ts.Stdout(), stdout)
		fmt.Fprint(ts.Stderr(), stderr)
	}
	return stderr
}

// withSlashes spells as on Unix the paths in an output that begin in the script's folder.
func withSlashes(ts *testscript.TestScript, output string) string {
	if runtime.GOOS != "windows" || !strings.Contains(output, `\`) {
		return output
	}
	toSlashes := strings.NewReplacer(`\\`, "/", `\`, "/") // JSON doubles them
	paths := regexp.MustCompile(`(\b[A-Z]:|[\w.~-]+)(\\\\?(Application Support|[\w.@~-]+))+`)
	return paths.ReplaceAllStringFunc(output, func(found string) string {
		path := toSlashes.Replace(found)
		first, _, _ := strings.Cut(path, "/")
		info, err := os.Stat(ts.MkAbs(first))
		isBelow := err == nil && info.IsDir() && !strings.HasSuffix(first, ":")
		if isBelow || first == "~" || strings.HasPrefix(path, ts.Getenv("WORK")) {
			return path
		}
		return found
	})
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
	got := ts.ReadFile(args[0])
	want := strings.Join(args[1:], "\n") + "\n"
	if got != want {
		ts.Fatalf("%s is\n%q, want\n%q", args[0], got, want)
	}
}

func (s setting) sequence(ts *testscript.TestScript, want []string) {
	if s.held != nil {
		want = withoutOpening(want)
	}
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
	if got := sizeOf(ts, args[0]); strconv.Itoa(got) != args[1] {
		ts.Fatalf("%s has %d bytes", args[0], got)
	}
}

// sizeOf does not read a file, which may be huge.
func sizeOf(ts *testscript.TestScript, name string) int {
	if name == "stdout" || name == "stderr" {
		return len(ts.ReadFile(name))
	}
	info, err := os.Stat(ts.MkAbs(name))
	ts.Check(err)
	return int(info.Size())
}

// builds holds the programs that scripts have built. Linking one takes a second
// of processor time, so each is built once.
var builds struct {
	dir string
	mu  sync.Mutex // guards the files in dir
}

// builtVariable names a folder that has the programs already, for where there is no Go.
const builtVariable = "MCPCALL_TEST_BUILT"

func build(ts *testscript.TestScript, args []string) {
	builds.mu.Lock()
	defer builds.mu.Unlock()
	name := path.Base(args[0]) + ts.Getenv("exe")
	program := filepath.Join(cmp.Or(os.Getenv(builtVariable), builds.dir), name)
	if _, err := os.Stat(program); err != nil {
		goBuild := exec.Command("go", "build", "-buildvcs=false", "-o", program, args[0])
		if output, err := goBuild.CombinedOutput(); err != nil {
			ts.Fatalf("%v: %s", err, output)
		}
	}
	ts.Check(os.Link(program, workFile(ts, name)))
}
