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
	{revision: "2026-07-28", open: 7, auth: 25},
	{revision: "2025-11-25", open: 4, auth: 14},
}

// extensionScenarios are those of the authorization extensions, which no revision requires.
var extensionScenarios = []string{
	"auth/client-credentials-basic", "auth/client-credentials-jwt", "auth/enterprise-managed-authorization",
	"auth/wif-jwt-bearer", "auth/dpop", "auth/dpop-nonce",
}

// TestConformance runs its scenarios one at a time, since sse-retry times the client.
func TestConformance(t *testing.T) {
	suite := installSuite(t)
	for _, required := range requirements {
		t.Run(required.revision, func(t *testing.T) {
			open, auth := suite.scenarios(t, required.revision)
			if len(open) != required.open || len(auth) != required.auth {
				const format = "the suite requires %q and %q, want %d and %d scenarios"
				t.Fatalf(format, open, auth, required.open, required.auth)
			}
			for _, scenario := range slices.Concat(open, auth) {
				t.Run(scenario, func(t *testing.T) { suite.pass(t, required.revision, scenario) })
			}
		})
	}
	for _, scenario := range extensionScenarios {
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
	command.Env = []string{
		"PATH=" + s.path,
		"HOME=" + command.Dir,
		"XDG_CONFIG_HOME=" + filepath.Join(command.Dir, ".config"),
	}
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
		name, listed := strings.CutPrefix(line, "  - ")
		if listed && strings.HasPrefix(name, "auth/") {
			auth = append(auth, name)
		} else if listed {
			open = append(open, name)
		}
	}
	return open, auth
}

// pass runs one scenario. An extension's belongs to no revision.
func (s suite) pass(t *testing.T, revision, scenario string) {
	command := s.command(t, "client", "--command", "driver", "--scenario", scenario)
	command.Args = append(command.Args, "--timeout", "120000", "--output-dir", "results")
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
	passed, problems := judgeChecks(result("checks.json"))
	if err != nil {
		problems = append(problems, fmt.Sprintf("the suite ended with %v:\n%s", err, output))
	}
	// Where the suite lets a client fail, it must be by refusing to authorize.
	_, ending, failed := strings.Cut(result("stderr.txt"), "driver: ")
	if failed && ending != "exit status 5\n" {
		problems = append(problems, "mcpcall ended with "+ending)
	}
	if len(problems) > 0 {
		t.Fatalf("%s\n\nThe driver's commands:\n%s", strings.Join(problems, "\n"), result("stderr.txt"))
	}
	t.Logf("%d checks passed", passed)
}

// judgeChecks is stricter than the suite, which passes a scenario whose checks
// were skipped or never ran.
func judgeChecks(checks string) (passed int, problems []string) {
	// These want a header of 2026-07-28 on the handshake, which that revision does not have.
	unreachable := []string{"ClientMcpMethodHeader_initialize", "ClientMcpMethodHeader_notifications_initialized"}
	for _, check := range gjson.Parse(checks).Array() {
		status := check.Get("status").Str
		name := check.Get("name").Str
		switch {
		case status == "INFO", status == "SKIPPED" && slices.Contains(unreachable, name):
		case status != "SUCCESS":
			explanation := check.Get("description").Str + " " + check.Get("errorMessage").Str
			problems = append(problems, fmt.Sprintf("%s %s: %s", status, name, explanation))
		case name != "WireSchemaValid": // any one message passes that, whatever the scenario
			passed++
		}
	}
	if passed == 0 {
		problems = append(problems, "none of the scenario's own checks passed")
	}
	return passed, problems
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
		if _, problems := judgeChecks("[" + checks + "]"); (len(problems) == 0) != want {
			t.Errorf("[%s] has the problems %q; should pass: %t", checks, problems, want)
		}
	}
}
