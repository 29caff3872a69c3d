package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpcall/cmd/internal/wordlist"
)

// read fills in an entry from its object. It takes every client's fields in
// every file, and notes those that the file's own client would not.
func (e *Entry) read(server node) {
	e.Transport = Stdio
	if server.kind != object {
		e.fail(server.line, fmt.Sprintf("it is %s, where an object belongs", server.kind), `write {"command": "..."} or {"url": "..."}`)
		return
	}
	if server.size() > maxEntryValues {
		e.fail(server.line, fmt.Sprintf("it is past the limit of %d values", maxEntryValues), "move long lists into a file that the server reads")
		return
	}
	e.checkMembers(server)
	e.Disabled = e.readSwitch(server, "disabled") == "true" || e.readSwitch(server, "enabled") == "false"
	declared := e.textField(server, "type", "transportType")
	address := e.textField(server, "httpUrl", "serverUrl", "url")
	command := e.field(server, "command")
	hasCommand := command.isSet() && (command.kind != text || strings.TrimSpace(command.text) != "")

	transport, known := transportOf(declared.text)
	switch {
	case !known:
		e.Unsupported = e.Err == nil && declared.text == "ws"
		e.fail(declared.line, fmt.Sprintf("mcpcall does not speak the type %q", declared.text), "it speaks stdio, http and sse")
	case declared.text != "" && e.client.types != "" && !wordlist.Has(e.client.types, declared.text):
		e.note(declared.line, fmt.Sprintf("%s does not know the type %q", e.Client, declared.text), "use one of: "+strings.ReplaceAll(e.client.types, " ", ", "))
	}
	switch {
	case !hasCommand && address.text == "":
		e.failEmpty(server)
	case hasCommand && address.text != "" && transport == "":
		e.fail(address.line, "it has both a command and a URL", `remove one, or choose with "type"`)
		e.readLocal(server, command)
	case hasCommand && (transport == "" || transport == Stdio):
		e.readLocal(server, command)
	case address.text != "" && transport != Stdio:
		e.readRemote(server, address, transport)
	case hasCommand:
		e.fail(declared.line, fmt.Sprintf("the type %q needs a URL, and it has a command", declared.text), `change the type to "stdio", or give a "url"`)
	default:
		e.fail(declared.line, fmt.Sprintf("the type %q needs a command, and it has a URL", declared.text), `change the type to "http", or give a "command"`)
	}
	slices.SortStableFunc(e.Notes, byLine)
}

func (e *Entry) fail(line int, cause, fix string) {
	if e.Err == nil {
		e.Err = e.errorAt(line, cause, fix)
	}
}

func (e *Entry) note(line int, message, fix string) {
	if len(e.Notes) < maxNotes && !slices.ContainsFunc(e.Notes, func(n Note) bool { return n.Message == message }) {
		e.Notes = append(e.Notes, Note{line, message, fix})
	}
}

func (e *Entry) failEmpty(server node) {
	switch {
	case holdsServers(server) || slices.ContainsFunc(server.children, holdsServers):
		e.fail(server.line, "it holds other servers, as if a whole file had been pasted into the list", "move them up, beside the other servers")
	case server.get("settings").isSet() || server.get("source").text == "extension":
		e.Unsupported = e.Unsupported || e.Err == nil
		e.fail(server.line, "an editor extension starts it, and the file does not say how", "give its command after -- instead")
	case len(server.children) == 1 && server.get("enabled").isSet():
		e.switchOnly = true
		e.fail(server.line, "this only switches a server that is defined elsewhere", "name the file that defines it with --config")
	default:
		e.fail(server.line, `it has no "command" and no "url"`, "add one of them")
	}
}

// transportOf reads every client's word for a transport.
func transportOf(declared string) (transport string, known bool) {
	switch fold(declared) {
	case "":
		return "", true
	case "stdio", "local":
		return Stdio, true
	case "http", "streamablehttp", "remote":
		return HTTP, true
	case "sse":
		return SSE, true
	}
	return "", false
}

// checkMembers notes the slips of hand-editing that leave the syntax valid.
func (e *Entry) checkMembers(server node) {
	seen := make(map[string]bool, len(server.children))
	for _, member := range server.children {
		switch meant := meantField(member.name); {
		case isRemark(member.name):
		case seen[member.name]:
			e.note(member.line, fmt.Sprintf("%q is given twice, and only the last counts", member.name), "keep one")
		case meant != "" && meant != member.name:
			e.fail(member.line, fmt.Sprintf("no client knows the field %q", member.name), fmt.Sprintf("write %q", meant))
		case meant == "" && member.get("args").kind == list && isServer(member) && isServer(server):
			e.note(member.line, fmt.Sprintf("server %s stands inside it, where no client looks", member.name), "move a closing brace, so that the two stand side by side")
		}
		seen[member.name] = true
	}
}

// meantField returns the field that name is, or is a slip for; else "".
func meantField(name string) string {
	switch folded := fold(name); folded {
	case "command", "args", "env", "url", "headers", "cwd", "type", "disabled", "enabled", "environment":
		return folded
	case "arg", "arguments", "argv":
		return "args"
	case "header":
		return "headers"
	case "envs":
		return "env"
	case "envfile":
		return "envFile"
	}
	return ""
}

