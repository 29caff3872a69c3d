package config

import "slices"

// spoilsFileWith reports whether the entry, read from server, makes its client refuse the whole file.
// Err does not tell, since mcpcall gives up on some entries that a client loads.
func (e *Entry) spoilsFileWith(server node) bool {
	format := e.Format()
	isExcused := format.SwitchExcusesEntry && server.get("enabled").kind == boolean
	if !format.RefusesAllOrNone || isExcused {
		return false
	}
	if server.kind != object || slices.ContainsFunc(e.Notes, Note.stopsLoading) {
		return true
	}
	isWrong := func(name string) bool { return e.hasWrongKind(server.get(name)) }
	fields := slices.Concat([]string{"command", "args", "url"}, format.Fields)
	return !e.hasOneTransport(server) || slices.ContainsFunc(fields, isWrong)
}

// hasOneTransport reports whether the client can tell how to reach the server.
func (e *Entry) hasOneTransport(server node) bool {
	hasCommand, hasURL := server.get("command").isSet(), server.get("url").isSet()
	if len(e.Format().Types) == 0 {
		mayAmendUsers := !hasCommand && !e.User // Codex lays a project's entry over the user's
		return hasCommand != hasURL || mayAmendUsers
	}
	declared := server.get("type").text
	transport, _ := transportOf(declared)
	return e.Format().TakesType(declared) && (transport == Stdio && hasCommand || transport != Stdio && hasURL)
}

// hasWrongKind reports whether the client wants another kind of value in a field that it reads.
func (e *Entry) hasWrongKind(field node) bool {
	if !field.isSet() {
		return false
	}
	isTexts := func(container kind) bool {
		return field.kind == container && !slices.ContainsFunc(field.children, func(n node) bool { return n.kind != text })
	}
	takesList := e.Format().TakesCommandList
	switch field.name {
	case "command":
		return takesList && !isTexts(list) || !takesList && field.kind != text
	case "args":
		return !takesList && !isTexts(list)
	case "env", "environment", "headers", "http_headers":
		return !isTexts(object)
	case "url", "cwd":
		return field.kind != text
	case "enabled":
		return field.kind != boolean
	}
	return false
}

// shareRefusals tells each entry why its client refuses the whole file, if it does.
func (r *fileReader) shareRefusals() {
	shared := slices.DeleteFunc(slices.Clone(r.Notes), func(n Note) bool { return !n.stopsLoading() })
	culprit := slices.IndexFunc(r.Entries, func(e Entry) bool { return e.spoilsFile && !e.isUnseen })
	for i := range r.Entries {
		entry := &r.Entries[i]
		entry.outerNotes = append(entry.outerNotes, shared...)
		isExplained := i == culprit && slices.ContainsFunc(entry.Notes, Note.stopsLoading)
		if culprit >= 0 && !isExplained {
			entry.outerNotes = append(entry.outerNotes, Note{
				Line:      r.Entries[culprit].Line,
				Message:   entry.Client + " refuses the whole file, for server " + r.Entries[culprit].Name,
				Fix:       "mend that entry; mcpcall servers says what is wrong with it",
				isRefusal: true,
			})
		}
	}
}
