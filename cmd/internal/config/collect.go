package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/textfile"
)

// collect finds the servers wherever any client would, and notes those that
// the file's own would miss.
func (r *fileReader) collect(top node) error {
	if r.format.TakesAnyShape && isServer(top) && !top.get(r.format.ServersKey).isSet() && !top.get("projects").isSet() {
		top.name = strings.TrimSuffix(filepath.Base(r.Path), filepath.Ext(r.Path))
		top = node{kind: object, children: []node{{kind: object, name: r.format.ServersKey, children: []node{top}}}}
	}
	if top.kind != object || isServer(top) && !r.format.IsSettingsFile {
		return r.shapeError(top.line, "expected an object that holds servers by name")
	}
	r.readInputs(top)
	lists := map[string]span{} // the last of each key
	for _, member := range flattenMCPServers(top.children) {
		owner := r.ownerOfKey(member.name)
		if r.isYAML && member.kind == list && owner != nil && owner.ServersKey == "mcpServers" {
			member = byName(member)
			owner = listingFormat()
		}
		switch {
		case r.format.IsManifest && member.name == r.format.ServersKey && !member.canHoldMembers():
			r.noteOtherFiles(member)
		case owner != nil && r.isServerList(member, owner):
			if !member.canHoldMembers() {
				cause := fmt.Sprintf("%s is %s, where servers by name belong", member.name, member.kind)
				return r.shapeError(member.line, cause)
			}
			own := span{line: member.line, start: len(r.Entries)}
			r.addList(member, owner)
			own.end = len(r.Entries)
			r.noteListKey(member, owner, own, lists[member.name])
			lists[member.name] = own
		case isServer(member) && r.format.HoldsOnlyServers(filepath.Base(r.Path)) && !r.isYAML: // where it is an anchor
			earlier := len(r.Entries)
			r.addEntries([]node{member}, r.format)
			if !r.format.TakesBareServers || top.get(r.format.ServersKey).isSet() {
				message := fmt.Sprintf("server %s stands outside %q, where %s looks",
					member.name, r.format.ServersKey, r.clientName())
				r.noteUnseen(r.Entries[earlier:], member.line, message, "move it inside")
			}
		case member.name == "projects" && r.mayBeStateFile(), member.name == "inputs":
		default:
			r.collectBelow(member, member.name)
		}
	}
	r.noteUnreadFile(top)
	r.applyProjectSection(top)
	if len(r.Entries) > maxServers {
		return limitError(r.Path, r.Entries[maxServers].Line, maxServers, "servers")
	}
	r.applyScopes(top)
	return nil
}

// byName turns Continue's list into servers by name. A block from its hub has the name that it has there.
func byName(servers node) node {
	servers.kind = object
	servers.children = slices.Clone(servers.children)
	for i, item := range servers.children {
		servers.children[i].name = cmp.Or(item.get("name").text, item.get("uses").text, fmt.Sprint("#", i+1))
	}
	return servers
}

func listingFormat() *clients.Format {
	formats := clients.Formats()
	return &formats[slices.IndexFunc(formats, func(f clients.Format) bool { return f.ListsServers })]
}

// addList reads a list of servers. A client reads only the last under its own key, so
// a switch in any other is none.
func (r *fileReader) addList(servers node, owner *clients.Format) {
	earlier := len(r.Entries)
	r.addEntries(servers.members(), owner)
	if r.format.HasClient() && servers.name != r.format.ServersKey {
		ignoreSwitches(r.Entries[earlier:])
		return
	}
	ignoreSwitches(r.Entries[r.lastList:earlier])
	r.lastList = earlier
}

// isServerList reports whether member, which has owner's key, is meant to list servers.
func (r *fileReader) isServerList(member node, owner *clients.Format) bool {
	if member.name == r.format.ServersKey || holdsServers(member) {
		return true
	}
	return !r.format.HasClient() && !owner.KeyIsAmbiguous
}

// span is where a list of servers stands: in its file, and in Entries.
type span struct{ line, start, end int }

// noteListKey notes a list of servers that its client would not read. earlier is
// the last list with the same key, if there is one.
func (r *fileReader) noteListKey(servers node, owner *clients.Format, own, earlier span) {
	isAnotherClients := r.format.HasClient() && servers.name != r.format.ServersKey
	isMisspelled := servers.name != owner.ServersKey
	switch {
	case earlier.line > 0:
		message := fmt.Sprintf("%q comes again on line %d, and clients read only the last",
			servers.name, servers.line)
		r.noteUnseen(r.Entries[earlier.start:earlier.end], earlier.line, message, "join the two")
	case isAnotherClients || isMisspelled:
		message := fmt.Sprintf("%s looks for servers under %q, not %q",
			r.clientName(), r.format.ServersKey, servers.name)
		r.noteUnseen(r.Entries[own.start:own.end], servers.line, message, "rename it")
	}
}