// field returns the first of names that is set.
func (e *Entry) field(server node, names ...string) node {
	for _, name := range names {
		if found := server.get(name); found.isSet() {
			e.noteIgnored(found)
			return found
		}
	}
	return node{}
}

func (e *Entry) noteIgnored(field node) {
	isIdle := field.name == "disabled" && field.text == "false" || field.name == "enabled" && field.text == "true" ||
		field.text == "" && len(field.children) == 0
	if e.Client == "" || isIdle || wordlist.Has(commonFields, field.name) || wordlist.Has(e.client.fields, field.name) {
		return
	}
	if field.name == "disabled" || field.name == "enabled" {
		e.SwitchIgnored = true
	}
	fix := "remove it, or do without it in " + e.Client
	for _, synonyms := range []string{"env environment", "headers http_headers", "url serverUrl httpUrl", "type transportType", "disabled enabled"} {
		for other := range strings.FieldsSeq(synonyms) {
			if wordlist.Has(synonyms, field.name) && (wordlist.Has(commonFields, other) || wordlist.Has(e.client.fields, other)) {
				fix = fmt.Sprintf("use %q", other)
			}
		}
	}
	e.note(field.line, fmt.Sprintf("%s ignores %q", e.Client, field.name), fix)
}

func (e *Entry) textField(server node, names ...string) node {
	found := e.field(server, names...)
	if found.isSet() && found.kind != text {
		e.fail(found.line, fmt.Sprintf("%s is %s, where text belongs", found.name, found.kind), "write one value in double quotes")
		return node{}
	}
	return found
}

func (e *Entry) readSwitch(server node, name string) string {
	found := e.field(server, name)
	if found.isSet() && found.text != "true" && found.text != "false" {
		e.fail(found.line, name+" must be true or false", "write it without quotes")
	} else if found.kind == text {
		e.note(found.line, name+" is text, where clients expect true or false", "write it without quotes")
	}
	return found.text
}

// scalar returns a word or a value as it was typed. what names it in messages.
func (e *Entry) scalar(value node, what string) string {
	switch {
	case !value.isScalar():
		e.fail(value.line, fmt.Sprintf("%s is %s, where text belongs", what, value.kind), "write it as one value in double quotes")
	case value.kind != text && e.client.has(refusesNumbers):
		e.note(value.line, fmt.Sprintf("%s refuses %s, which is not text", e.Client, what), "put it in double quotes")
	case looksMisescaped(value.text):
		e.fail(value.line, what+` looks like a Windows path whose backslashes were read as escapes, such as \n or \t`, `double each backslash, as in "C:\\tools"`)
	case strings.Contains(value.text, "\x00"):
		e.fail(value.line, what+" holds a NUL character, which no program can be given", `remove the \u0000`)
	}
	if i := strings.IndexFunc(value.text, isInvisible); i >= 0 {
		found, _ := utf8.DecodeRuneInString(value.text[i:])
		e.note(value.line, fmt.Sprintf("%s holds an invisible character (%U)", what, found), "if it came from a web page, type the value again")
	}
	return value.text
}

// isInvisible knows what copying from a page brings along: no-break and
// zero-width spaces, soft hyphens and direction marks.
func isInvisible(r rune) bool {
	return r >= utf8.RuneSelf && strings.ContainsRune("\u00a0\u00ad\u200b\u200e\u200f\u202a\u202c\u202f\u2060\ufeff", r)
}

// looksMisescaped finds the like of "C:\tools\node", which is valid JSON.
func looksMisescaped(value string) bool {
	const escapes = "\b\f\n\r\t"
	if len(value) > 2 && value[1] == ':' && strings.ContainsRune(escapes+`\`, rune(value[2])) {
		return strings.ContainsAny(value, escapes)
	}
	return len(value) > 1 && value[0] == '.' && strings.ContainsRune(escapes, rune(value[1]))
}

// settings reads a map of variables or headers. It also returns the names that are null.
func (e *Entry) settings(field node) (settings []Setting, nulls []string) {
	if field.isSet() && field.kind != object && (field.kind != list || len(field.children) > 0) {
		e.fail(field.line, fmt.Sprintf("%s is %s, where names with values belong", field.name, field.kind), `write {"NAME": "value"}`)
	}
	positions := make(map[string]int, len(field.children))
	for _, member := range field.members() {
		if member.kind == null {
			nulls = append(nulls, member.name)
			continue
		}
		if member.name == "" || strings.Contains(member.name, "=") {
			e.fail(member.line, "a name in "+field.name+" is empty or holds =", `write {"NAME": "value"}`)
			continue
		}
		setting := Setting{member.name, e.scalar(member, field.name+"."+member.name), member.line}
		if i, repeated := positions[member.name]; repeated {
			e.note(member.line, field.name+"."+member.name+" is given twice, and only the last counts", "keep one")
			settings[i] = setting
		} else {
			positions[member.name], settings = len(settings), append(settings, setting)
		}
	}
	return settings, nulls
}
