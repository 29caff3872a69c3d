//go:build interop

package interop

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// requirements say how many client scenarios the suite requires of each
// revision, so that a change in its listing cannot quietly leave some out.
var requirements = []struct {
	revision   string
	open, auth int // those outside auth/, and those in it
}{
	{"2026-07-28", 7, 25},
	{"2025-11-25", 4, 14},
}

// TestConformance runs its scenarios one at a time, since sse-retry times the client.
func TestConformance(t *testing.T) {
	suite := installSuite(t)
	for _, required := range requirements {
		t.Run(required.revision, func(t *testing.T) {
			open, auth := suite.scenarios(t, required.revision)
			if len(open) != required.open || len(auth) != required.auth {
				t.Fatalf("the suite requires %q and %q, want %d and %d scenarios", open, auth, required.open, required.auth)
			}
			for _, scenario := range slices.Concat(open, auth) {
				t.Run(scenario, func(t *testing.T) { suite.pass(t, required.revision, scenario) })
			}
		})
	}
	for _, scenario := range []string{"auth/client-credentials-basic", "auth/client-credentials-jwt"} {
		t.Run(scenario, func(t *testing.T) { suite.pass(t, "", scenario) })
	}
}

// suite is the official conformance suite, with mcpcall and its driver on PATH.
type suite struct {
	program string
	path    string
}

func installSuite(t *testing.T) suite {
	program, installErr := programs["conformance"].install()
	node, nodeErr := nodeDir()
	if err := errors.Join(installErr, nodeErr); err != nil {
		t.Fatal(err)
	}
	bin := build(t, "mcpcall", "mcpcall/cmd/internal/interop/driver")
	return suite{program, prependPath(bin, prependPath(node, os.Getenv("PATH")))}
}

// command runs in an empty home of its own, so that no scenario sees another's files.
func (s suite) command(t *testing.T, args ...string) *exec.Cmd {
	command := exec.Command(s.program, args...)
	command.Dir = t.TempDir()
	command.Env = []string{"PATH=" + s.path, "HOME=" + command.Dir, "XDG_CONFIG_HOME=" + filepath.Join(command.Dir, ".config")}
	return command
}

// scenarios returns the client scenarios that a revision requires.
func (s suite) scenarios(t *testing.T, revision string) (open, auth []string) {
	listing, err := s.command(t, "list", "--client", "--requirements", revision).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, listing)
	}
	_, section, _ := strings.Cut(string(listing), "\nClient scenarios")
	section, _, _ = strings.Cut(section, "\n\n")
	for line := range strings.SplitSeq(section, "\n") {
		if name, listed := strings.CutPrefix(line, "  - "); listed && strings.HasPrefix(name, "auth/") {
			auth = append(auth, name)
		} else if listed {
			open = append(open, name)
		}
	}
	return open, auth
}

// pass runs one scenario. An extension's belongs to no revision.
func (s suite) pass(t *testing.T, revision, scenario string) {
	command := s.command(t, "client", "--command", "driver", "--scenario", scenario, "--timeout", "120000", "--output-dir", "results")
	if revision != "" {
		command.Args = append(command.Args, "--spec-version", revision)
	}
	output, err := command.CombinedOutput()
	result := func(name string) string {
		paths, _ := filepath.Glob(filepath.Join(command.Dir, "results", scenario+"-*", name)) // the pattern is sound
		if len(paths) != 1 {
			t.Fatalf("the suite wrote %d files called %s: %v\n%s", len(paths), name, err, output)
		}
		text, err := os.ReadFile(paths[0])
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	passed, faults := judgeChecks(result("checks.json"))
	if err != nil {
		faults = append(faults, fmt.Sprintf("the suite ended with %v:\n%s", err, output))
	}
	// Where the suite lets a client fail, it must be by refusing to authorize.
	if _, ending, failed := strings.Cut(result("stderr.txt"), "driver: "); failed && ending != "exit status 5\n" {
		faults = append(faults, "mcpcall ended with "+ending)
	}
	if len(faults) > 0 {
		t.Fatalf("%s\n\nThe driver's commands:\n%s", strings.Join(faults, "\n"), result("stderr.txt"))
	}
	t.Logf("%d checks passed", passed)
}

// judgeChecks is stricter than the suite, which passes a scenario whose checks
// were skipped or never ran.
func judgeChecks(checks string) (passed int, faults []string) {
	// These want a header of 2026-07-28 on the handshake, which that revision does not have.
	unreachable := []string{"ClientMcpMethodHeader_initialize", "ClientMcpMethodHeader_notifications_initialized"}
	for _, check := range gjson.Parse(checks).Array() {
		switch status, name := check.Get("status").Str, check.Get("name").Str; {
		case status == "INFO", status == "SKIPPED" && slices.Contains(unreachable, name):
		case status != "SUCCESS":
			faults = append(faults, fmt.Sprintf("%s %s: %s %s", status, name, check.Get("description").Str, check.Get("errorMessage").Str))
		case name != "WireSchemaValid": // any one message passes that, whatever the scenario
			passed++
		}
	}
	if passed == 0 {
		faults = append(faults, "none of the scenario's own checks passed")
	}
	return passed, faults
}

func TestOnlyAScenarioThatWasCheckedPasses(t *testing.T) {
	const success = `{"name":"A","status":"SUCCESS"}`
	for checks, want := range map[string]bool{
		success:                        true,
		success + `,{"status":"INFO"}`: true,
		success + `,{"name":"ClientMcpMethodHeader_initialize","status":"SKIPPED"}`: true,
		success + `,{"name":"ClientMcpMethodHeader_initialize","status":"FAILURE"}`: false,
		success + `,{"status":"SKIPPED"}`:                                           false,
		success + `,{"status":"WARNING"}`:                                           false,
		`{"name":"WireSchemaValid","status":"SUCCESS"}`:                             false,
		`{"status":"INFO"}`: false,
		``:                  false,
	} {
		if _, faults := judgeChecks("[" + checks + "]"); (len(faults) == 0) != want {
			t.Errorf("[%s] has the faults %q; should pass: %t", checks, faults, want)
		}
	}
}
