package lookup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/suggest"
)

// Server returns the server that --server names: the project's, or else the user's.
func Server(paths Paths, name string, warn func(string)) (config.Entry, error) {
	project := Read(paths.project())
	found := project.named(name)
	inProject := slices.ContainsFunc(found, config.Entry.IsDefinition)
	// The broken file may be the one that defines it.
	if len(project.Errs) > 0 && (!inProject || len(paths) > 0) {
		return config.Entry{}, project.Errs[0]
	}
	user := Read(paths.user())
	all := Configs{Files: slices.Concat(project.Files, user.Files), Errs: project.Errs}
	if !inProject {
		found = append(found, user.named(name)...)
		all.Errs = user.Errs
	}
	for _, err := range all.Errs {
		warn("skipped " + err.Error())
	}
	for _, file := range all.Files {
		if len(found) == 0 || found[0].File == file.Path {
			warnOfFile(file, warn)
		}
	}
	if len(found) == 0 {
		return config.Entry{}, noSuchServer(name, all)
	}
	entry := config.Merge(found)[0]
	for _, other := range user.named(name) {
		if inProject && entry.Err == nil && other.IsDefinition() && !config.Same(entry, other) {
			warn(fmt.Sprintf("server %s is defined differently in %s; using the project's, in %s",
				name, other.Place(), entry.Place()))
		}
	}
	warnOfEntry(entry, warn)
	return entry, entry.Err
}

// Selection is the servers that lock or check works on.
type Selection struct {
	Entries []config.Entry // one for each name, sorted
	Files   []string       // that they are from
	Name    string         // that --server gave, if it did
}

// IsWholeProject reports whether the selection has every server that the lock should.
func (s Selection) IsWholeProject() bool { return s.Name == "" && len(s.Files) > 0 }

// Names returns the names of the servers.
func (s Selection) Names() []string {
	names := make([]string, len(s.Entries))
	for i, entry := range s.Entries {
		names[i] = entry.Name
	}
	return names
}

// Enabled returns the servers that are not switched off.
func (s Selection) Enabled() []config.Entry {
	return slices.DeleteFunc(slices.Clone(s.Entries), func(entry config.Entry) bool { return entry.Disabled })
}

// Project returns the project's servers, or only the one called name if that is
// set. The user's files are not read, so the outcome is the same for everyone.
func Project(paths Paths, name string, warn func(string)) (Selection, error) {
	configs := Read(paths.project())
	if len(configs.Errs) > 0 {
		return Selection{}, configs.Errs[0]
	}
	entries := configs.Entries()
	if name != "" {
		entries = configs.named(name)
	}
	for _, file := range configs.Files {
		warnOfFile(file, warn)
	}
	if len(entries) == 0 {
		return Selection{}, noSuchServer(name, configs)
	}
	for _, entry := range entries {
		warnOfEntry(entry, warn)
	}
	selection := Selection{Entries: config.Merge(entries), Files: configs.paths(), Name: name}
	if name != "" {
		selection.Entries[0].Disabled = false // it was asked for by name
	}
	if len(selection.Enabled()) == 0 {
		return Selection{}, failure.Usagef("every configured server is switched off").
			WithHint("switch one on, or name it with --server")
	}
	return selection, nil
}

// Definitions returns every definition in the files, or only those of the server
// called name if that is set. Unlike Project it merges none.
func (c Configs) Definitions(name string) ([]config.Entry, error) {
	entries := applySwitches(c.Entries())
	if name != "" {
		entries = slices.DeleteFunc(entries, func(entry config.Entry) bool { return entry.Name != name })
		for i := range entries {
			entries[i].Disabled = false // it was asked for by name
		}
	}
	if len(entries)+len(c.Errs) == 0 {
		return nil, noSuchServer(name, c)
	}
	return entries, nil
}

// applySwitches applies the entries that only switch another on or off, and drops them.
func applySwitches(entries []config.Entry) []config.Entry {
	// Backward, because a project's files come first and have the last word.
	for _, toggle := range slices.Backward(entries) {
		if toggle.IsDefinition() {
			continue
		}
		for i, entry := range entries {
			if entry.IsDefinition() && entry.Name == toggle.Name && entry.Client == toggle.Client {
				entries[i].Disabled = toggle.Disabled
			}
		}
	}
	return slices.DeleteFunc(entries, func(entry config.Entry) bool { return !entry.IsDefinition() })
}

// CountRemote counts the servers that a credential on the command line would go to.
func CountRemote(entries []config.Entry) int {
	count := 0
	for _, entry := range entries {
		if entry.URL != "" && !entry.Disabled {
			count++
		}
	}
	return count
}

// noSuchServer explains that configs lack the server called name, or any if that is "".
func noSuchServer(name string, configs Configs) error {
	const maxListed = 12
	var names []string
	for _, entry := range config.Merge(configs.Entries()) {
		names = append(names, entry.Name)
	}
	files := strings.Join(configs.paths(), ", ")
	switch {
	case len(configs.Files) == 0:
		return failure.Usagef("no config file found, so no server").
			WithHint("run this in a folder that has a .mcp.json or the like, or name a file with --config FILE")
	case len(names) == 0:
		return failure.Usagef("no server is defined in %s", files).WithHint("name another file with --config FILE")
	}
	missing := failure.Usagef("no server named %s in %s", name, files)
	nearest := suggest.DidYouMean(name, names)
	if len(names) > maxListed {
		return missing.WithHint(nearest, "mcpcall servers lists them")
	}
	return missing.WithHint(cmp.Or(nearest, "there are: "+strings.Join(names, ", ")))
}
