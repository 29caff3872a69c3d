package config

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/textfile"
)

// Read returns the servers of a config file. The path tells which client's it
// is, or else the content does. It must be a regular file. The error is a *textfile.Error.
func Read(path string) (File, error) {
	file, err := textfile.OpenRegular(path)
	if err != nil {
		return File{Path: path}, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return readFrom(path, file)
}

// ReadNamed is Read for a path that the user typed, which may be a pipe.
func ReadNamed(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{Path: path}, textfile.SystemError(path, err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	return readFrom(path, file)
}

func readFrom(path string, file io.Reader) (File, error) {
	r := fileReader{File: File{Path: path}, origin: identify(path), expanded: new(atomic.Int64)}
	source, err := r.load(file)
	if err != nil {
		return File{Path: path}, err
	}
	top, err := r.parse(source)
	if err == nil {
		err = r.collect(top)
	}
	if err != nil && !r.isOnlyOtherSettings(source) {
		return File{Path: path}, err
	}
	slices.SortStableFunc(r.Notes, byLine)
	return r.File, nil
}

func byLine(a, b Note) int { return a.Line - b.Line }

// fileReader fills in one File.
type fileReader struct {
	File
	origin
	inputs   map[string]input
	expanded *atomic.Int64 // which its entries share
	lastList int           // the index in Entries at which the list that the client reads starts
}

func (r *fileReader) note(line int, message, fix string) {
	r.Notes = append(r.Notes, Note{Line: line, Message: message, Fix: fix})
}

// isOnlyOtherSettings reports whether source is a settings file with no sign of a
// server. An error in such a file is not mcpcall's to report.
func (r *fileReader) isOnlyOtherSettings(source string) bool {
	if !r.format.IsSettingsFile {
		return false
	}
	lower := strings.ToLower(source)
	mayHideKey := strings.Contains(lower, `\u00`)
	return !strings.Contains(lower, "mcp") && !strings.Contains(lower, "servers") && !mayHideKey
}

func (r *fileReader) load(file io.Reader) (string, error) {
	start := make([]byte, len(byteOrderMark))
	length, _ := io.ReadFull(file, start) // the next read fails again, and reports it
	start = start[:length]
	r.noteEncoding(start)
	whole := io.MultiReader(bytes.NewReader(start), file)
	source, err := textfile.ReadFrom(r.Path, whole, maxFileBytes)
	return textfile.UnixLines(source), err
}

const byteOrderMark = "\ufeff"

// noteEncoding notes an encoding that the client refuses, given the file's first bytes.
func (r *fileReader) noteEncoding(start []byte) {
	client := r.format.ClientName
	hasUTF16Mark := len(start) > 0 && start[0] >= 0xfe
	isUTF16 := hasUTF16Mark || bytes.IndexByte(start, 0) >= 0
	switch {
	case isUTF16 && r.format.HasClient():
		r.note(1, "the file is UTF-16, and "+client+" expects UTF-8", "save it as UTF-8")
	case string(start) == byteOrderMark && r.format.RefusesByteOrderMark:
		message := client + " refuses a file that starts with a byte order mark"
		r.note(1, message, "save it as UTF-8 without BOM")
	}
}

func (r *fileReader) parse(source string) (node, error) {
	if isTOML(r.Path, source) {
		return parseTOML(r.Path, source)
	}
	top, extensions, err := parseJSON(r.Path, source)
	client := r.format.ClientName
	if extensions.CommentLine > 0 && r.format.RefusesComments {
		r.note(extensions.CommentLine, client+" refuses a file with comments", "remove them")
	}
	if extensions.TrailingCommaLine > 0 && r.format.RefusesTrailingCommas {
		message := client + " refuses a comma after the last item"
		r.note(extensions.TrailingCommaLine, message, "remove that comma")
	}
	return top, err
}

// isTOML goes by the file's extension, and by its content where that says nothing.
func isTOML(path, source string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	if strings.HasPrefix(extension, ".json") {
		return false
	}
	return extension == ".toml" || strings.Contains("\n"+source, "\n[mcp_servers")
}

// collect finds the servers wherever any client would, and notes those that
// the file's own would miss.
func (r *fileReader) collect(top node) error {
	if top.kind != object || isServer(top) {
		return r.shapeError(top.line, "expected an object that holds servers by name")
	}
	r.readInputs(top)
	lineOfList := map[string]int{}
	for _, member := range flattenMCPServers(top.children) {
		owner := r.ownerOfKey(member.name)
		switch {
		case owner != nil && r.isServerList(member, owner):
			if !member.canHoldMembers() {
				cause := fmt.Sprintf("%s is %s, where servers by name belong", member.name, member.kind)
				return r.shapeError(member.line, cause)
			}
			r.noteListKey(member, owner, lineOfList[member.name])
			lineOfList[member.name] = member.line
			r.addList(member, owner)
		case isServer(member) && r.format.HoldsOnlyServers(filepath.Base(r.Path)):
			message := fmt.Sprintf("server %s stands outside %q, where %s looks",
				member.name, r.format.ServersKey, r.clientName())
			r.note(member.line, message, "move it inside")
			r.addEntries([]node{member}, r.format)
		}
	}
	r.applyProjectSection(top)
	if len(r.Entries) > maxServers {
		return limitError(r.Path, r.Entries[maxServers].Line, maxServers, "servers")
	}
	r.applySwitchFile()
	return nil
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

// noteListKey notes a list of servers that its client would not read. earlierLine is
// that of the last list with the same key, or 0.
func (r *fileReader) noteListKey(servers node, owner *clients.Format, earlierLine int) {
	isAnotherClients := r.format.HasClient() && servers.name != r.format.ServersKey
	isMisspelled := servers.name != owner.ServersKey
	switch {
	case earlierLine > 0:
		message := fmt.Sprintf("%q comes again on line %d, and clients read only the last",
			servers.name, servers.line)
		r.note(earlierLine, message, "join the two")
	case isAnotherClients || isMisspelled:
		message := fmt.Sprintf("%s looks for servers under %q, not %q",
			r.clientName(), r.format.ServersKey, servers.name)
		r.note(servers.line, message, "rename it")
	}
}

func (r *fileReader) clientName() string { return cmp.Or(r.format.ClientName, "a client") }

// shapeError returns an error whose fix shows what the file should look like.
func (r *fileReader) shapeError(line int, cause string) error {
	fix := fmt.Sprintf(`write {%q: {"NAME": {"command": "..."}}}`, r.format.ServersKey)
	if r.format.IsTOML {
		fix = fmt.Sprintf(`write [%s.NAME], and below it command = "..."`, r.format.ServersKey)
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
	if !strings.HasSuffix(folded, "servers") && !strings.HasPrefix(folded, "mcp") {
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
		if server.kind != object && isCommentKey(server.name) {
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
		}
		entry.read(server)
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

// applyProjectSection reads what a file says of the current folder under "projects":
// servers that replace those at the top, and off switches. Claude Code's user file
// has such a section.
func (r *fileReader) applyProjectSection(top node) {
	projects := top.get("projects").members()
	if len(projects) == 0 || !r.mayBeStateFile() {
		return
	}
	here := absolute(".")
	resolved, _ := filepath.EvalSymlinks(here) // on failure it matches nothing
	for _, project := range projects {
		if folder := filepath.Clean(project.name); folder != here && folder != resolved {
			continue
		}
		servers := project.get("mcpServers")
		isReplaced := map[string]bool{}
		for _, server := range servers.members() {
			isReplaced[server.name] = server.isSet()
		}
		r.Entries = slices.DeleteFunc(r.Entries, func(e Entry) bool { return isReplaced[e.Name] })
		r.addEntries(servers.members(), r.format)
		isOff := map[string]bool{}
		for _, disabled := range project.get("disabledMcpServers").children {
			isOff[disabled.text] = true
		}
		for i := range r.Entries {
			if isOff[r.Entries[i].Name] {
				r.Entries[i].switchOff()
			}
		}
	}
}

// mayBeStateFile reports whether the file is Claude Code's user file, or may be a copy
// of it. In any other, a client ignores "projects" and starts what stands at the top.
func (r *fileReader) mayBeStateFile() bool {
	name := filepath.Base(r.Path)
	if r.format.HasClient() {
		return name == r.format.StateFile
	}
	return !slices.Contains(r.format.ProjectPaths, name)
}
