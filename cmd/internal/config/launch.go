package config

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/variable"
)

// Launch is an entry with its variables expanded and its envFile read.
type Launch struct {
	Command   []string
	Env       []string // NAME=VALUE, on top of what is inherited
	Ambient   []string // NAME=VALUE that the client adds to its own environment
	Inherited []string // NAME=VALUE that the client passes on, even in a clean environment
	Unset     []string // the names that are not inherited
	Dir       string

	URL     string
	Headers []Setting
	OAuth   OAuth
	// OAuthErr says why OAuth cannot be used, which matters only to a login.
	OAuthErr *textfile.Error

	// Secrets are the secret-looking values that variables stood for. They are
	// set even if Launch fails.
	Secrets []string
}

// Launch returns how to reach the server now. inputs holds the answers to
// ${input:ID}. The error is a *textfile.Error.
func (e Entry) Launch(inputs map[string]string) (Launch, error) {
	if e.Err != nil {
		return Launch{}, e.Err
	}
	if e.onCommandLine {
		return Launch{Command: e.Command, Dir: e.Dir, URL: e.URL}, nil
	}
	x := expander{entry: &e, answers: inputs}
	var launch Launch
	if e.Transport == Stdio {
		launch = x.local()
	} else {
		launch = x.remote()
	}
	if x.err != nil {
		return Launch{Secrets: x.secrets}, x.err
	}
	launch.Secrets = x.secrets
	return launch, nil
}

// expander fills in one entry's variables, and keeps the first failure.
type expander struct {
	entry       *Entry
	answers     map[string]string
	inEnvFile   map[string]bool // by name
	skipsFiles  bool            // {file:path} is left empty
	skipped     []string        // the paths of those files
	secrets     []string
	spent       int // bytes that variables and files have brought in
	isPastLimit bool
	err         error
}

func (x *expander) local() Launch {
	launch := Launch{Unset: x.entry.unset}
	launch.Dir = x.workingDir()
	launch.Ambient = x.ambient()
	launch.Inherited = x.inherited()
	launch.Env = x.env()
	launch.Command = x.command() // after env, which reads the envFile
	return launch
}

func (x *expander) workingDir() string {
	e := x.entry
	dir := within(e.Root, x.value(e.Dir, e.Line, inPath))
	if e.Dir == "" {
		return dir
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		x.fail(e.Line, "its cwd, "+dir+", is no folder", "a relative cwd starts from "+e.Root)
	}
	return dir
}

func (x *expander) ambient() []string {
	var assignments []string
	for _, setting := range x.entry.outerVariables().passedOn {
		if x.spend(len(setting.Value), x.entry.Line) {
			assignments = append(assignments, setting.Name+"="+setting.Value)
			x.secrets = append(x.secrets, secret.Values(secret.Audited.InSetting(setting.Name, setting.Value))...)
		}
	}
	return assignments
}

func (x *expander) inherited() []string {
	var assignments []string
	for _, name := range []string{x.entry.Format().ProjectDirVariable, x.entry.Format().PluginRootVariable} {
		if name != "" {
			assignments = append(assignments, name+"="+x.entry.Root)
		}
	}
	for _, name := range x.entry.forwarded {
		if x.refusesOwnCredential(name, x.entry.Line) {
			continue
		}
		if value, isSet := os.LookupEnv(name); isSet && x.spend(len(value), x.entry.Line) {
			assignments = append(assignments, name+"="+value)
		}
	}
	return assignments
}

// env returns the variables of the envFile, and then the entry's own.
func (x *expander) env() []string {
	e := x.entry
	assignments := x.envFile()
	for _, setting := range e.Env {
		value := x.value(setting.Value, setting.Line, inValue)
		if setting.Name == "PATH" && e.Format().AppendsPath && os.Getenv("PATH") != "" {
			value = os.Getenv("PATH") + string(os.PathListSeparator) + value
		}
		assignments = append(assignments, setting.Name+"="+value)
	}
	return assignments
}

