// Package config reads the files in which MCP clients list their servers. It
// starts nothing, and writes nothing: a Draft is edited in memory.
package config

import (
	"cmp"
	"fmt"
	"strings"
	"sync/atomic"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/textfile"
)

// The values of Entry.Transport.
const (
	Stdio = "stdio"
	HTTP  = "http"
	SSE   = "sse"
)

// File is what one config file holds.
type File struct {
	Path    string
	Entries []Entry // in the file's order; a name may occur twice
	Notes   []Note  // about the file as a whole

	offHere []string // the servers of .mcp.json that it switches off in this folder
}

// Setting is a variable or a header.
type Setting struct {
	Name, Value string
	Line        int
}

// Assignments reads words of the form NAME=VALUE.
func Assignments(words []string) []Setting {
	var settings []Setting
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		settings = append(settings, Setting{Name: name, Value: value})
	}
	return settings
}

// Names returns the names of settings. Unlike the values, they may be shown or stored.
func Names(settings []Setting) []string {
	var names []string
	for _, setting := range settings {
		names = append(names, setting.Name)
	}
	return names
}

// Entry is one server as it was written down, with no variable expanded: in a
// config file, after "--", or after --url.
type Entry struct {
	Name   string
	File   string
	Client string // the name to show; "" if the file belongs to no known client
	Line   int
	User   bool // File is one of the user's, not a project's

	Transport string
	Detect    bool // the client tries HTTP and then SSE, so Transport is a guess

	Command      []string
	CommandLines []int     // the line of each word
	Env          []Setting // beside a URL, these only fill in that and the headers
	EnvFile, Dir string
	// Root is the absolute path of the workspace: the default working
	// directory, and where a relative Dir or EnvFile starts.
	Root string

	URL     string
	URLLine int
	Headers []Setting
	// HeadersHelper is set if the client gets more headers from a command,
	// which mcpcall never runs.
	HeadersHelper bool
	OAuth         OAuth

	// Fields holds whatever else in the entry may change what runs, each as a JSON
	// object with one member.
	Fields []Setting
	// Tuning has only what the file's own client reads.
	Tuning clients.Tuning

	Disabled      bool
	SwitchIgnored bool // the client does not know the field that switches it off
	OffForUser    bool // only the user's own settings switch it off, so others start it
	Notes         []Note
	Err           error // a *textfile.Error, if this entry alone is unusable
	Unsupported   bool  // Err is about a limit of mcpcall's, and the entry may be valid

	format     *clients.Format // nil unless it was read from a file
	inputs     map[string]input
	unset      []string // variables that the child must not inherit
	forwarded  []string // variables that it inherits even in a clean environment
	switchOnly bool     // it turns a server on or off that another file defines

	// outer has the variables that the client takes from files of its own. It may be nil.
	outer func() outerVariables
	// isLocal is set if it is in the part of a user's file that is for this project alone.
	isLocal bool

	outerNotes    []Note // the refusals that others have reported, of its file or its place there
	isUnseen      bool   // it stands where its client does not look
	spoilsFile    bool   // if its client sees it, that refuses the whole file
	onCommandLine bool
	otherTunings  []clientTuning

	switchedOn bool          // it says so itself, with "enabled": true
	expanded   *atomic.Int64 // the bytes that all of its file's entries have expanded to
}

// input is an item of VS Code's "inputs".
type input struct {
	fallback    string
	hasFallback bool
	isPassword  bool
	digest      string // of what decides its value, if the file says; many entries may share it
}

// noFormat is the format of an entry that is in no file.
var noFormat clients.Format

// Format returns how the entry's client reads and starts it. It is never nil, and
// must not be changed.
func (e *Entry) Format() *clients.Format { return cmp.Or(e.format, &noFormat) }

// Place returns where the entry stands, in the words that errors use.
func (e Entry) Place() string { return fmt.Sprintf("%s, line %d", e.File, e.Line) }

func (e Entry) errorAt(line int, cause, fix string) *textfile.Error {
	return &textfile.Error{File: e.File, Line: line, Cause: "server " + e.Name + ": " + cause, Fix: fix}
}
