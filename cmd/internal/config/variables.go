package config

import (
	"cmp"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"

	"mcpcall/cmd/internal/wordlist"
)

// forms is a set of ways to write a variable.
type forms uint16

const (
	plainForm   forms = 1 << iota // ${X}, ${X:-default}
	envForm                       // ${env:X}
	editorForm                    // ${workspaceFolder} and its like
	inputForm                     // ${input:id}
	fileForm                      // ${file:path}
	tildeForm                     // ~ at the start of a path
	bareForm                      // $X, and %X% on Windows
	braceForm                     // {env:X}, {file:path}
	foreignForm                   // ${config:x}, ${command:x}: only an editor knows

	// everywhere are the forms that mcpcall expands in any client's file. The
	// others are common in ordinary text, and ${file:path} reads a file.
	everywhere = plainForm | envForm | editorForm | inputForm | tildeForm | foreignForm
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
	form        forms
	name        string
	isFile      bool // name is a path
	fallback    string
	hasFallback bool
}

// These keep a text full of unclosed braces from taking quadratic time.
const (
	longestReference = 4096
	deepestDefault   = 10
)

// references yields the variables in value, of every form.
func references(value string) iter.Seq[reference] {
	return func(yield func(reference) bool) {
		if value == "~" || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, `~\`) {
			if !yield(reference{end: 1, form: tildeForm, name: "userHome"}) {
				return
			}
		}
		for at := 0; ; {
			next := strings.IndexAny(value[at:], "${%")
			if next < 0 {
				return
			}
			at += next
			found, ok := parseReference(value[at:min(len(value), at+longestReference)])
			if !ok {
				at++
				continue
			}
			found.start, found.end = at, at+found.end
			if at = found.end; !yield(found) {
				return
			}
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
		return found, found.form != 0
	case source[0] == '$':
		name := source[1 : 1+wordlist.VariableLength(source[1:])]
		return reference{end: 1 + len(name), form: bareForm, name: name}, name != ""
	case source[0] == '%':
		name := source[1 : 1+wordlist.VariableLength(source[1:])]
		isClosed := strings.HasPrefix(source[1+len(name):], "%")
		return reference{end: 2 + len(name), form: bareForm, name: name}, runtime.GOOS == "windows" && len(name) > 2 && isClosed // %AB%CD is a URL's escapes
	case strings.HasPrefix(source, "{env:"), strings.HasPrefix(source, "{file:"):
		inside, _, closed := strings.Cut(source[1:], "}")
		prefix, name, _ := strings.Cut(inside, ":")
		return reference{end: len(inside) + 2, form: braceForm, name: name, isFile: prefix == "file"}, closed && name != ""
	}
	return reference{}, false
}

// closingBrace allows for a default that is itself a variable.
func closingBrace(source string) int {
	if strings.IndexByte(source, '}') < 0 { // far quicker than the loop
		return -1
	}
	depth := 0
	for i := 1; i < len(source); i++ {
		if source[i] == '{' && source[i-1] == '$' {
			if depth++; depth > deepestDefault {
				return -1
			}
		} else if source[i] == '}' {
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// classify reads what stands between ${ and }. Its form is 0 for what is no
// client's variable, such as a shell's ${name%.txt}.
func classify(inside string) reference {
	var found reference
	inside, found.fallback, found.hasFallback = strings.Cut(inside, ":-")
	prefix, name, _ := strings.Cut(inside, ":")
	switch found.name = name; {
	case wordlist.Has("workspaceFolder workspaceRoot workspaceFolderBasename userHome pathSeparator cwd /", inside):
		found.form, found.name = editorForm, inside
	case wordlist.IsVariable(inside):
		found.form, found.name = plainForm, inside
	case name == "":
	case prefix == "env":
		found.form = envForm
	case prefix == "input":
		found.form = inputForm
	case prefix == "file":
		found.form, found.isFile = fileForm, true
	case prefix == "config" || prefix == "command" || prefix == "workspaceFolder":
		found.form, found.name = foreignForm, inside
	}
	return found
}

// HasVariable reports whether value holds a ${...} or {env:...} variable, or
// is a $NAME, so that it is no literal secret.
func HasVariable(value string) bool {
	for found := range references(value) {
		if found.form != tildeForm && (found.form != bareForm || found.standsAlone(value)) {
			return true
		}
	}
	return false
}

// standsAlone tells "$TOKEN" and "Bearer $TOKEN" from a password with a dollar sign.
func (r reference) standsAlone(value string) bool {
	return r.name == strings.ToUpper(r.name) && (r.start == 0 || value[r.start-1] == ' ') && (r.end == len(value) || value[r.end] == '/')
}

// leavesToChild reports whether a variable in an argument is the child's to
// expand: mcp-remote does that with its own environment, and a shell with any.
func (e *Entry) leavesToChild(found reference, where place) bool {
	if where == inScript && found.form&e.client.expands == 0 && found.form&(plainForm|bareForm|tildeForm) != 0 {
		return true
	}
	if where == inScript && e.Client == "" && found.form&(plainForm|tildeForm) != 0 {
		return true
	}
	if where != inArgument && where != inScript || found.form&(plainForm|bareForm) == 0 || found.hasFallback {
		return false
	}
	// A variable that is only handed through is the same for the client as for the child.
	return slices.ContainsFunc(e.Env, func(s Setting) bool {
		return s.Name == found.name && (s.Value != "${"+s.Name+"}" || found.form&e.client.expands == 0)
	})
}

// noteVariables notes the variables in value that the client would pass on as they are.
func (e *Entry) noteVariables(value string, line int, where place) {
	for found := range references(value) {
		isMeant := found.form != bareForm || found.standsAlone(value)
		if found.form == tildeForm {
			isMeant = where != inValue
		}
		if !isMeant || found.form&(e.client.expands|foreignForm) != 0 || e.leavesToChild(found, where) {
			continue
		}
		if found.form == plainForm && where == inArgument && e.EnvFile != "" { // the child may find it there
			continue
		}
		written := value[found.start:found.end]
		if found.hasFallback {
			written = written[:len(written)-len(found.fallback)-1] + "…}"
		}
		who := e.Client + " leaves"
		if found.form&everywhere == 0 {
			who = cmp.Or(e.Client, "clients") + " and mcpcall leave"
		}
		e.note(line, fmt.Sprintf("%s %s unexpanded", who, written), e.client.spell(found))
	}
}

// spell says how to write a variable for this client.
func (c client) spell(found reference) string {
	switch {
	case found.form&(editorForm|tildeForm) != 0:
		return "write the path out"
	case found.isFile || found.form == inputForm && c.expands == 0:
	case found.form == inputForm:
		return "use an environment variable"
	case c.expands&plainForm != 0:
		return "write ${" + found.name + "}"
	case c.expands&envForm != 0:
		return "write ${env:" + found.name + "}"
	case c.expands&braceForm != 0:
		return "write {env:" + found.name + "}"
	}
	return "write the value out, or start the server through a script that sets it"
}
