package config

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/shellwords"
	"mcpcall/cmd/internal/suggest"
	"mcpcall/cmd/internal/variable"
	"mcpcall/cmd/internal/wordlist"
)

// fixForUnset says what to do about a variable that has no value, and names a near miss.
func (e *Entry) fixForUnset(name string) string {
	fix := "set " + name + " in the environment that mcpcall runs in"
	outer := e.outerVariables()
	isPlugin := e.Format().PluginRootVariable != ""
	switch {
	case name == clients.PluginRoot && !isPlugin:
		return "only a plugin has it, and no " + clients.PluginFolder + " folder stands beside this file; or " + fix
	case name == "CLAUDE_PLUGIN_DATA" && isPlugin:
		return "Claude Code makes that folder for an installed plugin; here, " + fix
	case strings.Contains(strings.ToUpper(name), "PLUGIN") && isPlugin:
		return "did you mean ${" + clients.PluginRoot + "}? If not, " + fix
	case outer.unread != "":
		return "it may be in a file that cannot be read (" + outer.unread + "); or " + fix
	}
	known := slices.Concat(Names(Assignments(os.Environ())), slices.Collect(maps.Keys(outer.values)))
	if clients.EditorSyntax.In(e.Format().Expands) {
		known = append(known, variable.EditorVariables()...)
	}
	near := suggest.Typo(name, known)
	if at := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, name) }); at >= 0 {
		near = known[at]
	}
	if near != "" {
		return "did you mean " + near + "? If not, " + fix
	}
	return fix
}

// noteEmptyVariables notes the variables that a local shell would make empty, in a word of the command.
func (e *Entry) noteEmptyVariables(i int) {
	// A login shell, like an envFile, may set anything.
	isPlainShell := i == 2 && e.Command[1] == "-c" && shellwords.IsShell(shellwords.ProgramName(e.Command[0]))
	if !isPlainShell || e.EnvFile != "" || !strings.Contains(e.Command[i], "$") {
		return
	}
	format := e.Format()
	given := slices.Concat(Names(e.Env), e.forwarded, []string{format.ProjectDirVariable, format.PluginRootVariable})
	x := expander{entry: e}
	for found := range variable.References(e.Command[i]) {
		if x.expands(found, inScript) { // so it is filled in, or fails the server
			given = append(given, found.Name)
		}
	}
	const maxNamed = 3 // looking for a near miss takes time
	named := 0
	for _, name := range shellwords.Needs(e.Command[i]) {
		if _, isSet := e.lookUpVariable(name); !isSet && named < maxNamed && !slices.Contains(given, name) {
			named++
			e.note(e.CommandLines[i], "$"+name+" is not set, so the shell makes it empty", e.fixForUnset(name))
		}
	}
}

// noteProjectDir notes a variable that Claude Code gives to a server, but expands only for a plugin.
func (e *Entry) noteProjectDir(found variable.Reference, line int, where place) {
	format := e.Format()
	isIt := found.Name == format.ProjectDirVariable && found.Syntax == clients.PlainSyntax && !found.HasFallback
	if isIt && format.PluginRootVariable == "" && where != inScript {
		message := e.Client + " leaves ${" + found.Name + "} unexpanded outside a plugin"
		e.note(line, message, "write ${"+found.Name+":-.}")
	}
}

// noteLookalikes notes what reads like a variable, and is passed on as it is.
func (e *Entry) noteLookalikes(value string, line int) {
	if name := nameAfter(value, "${process.env."); name != "" {
		fix := "write the value out, or start the server through a script that sets it"
		if spelling := e.Format().Reference(name); spelling != "" {
			fix = "write " + spelling
		}
		e.note(line, "${process.env."+name+"} is JavaScript, which "+cmp.Or(e.Client, "a client")+" does not fill in", fix)
	}
	if name := nameAfter(value, "${user_config."); name != "" {
		message := "mcpcall leaves ${user_config." + name + "} unexpanded, which only an installer fills in"
		e.note(line, message, "give the value with --env or -H")
	}
}

// nameAfter returns the variable's name between prefix and a closing brace, or "".
func nameAfter(value, prefix string) string {
	_, rest, _ := strings.Cut(value, prefix)
	name, _, isClosed := strings.Cut(rest, "}")
	if !isClosed || !wordlist.IsVariable(name) {
		return ""
	}
	return name
}
