package config

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
)

// Launch is an entry with its variables expanded and its envFile read.
type Launch struct {
	Command   []string
	Env       []string // NAME=VALUE, on top of what is inherited
	Inherited []string // NAME=VALUE that the client hands down, even in a clean environment
	Unset     []string // the names that are not inherited
	Dir       string

	URL     string
	Headers []Setting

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
	entry        *Entry
	answers      map[string]string
	fromEnvFile  []string // NAME=VALUE
	readsNothing bool     // no {file:path} either
	secrets      []string
	err          error
}

func (x *expander) local() Launch {
	e := x.entry
	launch := Launch{Unset: e.unset, Dir: within(e.Root, x.value(e.Dir, e.Line, inPath))}
	if info, err := os.Stat(launch.Dir); e.Dir != "" && (err != nil || !info.IsDir()) {
		x.fail(e.Line, "its cwd, "+launch.Dir+", is no folder", "a relative cwd starts from "+e.Root)
	}
	if e.client.has(setsProjectDir) {
		launch.Inherited = append(launch.Inherited, projectDirVariable+"="+e.Root)
	}
	for _, name := range e.forwarded {
		if value, isSet := os.LookupEnv(name); isSet {
			launch.Inherited = append(launch.Inherited, name+"="+value)
		}
	}
	if path := x.value(e.EnvFile, e.Line, inPath); path != "" {
		var err error
		if x.fromEnvFile, err = textfile.ReadEnv(within(e.Root, path)); err != nil {
			x.failOn(e.Line, "its envFile", err)
		}
	}
	launch.Env = slices.DeleteFunc(slices.Clone(x.fromEnvFile), func(assignment string) bool {
		name, _, _ := strings.Cut(assignment, "=")
		return slices.Contains(e.unset, name)
	})
	for _, setting := range e.Env {
		value := x.value(setting.Value, setting.Line, inValue)
		if inherited := os.Getenv("PATH"); setting.Name == "PATH" && e.client.has(appendsPath) && inherited != "" {
			value = inherited + string(os.PathListSeparator) + value
		}
		launch.Env = append(launch.Env, setting.Name+"="+value)
	}
	for i, word := range e.Command {
		line := e.Line
		if i < len(e.CommandLines) {
			line = e.CommandLines[i]
		}
		launch.Command = append(launch.Command, x.value(word, line, e.placeOfWord(i)))
	}
	if len(launch.Command) == 0 || launch.Command[0] == "" {
		x.fail(e.Line, "its command is empty once expanded", "set the variable that names the program")
	}
	return launch
}

func (x *expander) remote() Launch {
	launch := Launch{URL: strings.TrimSpace(x.value(x.entry.URL, x.entry.URLLine, inValue))}
	for _, header := range x.entry.Headers {
		if header.Value = x.value(header.Value, header.Line, inValue); header.Value != "" {
			launch.Headers = append(launch.Headers, header)
		}
	}
	return launch
}

func (x *expander) fail(line int, cause, fix string) {
	if x.err == nil {
		x.err = x.entry.errorAt(line, cause, fix)
	}
}

// failOn reports another file's fault as this entry's.
func (x *expander) failOn(line int, what string, err error) {
	fix := ""
	if fault, ok := errors.AsType[*textfile.Error](err); ok {
		fix = fault.Fix
	}
	x.fail(line, what+": "+err.Error(), fix)
}

// value returns written with its variables expanded. What they stand for is
// never expanded again.
func (x *expander) value(written string, line int, where place) string {
	var out strings.Builder
	copied := 0
	for found := range references(written) {
		if !x.expands(found, where) {
			continue
		}
		value, isSet := x.lookUp(found, line)
		if found.hasFallback && value == "" {
			value = x.value(found.fallback, line, inValue)
		} else if !isSet {
			x.failUnset(found, line)
		}
		if secret.IsName(found.name) || secret.IsToken(value) || found.isFile || found.form == inputForm && x.entry.inputs[found.name].isHidden {
			x.secrets = append(x.secrets, secret.WithoutScheme(value))
		}
		x.secrets = append(x.secrets, secret.InURL(value)...)
		out.WriteString(written[copied:found.start])
		out.WriteString(value)
		copied = found.end
	}
	return out.String() + written[copied:]
}

func (x *expander) expands(found reference, where place) bool {
	isChilds := func(assignment string) bool { return strings.HasPrefix(assignment, found.name+"=") }
	switch {
	case found.form&(everywhere|x.entry.client.expands) == 0, found.form == tildeForm && where == inValue:
		return false
	case found.form == plainForm && where == inArgument && !found.hasFallback && slices.ContainsFunc(x.fromEnvFile, isChilds):
		return false
	}
	return !x.entry.leavesToChild(found, where)
}

const projectDirVariable = "CLAUDE_PROJECT_DIR"

func (x *expander) lookUp(found reference, line int) (value string, isSet bool) {
	switch {
	case found.isFile:
		return x.readFile(found.name, line), true
	case found.form == foreignForm:
		return "", false
	case found.form == inputForm:
		if answer, given := x.answers[found.name]; given {
			return answer, true
		}
		declared := x.entry.inputs[found.name]
		return declared.fallback, declared.hasFallback
	case found.form == editorForm || found.form == tildeForm:
		return x.editorValue(found.name)
	case found.name == projectDirVariable && x.entry.client.has(setsProjectDir):
		return x.entry.Root, true
	}
	return os.LookupEnv(found.name)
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
func (x *expander) readFile(path string, line int) string {
	const largestValue = 1 << 20
	if x.readsNothing {
		return ""
	}
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		home, _ := x.editorValue("userHome")
		path = filepath.Join(cmp.Or(home, "~"), rest)
	}
	content, err := textfile.Read(within(filepath.Dir(x.entry.File), path), largestValue)
	if err != nil {
		x.failOn(line, "a file that it names", err)
	}
	return strings.TrimSpace(content)
}

func (x *expander) failUnset(found reference, line int) {
	switch found.form {
	case inputForm:
		x.fail(line, "it needs the input "+found.name, "give it with --var "+found.name+"=VALUE")
	case foreignForm:
		x.fail(line, "only an editor can fill in ${"+found.name+"}", "write the value out, or use an environment variable")
	case editorForm, tildeForm:
		x.fail(line, "the home folder is not known", "set HOME")
	default:
		x.fail(line, "the variable "+found.name+" is not set", "set "+found.name+" in the environment that mcpcall runs in")
	}
}
