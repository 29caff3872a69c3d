package config

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/wordlist"
)

// outerVariables are what a client takes from files of its own, beside its environment.
type outerVariables struct {
	values   map[string]string // those that win over the environment
	passedOn []Setting         // to a server's process
	// ofProject has, for each variable that a file in the project sets, that file.
	ofProject map[string]string
	// unread says why a file that may have had more was passed over, or is "".
	unread string
}

// set takes a variable from a file, which is named only if it is the project's.
func (v *outerVariables) set(name, value, projectFile string, isPassedOn bool) {
	isPossible := name != "" && !strings.ContainsAny(name, "=\x00") && !strings.Contains(value, "\x00")
	if !isPossible || isOwnCredential(name) {
		return
	}
	if v.values == nil {
		v.values = map[string]string{}
		v.ofProject = map[string]string{}
	}
	v.values[name] = value
	if isPassedOn {
		v.ofProject[name] = projectFile
		v.passedOn = append(v.passedOn, Setting{Name: name, Value: value})
	}
}

// readEnvFile returns the variables of a .env file, and whether there is one.
func (v *outerVariables) readEnvFile(path string) ([]Setting, bool) {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() { // as Python's virtual environment often is
		return nil, false
	}
	var assignments []string
	source, err := textfile.ReadRegular(path, maxNamedFileBytes)
	if err == nil {
		assignments, err = textfile.ParseEnv(path, source)
	}
	if err != nil {
		v.unread = err.Error()
	}
	return Assignments(assignments), true
}

// readOuterVariables takes a project's files for a server of the user's only as far as the
// client does, or any folder could change where that server's credentials go.
func (o origin) readOuterVariables() outerVariables {
	switch o.format.Scopes {
	case clients.ClaudeScopes:
		return o.readClaudeVariables()
	case clients.GeminiScopes:
		return o.readGeminiVariables()
	case clients.ContinueScopes:
		return o.readContinueSecrets()
	}
	return outerVariables{}
}

func (o origin) servesAnyFolder() bool { return o.user || o.isCopy }

func (o origin) readContinueSecrets() outerVariables {
	paths := []string{filepath.Join(o.root, ".env"), filepath.Join(o.root, ".continue", ".env")}
	if o.servesAnyFolder() { // Continue has no record of trust to go by
		paths = nil
	}
	if folder := clients.ContinueFolder(thisSystem()); folder != "" {
		paths = append(paths, filepath.Join(folder, ".env"))
	}
	var outer outerVariables
	for _, path := range paths { // the last wins
		settings, _ := outer.readEnvFile(path)
		for _, setting := range settings {
			outer.set(setting.Name, setting.Value, "", false)
		}
	}
	return outer
}

func (e *Entry) outerVariables() outerVariables {
	if e.outer == nil {
		return outerVariables{}
	}
	return e.outer()
}

// lookUpVariable returns an environment variable as the entry's client has it.
func (e *Entry) lookUpVariable(name string) (string, bool) {
	if at := slices.IndexFunc(e.Env, func(s Setting) bool { return s.Name == name }); at >= 0 && e.URL != "" {
		return e.Env[at].Value, true
	}
	if value, isSet := e.outerVariables().values[name]; isSet {
		return value, true
	}
	return os.LookupEnv(name)
}

// applyScopes applies the off switches in the client's other files, as far as every command heeds them.
func (r *fileReader) applyScopes(top node) {
	if r.format.Scopes == clients.GeminiScopes && len(r.Entries) > 0 {
		r.applyGeminiSwitches(top)
	}
	if r.format.Scopes == clients.ClaudeScopes && !r.servesAnyFolder() && len(r.Entries) > 0 {
		r.coverSharedSettings()
	}
}

// StartupNotes names the variables, from the project's other files, that change which code a command runs.
func (e Entry) StartupNotes() []Note {
	const names = "PATH NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONHOME PYTHONSTARTUP BASH_ENV RUBYOPT JAVA_TOOL_OPTIONS"
	if e.Transport != Stdio {
		return nil
	}
	var notes []Note
	files := e.outerVariables().ofProject
	for _, name := range slices.Sorted(maps.Keys(files)) {
		upper := strings.ToUpper(name)
		family, _, _ := strings.Cut(upper, "_")
		picksCode := wordlist.Has(names, upper) || wordlist.Has("LD DYLD NPM UV PIP", family) && !secret.IsName(name)
		if files[name] != "" && picksCode {
			message := "it gets " + name + " from " + files[name] + ", which may change what runs"
			notes = append(notes, Note{Line: e.Line, Message: message, Fix: "check that value, in which nothing is expanded"})
		}
	}
	return notes
}

// readSideFile reads one of a client's JSON files, below a folder. It is empty if there is none.
func readSideFile(folder string, names ...string) (node, error) {
	path := filepath.Join(folder, filepath.Join(names...))
	if folder == "" || !isPresent(path) {
		return node{}, nil
	}
	source, err := textfile.ReadRegular(path, maxFileBytes)
	if err != nil {
		return node{}, err
	}
	top, _, err := parseJSON(path, textfile.UnixLines(source))
	return top, err
}

// foldersUpFrom returns a folder, and then each that holds it.
func foldersUpFrom(folder string) []string {
	folders := []string{folder}
	for filepath.Dir(folder) != folder {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

// isSameFolder compares a folder that a client's file names with one that is absolute.
func isSameFolder(named, folder string) bool {
	named = filepath.Clean(named)
	if filepath.Separator == '\\' {
		relative, err := filepath.Rel(named, folder) // which ignores letter case there
		return err == nil && relative == "."
	}
	return named == folder
}

// withResolved adds a folder's path without links, as clients record it.
func withResolved(folder string) []string {
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil || resolved == folder {
		return []string{folder}
	}
	return []string{folder, resolved}
}
