// Package gather collects the facts that an audit judges: what an entry runs,
// its manifests, the socket table, and how a local server meets a foreign
// Origin. It starts no program.
package gather

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/manifest"
)

// Gatherer collects facts. It is for one goroutine.
type Gatherer struct {
	inputs  map[string]string
	finder  manifest.Finder
	local   []endpoint       // to probe
	ports   []*audit.Address // to look up in the socket table
	headers http.Header
	lines   map[[2]string]int // where a file last defined a name
}

// New returns a Gatherer. inputs answers ${input:ID}, and headers go to each
// local server on top of its entry's.
func New(inputs map[string]string, headers http.Header) *Gatherer {
	g := &Gatherer{inputs: inputs, headers: headers, lines: map[[2]string]int{}}
	g.finder.Here, _ = os.Getwd()       // without it, paths are shown whole
	g.finder.Home, _ = os.UserHomeDir() // without it, a search goes further up
	return g
}

// Home returns the user's home folder, or "".
func (g *Gatherer) Home() string { return g.finder.Home }

// Server returns what files alone tell of an entry. Probe adds the rest.
func (g *Gatherer) Server(entry config.Entry) *audit.Server {
	s := &audit.Server{Entry: entry, Off: entry.Disabled && !entry.SwitchIgnored}
	key := [2]string{entry.File, entry.Name}
	if earlier, repeats := g.lines[key]; repeats && entry.File != "" {
		s.Notes = append(slices.Clip(s.Notes), config.Note{
			Line: entry.Line, Message: fmt.Sprintf("it is also defined on line %d, and clients read only the last", earlier), Fix: "remove one, or rename it",
		})
	}
	if g.lines[key] = entry.Line; entry.Transport != config.Stdio {
		if !s.Off && entry.Err == nil {
			g.locate(s, &audit.Address{Line: entry.URLLine, Transport: entry.Transport, IsGuess: entry.Detect}, entry.URL, entry.Headers)
		}
		return s
	}
	words := make([]string, len(entry.Command))
	for i, word := range entry.Command {
		words[i] = g.showable(entry, word)
	}
	for _, parsed := range launcher.Parse(words) {
		run := audit.Run{Run: parsed}
		if !s.Off && entry.Err == nil {
			g.complete(s, &run)
		}
		s.Runs = append(s.Runs, run)
	}
	return s
}

// expand fills in the variables of one text of an entry. Entry.Launch does all
// or nothing, and one unset token must not hide the rest of the entry.
func (g *Gatherer) expand(entry config.Entry, text string) (value string, isSecret bool, err error) {
	if entry.File == "" || !strings.ContainsAny(text, "${%") {
		return text, false, nil
	}
	const anchor = "=" // so that no value is taken for an empty command, or a path
	entry.Transport, entry.Command, entry.Env, entry.Dir, entry.EnvFile, entry.Err = config.Stdio, []string{anchor}, []config.Setting{{Value: text}}, "", "", nil
	launch, err := entry.Launch(g.inputs)
	if err != nil {
		return text, false, err
	}
	return strings.TrimPrefix(launch.Env[0], anchor), len(launch.Secrets) > 0, nil
}

// showable expands text unless that fails, or would bring a secret into it.
func (g *Gatherer) showable(entry config.Entry, text string) string {
	if value, isSecret, err := g.expand(entry, text); err == nil && !isSecret {
		return value
	}
	return text
}

// path returns where a path leads from folder, or "" if that is not known here.
func (g *Gatherer) path(folder, written string) string {
	if top, rest, _ := strings.Cut(strings.ReplaceAll(written, `\`, "/"), "/"); (top == "~" || top == "$HOME") && g.finder.Home != "" {
		return filepath.Join(g.finder.Home, rest)
	}
	switch {
	case launcher.IsHidden(written):
		return ""
	case launcher.IsAbsolute(written):
		return filepath.Clean(written)
	case folder == "":
		return ""
	}
	return filepath.Join(folder, written)
}

func (g *Gatherer) complete(s *audit.Server, run *audit.Run) {
	root := s.Root
	if s.Client == "Claude Desktop" { // it starts its servers in no fixed folder
		root = ""
	}
	if run.Elsewhere == "" {
		run.Folder = g.path(g.path(root, g.showable(s.Entry, s.Dir)), run.Dir)
	}
	g.addSettings(s, run)
	g.addHolders(s, run)
	if run.Source != nil {
		project := g.project(run)
		run.Project = &project
	}
	if run.Bridge != nil && s.Address == nil {
		g.locateBridge(s, run)
	}
}

func (g *Gatherer) addSettings(s *audit.Server, run *audit.Run) {
	add := func(assignment string, line int) {
		if name, value, assigns := strings.Cut(assignment, "="); assigns {
			run.Settings = append(run.Settings, config.Setting{Name: name, Value: value, Line: line})
		}
	}
	if entry := s.Entry; entry.EnvFile != "" && run.Container == nil {
		entry.Command, entry.Env, entry.Dir = []string{"program"}, nil, ""
		launch, err := entry.Launch(g.inputs)
		if err != nil {
			run.SettingsUnknown = "its envFile cannot be read"
		}
		for _, assignment := range launch.Env {
			add(assignment, entry.Line)
		}
	}
	for _, setting := range s.Env {
		// A container gets only the variables that -e names.
		if run.Container == nil || slices.ContainsFunc(run.Env, func(w launcher.Word) bool { return w.Text == setting.Name }) {
			add(setting.Name+"="+g.showable(s.Entry, setting.Value), setting.Line)
		}
	}
	for _, word := range run.Env {
		add(strings.Replace(word.Text, "=~/", "=$HOME/", 1), s.LineOf(word.Index)) // a shell expands that
	}
	for i, setting := range run.Settings {
		if strings.HasPrefix(setting.Value, "$HOME/") && len(run.Env) > 0 {
			run.Settings[i].Value = g.path("", setting.Value)
		}
	}
}

// addHolders finds the local files that settle a floating package's version.
func (g *Gatherer) addHolders(s *audit.Server, run *audit.Run) {
	if run.Folder == "" || s.User { // a user's server starts in other folders too
		return
	}
	for _, p := range run.Packages {
		holder := p.Lock
		if p.MayBeInstalled {
			holder = filepath.Join("node_modules", p.Name)
		}
		if p.Pin == launcher.Floating && holder != "" && filepath.IsLocal(p.Name) && g.finder.IsAbove(run.Folder, holder) {
			if run.Held == nil {
				run.Held = map[string]string{}
			}
			run.Held[p.Text] = holder
		}
	}
}

func (g *Gatherer) project(run *audit.Run) manifest.Project {
	if run.Elsewhere != "" {
		return manifest.Project{Unknown: "its files are on the other side of " + run.Elsewhere}
	}
	source := *run.Source
	source.Requirements = slices.Clone(source.Requirements)
	paths := []*string{&source.Script, &source.Folder}
	for i := range source.Requirements {
		paths = append(paths, &source.Requirements[i])
	}
	for _, path := range paths {
		switch written := *path; {
		case written == "":
		case path == &source.Folder && run.Folder == "" && source.Script != "" && written == ".":
			source.Folder, source.NoProject = "", true // a script's header needs no working folder
		default:
			if *path = g.path(run.Folder, strings.ReplaceAll(written, `\`, "/")); *path == "" {
				return manifest.Project{Unknown: "where its files are depends on a variable or a working folder that is not known here"}
			}
		}
	}
	return g.finder.Find(source)
}
