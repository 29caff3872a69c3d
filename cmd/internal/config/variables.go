package config

import (
	"cmp"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/wordlist"
)

const (
	// alwaysExpanded is what mcpcall expands in any client's file. The other syntaxes
	// are common in ordinary text, and ${file:path} reads a file.
	alwaysExpanded = clients.PlainSyntax | clients.EnvSyntax | clients.EditorSyntax |
		clients.InputSyntax | clients.TildeSyntax | clients.EditorOnlySyntax
	// shellExpanded is what a shell expands.
	shellExpanded = clients.PlainSyntax | clients.BareSyntax | clients.TildeSyntax
)

// place is where in an entry a text stands.
type place int

const (
	inValue    place = iota // of a variable or a header; the URL
	inPath                  // the program, cwd, envFile
	inArgument              // which the child may expand from the entry's own env
	inScript                // an argument that a shell will read
)

// reference is one variable in a text.
type reference struct {
	start, end  int
	syntax      clients.Syntax
	name        string
	isFile      bool // name is a path
	fallback    string
	hasFallback bool
}

// fallbackStart returns the offset of the default in ${NAME:-default}.
func (r reference) fallbackStart() int { return r.end - len("}") - len(r.fallback) }

// These keep a text full of unclosed braces from taking quadratic time.
const (
	maxReferenceBytes = 4096
	maxNestedDefaults = 10
)

