package present

import (
	"encoding/json"
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/jsonrpc"
)

// Servers prints the servers of config files. readErrs has an error for each
// file that could not be read.
func (p *Printer) Servers(files []config.File, readErrs []error) error {
	var entries []config.Entry
	for _, file := range files {
		entries = append(entries, file.Entries...)
	}
	entries = sortedByName(entries)
	switch {
	case p.options.WantsJSON():
		return p.JSON(serversReport(entries, files, readErrs), Escaped)
	case p.options.Names:
		for _, entry := range slices.CompactFunc(entries, func(a, b config.Entry) bool { return a.Name == b.Name }) {
			p.out.Println(render.Line(entry.Name))
		}
	case len(files)+len(readErrs) == 0:
		p.out.Println("no config file in this folder or in your home; name one with --config FILE")
	default:
		p.configFiles(files, nameColumns(entries))
		p.out.Println(render.Count(len(entries), "server"), " in ", render.Count(len(files), "file"))
	}
	return nil
}

func sortedByName(entries []config.Entry) []config.Entry {
	return sorting.Copy(entries, func(a, b config.Entry) int {
		return strings.Compare(a.Name, b.Name)
	})
}

func nameColumns(entries []config.Entry) int {
	const maxColumns = 32
	columns := 0
	for _, entry := range entries {
		columns = max(columns, render.Width(render.Line(entry.Name)))
	}
	return min(columns, maxColumns)
}

func (p *Printer) configFiles(files []config.File, nameColumns int) {
	var empty []string
	for _, file := range files {
		if len(file.Entries) == 0 {
			empty = append(empty, render.Line(file.Path))
			continue
		}
		client := ""
		if name := file.Entries[0].Client; name != "" {
			client = " (" + name + ")"
		}
		p.out.Println(p.out.Style.Bold(render.Line(file.Path)), p.out.Style.Dim(client))
		for _, entry := range sortedByName(file.Entries) {
			p.configEntry(entry.Masked(secret.Shown), nameColumns)
		}
		p.out.Println()
	}
	if len(empty) > 0 {
		p.out.Println(p.out.Style.Dim("no servers in " + strings.Join(empty, ", ")))
	}
}

func (p *Printer) configEntry(entry config.Entry, nameColumns int) {
	const gap, transportColumns = "  ", len(config.Stdio)
	style := p.out.Style
	columns := []string{
		"",
		style.Cyan(render.Pad(render.Line(entry.Name), nameColumns)),
		render.Pad(entry.Transport, transportColumns),
	}
	if launch := entry.URL + render.ShellWords(entry.Command); launch != "" {
		columns = append(columns, render.Line(launch))
	}
	if entry.IsOff() {
		columns = append(columns, style.Yellow("[off]"))
	} else if entry.Disabled {
		columns = append(columns, style.Yellow("[on: the switch is ignored]"))
	}
	if entry.Err != nil && entry.IsDefinition() {
		columns = append(columns, style.Red("[unusable]"))
	}
	p.out.Println(strings.Join(columns, gap))

	margin := strings.Repeat(" ", 3*len(gap)+nameColumns+transportColumns)
	detail := func(label, text string) {
		if text != "" {
			p.out.Println(margin, style.Dim(label+": "+render.Line(text)))
		}
	}
	detail("cwd", entry.Dir)
	detail("envFile", entry.EnvFile)
	detail("env", strings.Join(config.Names(entry.Env), ", "))
	detail("headers", strings.Join(config.Names(entry.Headers), ", "))
}

type serversJSON struct {
	Servers []entryJSON `json:"servers"`
	Files   []fileJSON  `json:"files"`
	Errors  []string    `json:"errors,omitempty"`
}

type entryJSON struct {
	Name      string          `json:"name"`
	Transport string          `json:"transport,omitempty"`
	File      string          `json:"file,omitempty"`
	Line      int             `json:"line"`
	Client    string          `json:"client,omitempty"`
	User      bool            `json:"user"`
	Disabled  bool            `json:"disabled"`
	Command   []string        `json:"command,omitempty"`
	Dir       string          `json:"cwd,omitempty"`
	EnvFile   string          `json:"envFile,omitempty"`
	Env       json.RawMessage `json:"env,omitempty"`
	URL       string          `json:"url,omitempty"`
	Headers   json.RawMessage `json:"headers,omitempty"`
	Notes     []noteJSON      `json:"notes"`
	Error     string          `json:"error,omitempty"`
}

type fileJSON struct {
	Path  string     `json:"path"`
	Notes []noteJSON `json:"notes"`
}

type noteJSON struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

func serversReport(entries []config.Entry, files []config.File, readErrs []error) string {
	report := serversJSON{Servers: []entryJSON{}, Files: []fileJSON{}}
	for _, entry := range entries {
		report.Servers = append(report.Servers, newEntryJSON(entry))
	}
	for _, file := range files {
		report.Files = append(report.Files, fileJSON{Path: file.Path, Notes: newNotesJSON(file.Notes)})
	}
	for _, err := range readErrs {
		report.Errors = append(report.Errors, err.Error())
	}
	return jsontext.Marshal(report)
}

func newEntryJSON(entry config.Entry) entryJSON {
	entry = entry.Masked(secret.Shown)
	object := entryJSON{
		Name:      entry.Name,
		Transport: entry.Transport,
		File:      entry.File,
		Line:      entry.Line,
		Client:    entry.Client,
		User:      entry.User,
		Disabled:  entry.Disabled,
		Command:   entry.Command,
		Dir:       entry.Dir,
		EnvFile:   entry.EnvFile,
		Env:       settingsJSON(entry.Env),
		URL:       entry.URL,
		Headers:   settingsJSON(entry.Headers),
		Notes:     newNotesJSON(entry.Notes),
	}
	if entry.Err != nil && entry.IsDefinition() {
		object.Error = entry.Err.Error()
	}
	return object
}

// settingsJSON keeps the file's order, which a map would lose.
func settingsJSON(settings []config.Setting) json.RawMessage {
	if len(settings) == 0 {
		return nil
	}
	var members jsonrpc.Object
	for _, setting := range settings {
		members = append(members, jsonrpc.Member{Name: setting.Name, Value: jsonrpc.Quote(setting.Value)})
	}
	return json.RawMessage(members.String())
}

func newNotesJSON(notes []config.Note) []noteJSON {
	objects := make([]noteJSON, len(notes))
	for i, note := range notes {
		objects[i] = noteJSON{Line: note.Line, Message: note.Message, Fix: note.Fix}
	}
	return objects
}
