package config

import (
	"fmt"
	"path/filepath"
	"strings"

	"mcpcall/cmd/internal/clients"
)

// collectBelow looks into a member that is no list of servers. It reads the client's
// second list, and notes what else looks like servers.
func (r *fileReader) collectBelow(member node, key string) {
	isProjects := r.format.TakesAnyShape && strings.HasPrefix(key, "projects.") && member.name == r.format.ServersKey
	if key == r.format.SecondKey || isProjects || !r.format.HasClient() && isSecondKey(key) {
		r.addEntries(member.members(), r.format)
		return
	}
	// Hooks, formatters and language servers have commands too, so among other settings the key must say MCP.
	mayList := strings.Contains(fold(key), "mcp") ||
		r.format.HoldsOnlyServers(filepath.Base(r.Path)) && r.format.HasClient() ||
		filepath.Base(r.Path) == "mcp.json"
	if holdsServers(member) && mayList && !isCommentKey(key) {
		message := fmt.Sprintf("the servers under %q are read by neither %s nor mcpcall", key, r.clientName())
		if !r.format.HasClient() {
			message = fmt.Sprintf("mcpcall does not read the servers under %q", key)
		}
		fix := fmt.Sprintf("unless another program reads them, move them under %q", r.format.ServersKey)
		r.note(member.line, message, fix)
		return
	}
	for _, child := range member.members() {
		if len(child.children) > 0 && len(r.Notes) < maxNotes {
			r.collectBelow(child, key+"."+child.name)
		}
	}
}

func isSecondKey(key string) bool {
	if !strings.HasSuffix(key, "Servers") {
		return false
	}
	for _, format := range clients.Formats() {
		if format.SecondKey == key {
			return true
		}
	}
	return false
}

// noteOtherFiles is for a plugin's manifest that names files in place of servers.
func (r *fileReader) noteOtherFiles(member node) {
	for _, item := range append([]node{member}, member.children...) {
		if item.kind == object {
			r.addEntries(item.members(), r.format)
		} else if item.kind == text && !isPluginFile(item.text) {
			r.note(item.line, "mcpcall does not read the servers in "+item.text, "give their commands after --")
		}
	}
}

// noteUnreadFile notes a file of which its client would read no server.
func (r *fileReader) noteUnreadFile(top node) {
	format := r.format
	servers := top.get(format.ServersKey)
	switch {
	case len(servers.children) == 0:
	case format.IgnoresServers:
		message := fmt.Sprintf("%s ignores %q in this file", format.ClientName, format.ServersKey)
		r.noteRefusal(servers.line, message, "move the servers to .mcp.json, or add them with: claude mcp add")
	case format.ListsServers && servers.kind != list:
		r.noteRefusal(servers.line, format.ClientName+" takes only a list of servers", `begin each with "- name: NAME"`)
	case format.ListsServers && (top.get("name").kind != text || top.get("version").kind != text):
		r.noteRefusal(1, format.ClientName+" refuses a file without a name and a version, as text",
			`begin it with "name: NAME" and "version: 1.0.0"`)
	}
}
