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

	"mcpcall/cmd/internal/textfile"
)

// Read returns the servers of a config file. The path tells which client's it
// is, or else the content does. The error is a *textfile.Error.
func Read(path string) (File, error) {
	r := fileReader{File: File{Path: path}, origin: identify(path)}
	source, err := r.load()
	if err != nil {
		return File{Path: path}, err
	}
	top, err := r.parse(source)
	if err == nil {
		err = r.collect(top)
	}
	// A fault among an editor's other settings is none of our business.
	if lower := strings.ToLower(source); err != nil && r.client.has(sharedFile) && !strings.Contains(lower, "mcp") && !strings.Contains(lower, "servers") {
		err = nil
	}
	if err != nil {
		return File{Path: path}, err
	}
	slices.SortStableFunc(r.Notes, byLine)
	return r.File, nil
}

func byLine(a, b Note) int { return a.Line - b.Line }

type fileReader struct {
	File
	origin
	inputs map[string]input
}

func (r *fileReader) note(line int, message, fix string) {
	r.Notes = append(r.Notes, Note{line, message, fix})
}

func (r *fileReader) load() (string, error) {
	file, err := os.Open(r.Path)
	if err != nil {
		return "", textfile.SystemError(r.Path, err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	start := make([]byte, 3)
	length, _ := io.ReadFull(file, start) // a failure comes again below
	start = start[:length]
	source, err := textfile.ReadFrom(r.Path, io.MultiReader(bytes.NewReader(start), file), largestFile)
	isUTF16 := bytes.IndexByte(start, 0) >= 0 || length > 0 && start[0] >= 0xfe
	if isUTF16 && r.client.name != "" {
		r.note(1, "the file is UTF-16, and "+r.client.name+" expects UTF-8", "save it as UTF-8")
	} else if string(start) == "\ufeff" && r.client.has(refusesMark) {
		r.note(1, r.client.name+" refuses a file that starts with a byte order mark", "save it as UTF-8 without BOM")
	}
	return textfile.UnixLines(source), err
}

func (r *fileReader) parse(source string) (node, error) {
	extension := strings.ToLower(filepath.Ext(r.Path))
	if extension == ".toml" || !strings.HasPrefix(extension, ".json") && strings.Contains("\n"+source, "\n[mcp_servers") {
		return parseTOML(r.Path, source)
	}
	top, taken, err := parseJSON(r.Path, source)
	if taken.comment > 0 && r.client.has(refusesComments) {
		r.note(taken.comment, r.client.name+" refuses a file with comments", "remove them")
	}
	if taken.trailingComma > 0 && r.client.has(refusesTrailingCommas) {
		r.note(taken.trailingComma, r.client.name+" refuses a comma after the last item", "remove that comma")
	}
	return top, err
}

// collect finds the servers wherever any client would, and notes those that
// the file's own would miss.
func (r *fileReader) collect(top node) error {
	if top.kind != object || isServer(top) {
		return &textfile.Error{File: r.Path, Line: top.line, Cause: "expected an object that holds servers by name", Fix: r.shapeFix()}
	}
	r.readInputs(top)
	lastList := map[string]int{}
	for _, member := range unfoldSettings(top.children) {
		owner, isList := r.ownerOfKey(member.name)
		isOwn := member.name == r.client.key
		switch {
		case isList && (isOwn || holdsServers(member) || r.client.name == "" && owner.key != "mcp"):
			if member.kind != object && member.kind != null && (member.kind != list || len(member.children) > 0) {
				return &textfile.Error{File: r.Path, Line: member.line, Cause: fmt.Sprintf("%s is %s, where servers by name belong", member.name, member.kind), Fix: r.shapeFix()}
			}
			if earlier := lastList[member.name]; earlier > 0 {
				r.note(earlier, fmt.Sprintf("%q comes again on line %d, and clients read only the last", member.name, member.line), "join the two")
			} else if r.client.name != "" && !isOwn || member.name != owner.key {
				r.note(member.line, fmt.Sprintf("%s for servers under %q, not %q", r.clientLooks(), r.client.key, member.name), "rename it")
			}
			lastList[member.name] = member.line
			r.addEntries(member.members(), owner)
		case isServer(member) && !r.client.has(sharedFile) && filepath.Base(r.Path) != claudeUserFile:
			r.note(member.line, fmt.Sprintf("server %s stands outside %q, where %s", member.name, r.client.key, r.clientLooks()), "move it inside")
			r.addEntries([]node{member}, r.client)
		}
	}
	r.applyProjectSection(top)
	if len(r.Entries) > maxServers {
		return pastLimit(r.Path, r.Entries[maxServers].Line, maxServers, "servers")
	}
	r.applyEnablement()
	return nil
}

func (r *fileReader) clientLooks() string { return cmp.Or(r.client.name, "a client") + " looks" }

func (r *fileReader) shapeFix() string {
	if r.client.key == "mcp_servers" {
		return `write [mcp_servers.NAME], and below it command = "..."`
	}
	return fmt.Sprintf(`write {%q: {"NAME": {"command": "..."}}}`, r.client.key)
}

// unfoldSettings gives "mcp": {"servers": ...} its other spelling, "mcp.servers".
func unfoldSettings(members []node) []node {
	members = slices.Clone(members)
	for i, member := range members {
		if servers := member.get("servers"); member.name == "mcp" && servers.isSet() && !isServer(servers) {
			servers.name = "mcp.servers"
			members[i] = servers
		}
	}
	return members
}

// ownerOfKey returns the client whose list of servers has that name, however
// it is spelled.
func (r *fileReader) ownerOfKey(name string) (client, bool) {
	if !strings.HasSuffix(fold(name), "servers") && !strings.HasPrefix(fold(name), "mcp") {
		return client{}, false
	}
	table := append([]client{r.client, anyClient()}, clients()...)
	i := slices.IndexFunc(table, func(c client) bool { return c.key == name })
	if i < 0 {
		i = slices.IndexFunc(table, func(c client) bool { return fold(c.key) == fold(name) || fold(c.key) == fold(name)+"s" })
	}
	return table[max(i, 0)], i >= 0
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
	return command.kind == text || command.kind == list || command.get("path").kind == text ||
		n.get("url").kind == text || n.get("serverUrl").kind == text || n.get("httpUrl").kind == text
}

func holdsServers(n node) bool { return slices.ContainsFunc(n.children, isServer) }

func (r *fileReader) addEntries(servers []node, owner client) {
	c := r.client
	if c.name == "" && owner.name != "" {
		// A key suggests the client's syntax, but is too little to warn in its name.
		c.expands |= owner.expands
		c.quirks |= owner.quirks & (httpFallsBack | appendsPath)
	}
	for _, server := range servers {
		if len(r.Entries) > maxServers {
			return // collect refuses the file
		}
		if server.kind != object && isRemark(server.name) {
			continue
		}
		entry := Entry{Name: server.name, File: r.Path, Client: c.name, Line: server.line, User: r.user, Root: r.root, client: c, inputs: r.inputs}
		entry.read(server)
		r.Entries = append(r.Entries, entry)
	}
}

// isRemark knows the names under which people hide comments in strict JSON.
func isRemark(name string) bool {
	return strings.IndexAny(name, "/_#$") == 0 || name == "comment"
}

func (r *fileReader) readInputs(top node) {
	r.inputs = map[string]input{}
	for _, item := range slices.Concat(top.get("inputs").children, top.get("mcp.inputs").children, top.get("mcp").get("inputs").children) {
		fallback := item.get("default")
		r.inputs[item.get("id").text] = input{fallback.text, fallback.isScalar(), item.get("password").text == "true"}
	}
}

const claudeUserFile = ".claude.json"

// applyProjectSection reads what Claude Code's user file says of the current
// folder: servers that replace those at the top, and off switches.
func (r *fileReader) applyProjectSection(top node) {
	projects := top.get("projects").members()
	if len(projects) == 0 {
		return
	}
	here := absolute(".")
	resolved, _ := filepath.EvalSymlinks(here) // on failure it matches nothing
	for _, project := range projects {
		if folder := filepath.Clean(project.name); folder != here && folder != resolved {
			continue
		}
		servers := project.get("mcpServers")
		r.Entries = slices.DeleteFunc(r.Entries, func(e Entry) bool { return servers.get(e.Name).isSet() })
		r.addEntries(servers.members(), r.client)
		for _, name := range project.get("disabledMcpServers").children {
			r.switchOff(func(e Entry) bool { return e.Name == name.text })
		}
	}
}

// applyEnablement reads the off switches that Gemini CLI keeps beside its settings.
func (r *fileReader) applyEnablement() {
	if r.client.name != "Gemini CLI" {
		return
	}
	path := filepath.Join(filepath.Dir(r.Path), "mcp-server-enablement.json")
	if !isPresent(path) {
		return
	}
	var switches node
	source, err := textfile.Read(path, largestFile)
	if err == nil {
		switches, _, err = parseJSON(path, textfile.UnixLines(source))
	}
	if err != nil {
		r.note(1, "its off switches cannot be read: "+err.Error(), "mend that file, or delete it")
	}
	r.switchOff(func(e Entry) bool {
		return switches.get(e.Name).get("enabled").text == "false" || switches.get(strings.ToLower(e.Name)).get("enabled").text == "false"
	})
}

func (r *fileReader) switchOff(isOff func(Entry) bool) {
	for i := range r.Entries {
		r.Entries[i].Disabled = r.Entries[i].Disabled || isOff(r.Entries[i])
	}
}
