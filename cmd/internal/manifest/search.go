package manifest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/versions"
)

const largestManifest = 16 << 20

// search is the work on one Project.
type search struct {
	*Finder
	source       launcher.Source
	project      Project
	dependencies []Dependency
}

func (s *search) run() {
	for _, file := range s.source.Requirements {
		s.readRequirements(file, false)
	}
	script, start := s.source.Script, s.source.Folder
	if start == "" {
		if start = filepath.Dir(script); s.exists(filepath.Join(script, "package.json")) {
			start = script // as in "node ."
		}
	}
	if s.source.Language == launcher.Python && script != "" && !s.readScript(script) {
		return
	}
	switch {
	case s.source.NoProject:
	case s.source.Folder != "" && !s.exists(start):
		s.project.Unknown = "the folder " + s.shown(start) + " does not exist here"
	case s.source.Module != "" && !s.hasModule(start):
		s.project.Unknown = "its Python module is not in " + s.shown(start) + ", and installed packages are not read"
	case slices.ContainsFunc(s.upward(start), s.readFolder):
	case s.source.Lock != "uv.lock": // outside a project, uv installs only what its flags name
		s.project.Unknown = "no " + strings.Join(s.manifestNames(), " or ") + " lists dependencies in or above " + s.shown(start)
	}
}

// readScript looks for a header, and reports whether to look further.
func (s *search) readScript(script string) bool {
	if !s.exists(script) {
		s.project.Unknown = s.shown(script) + " does not exist here"
		return false
	}
	text, isRead := s.load(script)
	header, hasHeader := scriptHeader(text)
	if hasHeader {
		s.project.Script = s.shown(script)
		s.take(script, header, readScriptHeader)
		if s.exists(script + ".lock") {
			s.noteLock(script+".lock", s.source.Lock != "")
		}
	}
	return isRead && !hasHeader
}

func (s *search) hasModule(folder string) bool {
	top, _, _ := strings.Cut(s.source.Module, ".")
	return slices.ContainsFunc([]string{top, top + ".py", filepath.Join("src", top)}, func(name string) bool { return s.exists(filepath.Join(folder, name)) })
}

func (s *search) manifestNames() []string {
	switch s.source.Language {
	case launcher.JavaScript:
		return []string{"package.json"}
	case launcher.Rust:
		return []string{"Cargo.toml"}
	case launcher.Go:
		return []string{"go.mod"}
	}
	if s.source.Installs {
		return []string{"pyproject.toml"}
	}
	return []string{"pyproject.toml", "requirements.txt"}
}

// readFolder reads a folder's manifests, and reports whether they are the project's.
func (s *search) readFolder(folder string) bool {
	files, count := len(s.project.Files), len(s.dependencies)
	for _, name := range s.manifestNames() {
		path := filepath.Join(folder, name)
		switch {
		case !s.exists(path):
		case name == "go.mod": // whose versions never float
			s.project.Files = append(s.project.Files, s.shown(path))
		case name == "requirements.txt":
			s.readRequirements(path, false)
		case name == "package.json":
			s.read(path, readPackageJSON)
		case name == "Cargo.toml":
			s.read(path, readCargo)
			s.inherit(folder)
		default:
			s.read(path, readPyproject)
		}
	}
	// A build may leave a package.json that only names the kind of module.
	isStub := s.source.Language == launcher.JavaScript && len(s.dependencies) == count && slices.Contains([]string{"dist", "build", "lib", "out", "esm", "cjs"}, filepath.Base(folder))
	if len(s.project.Files) == files || isStub && len(s.project.Faults) == 0 {
		s.project.Files = s.project.Files[:files]
		return false
	}
	s.findLock(folder)
	return true
}

// inherit replaces what a Cargo package takes from its workspace.
func (s *search) inherit(folder string) {
	if !slices.ContainsFunc(s.dependencies, func(d Dependency) bool { return d.isInherited }) {
		return
	}
	s.dependencies = slices.DeleteFunc(s.dependencies, func(d Dependency) bool { return d.isInherited })
	if root := s.workspaceOf(folder); root == "" {
		s.project.Unknown = "the Cargo workspace of " + s.shown(folder) + " is not found"
	} else if root != folder {
		s.read(filepath.Join(root, "Cargo.toml"), readCargo)
	}
}

