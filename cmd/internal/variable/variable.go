// Package variable finds the variables in a config's text, in every client's syntax.
package variable

import (
	"iter"
	"runtime"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/wordlist"
)

// Reference is one variable in a text.
type Reference struct {
	Start, End  int
	Syntax      clients.Syntax
	Name        string
	IsFile      bool // Name is a path
	Fallback    string
	HasFallback bool
}

// FallbackStart returns the offset of the default in ${NAME:-default}.
func (r Reference) FallbackStart() int { return r.End - len("}") - len(r.Fallback) }

// These keep a text full of unclosed braces from taking quadratic time.
const (
	maxReferenceBytes = 4096
	maxNestedDefaults = 10
)

// References yields the variables in value, in every syntax.
func References(value string) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		if value == "~" || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, `~\`) {
			if !yield(Reference{End: 1, Syntax: clients.TildeSyntax, Name: "userHome"}) {
				return
			}
		}
		for at := 0; ; {
			next := strings.IndexAny(value[at:], "${%")
			if next < 0 {
				return
			}
			at += next
			found, ok := parseReference(value[at:min(len(value), at+maxReferenceBytes)])
			if !ok {
				at++
				continue
			}
			found.Start, found.End = at, at+found.End
			if !yield(found) {
				return
			}
			at = found.End
		}
	}
}

// parseReference reads the variable that source starts with, if it does.
func parseReference(source string) (Reference, bool) {
	switch {
	case strings.HasPrefix(source, "${{"):
		inside, _, closed := strings.Cut(source[len("${{"):], "}}")
		kind, name, _ := strings.Cut(strings.TrimSpace(inside), ".")
		found := Reference{End: len(inside) + len("${{}}"), Syntax: clients.SecretsSyntax, Name: name}
		return found, closed && (kind == "secrets" || kind == "inputs") && wordlist.IsVariable(name)
	case strings.HasPrefix(source, "${"):
		end := closingBrace(source)
		if end < 0 {
			return Reference{}, false
		}
		found := classify(source[2:end])
		found.End = end + 1
		return found, found.Syntax != 0
	case source[0] == '$':
		name := source[1 : 1+wordlist.VariableLength(source[1:])]
		return Reference{End: 1 + len(name), Syntax: clients.BareSyntax, Name: name}, name != ""
	case source[0] == '%':
		name := source[1 : 1+wordlist.VariableLength(source[1:])]
		isClosed := strings.HasPrefix(source[1+len(name):], "%")
		isURLEscape := len(name) <= 2 // as in %AB%CD
		found := Reference{End: 2 + len(name), Syntax: clients.BareSyntax, Name: name}
		return found, runtime.GOOS == "windows" && isClosed && !isURLEscape
	case strings.HasPrefix(source, "{env:"), strings.HasPrefix(source, "{file:"):
		inside, _, closed := strings.Cut(source[1:], "}")
		prefix, name, _ := strings.Cut(inside, ":")
		found := Reference{
			End:    len(inside) + len("{}"),
			Syntax: clients.BraceSyntax,
			Name:   name,
			IsFile: prefix == "file",
		}
		return found, closed && name != ""
	}
	return Reference{}, false
}

// closingBrace returns the index of the brace that closes the ${ at the start of
// source, or -1. A default may itself be a variable.
func closingBrace(source string) int {
	if strings.IndexByte(source, '}') < 0 { // far quicker than the loop
		return -1
	}
	depth := 0
	for i := 1; i < len(source); i++ {
		if source[i] == '{' && source[i-1] == '$' {
			depth++
			if depth > maxNestedDefaults {
				return -1
			}
		} else if source[i] == '}' {
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// classify reads what stands between ${ and }. The syntax is 0 for what is no
// client's variable, such as a shell's ${name%.txt}.
func classify(inside string) Reference {
	var found Reference
	inside, found.Fallback, found.HasFallback = strings.Cut(inside, ":-")
	prefix, name, _ := strings.Cut(inside, ":")
	found.Name = name
	switch {
	case slices.Contains(editorVariables, inside):
		found.Syntax = clients.EditorSyntax
		found.Name = inside
	case wordlist.IsVariable(inside):
		found.Syntax = clients.PlainSyntax
		found.Name = inside
	case name == "":
	case prefix == "env":
		found.Syntax = clients.EnvSyntax
	case prefix == "input":
		found.Syntax = clients.InputSyntax
	case prefix == "file":
		found.Syntax = clients.FileSyntax
		found.IsFile = true
	case prefix == "config" || prefix == "command" || prefix == "workspaceFolder":
		found.Syntax = clients.EditorOnlySyntax
		found.Name = inside
	}
	return found
}

// EditorVariables returns the names in clients.EditorSyntax.
func EditorVariables() []string { return slices.Clone(editorVariables) }

// editorVariables are the names in clients.EditorSyntax.
var editorVariables = []string{
	"workspaceFolder", "workspaceRoot", "workspaceFolderBasename",
	"userHome", "pathSeparator", "cwd", "/",
}

// In reports whether value holds a ${...} or {env:...} variable, or is a $NAME.
func In(value string) bool {
	for found := range References(value) {
		if found.Syntax != clients.TildeSyntax && !found.IsAccidental(value) {
			return true
		}
	}
	return false
}

// IsAll is true of "" and "${TOKEN}", but not of "${TOKEN:-a default}".
func IsAll(value string) bool {
	covered := 0
	for found := range References(value) {
		if found.Start != covered || found.Fallback != "" || found.IsAccidental(value) {
			return false
		}
		covered = found.End
	}
	return covered == len(value)
}

// IsAccidental tells a password with a dollar sign from "$TOKEN" and "Bearer $TOKEN".
func (r Reference) IsAccidental(value string) bool {
	if r.Syntax != clients.BareSyntax {
		return false
	}
	startsWord := r.Start == 0 || value[r.Start-1] == ' '
	endsWord := r.End == len(value) || value[r.End] == '/'
	return !startsWord || !endsWord || r.Name != strings.ToUpper(r.Name)
}
