package config

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/cmd/internal/variable"
	"mcpcall/cmd/internal/wordlist"
)

// Expansion is one text of an entry with its variables filled in. A variable that
// cannot be filled in stays as it is written.
type Expansion struct {
	Value string
	// Shown is fit for a report: of the variables, it has filled in only the workspace,
	// the home folder, and the defaults that the file itself gives.
	Shown string
	// IsPrivate is set if Value holds anything that is not in the file.
	IsPrivate bool
}

// Expand fills in one text of the entry. Launch does all or nothing, but to an audit
// one unset token must not hide the rest. The error is a *textfile.Error.
func (e Entry) Expand(text string, inputs map[string]string) (Expansion, error) {
	if e.File == "" { // the shell has done it
		return Expansion{Value: text, Shown: text}, nil
	}
	x := expander{entry: &e, answers: inputs}
	expansion := x.expand(text, e.Line, inValue)
	return expansion, x.err
}

// ReadEnvFile returns the NAME=VALUE entries of the entry's envFile.
func (e Entry) ReadEnvFile(inputs map[string]string) ([]string, error) {
	x := expander{entry: &e, answers: inputs}
	assignments := x.envFile()
	return assignments, x.err
}

// NamedFiles returns the files that starting the entry would read, and reads none.
func (e Entry) NamedFiles(inputs map[string]string) []string {
	e.expanded = nil // Launch has yet to spend the file's limit
	x := expander{entry: &e, answers: inputs, skipsFiles: true}
	texts := append([]string{e.URL, e.Dir, e.OAuth.ClientID, e.OAuth.ClientSecret}, e.Command...)
	for _, setting := range slices.Concat(e.Env, e.Headers) {
		texts = append(texts, setting.Value)
	}
	for _, text := range texts {
		x.value(text, e.Line, inValue)
	}
	if e.EnvFile == "" {
		return x.skipped
	}
	return append(x.skipped, within(e.Root, x.value(e.EnvFile, e.Line, inPath)))
}

// ExpansionError returns an error once the file's entries have brought in too much between them.
func (f File) ExpansionError() *textfile.Error {
	if len(f.Entries) == 0 || f.Entries[0].expanded == nil || f.Entries[0].expanded.Load() <= maxFileExpansion {
		return nil
	}
	return &textfile.Error{File: f.Path, Cause: fileExpansionCause(), Fix: fixLargeFile}
}

const fixLargeFile = "give the server a large file's path, in place of its text"

func fileExpansionCause() string {
	const cause = "the variables and files of this file's servers are past the limit of %d MiB in all"
	return fmt.Sprintf(cause, maxFileExpansion>>20)
}

// value returns written with its variables expanded.
func (x *expander) value(written string, line int, where place) string {
	return x.expand(written, line, where).Value
}

// expand fills in the variables of written. What they stand for is never expanded again.
func (x *expander) expand(written string, line int, where place) Expansion {
	var value, shown strings.Builder
	isPrivate := false
	copied := 0
	for found := range variable.References(written) {
		if !x.expands(found, where) {
			continue
		}
		filled, isFilled := x.fill(found, line)
		if !isFilled {
			continue
		}
		before := written[copied:found.Start]
		value.WriteString(before + filled.Value)
		if filled.Shown == "" && filled.Value != "" {
			filled.Shown = written[found.Start:found.End]
		}
		shown.WriteString(before + filled.Shown)
		isPrivate = isPrivate || filled.IsPrivate
		copied = found.End
	}
	rest := written[copied:]
	return Expansion{Value: value.String() + rest, Shown: shown.String() + rest, IsPrivate: isPrivate}
}

// fill returns what one variable stands for. Shown is "" if that must not be shown.
func (x *expander) fill(found variable.Reference, line int) (filled Expansion, isFilled bool) {
	if x.isPastLimit || isEnvironment(found) && x.refusesOwnCredential(found.Name, line) {
		return Expansion{}, false
	}
	value, isSet := x.lookUp(found, line)
	_, isAnswered := x.answers[found.Name]
	switch {
	case found.HasFallback && value == "":
		filled = x.expand(found.Fallback, line, inValue)
	case !isSet:
		x.failUnset(found, line)
		return Expansion{}, false
	case found.Syntax == clients.InputSyntax && !isAnswered:
		filled = Expansion{Value: value, Shown: value} // the file's own default
	case x.isFolder(found):
		filled = Expansion{Value: value, Shown: value, IsPrivate: true}
	default:
		filled = Expansion{Value: value, IsPrivate: true}
	}
	if !x.spend(len(filled.Value), line) {
		return Expansion{}, false
	}
	if isSecret := x.noteSecrets(found, filled.Value); isSecret && !x.isFolder(found) {
		filled.Shown = ""
	}
	return filled, true
}

// isEnvironment reports whether r names an environment variable.
func isEnvironment(r variable.Reference) bool {
	const syntaxes = clients.PlainSyntax | clients.EnvSyntax | clients.BareSyntax | clients.BraceSyntax |
		clients.SecretsSyntax
	return !r.IsFile && r.Syntax.In(syntaxes)
}

// isFolder reports whether a variable stands for the workspace or the home folder,
// which the paths in any report give away.
func (x *expander) isFolder(found variable.Reference) bool {
	if isEnvironment(found) {
		format := x.entry.Format()
		names := []string{"HOME", "USERPROFILE", format.ProjectDirVariable, format.PluginRootVariable}
		return slices.Contains(names, found.Name)
	}
	return found.Syntax.In(clients.EditorSyntax | clients.TildeSyntax)
}

// refusesOwnCredential fails if name holds a credential that is meant for the server on
// the command line. Letter case does not count, as on Windows.
func (x *expander) refusesOwnCredential(name string, line int) bool {
	if !isOwnCredential(name) {
		return false
	}
	cause := strings.ToUpper(name) + " is mcpcall's own, and no config may use it"
	x.fail(line, cause, "give the server a variable of its own")
	return true
}

func isOwnCredential(name string) bool {
	return wordlist.Has("MCPCALL_TOKEN MCPCALL_CLIENT_SECRET MCPCALL_IDP_CLIENT_SECRET", strings.ToUpper(name))
}

// spend counts bytes that variables and files bring in, and fails past a limit.
func (x *expander) spend(bytes, line int) bool {
	x.spent += bytes
	switch {
	case x.isPastLimit:
	case x.spent > maxEntryExpansion:
		x.isPastLimit = true
		cause := fmt.Sprintf("its variables and files are past the limit of %d MiB", maxEntryExpansion>>20)
		x.fail(line, cause, fixLargeFile)
	case x.entry.expanded != nil && x.entry.expanded.Add(int64(bytes)) > maxFileExpansion:
		x.isPastLimit = true
		x.fail(line, fileExpansionCause(), fixLargeFile)
	}
	return !x.isPastLimit
}

// read returns the text of a file that the entry names. what is its name in errors.
// The whole file counts toward the limits, however little of it is used.
func (x *expander) read(path, what string, line int) (text string, isRead bool) {
	size := int64(0)
	if info, err := os.Stat(path); err == nil {
		size = min(info.Size(), maxNamedFileBytes)
	}
	if !x.spend(int(size), line) {
		return "", false
	}
	text, err := textfile.ReadRegular(path, maxNamedFileBytes)
	if err != nil {
		x.failWithFileError(line, what, err)
	}
	return text, err == nil
}
