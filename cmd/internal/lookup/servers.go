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
// Between Claude Code's own files, its order counts.
func Server(paths Paths, name string, warn func(string)) (config.Entry, error) {
	project := paths.read(paths.project())
	inProject := slices.ContainsFunc(project.named(name), config.Entry.IsDefinition)
	// The broken file may be the one that defines it.
	if len(project.Errs) > 0 && (!inProject || len(paths) > 0) {
		return config.Entry{}, project.Errs[0]
	}
	user := paths.read(paths.user())
	all := Configs{Files: slices.Concat(project.Files, user.Files), Errs: project.Errs}
	config.ApplyUserChoices(all.Files)
	found := project.named(name)
	if !inProject {
		found = append(found, user.named(name)...)
		all.Errs = user.Errs
	}
	if len(all.Errs) > 0 && len(all.Entries()) == 0 {
		return config.Entry{}, all.Errs[0]
	}
	passedOver, whose := user.named(name), "the project's"
	if winner, wins := config.Overriding(found, passedOver); wins && inProject {
		found, passedOver, whose = []config.Entry{winner}, found, "the one that "+winner.Client+" takes"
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
	for _, other := range passedOver {
		if inProject && entry.Err == nil && other.IsDefinition() && !config.Same(entry, other) {
			warn(fmt.Sprintf("server %s is defined differently in %s; using %s, in %s",
				name, other.Place(), whose, entry.Place()))
		}
	}
	warnOfEntry(entry, warn)
	return entry, entry.Err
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
