// Package lookup chooses the servers that a command works on, among those of the
// project's and the user's config files.
package lookup

import (
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/failure"
)

// Paths are the files that --config names. With none, the usual places are searched.
type Paths []string

// project returns the named files, or else the project's.
func (p Paths) project() []string {
	if len(p) == 0 {
		return config.ProjectPaths()
	}
	var paths []string
	for _, path := range p {
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// user returns the user's files, unless files are named.
func (p Paths) user() []string {
	if len(p) > 0 {
		return nil
	}
	return config.UserPaths()
}

// All returns the project's files, and then the user's.
func (p Paths) All() []string { return append(p.project(), p.user()...) }

// Configs is the outcome of reading several config files.
type Configs struct {
	Files []config.File
	Errs  []error // one for each file that could not be read
}

// Read reads all the files, and carries on past those that are broken.
func (p Paths) Read() Configs {
	configs := p.read(p.All())
	config.ApplyUserChoices(configs.Files)
	return configs
}

// read reads some of p's files.
func (p Paths) read(paths []string) Configs {
	read := config.Read
	if len(p) > 0 {
		read = config.ReadNamed
	}
	var configs Configs
	for _, path := range paths {
		if path == "" {
			configs.Errs = append(configs.Errs, failure.Usagef("--config needs a file's name"))
			continue
		}
		file, err := read(path)
		if err != nil {
			configs.Errs = append(configs.Errs, err)
			continue
		}
		configs.Files = append(configs.Files, file)
	}
	return configs
}

// Entries returns the entries of every file, in order.
func (c Configs) Entries() []config.Entry {
	var entries []config.Entry
	for _, file := range c.Files {
		entries = append(entries, file.Entries...)
	}
	return entries
}

func (c Configs) paths() []string {
	var paths []string
	for _, file := range c.Files {
		paths = append(paths, file.Path)
	}
	return paths
}

// named returns the entries of one server.
func (c Configs) named(name string) []config.Entry {
	return slices.DeleteFunc(c.Entries(), func(entry config.Entry) bool { return entry.Name != name })
}

// Warnings says all that is wrong in the files that could be read.
func (c Configs) Warnings(warn func(string)) {
	for _, file := range c.Files {
		warnOfFile(file, warn)
		for _, entry := range file.Entries {
			warnOfEntry(entry, warn)
			if entry.Err != nil && entry.IsDefinition() {
				hints := failure.Explain(entry.Err).Hints
				warn(strings.Join(append([]string{entry.Err.Error()}, hints...), "; "))
			}
		}
	}
	usable := slices.DeleteFunc(c.Entries(), func(entry config.Entry) bool { return entry.Err != nil })
	for _, merged := range config.Merge(usable) {
		if merged.Err != nil {
			warn(merged.Err.Error())
		}
	}
}

func warnOfFile(file config.File, warn func(string)) {
	for _, note := range file.Notes {
		warn(fmt.Sprintf("%s, line %d: %s; %s", file.Path, note.Line, note.Message, note.Fix))
	}
}

func warnOfEntry(entry config.Entry, warn func(string)) {
	server := ""
	if entry.Name != "" {
		server = "server " + entry.Name + ": "
	}
	for _, note := range slices.Concat(entry.Notes, entry.StartupNotes()) {
		warn(fmt.Sprintf("%s, line %d: %s%s; %s", entry.File, note.Line, server, note.Message, note.Fix))
	}
}
