package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpcall/cmd/internal/clients"
)

// field returns the first of names that is set. One that the client reads goes before
// the others, or check would look at another server than the client starts.
func (e *Entry) field(server node, names ...string) node {
	var ignored node
	for _, name := range names {
		found := server.get(name)
		switch {
		case !found.isSet():
		case !e.Format().HasClient() || e.Format().ReadsField(name):
			return found
		case !ignored.isSet():
			ignored = found
		}
	}
	if ignored.isSet() {
		e.noteIgnored(ignored)
	}
	return ignored
}

// noteIgnored notes a field that the entry's client does not read, unless its value
// would change nothing.
func (e *Entry) noteIgnored(field node) {
	if hasDefaultValue(field) {
		return
	}
	if field.name == "disabled" || field.name == "enabled" {
		e.SwitchIgnored = true
	}
	fix := cmp.Or(fixBySynonym(e.Format(), field.name), "remove it, or do without it in "+e.Client)
	e.note(field.line, fmt.Sprintf("%s ignores %q", e.Client, field.name), fix)
}

// fixBySynonym names the client's own word for a field, or is "".
func fixBySynonym(format *clients.Format, name string) string {
	fix := ""
	for _, synonym := range synonymsOf(name) {
		if synonym != name && format.ReadsField(synonym) {
			fix = fmt.Sprintf("use %q", synonym)
		}
	}
	return fix
}

func hasDefaultValue(field node) bool {
	switch {
	case field.name == "disabled" && field.text == "false":
		return true
	case field.name == "enabled" && field.text == "true":
		return true
	}
	return field.text == "" && len(field.children) == 0
}

// synonyms groups the names that different clients have for one field.
var synonyms = [][]string{
	{"command", "cmd"},
	{"env", "environment", "envs"},
	{"headers", "http_headers"},
	{"url", "serverUrl", "httpUrl", "uri"},
	{"type", "transportType"},
	{"disabled", "enabled"},
}

func synonymsOf(name string) []string {
	for _, group := range synonyms {
		if slices.Contains(group, name) {
			return group
		}
	}
	return nil
}

// textField is like field, for a field that must be text.
func (e *Entry) textField(server node, names ...string) node {
	found := e.field(server, names...)
	if found.isSet() && found.kind != text {
		cause := fmt.Sprintf("%s is %s, where text belongs", found.name, found.kind)
		e.fail(found.line, cause, "write one value in double quotes")
		return node{}
	}
	return found
}

// readSwitch returns the text of a field that must be true or false.
func (e *Entry) readSwitch(server node, name string) string {
	const fix = "write it without quotes"
	found := e.field(server, name)
	if found.isSet() && found.text != "true" && found.text != "false" {
		e.fail(found.line, name+" must be true or false", fix)
	} else if found.kind == text {
		e.note(found.line, name+" is text, where clients expect true or false", fix)
		e.SwitchIgnored = e.SwitchIgnored || !hasDefaultValue(found)
	}
	e.switchedOn = name == "enabled" && found.text == "true"
	return found.text
}

// scalar returns a word or a value as it was typed. what names it in messages.
func (e *Entry) scalar(value node, what string) string {
	switch {
	case !value.isScalar():
		cause := fmt.Sprintf("%s is %s, where text belongs", what, value.kind)
		e.fail(value.line, cause, "write it as one value in double quotes")
	case value.kind != text && e.Format().RefusesNumbers:
		message := fmt.Sprintf("%s refuses %s, which is not text", e.Client, what)
		e.noteRefusal(value.line, message, "put it in double quotes")
	case isUnescapedWindowsPath(value.text):
		cause := what + ` looks like a Windows path whose backslashes were read as escapes, such as \n or \t`
		e.fail(value.line, cause, `double each backslash, as in "C:\\tools"`)
	case strings.Contains(value.text, "\x00"):
		cause := what + " holds a NUL character, which no program can be given"
		e.fail(value.line, cause, `remove the \u0000`)
	}
	if i := strings.IndexFunc(value.text, isInvisible); i >= 0 {
		found, _ := utf8.DecodeRuneInString(value.text[i:])
		message := fmt.Sprintf("%s holds an invisible character (%U)", what, found)
		e.note(value.line, message, "if it came from a web page, type the value again")
	}
	return value.text
}

// isInvisible reports whether r is a character that copying from a web page brings
// along: a no-break or zero-width space, a soft hyphen or a direction mark.
func isInvisible(r rune) bool {
	const invisible = "\u00a0\u00ad\u200b\u200e\u200f\u202a\u202c\u202f\u2060\ufeff"
	return r >= utf8.RuneSelf && strings.ContainsRune(invisible, r)
}

// isUnescapedWindowsPath finds a path such as "C:\tools\node". That is valid JSON,
// but it holds a tab and a newline.
func isUnescapedWindowsPath(value string) bool {
	const escapes = "\b\f\n\r\t"
	if len(value) > 2 && value[1] == ':' && strings.ContainsRune(escapes+`\`, rune(value[2])) {
		return strings.ContainsAny(value, escapes)
	}
	return len(value) > 1 && value[0] == '.' && strings.ContainsRune(escapes, rune(value[1]))
}

// settings reads a map of variables or headers. It also returns the names that are null.
func (e *Entry) settings(field node) (settings []Setting, nulls []string) {
	const fix = `write {"NAME": "value"}`
	if !field.canHoldMembers() {
		cause := fmt.Sprintf("%s is %s, where names with values belong", field.name, field.kind)
		e.fail(field.line, cause, fix)
	}
	positions := make(map[string]int, len(field.children))
	for _, member := range field.members() {
		if member.kind == null {
			nulls = append(nulls, member.name)
			continue
		}
		if member.name == "" || strings.Contains(member.name, "=") {
			e.fail(member.line, "a name in "+field.name+" is empty or holds =", fix)
			continue
		}
		path := field.name + "." + member.name
		setting := Setting{Name: member.name, Value: e.scalar(member, path), Line: member.line}
		if i, repeated := positions[member.name]; repeated {
			e.note(member.line, path+" is given twice, and only the last counts", "keep one")
			settings[i] = setting
		} else {
			positions[member.name] = len(settings)
			settings = append(settings, setting)
		}
	}
	return settings, nulls
}
