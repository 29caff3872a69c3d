package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/textfile"
)

// ProjectPaths returns the config files in the current folder, relative to it.
func ProjectPaths() []string {
	known := map[string]bool{}
	var paths []string
	for _, format := range clients.Formats() {
		for _, slashed := range format.ProjectPaths {
			for _, path := range filesAt(filepath.FromSlash(slashed), &format) {
				if !known[path] { // a plugin may name any of them
					known[path] = true
					paths = append(paths, path)
				}
			}
		}
	}
	return paths
}

// UserPaths returns the user's own config files, apart from those that are
// also the project's, as in the home folder.
func UserPaths() []string {
	known := map[string]bool{}
	for _, path := range ProjectPaths() {
		known[absolute(path)] = true
	}
	var paths []string
	system := thisSystem()
	for _, format := range clients.Formats() {
		for _, place := range userPathsOf(&format, system) {
			for _, path := range filesAt(place, &format) {
				if !known[path] {
					known[path] = true
					paths = append(paths, path)
				}
			}
		}
	}
	return paths
}

// filesAt returns the files of a format at one of its paths.
func filesAt(place string, format *clients.Format) []string {
	switch {
	case !isPresent(place):
		return nil
	case isFolderOf(format, place):
		return filesBelow(place, format)
	case format.IgnoresServers || format.IsManifest: // most have none, and are then not worth naming
		source, _ := textfile.ReadRegular(place, maxFileBytes)
		top, _, _ := parseJSON(place, source)
		if !top.get(format.ServersKey).isSet() && !strings.Contains(source, `"`+format.ServersKey+`"`) {
			return nil
		}
	}
	if format.IsManifest {
		return append([]string{place}, pluginFiles(".")...)
	}
	return []string{place}
}

func isFolderOf(format *clients.Format, place string) bool {
	return len(format.Extensions) > 0 && filepath.Ext(place) == ""
}

func hasExtensionOf(format *clients.Format, path string) bool {
	return slices.Contains(format.Extensions, filepath.Ext(path))
}

// filesBelow follows a link to the folder itself, and none to a folder within it.
func filesBelow(folder string, format *clients.Format) []string {
	var paths []string
	seen := 0
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, item fs.DirEntry, err error) error {
		seen++
		switch {
		case seen > maxFolderItems:
			paths = append(paths, folder) // reading it then fails, so that none is passed over in silence
			return fs.SkipAll
		case err != nil, !item.IsDir() && hasExtensionOf(format, path):
			paths = append(paths, filepath.Join(folder, filepath.FromSlash(path)))
		}
		return nil
	})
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
	isCopy bool // of a user's file, so that it too serves any folder
}

// identify goes by the path alone. A user's file serves whichever workspace is
// open, so its root is the current folder.
func identify(path string) origin {
	found := identifyClient(path)
	if found.user || found.format.HasClient() && found.format.Scopes != clients.ClaudeScopes {
		return found
	}
	return asPlugin(absolute(path), found)
}

func identifyClient(path string) origin {
	whole := absolute(path)
	formats := clients.Formats()
	system := thisSystem()
	for i := range formats {
		format := &formats[i]
		holdsIt := func(place string) bool {
			isBelow := strings.HasPrefix(whole, place+string(filepath.Separator))
			return place == whole || isBelow && hasExtensionOf(format, whole)
		}
		if slices.ContainsFunc(userPathsOf(format, system), holdsIt) {
			return origin{format: format, root: absolute("."), user: true}
		}
	}
	slashed := filepath.ToSlash(whole)
	endsIn := func(suffix string) bool { return strings.HasSuffix(slashed, "/"+suffix) }
	for i := range formats {
		format := &formats[i]
		if slices.ContainsFunc(format.PathSuffixes, endsIn) {
			return origin{format: format, root: absolute("."), isCopy: true}
		}
		for _, projectPath := range format.ProjectPaths {
			at := strings.LastIndex(slashed, "/"+projectPath+"/")
			if endsIn(projectPath) {
				at = len(whole) - len("/"+projectPath)
			} else if !hasExtensionOf(format, whole) {
				at = -1
			}
			if at >= 0 {
				return origin{format: format, root: filepath.Clean(whole[:at+1])}
			}
		}
	}
	generic := clients.Generic()
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return origin{format: &generic, root: absolute(".")} // a pipe is in no workspace
	}
	return origin{format: &generic, root: filepath.Dir(whole)}
}
