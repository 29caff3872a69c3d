//go:build interop

package interop

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestExamples runs its scripts in a copy of examples/ and of what mdkb is built
// from, with lines of the CI job files in variables.
func TestExamples(t *testing.T) {
	bin := build(t, "mcpcall")
	root := filepath.Join("..", "..", "..")
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(root, "testdata", "interop", "examples"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			return errors.Join(setUpScript(env, bin), copyExamples(env, root), exportJobs(env, root))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"need":         need,
			"exits":        exits,
			"npm-registry": npmRegistry,
		},
	})
}

func copyExamples(env *testscript.Env, root string) error {
	var errs []error
	for _, dir := range []string{"examples", "jsonrpc", ".github"} {
		errs = append(errs, os.CopyFS(filepath.Join(env.WorkDir, dir), os.DirFS(filepath.Join(root, dir))))
	}
	for _, file := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(root, file))
		errs = append(errs, err, os.WriteFile(filepath.Join(env.WorkDir, file), text, 0o644))
	}
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} { // they would start empty in the new HOME
		value, err := exec.Command("go", "env", name).Output()
		env.Setenv(name, strings.TrimSpace(string(value)))
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func exportJobs(env *testscript.Env, root string) error {
	for _, each := range []struct{ variable, file, pattern string }{
		{
			variable: "GITHUB_JOB",
			file:     "github-actions.yml",
			pattern:  `- run: (mcpcall .*)\n +working-directory: examples\n`,
		},
		{
			variable: "GITHUB_DIFF",
			file:     "github-actions.yml",
			pattern:  `run: (mcpcall diff .*)\n +working-directory: examples\n`,
		},
		{variable: "GITLAB_JOB", file: "gitlab-ci.yml", pattern: `- cd examples\n +- (mcpcall check .*)`},
		{variable: "GITLAB_DIFF", file: "gitlab-ci.yml", pattern: `- cd examples\n +- (mcpcall diff .*)`},
		{variable: "GITLAB_REPORT", file: "gitlab-ci.yml", pattern: `junit: (.*)`},
	} {
		text, err := os.ReadFile(filepath.Join(root, "examples", each.file))
		if err != nil {
			return err
		}
		found := regexp.MustCompile(each.pattern).FindAllSubmatch(text, -1)
		if len(found) != 1 {
			return fmt.Errorf("%s matches %q %d times, want once", each.file, each.pattern, len(found))
		}
		env.Setenv(each.variable, string(found[0][1]))
	}
	return nil
}
