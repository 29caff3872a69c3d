package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/sorting"
)

// read fills in an entry from its object. It takes every client's fields in
// every file, and notes those that the file's own client would not.
func (e *Entry) read(server node) {
	e.Transport = Stdio
	if server.kind != object {
		cause := fmt.Sprintf("it is %s, where an object belongs", server.kind)
		e.fail(server.line, cause, `write {"command": "..."} or {"url": "..."}`)
		return
	}
	if server.size() > maxEntryValues {
		cause := fmt.Sprintf("it is past the limit of %d values", maxEntryValues)
		e.fail(server.line, cause, "move long lists into a file that the server reads")
		return
	}
	e.checkMembers(server)
	e.Disabled = e.readSwitch(server, "disabled") == "true"
	if !e.Disabled {
		e.Disabled = e.readSwitch(server, "enabled") == "false"
	}
	e.readCommandOrURL(server)
	e.readTuning(server)
	sorting.By(e.Notes, byLine)
}

func (e *Entry) readCommandOrURL(server node) {
	declared := e.textField(server, "type", "transportType")
	address := e.textField(server, "httpUrl", "serverUrl", "url", "uri")
	command := e.field(server, "command", "cmd")
	transport := e.readType(declared)

	isBlank := command.kind == text && strings.TrimSpace(command.text) == ""
	hasCommand := command.isSet() && !isBlank
	hasURL := address.text != ""
	used := []string{declared.name}
	switch {
	case !hasCommand && !hasURL:
		e.failEmpty(server)
	case hasCommand && hasURL && transport == "":
		e.fail(address.line, "it has both a command and a URL", `remove one, or choose with "type"`)
		e.readLocal(server, command)
	case hasCommand && (transport == "" || transport == Stdio):
		used = append(used, e.readLocal(server, command)...)
	case hasURL && transport != Stdio:
		used = append(used, e.readRemote(server, address, transport)...)
	case hasCommand:
		cause := fmt.Sprintf("the type %q needs a URL, and it has a command", declared.text)
		e.fail(declared.line, cause, `change the type to "stdio", or give a "url"`)
	default:
		cause := fmt.Sprintf("the type %q needs a command, and it has a URL", declared.text)
		e.fail(declared.line, cause, `change the type to "http", or give a "command"`)
	}
	e.readOtherFields(server, used)
	if hasCommand || hasURL {
		e.noteRefusedFields(server)
	}
}

// noteRefusedFields notes the fields for which, or for want of which, the client refuses the entry.
func (e *Entry) noteRefusedFields(server node) {
	format := e.Format()
	if format.RequiresArgs && e.URL == "" && !server.get("args").isSet() {
		e.noteRefusal(e.Line, e.Client+` refuses a command without "args"`, "add it, as []")
	}
	for _, name := range format.Required {
		// noteRefusedURL has said which type to give.
		isSaid := name == "type" && e.URL != "" && format.URLWithoutType == clients.RequiresType
		if server.get(name).isSet() || isSaid {
			continue
		}
		values := map[string]string{"type": ", as " + strconv.Quote(typeFor(format, e.Transport)), "enabled": ", as true"}
		e.noteRefusal(e.Line, fmt.Sprintf("%s refuses an entry without %q", e.Client, name), "add it"+values[name])
	}
	refused, beside := format.RefusedBesideCommand, "a command"
	if e.URL != "" {
		refused, beside = format.RefusedBesideURL, "a URL"
	}
	for _, name := range refused {
		if field := server.get(name); field.isSet() {
			message := fmt.Sprintf("%s refuses %q", e.Client, name)
			if slices.Contains([]string{"command", "url"}, name) { // it has its own word for that
				e.noteRefusal(field.line, message+" here", fixBySynonym(format, name))
			} else {
				e.noteRefusal(field.line, message+" in an entry with "+beside, "remove it")
			}
		}
	}
}

// readType returns the transport that the field "type" names, or "".
func (e *Entry) readType(declared node) string {
	transport, known := transportOf(declared.text)
	switch {
	case !known:
		e.Unsupported = e.Err == nil && declared.text == "ws"
		cause := fmt.Sprintf("mcpcall does not speak the type %q", declared.text)
		e.fail(declared.line, cause, "it speaks stdio, http and sse")
	case declared.text != "" && !e.Format().TakesType(declared.text):
		message := fmt.Sprintf("%s does not know the type %q", e.Client, declared.text)
		fix := "use one of: " + strings.Join(e.Format().Types, ", ")
		e.addNote(Note{Line: declared.line, Message: message, Fix: fix, isRefusal: !e.Format().ToleratesAnyType})
	}
	return transport
}

// fail makes the entry unusable. Only the first cause is kept.
func (e *Entry) fail(line int, cause, fix string) {
	if e.Err == nil {
		e.Err = e.errorAt(line, cause, fix)
	}
}

// failEmpty says why an entry has neither a command nor a URL.
func (e *Entry) failEmpty(server node) {
	var cause, fix string
	switch {
	case holdsServers(server) || slices.ContainsFunc(server.children, holdsServers):
		cause = "it holds other servers, as if a whole file had been pasted into the list"
		fix = "move them up, beside the other servers"
	case server.get("uses").isSet():
		e.Unsupported = e.Unsupported || e.Err == nil
		cause = "it is a block that Continue fetches, and the file does not say how it starts"
		fix = "write its command out, or give that after --"
	case server.get("settings").isSet() || server.get("source").text == "extension":
		e.Unsupported = e.Unsupported || e.Err == nil
		cause = "an editor extension starts it, and the file does not say how"
		fix = "give its command after -- instead"
	case len(server.children) == 1 && server.get("enabled").isSet():
		e.switchOnly = true
		cause = "this only switches a server that is defined elsewhere"
		fix = "name the file that defines it with --config"
	default:
		cause = `it has no "command" and no "url"`
		fix = "add one of them"
	}
	e.fail(server.line, cause, fix)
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

// checkMembers reports the mistakes of hand-editing that leave the syntax valid.
func (e *Entry) checkMembers(server node) {
	seen := make(map[string]bool, len(server.children))
	for _, member := range server.children {
		intended := intendedField(member.name)
		switch {
		case isCommentKey(member.name):
		case seen[member.name]:
			message := fmt.Sprintf("%q is given twice, and only the last counts", member.name)
			e.note(member.line, message, "keep one")
		case intended != "" && intended != member.name:
			cause := fmt.Sprintf("no client knows the field %q", member.name)
			e.fail(member.line, cause, fmt.Sprintf("write %q", intended))
		case intended == "" && isNestedServer(member, server):
			message := fmt.Sprintf("server %s stands inside it, where no client looks", member.name)
			e.note(member.line, message, "move a closing brace, so that the two stand side by side")
		}
		seen[member.name] = true
	}
}

func isNestedServer(member, server node) bool {
	return member.get("args").kind == list && isServer(member) && isServer(server)
}

// intendedField returns the field that name is, or is a misspelling of; else "".
func intendedField(name string) string {
	switch folded := fold(name); folded {
	case "command", "args", "env", "url", "headers", "cwd", "type", "disabled", "enabled", "environment", "envs":
		return folded
	case "arg", "arguments", "argv":
		return "args"
	case "header":
		return "headers"
	case "envfile":
		return "envFile"
	}
	return ""
}