// references yields the variables in value, in every syntax.
func references(value string) iter.Seq[reference] {
	return func(yield func(reference) bool) {
		if value == "~" || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, `~\`) {
			if !yield(reference{end: 1, syntax: clients.TildeSyntax, name: "userHome"}) {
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
			found.start, found.end = at, at+found.end
			if !yield(found) {
				return
			}
			at = found.end
		}
	}
}

// parseReference reads the variable that source starts with, if it does.
func parseReference(source string) (reference, bool) {
	switch {
	case strings.HasPrefix(source, "${"):
		end := closingBrace(source)
		if end < 0 {
			return reference{}, false
		}
		found := classify(source[2:end])
		found.end = end + 1
		return found, found.syntax != 0
	case source[0] == '$':
		name := source[1 : 1+wordlist.VariableLength(source[1:])]
		return reference{end: 1 + len(name), syntax: clients.BareSyntax, name: name}, name != ""
	case source[0] == '%':
		name := source[1 : 1+wordlist.VariableLength(source[1:])]
		isClosed := strings.HasPrefix(source[1+len(name):], "%")
		isURLEscape := len(name) <= 2 // as in %AB%CD
		found := reference{end: 2 + len(name), syntax: clients.BareSyntax, name: name}
		return found, runtime.GOOS == "windows" && isClosed && !isURLEscape
	case strings.HasPrefix(source, "{env:"), strings.HasPrefix(source, "{file:"):
		inside, _, closed := strings.Cut(source[1:], "}")
		prefix, name, _ := strings.Cut(inside, ":")
		found := reference{
			end:    len(inside) + len("{}"),
			syntax: clients.BraceSyntax,
			name:   name,
			isFile: prefix == "file",
		}
		return found, closed && name != ""
	}
	return reference{}, false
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
func classify(inside string) reference {
	var found reference
	inside, found.fallback, found.hasFallback = strings.Cut(inside, ":-")
	prefix, name, _ := strings.Cut(inside, ":")
	found.name = name
	switch {
	case slices.Contains(editorVariables, inside):
		found.syntax = clients.EditorSyntax
		found.name = inside
	case wordlist.IsVariable(inside):
		found.syntax = clients.PlainSyntax
		found.name = inside
	case name == "":
	case prefix == "env":
		found.syntax = clients.EnvSyntax
	case prefix == "input":
		found.syntax = clients.InputSyntax
	case prefix == "file":
		found.syntax = clients.FileSyntax
		found.isFile = true
	case prefix == "config" || prefix == "command" || prefix == "workspaceFolder":
		found.syntax = clients.EditorOnlySyntax
		found.name = inside
	}
	return found
}

// editorVariables are the names in clients.EditorSyntax.
var editorVariables = []string{
	"workspaceFolder", "workspaceRoot", "workspaceFolderBasename",
	"userHome", "pathSeparator", "cwd", "/",
}

// HasVariable reports whether value holds a ${...} or {env:...} variable, or
// is a $NAME, so that it is no literal secret.
func HasVariable(value string) bool {
	for found := range references(value) {
		if found.syntax != clients.TildeSyntax && !found.isAccidental(value) {
			return true
		}
	}
	return false
}

// isAccidental tells a password with a dollar sign from "$TOKEN" and "Bearer $TOKEN".
func (r reference) isAccidental(value string) bool {
	if r.syntax != clients.BareSyntax {
		return false
	}
	startsWord := r.start == 0 || value[r.start-1] == ' '
	endsWord := r.end == len(value) || value[r.end] == '/'
	return !startsWord || !endsWord || r.name != strings.ToUpper(r.name)
}

// isLiteralTilde reports whether r is a ~ at the start of something that is no path.
func (r reference) isLiteralTilde(where place) bool {
	return r.syntax == clients.TildeSyntax && where == inValue
}

// leavesToChild reports whether a variable in an argument is the child's to
// expand: mcp-remote does that with its own environment, and a shell with any.
func (e *Entry) leavesToChild(found reference, where place) bool {
	if where != inArgument && where != inScript || !found.syntax.In(shellExpanded) {
		return false
	}
	clientExpands := found.syntax.In(e.Format().Expands)
	if where == inScript {
		// With no known client, ${X} and ~ in a script are more likely the shell's.
		isLikelyShells := !e.Format().HasClient() && found.syntax != clients.BareSyntax
		if !clientExpands || isLikelyShells {
			return true
		}
	}
	if found.syntax == clients.TildeSyntax || found.hasFallback {
		return false
	}
	return slices.ContainsFunc(e.Env, func(s Setting) bool {
		if s.Name != found.name {
			return false
		}
		// A variable that is only passed on is the same for the client as for the child.
		isPassedOn := clientExpands && s.Value == "${"+s.Name+"}"
		return !isPassedOn
	})
}

// noteVariables notes the variables in value that the client would pass on as they are.
func (e *Entry) noteVariables(value string, line int, where place) {
	for found := range references(value) {
		isVariable := !found.isAccidental(value) && !found.isLiteralTilde(where)
		if !isVariable || e.mayBeExpanded(found, where) {
			continue
		}
		written := value[found.start:found.end]
		if found.hasFallback { // which may be a secret
			written = value[found.start:found.fallbackStart()] + "…}"
		}
		who := e.Client + " leaves"
		if !found.syntax.In(alwaysExpanded) {
			who = cmp.Or(e.Client, "clients") + " and mcpcall leave"
		}
		message := fmt.Sprintf("%s %s unexpanded", who, written)
		e.note(line, message, fixForUnexpanded(found, e.Format()))
	}
}

// mayBeExpanded reports whether the client or the child may expand a variable.
func (e *Entry) mayBeExpanded(found reference, where place) bool {
	if found.syntax.In(e.Format().Expands|clients.EditorOnlySyntax) || e.leavesToChild(found, where) {
		return true
	}
	// The child may find it in the envFile.
	return found.syntax == clients.PlainSyntax && where == inArgument && e.EnvFile != ""
}

// fixForUnexpanded says what to write in place of a variable that a client leaves as it is.
func fixForUnexpanded(found reference, format *clients.Format) string {
	spelling := format.Reference(found.name)
	switch {
	case found.syntax.In(clients.EditorSyntax | clients.TildeSyntax):
		return "write the path out"
	case found.isFile || spelling == "":
		return "write the value out, or start the server through a script that sets it"
	case found.syntax == clients.InputSyntax:
		return "use an environment variable"
	}
	return "write " + spelling
}