// workspaceOf returns the folder of the uv or Cargo workspace around folder, or "".
func (s *search) workspaceOf(folder string) string {
	name, heading := "pyproject.toml", "[tool.uv.workspace"
	if s.source.Language == launcher.Rust {
		name, heading = "Cargo.toml", "[workspace"
	}
	for _, candidate := range s.upward(folder) {
		if path := filepath.Join(candidate, name); s.exists(path) {
			if text, _ := s.load(path); strings.Contains(text, heading) {
				return candidate
			}
		}
	}
	return ""
}

func (s *search) findLock(folder string) {
	if name := s.source.Lock; name != "" {
		home := folder
		if !s.exists(filepath.Join(folder, name)) && s.source.Language != launcher.JavaScript {
			home = s.workspaceOf(folder)
		}
		if path := filepath.Join(home, name); home != "" && s.exists(path) {
			s.noteLock(path, true)
			return
		}
	}
	names := map[launcher.Language]string{
		launcher.Python:     "uv.lock poetry.lock pdm.lock",
		launcher.JavaScript: "package-lock.json pnpm-lock.yaml yarn.lock bun.lock",
		launcher.Rust:       "Cargo.lock",
	}
	for name := range strings.FieldsSeq(names[s.source.Language]) {
		if path := filepath.Join(folder, name); s.exists(path) {
			s.noteLock(path, false)
			return
		}
	}
}

func (s *search) noteLock(path string, isObeyed bool) {
	if isObeyed && !s.source.Upgrades {
		s.project.Lock = s.shown(path)
	} else {
		s.project.IdleLock = s.shown(path)
	}
}

// load returns a file's text, or records why it cannot.
func (s *search) load(path string) (text string, isRead bool) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() { // reading a pipe might never end
		err = &textfile.Error{Cause: "not a regular file"}
	} else if err == nil {
		text, err = textfile.Read(path, largestManifest)
	}
	if err != nil {
		s.fail(path, err)
	}
	return textfile.UnixLines(text), err == nil
}

func (s *search) fail(path string, err error) {
	fault, isFault := err.(*textfile.Error) //nolint:errorlint // none is wrapped
	if !isFault {
		fault = textfile.SystemError(path, err)
	}
	fault.File = s.shown(path)
	s.project.Faults, s.project.Unknown = append(s.project.Faults, fault), fault.File+" cannot be read"
}

// parser reads one kind of manifest. file is for its results and errors.
type parser func(file, text string) (contents, error)

func (s *search) read(path string, parse parser) {
	if text, isRead := s.load(path); isRead {
		s.take(path, text, parse)
	} else {
		s.project.Files = append(s.project.Files, s.shown(path))
	}
}

func (s *search) take(path, text string, parse parser) {
	s.project.Files = append(s.project.Files, s.shown(path))
	found, err := parse(s.shown(path), text)
	if err != nil {
		s.fail(path, err)
	} else if s.dependencies = append(s.dependencies, found.dependencies...); found.unknown != "" {
		s.project.Unknown = found.unknown
	}
}

// finish picks out the SDKs. One that another line bounds is bounded.
func (s *search) finish() Project {
	narrowest := map[string]versions.Reach{}
	for _, d := range s.dependencies {
		if d.Always {
			narrowest[d.Name] = max(narrowest[d.Name], d.Range.Reach)
		}
	}
	for _, d := range s.dependencies {
		if narrowest[d.Name] > max(d.Range.Reach, versions.Open) {
			d.Range = versions.Range{Reach: narrowest[d.Name]}
		}
		if d.isConstraint {
			continue
		}
		if s.project.Floats = s.project.Floats || d.Range.Reach != versions.Exact; isSDK(s.source.Language, d.Name) {
			s.project.SDKs = append(s.project.SDKs, d)
		}
	}
	return s.project
}

func isSDK(language launcher.Language, name string) bool {
	switch language {
	case launcher.Python:
		return name == "mcp" || name == "fastmcp"
	case launcher.Rust:
		return name == "rmcp"
	}
	part, isOfficial := strings.CutPrefix(name, "@modelcontextprotocol/")
	return name == "fastmcp" || isOfficial && slices.Contains([]string{"sdk", "server", "client", "core", "node", "express", "hono", "fastify"}, part)
}
