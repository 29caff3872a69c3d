package config

import (
	"cmp"
	"fmt"
	"slices"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/variable"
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

// isLiteralTilde reports whether r is a ~ at the start of something that is no path.
func isLiteralTilde(r variable.Reference, where place) bool {
	return r.Syntax == clients.TildeSyntax && where == inValue
}

// leavesToChild reports whether a variable in an argument is the child's to
// expand: mcp-remote does that with its own environment, and a shell with any.
func (e *Entry) leavesToChild(found variable.Reference, where place) bool {
	if where != inArgument && where != inScript || !found.Syntax.In(shellExpanded) {
		return false
	}
	clientExpands := found.Syntax.In(e.Format().Expands)
	if where == inScript {
		// With no known client, ${X} and ~ in a script are more likely the shell's.
		isLikelyShells := !e.Format().HasClient() && found.Syntax != clients.BareSyntax
		if !clientExpands || isLikelyShells {
			return true
		}
	}
	if found.Syntax == clients.TildeSyntax || found.HasFallback {
		return false
	}
	return slices.ContainsFunc(e.Env, func(s Setting) bool {
		if s.Name != found.Name {
			return false
		}
		// A variable that is only passed on is the same for the client as for the child.
		isPassedOn := clientExpands && s.Value == "${"+s.Name+"}"
		return !isPassedOn
	})
}

// noteVariables notes the variables in value that the client would pass on as they are.
func (e *Entry) noteVariables(value string, line int, where place) {
	e.noteLookalikes(value, line)
	for found := range variable.References(value) {
		e.noteProjectDir(found, line, where)
		isVariable := !found.IsAccidental(value) && !isLiteralTilde(found, where)
		if !isVariable || e.mayBeExpanded(found, where) {
			continue
		}
		written := value[found.Start:found.End]
		if found.HasFallback { // which may be a secret
			written = value[found.Start:found.FallbackStart()] + "…}"
		}
		who := e.Client + " leaves"
		if !found.Syntax.In(alwaysExpanded) {
			who = cmp.Or(e.Client, "clients") + " and mcpcall leave"
		}
		message := fmt.Sprintf("%s %s unexpanded", who, written)
		e.note(line, message, fixForUnexpanded(found, e.Format()))
	}
}

// mayBeExpanded reports whether the client or the child may expand a variable.
func (e *Entry) mayBeExpanded(found variable.Reference, where place) bool {
	if found.Syntax.In(e.Format().Expands|clients.EditorOnlySyntax) || e.leavesToChild(found, where) {
		return true
	}
	// The child may find it in the envFile.
	return found.Syntax == clients.PlainSyntax && where == inArgument && e.EnvFile != ""
}

// fixForUnexpanded says what to write in place of a variable that a client leaves as it is.
func fixForUnexpanded(found variable.Reference, format *clients.Format) string {
	spelling := format.Reference(found.Name)
	switch {
	case found.Syntax.In(clients.EditorSyntax | clients.TildeSyntax):
		return "write the path out"
	case found.IsFile || spelling == "":
		return "write the value out, or start the server through a script that sets it"
	case found.Syntax == clients.InputSyntax:
		return "use an environment variable"
	}
	return "write " + spelling
}
