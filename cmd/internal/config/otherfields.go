package config

import (
	"maps"
	"slices"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/variable"
	"mcpcall/cmd/internal/wordlist"
	"mcpcall/jsonrpc"
)

// inertFields change nothing in what runs, or in what a model reads. A lock leaves
// out only these, so that it also covers the fields of clients to come.
const inertFields = "disabled enabled description icon gallery " +
	"timeout startup_timeout_sec startup_timeout_ms tool_timeout_sec"

// readOtherFields fills in Fields. used names the members that the entry holds already.
// A member that another takes the place of is not among them: some client may read it.
func (e *Entry) readOtherFields(server node, used []string) {
	last := map[string]node{}
	for _, member := range server.children {
		last[member.name] = member
	}
	for _, name := range slices.Sorted(maps.Keys(last)) {
		member := last[name]
		// An empty list of tools may allow none or all, but editors add these two by themselves.
		isEmpty := !member.isSet() || len(member.children) == 0 && wordlist.Has("alwaysAllow autoApprove", name)
		isInert := wordlist.Has(inertFields, name) || isCommentKey(name) && member.kind != object
		if !isEmpty && !slices.Contains(used, name) && !isInert {
			e.addField(name, member.json(), member.line)
		}
	}
	if len(e.unset) > 0 {
		e.addField("unset", jsontext.Strings(slices.Sorted(slices.Values(e.unset))), e.Line)
	}
	e.addInputs(server, map[string]bool{})
}

func (e *Entry) addField(name, value string, line int) {
	object := jsonrpc.Object{{Name: name, Value: value}}
	e.Fields = append(e.Fields, Setting{Name: name, Value: object.String(), Line: line})
}

// addInputs adds each ${input:ID} within n, whose definition stands elsewhere in the file.
func (e *Entry) addInputs(n node, seen map[string]bool) {
	for found := range variable.References(n.text) {
		declared := e.inputs[found.Name]
		if found.Syntax == clients.InputSyntax && declared.digest != "" && !seen[found.Name] {
			seen[found.Name] = true
			e.addField("input:"+found.Name, jsonrpc.Quote(declared.digest), n.line)
		}
	}
	for _, child := range n.children {
		e.addInputs(child, seen)
	}
}

// inputDigest covers an input's default, and the editor's command that answers it.
func inputDigest(item node, declared input) string {
	covered := ""
	if declared.hasFallback && !declared.isPassword {
		spans := secret.Locked.InSetting(item.get("id").text, declared.fallback)
		covered = "default=" + secret.Locked.Hide(declared.fallback, spans)
	}
	if command := item.get("command"); command.isSet() {
		covered += "\x00" + command.json() + secret.Locked.MaskText(item.get("args").json())
	}
	if covered == "" {
		return ""
	}
	return secret.Digest(covered)
}

// json returns n as JSON with sorted members, whichever syntax its file has.
func (n node) json() string {
	switch n.kind {
	case text:
		return jsonrpc.Quote(n.text)
	case list:
		elements := make([]string, len(n.children))
		for i, child := range n.children {
			elements[i] = child.json()
		}
		return jsontext.Array(elements)
	case object:
		last := map[string]string{}
		for _, child := range n.children {
			last[child.name] = child.json()
		}
		var members jsonrpc.Object
		for _, name := range slices.Sorted(maps.Keys(last)) {
			members = append(members, jsonrpc.Member{Name: name, Value: last[name]})
		}
		return members.String()
	case null:
		return "null"
	}
	return n.text
}
