// Package audit judges configured servers. Its rules are pure functions of the
// facts that package gather collects: they read no file, clock or network.
package audit

import (
	"net/netip"
	"time"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/manifest"
	"mcpcall/cmd/internal/textfile"
)

// Facts are all that the rules see.
type Facts struct {
	Servers []*Server
	Files   []config.File
	Unread  []*textfile.Error // the config files and the lock, if they cannot be read

	Now    time.Time
	MaxAge time.Duration
	Home   string

	LockPath, DefaultLock string
	LockState             LockState
	// NamedFiles is set if --config chose the files. A command in a fix then repeats it.
	NamedFiles bool
}

// LockState says whether there is a lock to go by.
type LockState int

// The values of Facts.LockState.
const (
	NoLock LockState = iota
	LockRead
	LockUnreadable
)

// Server is one definition of a server. A name may have several.
type Server struct {
	config.Entry
	// Off is set if no client starts it. Entry.Disabled is set even where the
	// client ignores the switch.
	Off     bool
	Skipped bool     // by --skip; nothing more is then known of it
	Runs    []Run    // of a command
	Address *Address // of a URL, also behind mcp-remote

	// Rival is an earlier file's definition of the same name, if both are the project's and they differ.
	Rival *config.Entry

	Launch   contract.Launch    // as a lock would record it today
	Approval *contract.Approval // nil if the lock has none for this server
	Live     *Live              // nil unless it answered under --live
	// NotLive says why Live is nil although --live was given.
	NotLive string

	literals []credential // in its entry; Judge finds them once, for every rule
}

// Run is a program that a server's command starts. Its texts may be printed, so they
// have variables as the entry writes them.
type Run struct {
	launcher.Run
	// Values gives what such a text stands for. A rule may judge that, but never quote it.
	Values map[string]string
	// Folder is the absolute path that it starts in, or "" if that is not known.
	Folder string
	// Settings are the variables that it is given. Of several with one name, the last counts.
	Settings []config.Setting
	// SettingsUnknown says why there may be more.
	SettingsUnknown string
	// VersionFiles gives, by a package's Text, the local file that fixes its version.
	VersionFiles map[string]string
	Project      *manifest.Project // set if Source is
}

// valueOf returns what one of the run's texts stands for, and whether that differs.
func (r Run) valueOf(text string) (value string, isPrivate bool) {
	if value, isPrivate := r.Values[text]; isPrivate {
		return value, true
	}
	return text, false
}

// Address is where a server's URL leads.
type Address struct {
	Line    int
	Bridged bool // through mcp-remote
	// Unknown says why the URL cannot be read. The fields about it are then empty.
	Unknown string

	Transport string // config.HTTP or config.SSE
	IsGuess   bool   // the client tries both

	IsSocket  bool // of Unix, so the fields below are empty
	Scheme    string
	Port      uint16 // never printed, since a variable may give it
	ShownPort string // as in "port 80"
	Shown     string // the host and the port, fit to be printed
	// IsLocal is set if the host can only mean this machine, without a look-up.
	IsLocal bool

	Listeners        []netip.Addr // on Port, if IsLocal
	ListenersUnknown string
	Probe            Probe
}

// Probe is how a local server answered a request from a foreign origin.
type Probe struct {
	Unknown   string // why there is no Status
	Status    int    // set only if the same request was accepted without an Origin
	Transport string // of the accepted request
}

// Live is what a running server showed.
type Live struct {
	contract.Contract
	Transport string
	Pinned    bool // --protocol chose the revision
}

// LineOf returns the line of the word of the command with that index.
func (s *Server) LineOf(index int) int {
	if index < len(s.CommandLines) {
		return s.CommandLines[index]
	}
	return s.Line
}
