package config

import (
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/wordlist"
	"mcpcall/jsonrpc"
)

// applyProjectSection reads what a file says of the current folder under "projects":
// servers that replace those at the top, and off switches. Claude Code's user file
// has such a section.
func (r *fileReader) applyProjectSection(top node) {
	if !r.mayBeStateFile() {
		return
	}
	for _, project := range sectionsOf(top, absolute(".")) {
		servers := project.get("mcpServers")
		isReplaced := map[string]bool{}
		for _, server := range servers.members() {
			isReplaced[server.name] = server.isSet()
		}
		r.Entries = slices.DeleteFunc(r.Entries, func(e Entry) bool { return isReplaced[e.Name] })
		earlier := len(r.Entries)
		r.addEntries(servers.members(), r.format)
		off := project.get("disabledMcpServers").texts()
		isOff := setOf(off)
		for i := range r.Entries {
			r.Entries[i].isLocal = r.Entries[i].isLocal || i >= earlier
			if isOff[r.Entries[i].Name] {
				r.Entries[i].switchOff()
			}
		}
		if r.user {
			r.offHere = slices.Concat(r.offHere, off, project.get(disabledProjectServers).texts())
		}
	}
}

const disabledProjectServers = "disabledMcpjsonServers"

// sectionsOf returns the parts of the state file for a folder, or else for the repository that holds it.
func sectionsOf(state node, folder string) []node {
	projects := state.get("projects").members()
	if len(projects) == 0 {
		return nil
	}
	folders := foldersUpFrom(folder)
	repository := slices.IndexFunc(folders, func(f string) bool { return isPresent(filepath.Join(f, ".git")) })
	for _, each := range []string{folder, folders[max(repository, 0)]} {
		paths := withResolved(each)
		sections := slices.DeleteFunc(slices.Clone(projects), func(project node) bool {
			return !slices.ContainsFunc(paths, func(path string) bool { return isSameFolder(project.name, path) })
		})
		if len(sections) > 0 {
			return sections
		}
	}
	return nil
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

// The project's settings: those that are committed, and the user's own.
const (
	sharedSettings = ".claude/settings.json"
	localSettings  = ".claude/settings.local.json"
)

// settingsFile is one of Claude Code's. inProject is its path there, or "" for the user's.
type settingsFile struct {
	node
	inProject string
}

// claudeSettings returns the user's settings, the project's and its local ones, of which
// the last wins. With a root of "" only the first has anything.
func claudeSettings(root string) (files []settingsFile, unread string) {
	add := func(folder, name, inProject string) {
		settings, err := readSideFile(folder, name)
		if err != nil {
			unread = err.Error()
		}
		files = append(files, settingsFile{settings, inProject})
	}
	add(clients.ClaudeFolder(thisSystem()), "settings.json", "")
	add(root, sharedSettings, sharedSettings)
	add(root, localSettings, localSettings)
	return files, unread
}

// readClaudeVariables follows an interactive session, in which "env" wins over the environment.
func (o origin) readClaudeVariables() outerVariables {
	state, _ := readSideFile(clients.ClaudeStateFolder(thisSystem()), ".claude.json") // its own reader reports an error
	isTrusted := func(project node) bool { return project.get("hasTrustDialogAccepted").text == "true" }
	root := o.root
	if o.servesAnyFolder() && !slices.ContainsFunc(sectionsOf(state, root), isTrusted) {
		root = ""
	}
	files, unread := claudeSettings(root)
	outer := outerVariables{unread: unread}
	for _, settings := range append([]settingsFile{{node: state}}, files...) {
		for _, member := range settings.get("env").members() {
			if member.isScalar() {
				outer.set(member.name, member.text, settings.inProject, true)
			}
		}
	}
	return outer
}

// coverSharedSettings lets a lock notice the variables that the project's committed settings
// give to its servers, but for those that tune Claude Code itself.
func (r *fileReader) coverSharedSettings() {
	const ownFamilies = "ANTHROPIC CLAUDE DISABLE ENABLE MAX MCP OTEL"
	settings, _ := readSideFile(r.root, sharedSettings) // Claude Code takes nothing from a broken one
	variables := node{kind: object}
	for _, member := range settings.get("env").members() {
		family, rest, _ := strings.Cut(member.name, "_")
		isOwn := wordlist.Has(ownFamilies, family) || family == "BASH" && rest != "ENV"
		if !isOwn {
			variables.children = append(variables.children, member)
		}
	}
	if len(variables.children) == 0 {
		return
	}
	const name = "settings.env"
	field := jsonrpc.Object{{Name: name, Value: variables.json()}}.String()
	for i := range r.Entries {
		r.Entries[i].Fields = append(r.Entries[i].Fields, Setting{Name: name, Value: field, Line: r.Entries[i].Line})
	}
}

// isProjectFileOfClaude reports whether the entry stands in a .mcp.json.
func (e Entry) isProjectFileOfClaude() bool {
	format := e.Format()
	return format.Scopes == clients.ClaudeScopes && !e.User && !format.IsManifest && filepath.Base(e.File) == ".mcp.json"
}

// ApplyUserChoices switches off the servers of .mcp.json that this user has declined or disabled
// in Claude Code. A lock is for everyone, so the commands that use one do not call it.
func ApplyUserChoices(files []File) {
	var offHere []string
	for _, file := range files {
		offHere = append(offHere, file.offHere...)
	}
	for _, file := range files {
		if len(file.Entries) == 0 || !file.Entries[0].isProjectFileOfClaude() {
			continue
		}
		root := file.Entries[0].Root
		settings, _ := claudeSettings(root) // where one cannot be read, its servers stay on
		var off []string
		for _, each := range settings {
			off = append(off, each.get(disabledProjectServers).texts()...)
		}
		if root == absolute(".") {
			off = append(off, offHere...)
		}
		isOff := setOf(off)
		for i := range file.Entries {
			if isOff[file.Entries[i].Name] {
				file.Entries[i].switchOff()
			}
		}
	}
}

// Overriding returns the one of a server's definitions in the user's files that Claude Code
// takes in place of the project's: a local one, or any if the project's is switched off.
func Overriding(project, user []Entry) (Entry, bool) {
	if !slices.ContainsFunc(project, Entry.isProjectFileOfClaude) {
		return Entry{}, false
	}
	isAnyOn := slices.ContainsFunc(project, func(e Entry) bool { return !e.IsOff() })
	for _, entry := range slices.Backward(user) {
		isClaudes := entry.Format().Scopes == clients.ClaudeScopes && entry.IsDefinition()
		if isClaudes && (entry.isLocal || !isAnyOn && !entry.IsOff()) {
			return entry, true
		}
	}
	return Entry{}, false
}
