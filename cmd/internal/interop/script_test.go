//go:build interop

// Package interop runs the built mcpcall against real servers and clients, which
// it installs itself. See docs/development.md.
package interop

import (
	"errors"
	"net/http"
	"net/http/httptest"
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

func TestScripts(t *testing.T) {
	bin := build(t, "mcpcall", "mcpcall/examples/mdkb")
	testscript.Run(t, testscript.Params{
		Dir:                 scriptDir,
		RequireExplicitExec: true,
		Setup:               func(env *testscript.Env) error { return setUpScript(env, bin) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"need":         need,
			"exits":        exits,
			"serve":        serve,
			"steps-cover":  stepsCover,
			"npm-registry": npmRegistry,
		},
	})
}

// setUpScript gives a script an empty home, and puts bin first on its PATH.
func setUpScript(env *testscript.Env, bin string) error {
	home := filepath.Join(env.WorkDir, ".home")
	env.Setenv("HOME", home)
	env.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	env.Setenv("XDG_RUNTIME_DIR", home)
	env.Setenv("PATH", prependPath(bin, env.Getenv("PATH")))
	return os.Mkdir(home, 0o755)
}

// need NAME... installs programs and sets $NAME to the path of each. The name
// node only puts node, npm and npx on PATH.
func need(ts *testscript.TestScript, negated bool, names []string) {
	if negated || len(names) == 0 {
		ts.Fatalf("usage: need NAME...")
	}
	for _, name := range names {
		p, known := programs[name]
		if known {
			path, err := p.install()
			ts.Check(err)
			ts.Setenv(name, path)
		} else if name != "node" {
			ts.Fatalf("programs_test.go has no program %q", name)
		}
		if p.usesNode || name == "node" {
			bin, err := nodeDir()
			ts.Check(err)
			ts.Setenv("PATH", prependPath(bin, ts.Getenv("PATH")))
		}
	}
}

// exits STATUS COMMAND... is exec for a command that must fail with that status.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS COMMAND...")
	}
	err := ts.Exec(args[1], args[2:]...)
	var exit *exec.ExitError
	if !errors.As(err, &exit) || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// steps-cover REPORT... checks that every tool named in stdout, one a line, has a
// step that passed in one of these reports of `run --json`.
func stepsCover(ts *testscript.TestScript, negated bool, reports []string) {
	missed := strings.Fields(ts.ReadFile("stdout"))
	if negated || len(reports) == 0 || len(missed) == 0 {
		ts.Fatalf("usage: steps-cover REPORT..., after a command that prints names")
	}
	for _, report := range reports {
		for line := range strings.Lines(ts.ReadFile(report)) {
			if step := gjson.Parse(line); step.Get("ok").Bool() {
				missed = slices.DeleteFunc(missed, func(name string) bool { return name == step.Get("tool").Str })
			}
		}
	}
	if len(missed) > 0 {
		ts.Fatalf("no step has called %s", strings.Join(missed, ", "))
	}
}

// npm-registry real|empty points npx at the user's own registry, or at one on
// loopback that has no packages.
func npmRegistry(ts *testscript.TestScript, negated bool, args []string) {
	kind := strings.Join(args, " ")
	switch {
	case !negated && kind == "real":
		home, err := os.UserHomeDir()
		ts.Check(err)
		ts.Setenv("npm_config_userconfig", filepath.Join(home, ".npmrc"))
		network := []string{
			"http_proxy", "https_proxy", "no_proxy",
			"node_extra_ca_certs", "ssl_cert_file", "ssl_cert_dir",
		}
		for _, variable := range os.Environ() {
			name, value, _ := strings.Cut(variable, "=")
			lower := strings.ToLower(name)
			if strings.HasPrefix(lower, "npm_config_") || slices.Contains(network, lower) {
				ts.Setenv(name, value)
			}
		}
	case !negated && kind == "empty":
		registry := httptest.NewServer(http.NotFoundHandler())
		ts.Defer(registry.Close)
		ts.Setenv("npm_config_registry", registry.URL)
	default:
		ts.Fatalf("usage: npm-registry real|empty")
	}
	ts.Setenv("npm_config_update_notifier", "false")
}
