// Package installed finds the npm and Python packages on this machine that a
// server's command resolves into. It reads their files, and runs nothing.
package installed

import (
	"os"
	"path/filepath"
	"strings"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/textfile"
)

// Package is an installed package.
type Package struct {
	Name, Version string
	Folder        string // where it was found, with links followed
}

// Find returns the packages that command runs when it starts in dir, with path as its PATH.
// A launcher that fetches into a cache of its own has none.
func Find(command []string, dir, path string) []Package {
	var found []Package
	for _, run := range launcher.Parse(command) {
		if run.Elsewhere == "" && run.Container == nil {
			found = append(found, packagesOf(run, launcher.Within(dir, run.Dir), path)...)
		}
	}
	return found
}

func packagesOf(run launcher.Run, dir, path string) []Package {
	var found []Package
	add := func(p Package) {
		if p.Name != "" {
			found = append(found, p)
		}
	}
	for _, fetched := range run.Packages {
		if fetched.PrefersInstalled && fetched.Pin == launcher.Floating {
			add(nearestNPM(dir, fetched.Name))
		}
	}
	switch {
	case !run.IsLauncher:
		program := locate(run.Program, dir, path)
		add(npmOf(program))
		add(pythonOfScript(program))
	case run.Tool != "" && run.Source.Language == launcher.JavaScript:
		add(nearestNPM(dir, run.Tool))
	case run.Tool != "":
		environment := filepath.Join(launcher.Within(dir, run.Source.Folder), ".venv")
		folders := []string{filepath.Join(environment, "bin"), filepath.Join(environment, "Scripts")}
		inEnvironment := strings.Join(folders, string(os.PathListSeparator))
		program := locate(run.Tool, dir, inEnvironment)
		if len(run.Args) > 1 && run.Args[0].Text == "-m" {
			add(pythonOfModule(program, run.Args[1].Text))
		}
		add(pythonOfScript(program))
	case run.Module != "":
		add(pythonOfModule(locate(run.Program, dir, path), run.Module))
	case run.Source != nil && run.Source.Script != "":
		add(npmOf(launcher.Within(dir, run.Source.Script)))
	}
	return found
}

// locate returns the file that a program's name stands for, or "".
func locate(name, dir, path string) string {
	candidates := []string{launcher.Within(dir, name)}
	if !strings.ContainsAny(name, `/\`) {
		candidates = nil
		for _, folder := range filepath.SplitList(path) {
			candidates = append(candidates, filepath.Join(launcher.Within(dir, folder), name))
		}
	}
	for _, candidate := range candidates {
		for _, extension := range append([]string{""}, filepath.SplitList(os.Getenv("PATHEXT"))...) {
			if info, err := os.Stat(candidate + extension); err == nil && info.Mode().IsRegular() {
				return candidate + extension
			}
		}
	}
	return ""
}

// read returns "" for a file that cannot be read, which then names no package.
func read(path string) string {
	const maxBytes = 16 << 20
	text, _ := textfile.ReadRegular(path, maxBytes)
	return textfile.UnixLines(text)
}
