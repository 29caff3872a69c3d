package cmd

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
)

func (a *app) newServers() *cobra.Command {
	var output outputOptions
	var options configOptions
	command := &cobra.Command{
		Use:   "servers [flags]",
		Short: "List the servers in your clients' config files.",
		Long:  "List the servers in this folder's config files and in your own. It starts nothing.",
		Example: `mcpcall servers
mcpcall servers --config .vscode/mcp.json --names`,
		Args: a.positionals(0, 0),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("servers takes no command after --")
			}
			if err := output.prepareFor(false, ""); err != nil {
				return err
			}
			return a.listServers(readConfigs(options.allPaths()), output)
		},
	}
	flagGroup(command, "Files", options.registerFiles)
	a.registerOutput(command, &output, withNames)
	return command
}

// listServers prints what could be read, and then fails if a file could not.
func (a *app) listServers(set configSet, output outputOptions) error {
	if len(set.files) == 0 && len(set.faults) == 1 {
		return set.faults[0]
	}
	entries := set.entries()
	slices.SortStableFunc(entries, func(a, b config.Entry) int { return strings.Compare(a.Name, b.Name) })
	var err error
	switch {
	case output.wantsJSON():
		err = a.printJSON(serversJSON(set, entries), output, escaped)
	case output.names:
		for _, entry := range slices.CompactFunc(slices.Clone(entries), func(a, b config.Entry) bool { return a.Name == b.Name }) {
			a.Println(render.Line(entry.Name))
		}
	default:
		a.printServers(set)
	}
	_ = a.flush() // so that the warnings come last; Main reports a failure
	a.warnOfConfigs(set, entries)
	if len(set.faults) == 0 {
		return err
	}
	for _, fault := range set.faults {
		a.printFailure(explain(fault))
	}
	return &failure{exit: exitUsage, kind: "usage", answered: true}
}

// warnOfConfigs says what is wrong in the files. entries are sorted by name.
func (a *app) warnOfConfigs(set configSet, entries []config.Entry) {
	for _, file := range set.files {
		a.warnOf(file.Path, "", file.Notes)
		for _, entry := range file.Entries {
			a.warnOf(entry.File, entry.Name, entry.Notes)
			if entry.Err != nil && entry.IsDefinition() {
				a.Warn(strings.Join(append([]string{entry.Err.Error()}, explain(entry.Err).hints...), "; "))
			}
		}
	}
	usable := slices.DeleteFunc(slices.Clone(entries), func(entry config.Entry) bool { return entry.Err != nil })
	for _, merged := range config.Merge(usable) {
		if merged.Err != nil {
			a.Warn(merged.Err.Error())
		}
	}
}

func (a *app) printServers(set configSet) {
	const widestName = 32
	entries := set.entries()
	width := 0
	for _, entry := range entries {
		width = max(width, min(widestName, render.Width(render.Line(entry.Name))))
	}
	var empty []string
	for _, file := range set.files {
		if len(file.Entries) == 0 {
			empty = append(empty, render.Line(file.Path))
			continue
		}
		client := ""
		if name := file.Entries[0].Client; name != "" {
			client = " (" + name + ")"
		}
		a.Println(a.Style.Bold(render.Line(file.Path)), a.Style.Dim(client))
		for _, entry := range slices.SortedStableFunc(slices.Values(file.Entries), func(a, b config.Entry) int { return strings.Compare(a.Name, b.Name) }) {
			a.printServer(entry.Masked(), width)
		}
		a.Println()
	}
	if len(empty) > 0 {
		a.Println(a.Style.Dim("no servers in " + strings.Join(empty, ", ")))
	}
	if len(set.files)+len(set.faults) == 0 {
		a.Println("no config file in this folder or in your home; name one with --config FILE")
		return
	}
	a.Println(render.Count(len(entries), "server"), " in ", render.Count(len(set.files), "file"))
}

func (a *app) printServer(entry config.Entry, width int) {
	const transportWidth = len(config.Stdio)
	columns := []string{"", a.Style.Cyan(render.Pad(render.Line(entry.Name), width)), render.Pad(entry.Transport, transportWidth)}
	if launch := entry.URL + render.ShellWords(entry.Command); launch != "" {
		columns = append(columns, render.Line(launch))
	}
	if entry.Disabled {
		columns = append(columns, a.Style.Yellow("[off]"))
	}
	if entry.Err != nil && entry.IsDefinition() {
		columns = append(columns, a.Style.Red("[unusable]"))
	}
	a.Println(strings.Join(columns, "  "))

	margin := strings.Repeat(" ", len("  ")*3+width+transportWidth)
	detail := func(label, text string) {
		if text != "" {
			a.Println(margin, a.Style.Dim(label+": "+render.Line(text)))
		}
	}
	detail("cwd", entry.Dir)
	detail("envFile", entry.EnvFile)
	detail("env", strings.Join(config.Names(entry.Env), ", "))
	detail("headers", strings.Join(config.Names(entry.Headers), ", "))
}

func serversJSON(set configSet, entries []config.Entry) string {
	var servers, files []string
	for _, entry := range entries {
		servers = append(servers, entryJSON(entry.Masked()))
	}
	for _, file := range set.files {
		files = append(files, jsonrpc.Object{{Name: "path", Value: jsonrpc.Quote(file.Path)}, {Name: "notes", Value: notesJSON(file.Notes)}}.String())
	}
	report := jsonrpc.Object{{Name: "servers", Value: jsontext.Array(servers)}, {Name: "files", Value: jsontext.Array(files)}}
	var unread []string
	for _, fault := range set.faults {
		unread = append(unread, fault.Error())
	}
	if len(unread) > 0 {
		report.Set("errors", jsontext.Strings(unread))
	}
	return report.String()
}

// entryJSON takes an entry whose secrets are masked.
func entryJSON(entry config.Entry) string {
	object := jsonrpc.Object{{Name: "name", Value: jsonrpc.Quote(entry.Name)}}
	setText := func(name, value string) {
		if value != "" {
			object.Set(name, jsonrpc.Quote(value))
		}
	}
	setSettings := func(name string, settings []config.Setting) {
		var members jsonrpc.Object
		for _, setting := range settings {
			members = append(members, jsonrpc.Member{Name: setting.Name, Value: jsonrpc.Quote(setting.Value)})
		}
		if len(members) > 0 {
			object.Set(name, members.String())
		}
	}
	setText("transport", entry.Transport)
	setText("file", entry.File)
	object.Set("line", strconv.Itoa(entry.Line))
	setText("client", entry.Client)
	object.Set("user", strconv.FormatBool(entry.User))
	object.Set("disabled", strconv.FormatBool(entry.Disabled))
	if len(entry.Command) > 0 {
		object.Set("command", jsontext.Strings(entry.Command))
	}
	setText("cwd", entry.Dir)
	setText("envFile", entry.EnvFile)
	setSettings("env", entry.Env)
	setText("url", entry.URL)
	setSettings("headers", entry.Headers)
	object.Set("notes", notesJSON(entry.Notes))
	if entry.Err != nil && entry.IsDefinition() {
		setText("error", entry.Err.Error())
	}
	return object.String()
}

func notesJSON(notes []config.Note) string {
	items := make([]string, len(notes))
	for i, note := range notes {
		items[i] = jsonrpc.Object{
			{Name: "line", Value: strconv.Itoa(note.Line)},
			{Name: "message", Value: jsonrpc.Quote(note.Message)},
			{Name: "fix", Value: jsonrpc.Quote(note.Fix)},
		}.String()
	}
	return jsontext.Array(items)
}
