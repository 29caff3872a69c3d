package cmd

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/transport"
)

// configOptions are the flags for servers that a client's config file defines.
type configOptions struct {
	server string
	files  []string
	vars   []string
}

func (o *configOptions) register(command *cobra.Command) {
	flagGroup(command, groupConfig, func(flags *pflag.FlagSet) {
		flags.StringVar(&o.server, "server", "", "the server called `NAME` in a client's config file")
		o.registerFiles(flags)
		flags.StringArrayVar(&o.vars, "var", nil, "give `ID=VALUE` for a config's ${input:ID} (repeatable)")
	})
	_ = command.RegisterFlagCompletionFunc("server", o.completeServer) // it fails only for a flag that does not exist
}

func (o *configOptions) registerFiles(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.files, "config", nil, "read this config `FILE`, instead of looking for them (repeatable)")
}

func (o *configOptions) completeServer(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, entry := range config.Merge(readConfigs(o.allPaths()).entries()) {
		// Completion scripts hand names to the shell, so only plain ones are offered.
		if strings.HasPrefix(entry.Name, typed) && render.ShellWords([]string{entry.Name}) == entry.Name {
			names = append(names, entry.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// projectPaths returns the --config files, or else the project's.
func (o configOptions) projectPaths() []string {
	if len(o.files) == 0 {
		return config.ProjectPaths()
	}
	var paths []string
	for _, path := range o.files {
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// userPaths returns the user's files, unless --config says which to read.
func (o configOptions) userPaths() []string {
	if len(o.files) > 0 {
		return nil
	}
	return config.UserPaths()
}

func (o configOptions) allPaths() []string { return append(o.projectPaths(), o.userPaths()...) }

// inputs reads --var. Its error quotes nothing, as the values may be secrets.
func (o configOptions) inputs() (map[string]string, error) {
	inputs := map[string]string{}
	for _, assignment := range o.vars {
		id, value, assigns := strings.Cut(assignment, "=")
		if !assigns || id == "" {
			return nil, withHint(usagef("--var takes ID=VALUE"), "for ${input:api-key}, write --var api-key=VALUE")
		}
		inputs[id] = value
	}
	return inputs, nil
}

// configSet is the outcome of reading several config files.
type configSet struct {
	files  []config.File
	faults []error // one for each file that could not be read
}

func readConfigs(paths []string) configSet {
	var set configSet
	for _, path := range paths {
		if path == "" {
			set.faults = append(set.faults, usagef("--config needs a file's name"))
		} else if file, err := config.Read(path); err != nil {
			set.faults = append(set.faults, err)
		} else {
			set.files = append(set.files, file)
		}
	}
	return set
}

func (s configSet) entries() []config.Entry {
	var entries []config.Entry
	for _, file := range s.files {
		entries = append(entries, file.Entries...)
	}
	return entries
}

func (s configSet) paths() []string {
	var paths []string
	for _, file := range s.files {
		paths = append(paths, file.Path)
	}
	return paths
}

// named returns the definitions of one server.
func (s configSet) named(name string) []config.Entry {
	return slices.DeleteFunc(s.entries(), func(entry config.Entry) bool { return entry.Name != name })
}

// projectEntries returns the servers that lock and check work on, one for each
// name, and the files that it read.
func (a *app) projectEntries(options configOptions) (entries []config.Entry, paths []string, err error) {
	if _, err := options.inputs(); err != nil {
		return nil, nil, err
	}
	set := readConfigs(options.projectPaths())
	if len(set.faults) > 0 {
		return nil, nil, set.faults[0]
	}
	if entries = set.entries(); options.server != "" {
		entries = set.named(options.server)
	}
	for _, file := range set.files {
		a.warnOf(file.Path, "", file.Notes)
	}
	if len(entries) == 0 {
		return nil, nil, noSuchServer(options.server, set)
	}
	for _, entry := range entries {
		a.warnOf(entry.File, entry.Name, entry.Notes)
	}
	return config.Merge(entries), set.paths(), nil
}

// warnOf prints the notes on a file, or on one of its servers.
func (a *app) warnOf(path, server string, notes []config.Note) {
	if server != "" {
		server = "server " + server + ": "
	}
	for _, note := range notes {
		a.Warn(fmt.Sprintf("%s, line %d: %s%s; %s", path, note.Line, server, note.Message, note.Fix))
	}
}

// noSuchServer explains that set lacks the server called name, or any if that is "".
func noSuchServer(name string, set configSet) error {
	const mostNames = 12
	var names []string
	for _, entry := range config.Merge(set.entries()) {
		names = append(names, entry.Name)
	}
	read := strings.Join(set.paths(), ", ")
	switch {
	case len(set.files) == 0:
		return withHint(usagef("no config file found, so no server"), "run this in a folder that has a .mcp.json or the like, or name a file with --config FILE")
	case len(names) == 0:
		return withHint(usagef("no server is defined in %s", read), "name another file with --config FILE")
	case len(names) > mostNames:
		return withHint(usagef("no server named %s in %s", name, read), didYouMean(name, names), "mcpcall servers lists them")
	}
	return withHint(usagef("no server named %s in %s", name, read), cmp.Or(didYouMean(name, names), "there are: "+strings.Join(names, ", ")))
}

// findEntry returns the server that --server names: the project's, or else the user's.
func (a *app) findEntry(options configOptions) (config.Entry, error) {
	name := options.server
	project := readConfigs(options.projectPaths())
	found := project.named(name)
	isProjects := slices.ContainsFunc(found, config.Entry.IsDefinition)
	// The broken file may be the one that defines it.
	if len(project.faults) > 0 && (!isProjects || len(options.files) > 0) {
		return config.Entry{}, project.faults[0]
	}
	user := readConfigs(options.userPaths())
	all := configSet{files: slices.Concat(project.files, user.files), faults: project.faults}
	if !isProjects {
		found, all.faults = append(found, user.named(name)...), user.faults
	}
	for _, fault := range all.faults {
		a.Warn("skipped " + fault.Error())
	}
	for _, file := range all.files {
		if len(found) == 0 || found[0].File == file.Path {
			a.warnOf(file.Path, "", file.Notes)
		}
	}
	if len(found) == 0 {
		return config.Entry{}, noSuchServer(name, all)
	}
	entry := config.Merge(found)[0]
	for _, other := range user.named(name) {
		if isProjects && entry.Err == nil && other.IsDefinition() && !config.Same(entry, other) {
			a.Warn(fmt.Sprintf("server %s is defined differently in %s; using the project's, in %s", name, other.Place(), entry.Place()))
		}
	}
	a.warnOf(entry.File, name, entry.Notes)
	return entry, nil
}

// namedTarget returns the target for --server.
func (a *app) namedTarget(options *connectOptions) (target, error) {
	entry, err := a.findEntry(options.config)
	if err = cmp.Or(err, entry.Err); err != nil {
		return target{}, err
	}
	if entry.Transport == config.Stdio {
		needs := "a server at a URL, and " + entry.Name + " is a command"
		err = cmp.Or(refuseGroup(options.flags, groupHTTP, needs), refuseGroup(options.flags, groupAuth, needs))
	} else {
		err = refuseGroup(options.flags, groupProcess, "a server that is a command, and "+entry.Name+" is at a URL")
	}
	if err != nil {
		return target{}, err
	}
	if entry.Disabled {
		a.Warn(fmt.Sprintf("%s: server %s is switched off; using it, since you named it", entry.Place(), entry.Name))
	}
	return a.entryTarget(entry, options)
}

// entryTarget returns how to reach a configured server. Several goroutines may
// call it at once.
func (a *app) entryTarget(entry config.Entry, options *connectOptions) (target, error) {
	inputs, err := options.config.inputs()
	if err != nil {
		return target{}, err
	}
	launch, err := entry.Launch(inputs)
	a.secrets.Add(launch.Secrets...)
	if err != nil {
		return target{}, err
	}
	t := target{name: entry.Name, secrets: launch.Secrets, command: launch.Command, env: launch.Env, handedDown: launch.Inherited, unset: launch.Unset, dir: launch.Dir}
	if entry.Transport == config.Stdio {
		return a.applyFlags(t, options)
	}
	t.url, t.header = launch.URL, http.Header{}
	if !entry.Detect {
		t.kind = transport.Kind(entry.Transport)
	}
	if err := checkURL(t.url); err != nil {
		return target{}, faultInEntry(entry, entry.URLLine, err)
	}
	for _, header := range launch.Headers {
		if err := addHeader(t.header, header.Name, header.Value); err != nil {
			return target{}, faultInEntry(entry, header.Line, err)
		}
	}
	if entry.HeadersHelper && len(options.http.headers) == 0 {
		a.Warn(fmt.Sprintf("%s: server %s: mcpcall does not run headersHelper; give its headers with -H", entry.Place(), entry.Name))
	}
	return a.applyFlags(t, options)
}

// faultInEntry gives a place in a config file to an error about a value.
func faultInEntry(entry config.Entry, line int, err error) error {
	f := explain(err)
	return &textfile.Error{File: entry.File, Line: line, Cause: "server " + entry.Name + ": " + f.message, Fix: strings.Join(f.hints, "; ")}
}
