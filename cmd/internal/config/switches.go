package config

import "slices"

// IsDefinition is false for an entry that only switches another on or off.
func (e Entry) IsDefinition() bool { return !e.switchOnly }

// IsOff reports whether the entry is switched off in a way that its client obeys.
func (e Entry) IsOff() bool { return e.Disabled && !e.SwitchIgnored }

// switchScope is as far as an entry that only switches reaches.
type switchScope struct {
	name, client, root string
	user               bool // the switch is in one of the user's files
}

// ApplySwitches returns the definitions among entries, switched on or off by the rest.
// Where it is in doubt whether the client starts a server, that is left on.
func ApplySwitches(entries []Entry) []Entry {
	isOff := switchStates(entries)
	var definitions []Entry
	for _, entry := range entries {
		if entry.switchOnly {
			continue
		}
		for _, isUsers := range []bool{true, false} { // a project's files have the last word
			off, isSwitched := isOff[switchScope{entry.Name, entry.Client, entry.Root, isUsers}]
			outranks := entry.User && !isUsers
			if isSwitched && (!off || !entry.switchedOn || outranks) {
				entry.Disabled = off
				entry.SwitchIgnored = false
			}
		}
		definitions = append(definitions, entry)
	}
	return definitions
}

// switchStates returns whether each scope that has a switch is off. Of two, on wins.
func switchStates(entries []Entry) map[switchScope]bool {
	if !slices.ContainsFunc(entries, func(entry Entry) bool { return entry.switchOnly }) {
		return nil
	}
	type nameInFile struct{ name, file string }
	isDefined := map[nameInFile]bool{}
	for _, entry := range entries {
		if !entry.switchOnly {
			isDefined[nameInFile{entry.Name, entry.File}] = true
		}
	}
	isOff := map[switchScope]bool{}
	for _, entry := range entries {
		// Within one file a client reads one entry of a name, and joins no two.
		isRepeat := isDefined[nameInFile{entry.Name, entry.File}]
		if !entry.switchOnly || entry.Disabled && (entry.SwitchIgnored || isRepeat) {
			continue
		}
		scope := switchScope{entry.Name, entry.Client, entry.Root, entry.User}
		wasOff, isSwitched := isOff[scope]
		isOff[scope] = entry.Disabled && (wasOff || !isSwitched)
	}
	return isOff
}

// ignoreSwitches is for the entries of a list that the client does not read.
func ignoreSwitches(entries []Entry) {
	for i := range entries {
		if entries[i].switchOnly {
			entries[i].SwitchIgnored = true
		}
	}
}

// switchOff is for a switch that the client obeys, whatever the entry itself says.
func (e *Entry) switchOff() {
	e.Disabled = true
	e.SwitchIgnored = false
}
