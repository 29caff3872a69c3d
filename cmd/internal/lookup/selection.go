package lookup

import (
	"slices"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
)

// Filter narrows a command to some of the servers.
type Filter struct {
	Named   []string // by --server; with none, every server is meant
	Skipped []string // by --skip
}

func (f Filter) selects(name string) bool { return len(f.Named) == 0 || slices.Contains(f.Named, name) }

// Skips reports whether --skip leaves the server out.
func (f Filter) Skips(name string) bool { return slices.Contains(f.Skipped, name) }

// apply returns the selected entries. One that is named counts as on. One that is
// skipped stays, switched off, so that reports have its row and a lock its approval.
func (f Filter) apply(entries []config.Entry) []config.Entry {
	entries = slices.DeleteFunc(entries, func(entry config.Entry) bool { return !f.selects(entry.Name) })
	for i := range entries {
		if isSkipped := f.Skips(entries[i].Name); isSkipped || len(f.Named) > 0 {
			entries[i].Disabled = isSkipped
		}
	}
	return entries
}

// validate refuses a name that none of entries has, and a filter that leaves no server.
func (f Filter) validate(entries []config.Entry, configs Configs) error {
	if len(entries) == 0 {
		return noSuchServer("", configs)
	}
	for _, name := range slices.Concat(f.Named, f.Skipped) {
		if !slices.ContainsFunc(entries, func(entry config.Entry) bool { return entry.Name == name }) {
			return noSuchServer(name, configs)
		}
	}
	isLeft := func(entry config.Entry) bool {
		return f.selects(entry.Name) && !f.Skips(entry.Name) && (len(f.Named) > 0 || !entry.IsOff())
	}
	if len(f.Skipped) > 0 && !slices.ContainsFunc(entries, isLeft) {
		return failure.Usagef("--skip leaves no server").WithHint("skip fewer; mcpcall servers lists them")
	}
	return nil
}

// Selection is the servers that lock, check or doctor works on.
type Selection struct {
	// Entries has one for each name, sorted. It is Disabled only if no client
	// starts it, or if it is skipped.
	Entries []config.Entry
	Files   []string // that they are from
	Filter  Filter

	definitions []config.Entry // as each file has them
}

// ClientsOf returns the names of the clients that start a server, with "" for a file
// of no known client. If none starts it, they are those that define it.
func (s Selection) ClientsOf(server string) []string {
	var starting, defining []string
	for _, entry := range config.ApplySwitches(s.definitions) {
		if entry.Name != server {
			continue
		}
		defining = append(defining, entry.Client)
		if !entry.IsOff() {
			starting = append(starting, entry.Client)
		}
	}
	if len(starting) == 0 {
		return defining
	}
	return starting
}

// EntryOf returns a client's own definition of a server, of which Entries may have another client's.
func (s Selection) EntryOf(server, clientName string) (config.Entry, bool) {
	var own []config.Entry
	for _, entry := range config.ApplySwitches(s.definitions) {
		if entry.Name == server && entry.Client == clientName {
			own = append(own, entry)
		}
	}
	if len(own) == 0 {
		return config.Entry{}, false
	}
	return config.Merge(own)[0], true
}

// IsWholeProject reports whether the selection has every server that the lock should.
func (s Selection) IsWholeProject() bool { return len(s.Filter.Named) == 0 && len(s.Files) > 0 }

// Names returns the names of the servers.
func (s Selection) Names() []string {
	names := make([]string, len(s.Entries))
	for i, entry := range s.Entries {
		names[i] = entry.Name
	}
	return names
}

// Enabled returns the servers that are neither switched off nor skipped.
func (s Selection) Enabled() []config.Entry {
	return slices.DeleteFunc(slices.Clone(s.Entries), func(entry config.Entry) bool { return entry.Disabled })
}

// Project returns the project's servers that filter selects. None is taken from
// the user's files, so that a lock is the same for everyone.
func Project(paths Paths, filter Filter, warn func(string)) (Selection, error) {
	configs := paths.read(paths.project())
	if len(configs.Errs) > 0 {
		return Selection{}, configs.Errs[0]
	}
	for _, file := range configs.Files {
		warnOfFile(file, warn)
	}
	if len(configs.Files) == 0 {
		return Selection{}, noProjectFile(paths)
	}
	entries := configs.Entries()
	merged := config.Merge(entries)
	if err := filter.validate(merged, configs); err != nil {
		return Selection{}, err
	}
	for _, entry := range entries {
		if filter.selects(entry.Name) && !filter.Skips(entry.Name) {
			warnOfEntry(entry, warn)
		}
	}
	selection := Selection{Entries: filter.apply(merged), Files: configs.paths(), Filter: filter, definitions: entries}
	if len(selection.Enabled()) == 0 {
		return Selection{}, failure.Usagef("every configured server is switched off").
			WithHint("switch one on, or name it with --server")
	}
	return selection, nil
}

// noProjectFile points to a file of the user's that has servers, or would if it could be read.
func noProjectFile(paths Paths) error {
	for _, path := range paths.user() {
		if file, err := config.Read(path); err != nil || len(file.Entries) > 0 {
			return failure.Usagef("no config file found in this folder, and the user's own are not taken").
				WithHint("name one with --config, such as " + render.ShellLine([]string{path}))
		}
	}
	return noSuchServer("", Configs{})
}

// Examined is Project for doctor. A server that is named alone is the one that Server finds.
func Examined(paths Paths, filter Filter, warn func(string)) (Selection, error) {
	if len(filter.Named) != 1 || len(filter.Skipped) > 0 || len(paths) > 0 {
		return Project(paths, filter, warn)
	}
	if entry, _ := Server(paths, filter.Named[0], func(string) {}); !entry.User {
		return Project(paths, filter, warn)
	}
	entry, err := Server(paths, filter.Named[0], warn)
	entry.Disabled = false
	entries := []config.Entry{entry}
	return Selection{Entries: entries, Files: []string{entry.File}, Filter: filter, definitions: entries}, err
}

// Definitions returns the definitions in the files that filter selects. Unlike Project
// it merges none.
func (c Configs) Definitions(filter Filter) ([]config.Entry, error) {
	entries := config.ApplySwitches(c.Entries())
	// A broken file may be the one that defines a name, and fails the audit by itself.
	if err := filter.validate(entries, c); err != nil && len(c.Errs) == 0 {
		return nil, err
	}
	return filter.apply(entries), nil
}