// envFile returns the variables of the envFile, less those that the entry removes.
func (x *expander) envFile() []string {
	const what = "its envFile"
	e := x.entry
	path := x.value(e.EnvFile, e.Line, inPath)
	if path == "" {
		return nil
	}
	path = within(e.Root, path)
	text, _ := x.read(path, what, e.Line)
	assignments, err := textfile.ParseEnv(path, text)
	if err != nil {
		x.failWithFileError(e.Line, what, err)
	}
	isUnset := setOf(e.unset)
	x.inEnvFile = map[string]bool{}
	return slices.DeleteFunc(assignments, func(assignment string) bool {
		name, _, _ := strings.Cut(assignment, "=")
		x.inEnvFile[name] = true
		return isUnset[name]
	})
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func (x *expander) command() []string {
	e := x.entry
	var words []string
	for i, word := range e.Command {
		line := e.Line
		if i < len(e.CommandLines) {
			line = e.CommandLines[i]
		}
		words = append(words, x.value(word, line, e.placeOfWord(i)))
	}
	if len(words) == 0 || words[0] == "" {
		x.fail(e.Line, "its command is empty once expanded", "set the variable that names the program")
	}
	return words
}

func (x *expander) remote() Launch {
	launch := Launch{URL: strings.TrimSpace(x.value(x.entry.URL, x.entry.URLLine, inValue))}
	for _, header := range x.entry.Headers {
		header.Value = x.value(header.Value, header.Line, inValue)
		if header.Value != "" {
			launch.Headers = append(launch.Headers, header)
		}
	}
	launch.OAuth, launch.OAuthErr = x.oauth()
	return launch
}

func (x *expander) fail(line int, cause, fix string) {
	if x.err == nil {
		x.err = x.entry.errorAt(line, cause, fix)
	}
}

// failWithFileError reports an error in another file as this entry's.
func (x *expander) failWithFileError(line int, what string, err error) {
	fix := ""
	if fileErr, ok := errors.AsType[*textfile.Error](err); ok {
		fix = fileErr.Fix
	}
	x.fail(line, what+": "+err.Error(), fix)
}

// noteSecrets records the secrets in what a variable stands for, and reports whether
// all of that is one.
func (x *expander) noteSecrets(found variable.Reference, value string) bool {
	secrets := secret.Values(secret.Audited.InText(value))
	isSecret := x.isSecret(found, value)
	if whole := secret.WithoutScheme(value); isSecret && !slices.Contains(secrets, whole) {
		secrets = append(secrets, whole)
	}
	x.secrets = append(x.secrets, secrets...)
	return isSecret
}

func (x *expander) isSecret(found variable.Reference, value string) bool {
	isPassword := found.Syntax == clients.InputSyntax && x.entry.inputs[found.Name].isPassword
	return isPassword || found.IsFile || secret.IsName(found.Name) || secret.IsToken(value)
}

// expands reports whether mcpcall fills in a variable, rather than pass it on as it is.
func (x *expander) expands(found variable.Reference, where place) bool {
	if !found.Syntax.In(alwaysExpanded|x.entry.Format().Expands) || isLiteralTilde(found, where) {
		return false
	}
	childCanExpand := found.Syntax == clients.PlainSyntax && where == inArgument && !found.HasFallback
	if childCanExpand && x.inEnvFile[found.Name] {
		return false
	}
	return !x.entry.leavesToChild(found, where)
}

func (x *expander) lookUp(found variable.Reference, line int) (value string, isSet bool) {
	switch {
	case found.IsFile:
		return x.readFile(found.Name, line)
	case found.Syntax == clients.EditorOnlySyntax:
		return "", false
	case found.Syntax == clients.InputSyntax:
		if answer, given := x.answers[found.Name]; given {
			return answer, true
		}
		declared := x.entry.inputs[found.Name]
		return declared.fallback, declared.hasFallback
	case found.Syntax == clients.EditorSyntax || found.Syntax == clients.TildeSyntax:
		return x.editorValue(found.Name)
	case found.Name == x.entry.Format().ProjectDirVariable: // a name is never empty
		return x.entry.Root, true
	case found.Name == x.entry.Format().PluginRootVariable && !found.HasFallback: // Claude Code takes the default
		return x.entry.Root, true
	}
	return x.entry.lookUpVariable(found.Name)
}

func (x *expander) editorValue(name string) (string, bool) {
	switch name {
	case "userHome":
		home, err := os.UserHomeDir()
		return home, err == nil
	case "workspaceFolderBasename":
		return filepath.Base(x.entry.Root), true
	case "pathSeparator", "/":
		return string(filepath.Separator), true
	}
	return x.entry.Root, true
}

// readFile returns what {file:path} stands for. The path starts from the config's folder.
func (x *expander) readFile(path string, line int) (value string, isRead bool) {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		home, _ := x.editorValue("userHome")
		path = filepath.Join(cmp.Or(home, "~"), rest)
	}
	path = within(filepath.Dir(x.entry.File), path)
	if x.skipsFiles {
		x.skipped = append(x.skipped, path)
		return "", true
	}
	content, isRead := x.read(path, "a file that it names", line)
	return strings.TrimSpace(content), isRead
}

func (x *expander) failUnset(found variable.Reference, line int) {
	var cause, fix string
	switch found.Syntax {
	case clients.InputSyntax:
		cause = "it needs the input " + found.Name
		fix = "give it with --var " + found.Name + "=VALUE"
	case clients.EditorOnlySyntax:
		cause = "only an editor can fill in ${" + found.Name + "}"
		fix = "write the value out, or use an environment variable"
	case clients.EditorSyntax, clients.TildeSyntax:
		cause = "the home folder is not known"
		fix = "set HOME"
	default:
		cause = "the variable " + found.Name + " is not set"
		fix = x.entry.fixForUnset(found.Name)
	}
	x.fail(line, cause, fix)
}
