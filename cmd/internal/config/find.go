package config

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// ProjectPaths returns the config files in the current folder, relative to it.
func ProjectPaths() []string {
	var paths []string
	for _, c := range clients() {
		for _, path := range c.project {
			if path = filepath.FromSlash(path); isPresent(path) {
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
	for _, c := range clients() {
		for _, path := range c.userPaths() {
			if isPresent(path) && !slices.Contains(known, path) {
				known, paths = append(known, path), append(paths, path)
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

func (c client) userPaths() []string {
	var paths []string
	for _, pattern := range c.user {
		name, rest, _ := strings.Cut(pattern, "/")
		base := baseFolder(name)
		if base == "" {
			continue
		}
		before, after, varies := strings.Cut(rest, "*")
		if !varies {
			paths = append(paths, absolute(filepath.Join(base, rest)))
			continue
		}
		// Not filepath.Glob, to which a bracket in the home folder's name is a pattern.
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

// baseFolder returns what the first part of a user pattern stands for, or "".
func baseFolder(name string) string {
	home, _ := os.UserHomeDir()
	inHome := func(folder string) string {
		if home == "" {
			return ""
		}
		return filepath.Join(home, folder)
	}
	switch {
	case name == "~":
		return home
	case name == "CODEX_HOME":
		return cmp.Or(os.Getenv(name), inHome(".codex"))
	case name == "APP", name == "CONFIG" && runtime.GOOS == "windows":
		folder, _ := os.UserConfigDir()
		return folder
	case name == "CONFIG", name == "DOTCONFIG":
		return cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config"))
	}
	return os.Getenv(name)
}

// origin is what a file's path says about it.
type origin struct {
	client client
	root   string
	user   bool
}

// identify goes by the path alone. A user's file serves whichever workspace is
// open, for which the current folder stands.
func identify(path string) origin {
	whole, table := absolute(path), clients()
	endsIn := func(ending string) bool { return strings.HasSuffix(filepath.ToSlash(whole), "/"+ending) }
	for _, c := range table {
		if slices.Contains(c.userPaths(), whole) {
			return origin{client: c, root: absolute("."), user: true}
		}
	}
	for _, c := range table {
		if slices.ContainsFunc(c.endings, endsIn) {
			return origin{client: c, root: absolute(".")}
		}
		if i := slices.IndexFunc(c.project, endsIn); i >= 0 {
			return origin{client: c, root: filepath.Clean(whole[:len(whole)-len(c.project[i])])}
		}
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a pipe has no folder to speak of
		return origin{client: anyClient(), root: absolute(".")}
	}
	return origin{client: anyClient(), root: filepath.Dir(whole)}
}
