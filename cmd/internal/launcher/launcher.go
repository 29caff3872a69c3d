// Package launcher reads a server's command line: through its wrappers, to the
// packages that it fetches and the local code that it runs. It looks at no file.
package launcher

import (
	"path"
	"slices"
	"strings"

	"mcpcall/cmd/internal/shellwords"
	"mcpcall/cmd/internal/wordlist"
)

// Word is one word of a command line.
type Word struct {
	Text  string
	Index int // of the word given to Parse that holds it, since a script holds many
}

// Run is one program that a command line ends up starting.
type Run struct {
	Launcher string // such as "npx" or "uv run"; else the program's name
	Index    int    // of the word that names it
	Program  string // as that word spells it
	Module   string // of python -m
	Tool     string // the program in Source's project that "pnpm exec" or "uv run" may start
	// IsLauncher is false for a program that is taken to be the server itself.
	IsLauncher bool
	Packages   []Package
	Source     *Source // set if it runs local code
	Args       []Word  // the server's own
	// Unknown says why mcpcall cannot tell what it runs.
	Unknown string
	// Candidates stand in place of Packages, if whether it runs depends on a flag that mcpcall does not know.
	Candidates []Package
	// AlwaysFloats is set with them if, however such flags are read, some candidate has no fixed version.
	AlwaysFloats bool

	Env       []Word // NAME=VALUE, as wrappers set it
	Dir       string // where wrappers and flags move to; "" is where it started
	Elsewhere string // "wsl" or "ssh", whose files and ports are not this system's

	Container *Container
	Bridge    *Bridge

	flags   flags // the launcher's own, where it fetches from a registry
	guesses *guesses
	isEmpty bool // the launcher is given nothing to run
}

// Pin says whether a package can change by itself.
type Pin int

// The values of Package.Pin.
const (
	Hidden Pin = iota // behind a variable or a substitution
	Floating
	Pinned
)

// Package is something that a launcher fetches.
type Package struct {
	Word
	Name string // without its version; "" for a URL
	Pin  Pin
	// Form is how to pin it, with a word in capitals for what must be looked up.
	Form string
	// Lookup says where to find that, if a command can tell.
	Lookup string
	// PrefersInstalled is set where the launcher takes a copy in node_modules that fits,
	// and MayBeInstalled where any copy does.
	PrefersInstalled, MayBeInstalled bool
	// Lock is the name of a lock file in the working folder that would pin it.
	Lock string

	// Registry is where its releases are listed, or "" for an image, a URL or a file.
	Registry Registry
	// Version is the version, range or tag as it is written, or "".
	Version string
	// IsConstraint is set for an upper bound on a dependency, as in --with "mcp<2".
	IsConstraint bool
	// The package is pinned by writing a version between these two.
	before, after string
}

// Floats reports whether the package is known to have no fixed version.
func (p Package) Floats() bool { return p.Pin == Floating }

// Language is the kind of manifest that local code has.
type Language string

// The languages.
const (
	Python     Language = "Python"
	JavaScript Language = "JavaScript"
	Rust       Language = "Rust"
	Go         Language = "Go"
)

// Source is local code that a launcher runs. Its paths start from Run.Dir.
type Source struct {
	Language Language
	Script   string // the file that is run, if one is
	Folder   string // where the search for a manifest starts; "" is the script's folder
	Module   string // of python -m, which may be an installed one
	// Requirements are the files of --with-requirements.
	Requirements []string
	// Installs is set if the launcher installs dependencies itself. It then
	// reads only a script's header or pyproject.toml.
	Installs  bool
	NoProject bool
	// Lock is the name of the lock file that the launcher obeys, if any.
	Lock string
	// Upgrades is set if a flag makes the launcher pass over its lock.
	Upgrades bool
}

// scope is what the wrappers so far have set up.
type scope struct {
	env       []Word
	dir       string
	elsewhere string
	depth     int
	guesses   *guesses
}

// maxWrappers bounds the work on a command line that wraps itself over and over.
const maxWrappers = 16

func (s scope) parse(words []Word) []Run {
	if len(words) == 0 {
		return nil
	}
	program, args := words[0], words[1:]
	name := shellwords.ProgramName(program.Text)
	run := Run{Launcher: name, Index: program.Index, Env: s.env, Dir: s.dir, Elsewhere: s.elsewhere}
	run.Program = program.Text
	run.guesses = s.guesses
	s.depth++
	if s.depth > maxWrappers {
		run.Unknown = "its command has too many wrappers"
		return []Run{run}
	}
	if runs, unwrapped := s.unwrap(name, args); unwrapped {
		return runs
	}
	if read := readerOf(name); read != nil {
		run.IsLauncher = true
		if script := read(&run, args); script != nil {
			s.dir = run.Dir
			return s.parseScript(*script, shellwords.POSIX)
		}
		run.useVirtualEnvironment(program.Text)
	} else if wrapped := commandAfterDashes(args); wrapped != nil {
		return s.parse(wrapped)
	} else {
		run.readProgram(program, args)
	}
	run.findBridge()
	return []Run{run}
}

