// Package gather collects the facts that an audit judges: what an entry runs,
// its manifests, the socket table, and how a local server answers a foreign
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
	// SendsVariables lets the origin probe send what a config's variables and files stand
	// for. The config chooses the port, so without it nothing but its own text is sent.
	SendsVariables bool

	inputs  map[string]string
	finder  manifest.Finder
	local   []endpoint       // to probe
	ports   []*audit.Address // to look up in the socket table
	headers http.Header
	lines   map[nameInFile]int // where a file last defined a name
}

type nameInFile struct{ file, name string }

// New returns a Gatherer. inputs answers ${input:ID}, and headers go to each
// local server on top of its entry's.
func New(inputs map[string]string, headers http.Header) *Gatherer {
	g := &Gatherer{inputs: inputs, headers: headers, lines: map[nameInFile]int{}}
	g.finder.Here, _ = os.Getwd()       // without it, paths are shown whole
	g.finder.Home, _ = os.UserHomeDir() // without it, a search goes further up
	return g
}

// Home returns the user's home folder, or "".
func (g *Gatherer) Home() string { return g.finder.Home }

// Server returns what files alone tell of an entry. Probe adds the rest.
func (g *Gatherer) Server(entry config.Entry) *audit.Server {
	s := &audit.Server{Entry: entry, Off: entry.IsOff()}
	g.noteRedefinition(s)
	isStarted := !s.Off && entry.Err == nil
	if entry.Transport != config.Stdio {
		if isStarted {
			s.Address = &audit.Address{Line: entry.URLLine, Transport: entry.Transport, IsGuess: entry.Detect}
			g.locate(s, entry.URL, entry.Headers)
		}
		return s
	}
	words := make([]string, len(entry.Command))
	for i, word := range entry.Command {
		words[i] = g.shown(entry, word)
	}
	for _, parsed := range launcher.ParseSure(words) {
		run := audit.Run{Run: parsed}
		if isStarted {
			g.complete(s, &run)
		}
		s.Runs = append(s.Runs, run)
	}
	g.addPins(s)
	return s
}

// noteRedefinition notes a name that its file has defined before.
func (g *Gatherer) noteRedefinition(s *audit.Server) {
	key := nameInFile{file: s.File, name: s.Name}
	if earlier, repeats := g.lines[key]; repeats && s.File != "" {
		s.Notes = append(slices.Clip(s.Notes), config.Note{
			Line:    s.Line,
			Message: fmt.Sprintf("it is also defined on line %d, and clients read only the last", earlier),
			Fix:     "remove one, or rename it",
		})
	}
	g.lines[key] = s.Line
}

// path returns where a path leads from folder, or "" if that is not known here.
func (g *Gatherer) path(folder, written string) string {
	top, rest, _ := strings.Cut(strings.ReplaceAll(written, `\`, "/"), "/")
	if (top == "~" || top == "$HOME") && g.finder.Home != "" {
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

// complete adds what the file system and the environment tell of a run.
func (g *Gatherer) complete(s *audit.Server, run *audit.Run) {
	root := s.Root
	if s.Format().StartsInAnyFolder {
		root = ""
	}
	if run.Elsewhere == "" {
		dir := g.path(root, g.shown(s.Entry, s.Dir))
		run.Folder = g.path(dir, run.Dir)
	}
	g.addValues(s, run)
	g.addSettings(s, run)
	g.addVersionFiles(s, run)
	if run.Source != nil {
		project := g.project(run)
		run.Project = &project
	}
	if run.Bridge != nil && s.Address == nil {
		g.locateBridge(s)
	}
}

// addVersionFiles finds the local files that fix the version of an unpinned package.
func (g *Gatherer) addVersionFiles(s *audit.Server, run *audit.Run) {
	if run.Folder == "" || s.User { // a user's server starts in other folders too
		return
	}
	for _, p := range run.Packages {
		versionFile := p.Lock
		if p.MayBeInstalled {
			versionFile = filepath.Join("node_modules", p.Name)
		}
		if p.Pin != launcher.Floating || versionFile == "" || !filepath.IsLocal(p.Name) {
			continue
		}
		if g.finder.IsAbove(run.Folder, versionFile) {
			if run.VersionFiles == nil {
				run.VersionFiles = map[string]string{}
			}
			run.VersionFiles[p.Text] = versionFile
		}
	}
}

func (g *Gatherer) project(run *audit.Run) manifest.Project {
	if run.Elsewhere != "" {
		return manifest.Project{Unknown: "its files are on the other side of " + run.Elsewhere}
	}
	source := *run.Source
	if source.Script != "" && source.Folder == "." && run.Folder == "" {
		// A script's header needs no working folder.
		source.Folder = ""
		source.NoProject = true
	}
	source.Requirements = slices.Clone(source.Requirements)
	paths := []*string{&source.Script, &source.Folder}
	for i := range source.Requirements {
		paths = append(paths, &source.Requirements[i])
	}
	for _, path := range paths {
		if *path == "" {
			continue
		}
		*path = g.path(run.Folder, strings.ReplaceAll(*path, `\`, "/"))
		if *path == "" {
			const reason = "where its files are depends on a variable or a working folder that is not known here"
			return manifest.Project{Unknown: reason}
		}
	}
	return g.finder.Find(source)
}