func (r *fileReader) clientName() string { return cmp.Or(r.format.ClientName, "a client") }

// shapeError returns an error whose fix shows what the file should look like.
func (r *fileReader) shapeError(line int, cause string) error {
	fix := fmt.Sprintf(`write {%q: {"NAME": {"command": "..."}}}`, r.format.ServersKey)
	switch {
	case r.format.IsTOML:
		fix = fmt.Sprintf(`write [%s.NAME], and below it command = "..."`, r.format.ServersKey)
	case r.format.ListsServers:
		fix = `write "mcpServers:", and below it a list whose items have a name and a command`
	case r.isYAML:
		fix = fmt.Sprintf(`write "%s:", and below it each server's name, with its fields indented`, r.format.ServersKey)
	}
	return &textfile.Error{File: r.Path, Line: line, Cause: cause, Fix: fix}
}

// flattenMCPServers gives "mcp": {"servers": ...} its other spelling, "mcp.servers".
func flattenMCPServers(members []node) []node {
	var flat []node
	for _, member := range members {
		servers := member.get("servers")
		if member.name != "mcp" || !servers.isSet() || isServer(servers) {
			flat = append(flat, member)
			continue
		}
		servers.name = "mcp.servers"
		flat = append(flat, servers)
		// To OpenCode, what stands beside "servers" is a server.
		isList := func(n node) bool { return n.name == "servers" }
		member.children = slices.DeleteFunc(slices.Clone(member.children), isList)
		if holdsServers(member) {
			flat = append(flat, member)
		}
	}
	return flat
}

// ownerOfKey returns the format whose list of servers has that name, however it is
// spelled. It returns nil if there is none.
func (r *fileReader) ownerOfKey(name string) *clients.Format {
	if name == r.format.ServersKey {
		return r.format
	}
	folded := fold(name)
	if !strings.HasSuffix(folded, "servers") && !strings.HasPrefix(folded, "mcp") && !r.isYAML {
		return nil
	}
	formats := append([]clients.Format{*r.format, clients.Generic()}, clients.Formats()...)
	for i := range formats {
		if formats[i].ServersKey == name {
			return &formats[i]
		}
	}
	for i := range formats {
		if key := fold(formats[i].ServersKey); key == folded || key == folded+"s" {
			return &formats[i]
		}
	}
	return nil
}

// fold removes the differences between snake_case, kebab-case and camelCase.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-. ", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func isServer(n node) bool {
	command := n.get("command")
	if command.kind == text || command.kind == list || command.get("path").kind == text {
		return true
	}
	if n.get("type").kind == text && (n.get("cmd").kind == text || n.get("uri").kind == text) {
		return true
	}
	return n.get("url").kind == text || n.get("serverUrl").kind == text || n.get("httpUrl").kind == text
}

func holdsServers(n node) bool { return slices.ContainsFunc(n.children, isServer) }

// addEntries reads servers that stand under owner's key.
func (r *fileReader) addEntries(servers []node, owner *clients.Format) {
	format := r.format
	if !format.HasClient() && owner.HasClient() {
		// A key suggests the client's syntax, but is too little to warn in its name.
		format = format.WithSyntaxOf(owner)
	}
	for _, server := range servers {
		if len(r.Entries) > maxServers {
			return // collect refuses the file
		}
		isOwn := slices.Contains(format.OwnTypes, server.get("type").text) && !isServer(server)
		if isOwn || server.kind != object && isCommentKey(server.name) {
			continue
		}
		entry := Entry{
			Name:     server.name,
			File:     r.Path,
			Client:   format.ClientName,
			Line:     server.line,
			User:     r.user,
			Root:     r.root,
			format:   format,
			inputs:   r.inputs,
			expanded: r.expanded,
			outer:    r.outer,
		}
		entry.read(server)
		entry.spoilsFile = entry.spoilsFileWith(server)
		r.Entries = append(r.Entries, entry)
	}
}

// isCommentKey reports whether people use name to put a comment in strict JSON.
func isCommentKey(name string) bool {
	return strings.IndexAny(name, "/_#$") == 0 || name == "comment"
}

func (r *fileReader) readInputs(top node) {
	r.inputs = map[string]input{}
	lists := []node{top.get("inputs"), top.get("mcp.inputs"), top.get("mcp").get("inputs")}
	for _, inputs := range lists {
		for _, item := range inputs.children {
			fallback := item.get("default")
			declared := input{
				fallback:    fallback.text,
				hasFallback: fallback.isScalar(),
				isPassword:  item.get("password").text == "true",
			}
			declared.digest = inputDigest(item, declared)
			r.inputs[item.get("id").text] = declared
		}
	}
}
