package manifest

import (
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/versions"
)

const maxManifestBytes = 16 << 20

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
	if s.source.Language == launcher.Python && s.source.Script != "" {
		if needsProject := s.readScript(s.source.Script); !needsProject {
			return
		}
	}
	if !s.source.NoProject {
		s.readProject(s.startFolder())
	}
}

func (s *search) startFolder() string {
	switch {
	case s.source.Folder != "":
		return s.source.Folder
	case s.exists(filepath.Join(s.source.Script, "package.json")): // as in "node ."
		return s.source.Script
	}
	return filepath.Dir(s.source.Script)
}

// readProject reads the nearest manifests in or above start.
func (s *search) readProject(start string) {
	if s.source.Folder != "" && !s.exists(start) {
		s.project.Unknown = "the folder " + s.shown(start) + " does not exist here"
		return
	}
	if s.source.Module != "" && !s.hasModule(start) {
		s.project.Unknown = "its Python module is not in " + s.shown(start) + ", and installed packages are not read"
		return
	}
	for _, folder := range s.upward(start) {
		if isProject := s.readFolder(folder); isProject {
			return
		}
	}
	if s.source.Lock != "uv.lock" { // outside a project, uv installs only what its flags name
		names := strings.Join(s.manifestNames(), " or ")
		s.project.Unknown = "no " + names + " lists dependencies in or above " + s.shown(start)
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
		s.parse(script, header, readScriptHeader)
		if s.exists(script + ".lock") {
			s.noteLock(script+".lock", s.source.Lock != "")
		}
	}
	return isRead && !hasHeader
}

func (s *search) hasModule(folder string) bool {
	top, _, _ := strings.Cut(s.source.Module, ".")
	candidates := []string{top, top + ".py", filepath.Join("src", top)}
	return slices.ContainsFunc(candidates, func(name string) bool {
		return s.exists(filepath.Join(folder, name))
	})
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

// buildFolders are the usual names of a JavaScript build's output folder.
var buildFolders = []string{"dist", "build", "lib", "out", "esm", "cjs"}

// readFolder reads a folder's manifests, and reports whether they are the project's.
func (s *search) readFolder(folder string) bool {
	filesBefore, dependenciesBefore := len(s.project.Files), len(s.dependencies)
	for _, name := range s.manifestNames() {
		path := filepath.Join(folder, name)
		switch {
		case !s.exists(path):
		case name == "go.mod": // its versions are always exact
			s.project.Files = append(s.project.Files, s.shown(path))
		case name == "requirements.txt":
			s.readRequirements(path, false)
		case name == "package.json":
			s.read(path, readPackageJSON)
		case name == "Cargo.toml":
			s.read(path, readCargo)
			s.inheritFromWorkspace(folder)
		default:
			s.read(path, readPyproject)
		}
	}
	// A build may leave a package.json that only names the kind of module.
	isBuildOutput := s.source.Language == launcher.JavaScript && slices.Contains(buildFolders, filepath.Base(folder))
	isStub := isBuildOutput && len(s.dependencies) == dependenciesBefore && len(s.project.FileErrors) == 0
	if isStub || len(s.project.Files) == filesBefore {
		s.project.Files = s.project.Files[:filesBefore]
		return false
	}
	s.findLock(folder)
	return true
}

// inheritFromWorkspace replaces what a Cargo package takes from its workspace.
func (s *search) inheritFromWorkspace(folder string) {
	isInherited := func(d Dependency) bool { return d.isInherited }
	if !slices.ContainsFunc(s.dependencies, isInherited) {
		return
	}
	s.dependencies = slices.DeleteFunc(s.dependencies, isInherited)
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

// findLock looks for the lock that the launcher obeys, and else for any other.
func (s *search) findLock(folder string) {
	if name := s.source.Lock; name != "" {
		lockFolder := folder
		if !s.exists(filepath.Join(folder, name)) && s.source.Language != launcher.JavaScript {
			lockFolder = s.workspaceOf(folder)
		}
		path := filepath.Join(lockFolder, name)
		if lockFolder != "" && s.exists(path) {
			s.noteLock(path, true)
			return
		}
	}
	for _, name := range lockNames(s.source.Language) {
		if path := filepath.Join(folder, name); s.exists(path) {
			s.noteLock(path, false)
			return
		}
	}
}

func lockNames(language launcher.Language) []string {
	switch language {
	case launcher.Python:
		return []string{"uv.lock", "poetry.lock", "pdm.lock"}
	case launcher.JavaScript:
		return []string{"package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"}
	case launcher.Rust:
		return []string{"Cargo.lock"}
	}
	return nil
}

func (s *search) noteLock(path string, isObeyed bool) {
	if isObeyed && !s.source.Upgrades {
		s.project.Lock = s.shown(path)
	} else {
		s.project.UnusedLock = s.shown(path)
	}
}

// load returns a file's text, or records why it cannot.
func (s *search) load(path string) (text string, isRead bool) {
	text, err := textfile.ReadRegular(path, maxManifestBytes)
	if err != nil {
		s.fail(path, err)
	}
	return textfile.UnixLines(text), err == nil
}

func (s *search) fail(path string, err error) {
	fileErr, ok := err.(*textfile.Error) //nolint:errorlint // none is wrapped
	if !ok {
		fileErr = textfile.SystemError(path, err)
	}
	fileErr.File = s.shown(path)
	s.project.FileErrors = append(s.project.FileErrors, fileErr)
	s.project.Unknown = fileErr.File + " cannot be read"
}

// parser reads one kind of manifest. file is for its results and errors.
type parser func(file, text string) (contents, error)

func (s *search) read(path string, parse parser) {
	if text, isRead := s.load(path); isRead {
		s.parse(path, text, parse)
	} else {
		s.project.Files = append(s.project.Files, s.shown(path))
	}
}

func (s *search) parse(path, text string, parse parser) {
	s.project.Files = append(s.project.Files, s.shown(path))
	found, err := parse(s.shown(path), text)
	if err != nil {
		s.fail(path, err)
		return
	}
	s.dependencies = append(s.dependencies, found.dependencies...)
	if found.unknown != "" {
		s.project.Unknown = found.unknown
	}
}

// finish picks out the SDKs. A bound on any line holds for every line that names the package.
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
		if d.Range.Reach != versions.Exact {
			s.project.HasUnpinned = true
		}
		if isSDK(s.source.Language, d.Name) {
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
	sdkParts := []string{"sdk", "server", "client", "core", "node", "express", "hono", "fastify"}
	return name == "fastmcp" || isOfficial && slices.Contains(sdkParts, part)
}
