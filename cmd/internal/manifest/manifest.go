// Package manifest finds the manifest of a server that runs from a local
// folder, and in it the MCP SDKs that the server depends on.
package manifest

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/versions"
)

// Dependency is one line's requirement of a package.
type Dependency struct {
	File  string
	Line  int
	Name  string
	Text  string         // as the manifest writes it, for quoting
	Range versions.Range // its Capped is a replacement for all of Text
	// Always is false where an extra or a marker may leave it out, so that its
	// bound does not hold for the others of its name.
	Always bool

	isConstraint bool // it bounds a package, but does not ask for it
	isInherited  bool // from a Cargo workspace
}

// Project is what is known of some local code's dependencies.
type Project struct {
	Files []string // the manifests that were read
	SDKs  []Dependency
	// HasUnpinned is set if some dependency, SDK or not, is no exact version.
	HasUnpinned bool
	Script      string // set if the manifest is this script's own header
	// Lock is the lock file that the launcher obeys. Where there is none,
	// UnusedLock may be one that it does not.
	Lock, UnusedLock string
	// Unknown says why there is no answer, or no whole one.
	Unknown    string
	FileErrors []*textfile.Error // of manifests that exist and cannot be read
}

// contents is what one manifest holds.
type contents struct {
	dependencies []Dependency
	unknown      string
}

// Finder finds projects, and remembers them. It is for one goroutine.
type Finder struct {
	Here, Home string // paths within Here are given relative to it

	present  map[string]bool
	projects map[string]Project
}

// Find returns the project of source, whose paths must be absolute.
func (f *Finder) Find(source launcher.Source) Project {
	key := cacheKey(source)
	if project, known := f.projects[key]; known {
		return project
	}
	s := search{Finder: f, source: source}
	s.run()
	if f.projects == nil {
		f.projects = map[string]Project{}
	}
	f.projects[key] = s.finish()
	return f.projects[key]
}

func cacheKey(source launcher.Source) string {
	parts := []string{
		string(source.Language),
		source.Script,
		source.Folder,
		source.Module,
		source.Lock,
		strconv.FormatBool(source.Installs),
		strconv.FormatBool(source.NoProject),
		strconv.FormatBool(source.Upgrades),
	}
	return strings.Join(append(parts, source.Requirements...), "\x00")
}

// exists reports whether there is a file or a folder at path.
func (f *Finder) exists(path string) bool {
	if f.present == nil {
		f.present = map[string]bool{}
	}
	if _, known := f.present[path]; !known {
		_, err := os.Lstat(path) // a broken link is there, and is then reported
		f.present[path] = err == nil
	}
	return f.present[path]
}

// upward returns folder and those above it, as far as the top of a repository.
// The home folder is left out unless it is the first, since what lies there
// belongs to no one project.
func (f *Finder) upward(folder string) []string {
	folders := []string{folder}
	for {
		parent := filepath.Dir(folder)
		reachesHome := folder == f.Home || parent == f.Home
		if parent == folder || reachesHome || f.exists(filepath.Join(folder, ".git")) {
			return folders
		}
		folders = append(folders, parent)
		folder = parent
	}
}

// IsAbove reports whether folder, or one above it, holds the path name.
func (f *Finder) IsAbove(folder, name string) bool {
	// Many names share their first folder, and whether that exists is remembered.
	top, _, _ := strings.Cut(name, string(filepath.Separator))
	return slices.ContainsFunc(f.upward(folder), func(candidate string) bool {
		return f.exists(filepath.Join(candidate, top)) && f.exists(filepath.Join(candidate, name))
	})
}

// shown returns a path as reports give it.
func (f *Finder) shown(path string) string {
	if relative, err := filepath.Rel(f.Here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
