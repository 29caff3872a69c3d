package config

import (
	"path/filepath"
	"slices"

	"mcpcall/cmd/internal/clients"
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

// claudeSettings returns the user's settings, the project's and its local ones, of which
// the last wins. With a root of "" it returns only the first.
func claudeSettings(root string) (files []node, unread string) {
	for _, place := range [][]string{
		{clients.ClaudeFolder(thisSystem()), "settings.json"},
		{root, ".claude", "settings.json"},
		{root, ".claude", "settings.local.json"},
	} {
		settings, err := readSideFile(place[0], place[1:]...)
		if err != nil {
			unread = err.Error()
		}
		files = append(files, settings)
	}
	return files, unread
}

// readClaudeVariables follows an interactive session, in which "env" wins over the environment.
func (o origin) readClaudeVariables() outerVariables {
	root := o.root
	if o.user {
		state, _ := readSideFile(clients.ClaudeStateFolder(thisSystem()), o.format.StateFile) // it has just been read
		isTrusted := func(project node) bool { return project.get("hasTrustDialogAccepted").text == "true" }
		if !slices.ContainsFunc(sectionsOf(state, root), isTrusted) {
			root = ""
		}
	}
	files, unread := claudeSettings(root)
	outer := outerVariables{unread: unread}
	for _, settings := range files {
		for _, member := range settings.get("env").members() {
			if member.isScalar() {
				outer.set(member.name, member.text, true)
			}
		}
	}
	return outer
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
