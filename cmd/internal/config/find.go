package config

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
)

// ProjectPaths returns the config files in the current folder, relative to it.
func ProjectPaths() []string {
	var paths []string
	for _, format := range clients.Formats() {
		for _, slashed := range format.ProjectPaths {
			if path := filepath.FromSlash(slashed); isPresent(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// UserPaths returns the user's own config files, apart from those that are
// also the project's, as in the home folder.
func UserPaths() []string {
	var known, paths []string
	for _, path := range ProjectPaths() {
		known = append(known, absolute(path))
	}
	system := thisSystem()
	for _, format := range clients.Formats() {
		for _, path := range userPathsOf(&format, system) {
			if isPresent(path) && !slices.Contains(known, path) {
				known = append(known, path)
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// isPresent is also true of a broken link, which should be reported.
func isPresent(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func thisSystem() clients.System {
	// Where a folder is not known, no file is looked for in it.
	home, _ := os.UserHomeDir()
	appData, _ := os.UserConfigDir()
	return clients.System{
		Home:      home,
		AppData:   appData,
		IsWindows: runtime.GOOS == "windows",
		Getenv:    os.Getenv,
	}
}

// userPathsOf returns the absolute paths at which a user may have files of a format.
func userPathsOf(format *clients.Format, system clients.System) []string {
	var paths []string
	for _, pattern := range format.UserPaths {
		base := pattern.Base(system)
		if base == "" {
			continue
		}
		before, after, hasWildcard := strings.Cut(pattern.Path, "*")
		if !hasWildcard {
			paths = append(paths, absolute(filepath.Join(base, pattern.Path)))
			continue
		}
		// filepath.Glob would take a bracket in the home folder's name for a pattern.
		parent, prefix := filepath.Split(before)
		folders, _ := os.ReadDir(filepath.Join(base, parent)) // most people have none
		for _, folder := range folders {
			if strings.HasPrefix(folder.Name(), prefix) {
				paths = append(paths, absolute(filepath.Join(base, parent, folder.Name(), after)))
			}
		}
	}
	return paths
}

// origin is what a file's path says about it.
type origin struct {
	format *clients.Format
	root   string // of the workspace
	user   bool
}

// identify goes by the path alone. A user's file serves whichever workspace is
// open, so its root is the current folder.
func identify(path string) origin {
	whole := absolute(path)
	formats := clients.Formats()
	system := thisSystem()
	for i := range formats {
		format := &formats[i]
		if slices.Contains(userPathsOf(format, system), whole) {
			return origin{format: format, root: absolute("."), user: true}
		}
	}
	endsIn := func(suffix string) bool { return strings.HasSuffix(filepath.ToSlash(whole), "/"+suffix) }
	for i := range formats {
		format := &formats[i]
		if slices.ContainsFunc(format.PathSuffixes, endsIn) {
			return origin{format: format, root: absolute(".")}
		}
		for _, projectPath := range format.ProjectPaths {
			if endsIn(projectPath) {
				root := whole[:len(whole)-len(projectPath)]
				return origin{format: format, root: filepath.Clean(root)}
			}
		}
	}
	generic := clients.Generic()
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return origin{format: &generic, root: absolute(".")} // a pipe is in no workspace
	}
	return origin{format: &generic, root: filepath.Dir(whole)}
}