// commandAfterDashes returns the known command that an unknown wrapper runs,
// as in "op run -- npx ...", or nil.
func commandAfterDashes(args []Word) []Word {
	dash := indexOf(args, "--")
	if dash < 0 || dash+1 == len(args) || !isKnown(args[dash+1].Text) {
		return nil
	}
	return args[dash+1:]
}

// reader fills in a Run from a launcher's arguments. It returns a script if
// running that is all that the launcher does.
type reader func(run *Run, args []Word) (script *Word)

func readerOf(name string) reader {
	switch name {
	case "npx":
		return (*Run).readNpx
	case "npm", "pnpm", "yarn", "bun":
		return (*Run).readPackageManager
	case "bunx", "pnpx":
		return (*Run).readDlx
	case "node", "tsx", "ts-node":
		return (*Run).readNode
	case "deno":
		return (*Run).readDeno
	case "uv", "uvx":
		return (*Run).readUV
	case "pipx":
		return (*Run).readPipx
	case "poetry", "pdm", "pipenv":
		return (*Run).readPythonProject
	case "mcp", "fastmcp":
		return (*Run).readPythonRunner
	case "docker", "podman":
		return (*Run).readDocker
	case "go":
		return (*Run).readGo
	case "cargo":
		return (*Run).readCargo
	}
	if isPython(name) {
		return (*Run).readPython
	}
	return nil
}

func isKnown(program string) bool {
	name := shellwords.ProgramName(program)
	return readerOf(name) != nil || isWrapper(name)
}

// readProgram reads a program that is not a launcher. Its path may still show
// which folder it was built in.
func (r *Run) readProgram(program Word, args []Word) {
	r.Args = args
	file := slashes(program.Text)
	project, _, isBuilt := strings.Cut("/"+file, "/target/")
	environment := projectOfVirtualEnvironment(file)
	switch {
	case path.Ext(file) == ".py":
		r.Source = &Source{Language: Python, Script: program.Text}
	case isJavaScript(file):
		r.Source = &Source{Language: JavaScript, Script: program.Text}
	case environment != "":
		r.Source = &Source{Language: Python, Folder: environment}
	case isBuilt && wordlist.Has("debug release", path.Base(path.Dir(file))):
		folder := path.Clean(strings.TrimPrefix(project+"/.", "/"))
		r.Source = &Source{Language: Rust, Folder: folder}
	default:
		r.Unknown = "its program is no launcher that mcpcall knows, so what it runs is not seen"
	}
}

func slashes(text string) string { return strings.ReplaceAll(text, `\`, "/") }

// IsAbsolute reports whether a path is absolute on Unix or on Windows.
func IsAbsolute(text string) bool {
	text = slashes(text)
	return strings.HasPrefix(text, "/") || strings.Index(text, ":/") == 1
}

func isPath(text string) bool {
	isRelative := text == "." || text == ".." || hasPrefix(slashes(text), "./", "../", "~/")
	return isRelative || IsAbsolute(text)
}

// Within returns next as seen from folder.
func Within(folder, next string) string {
	if folder == "" || IsAbsolute(next) || strings.HasPrefix(next, "~") {
		return next
	}
	return strings.TrimRight(folder, `/\`) + "/" + next
}

// IsHidden reports whether a variable or a substitution is left in text.
func IsHidden(text string) bool {
	_, afterPercent, _ := strings.Cut(text, "%")
	name, _, closed := strings.Cut(afterPercent, "%")
	isWindowsVariable := closed && len(name) > 2 && wordlist.IsVariable(name) && !strings.Contains(text, "://")
	isShellExpansion := strings.ContainsAny(text, "$`")
	isConfigReference := strings.Contains(text, "{env:") || strings.Contains(text, "{file:")
	return isWindowsVariable || isShellExpansion || isConfigReference
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// add records a package as pinned, floating, or hidden behind a variable.
func (r *Run) add(p Package, isPinned bool) {
	switch {
	case isPinned:
		p.Pin = Pinned
	case IsHidden(p.Text):
		p.Pin = Hidden
	default:
		p.Pin = Floating
	}
	r.Packages = append(r.Packages, p)
}

// markEmpty records that the launcher's command line names nothing to run.
func (r *Run) markEmpty() {
	r.markUnknown()
	r.isEmpty = true
}

// markUnknown records that the launcher runs something that mcpcall cannot follow.
func (r *Run) markUnknown() {
	r.Unknown = "mcpcall cannot tell what this " + r.Launcher + " command runs"
}
