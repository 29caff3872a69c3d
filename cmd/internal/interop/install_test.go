//go:build interop

package interop

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/release/buildflags"
)

// program is something to install from a package registry.
type program struct {
	entry       string   // what to run or import, relative to the install folder
	packages    []string // these name the folder, so a changed pin is a new install
	usesNode    bool
	installInto func(dir string) error
}

func npmProgram(command string, packages ...string) program {
	return npmFile(filepath.Join(".bin", command), packages...)
}

// npmFile has a path below node_modules as its entry.
func npmFile(path string, packages ...string) program {
	p := npmLibrary(packages...)
	p.entry = filepath.Join(p.entry, path)
	return p
}

// npmLibrary has the node_modules folder as its entry.
func npmLibrary(packages ...string) program {
	installInto := func(dir string) error {
		bin, err := nodeDir()
		if err != nil {
			return err
		}
		npm := exec.Command(filepath.Join(bin, "npm"), "install", "--prefix", dir)
		npm.Args = append(npm.Args, "--ignore-scripts", "--no-audit", "--no-fund")
		return run(npm, packages, "PATH="+prependPath(bin, os.Getenv("PATH")))
	}
	return program{entry: "node_modules", packages: packages, usesNode: true, installInto: installInto}
}

func goProgram(command, pkg string) program {
	return program{entry: command, packages: []string{pkg}, installInto: func(dir string) error {
		return run(exec.Command("go", "install"), []string{pkg}, "GOBIN="+dir, "CGO_ENABLED=0")
	}}
}

// goFile has one file of a Go module as its entry.
func goFile(path, module string) program {
	name := filepath.Base(path)
	return program{entry: name, packages: []string{module}, installInto: func(dir string) error {
		download := exec.Command("go", "mod", "download", "-json", module)
		download.Dir = filepath.Dir(dir) // outside this module, whose go.sum must stay as it is
		answer, err := download.Output()
		if err != nil {
			return fmt.Errorf("go mod download %s: %w\n%s", module, err, answer)
		}
		text, err := os.ReadFile(filepath.Join(gjson.GetBytes(answer, "Dir").Str, path))
		return errors.Join(err, os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, name), text, 0o644))
	}}
}

func condaProgram(command string, packages ...string) program {
	return program{entry: filepath.Join("bin", command), packages: packages, installInto: func(dir string) error {
		create := exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", dir)
		create.Args = append(create.Args, "--override-channels", "--channel", "conda-forge")
		return run(create, packages)
	}}
}

// run runs a command with more arguments and variables. An error holds its output.
func run(command *exec.Cmd, args []string, env ...string) error {
	command.Args = append(command.Args, args...)
	command.Env = append(command.Environ(), env...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(command.Args, " "), err, output)
	}
	return nil
}

func prependPath(dir, path string) string { return dir + string(os.PathListSeparator) + path }

// install returns the path of the program's entry, installing it on first use.
func (p program) install() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return p.installUnder(filepath.Join(cache, "mcpcall-interop"))
}

func (p program) installUnder(cache string) (string, error) {
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	pins := sha256.Sum256([]byte(strings.Join(p.packages, " ")))
	dir := filepath.Join(cache, fmt.Sprintf("%s-%x", filepath.Base(p.entry), pins[:4]))
	// The lock holds against parallel scripts and other test runs alike.
	unlock, err := lockedfile.MutexAt(dir + ".lock").Lock()
	if err != nil {
		return "", err
	}
	defer unlock()

	// A conda environment cannot be renamed into place, so a file written last
	// tells a whole install from an interrupted one.
	entry := filepath.Join(dir, p.entry)
	complete := filepath.Join(dir, ".complete")
	if _, err := os.Stat(complete); err == nil {
		return entry, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := p.installInto(dir); err != nil {
		return "", err
	}
	if _, err := os.Stat(entry); err != nil {
		return "", fmt.Errorf("after installing %s: %w", p.packages, err)
	}
	return entry, os.WriteFile(complete, []byte(strings.Join(p.packages, "\n")+"\n"), 0o644)
}

// nodeDir returns a folder with a recent node, npm and npx.
var nodeDir = sync.OnceValues(func() (string, error) {
	if node, err := exec.LookPath("node"); err == nil {
		version, _ := exec.Command(node, "--version").Output() // a broken node is replaced too
		var major int
		_, versionErr := fmt.Sscanf(string(version), "v%d", &major)
		_, npmErr := exec.LookPath(filepath.Join(filepath.Dir(node), "npm"))
		if versionErr == nil && npmErr == nil && major >= minNodeVersion {
			return filepath.Dir(node), nil
		}
	}
	node, err := condaNode.install()
	if err != nil {
		return "", fmt.Errorf("PATH has no Node %d or later, and installing one failed: %w", minNodeVersion, err)
	}
	return filepath.Dir(node), nil
})

// build compiles this repository's programs, mcpcall as for a release, and returns
// their folder.
func build(tb testing.TB, packages ...string) string {
	tb.Helper()
	dir := tb.TempDir()
	for _, name := range packages {
		flags := []string{"-tags", "interop", "-ldflags=-s -w"}
		if name == "mcpcall" {
			flags = buildflags.Release(runtime.GOARCH)
		}
		if err := run(exec.Command("go", "build", "-o", dir), append(flags, name), "CGO_ENABLED=0"); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

func TestOnlyAWholeInstallIsKept(t *testing.T) {
	cache := t.TempDir()
	installs := 0
	p := program{entry: "server", packages: []string{"server@1"}, installInto: func(dir string) error {
		installs++
		// Mkdir fails if the remains of an earlier try are still there.
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, "server"), nil, 0o755); err != nil || installs > 1 {
			return err
		}
		return os.ErrDeadlineExceeded
	}}
	for _, step := range []struct {
		name, pin string
		works     bool
		installs  int
	}{
		{name: "interrupted", pin: "server@1", works: false, installs: 1},
		{name: "redone", pin: "server@1", works: true, installs: 2},
		{name: "cached", pin: "server@1", works: true, installs: 2},
		{name: "pin changed", pin: "server@2", works: true, installs: 3},
	} {
		p.packages = []string{step.pin}
		_, err := p.installUnder(cache)
		worked := err == nil
		if worked != step.works || installs != step.installs {
			t.Fatalf("%s: error %v after %d installs, want %d", step.name, err, installs, step.installs)
		}
	}
}
