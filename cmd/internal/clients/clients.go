// Package clients holds all that is known about each MCP client. It reads no
// file and no environment variable.
//
// Other packages ask a client's fields what it does, and never compare its name.
// To add a client, give it a value in table.go and list that in all.
package clients

import (
	"slices"
	"strings"
)

// Client is a program that connects an agent to MCP servers.
type Client struct {
	Name    string   // as messages and reports show it
	Formats []Format // the kinds of config file that it reads
	// StartWaitVariable, in the client's own environment, has the milliseconds that it gives each server to start.
	StartWaitVariable string
}

// Format is one kind of config file: where it is, how it is written, and what its
// client does with it. Only known behaviour is set, so that a guess never causes
// a warning.
type Format struct {
	// ClientName is filled in by Formats. It is "" in the Generic format.
	ClientName string

	// Where the files are. Paths are written with forward slashes.

	ProjectPaths []string // from a project's root
	UserPaths    []UserPath
	PathSuffixes []string // these identify copies and other installations
	// Extensions, if there are any, make the paths folders, with files of these endings at any depth.
	Extensions []string
	// Scopes is how the client's files bear on each other.
	Scopes Scopes

	// What a file holds.

	IsTOML     bool
	IsYAML     bool
	ServersKey string // a dot goes one level down
	// SecondKey, with one dot, holds more servers.
	SecondKey string
	// ListsServers is set if the servers are a list, in which each has a "name".
	ListsServers bool
	// TakesAnyShape is set if a file may also be one server, which has the file's name, or
	// hold servers for each of its "projects".
	TakesAnyShape bool
	// TakesBareServers is set if they may stand at the top, under no key.
	TakesBareServers bool
	// IgnoresServers is set for a file in which people put servers, and the client reads none.
	IgnoresServers bool
	// IsManifest is set for a plugin's own description, whose ServersKey may name other files.
	IsManifest bool
	// KeyIsAmbiguous is set if other programs keep other things under ServersKey.
	KeyIsAmbiguous bool
	// IsSettingsFile is set if the files are mainly for other settings.
	IsSettingsFile bool
	// StateFile is the name of a file that holds the client's own state beside servers.
	StateFile string

	RefusesComments       bool
	RefusesTrailingCommas bool
	RefusesByteOrderMark  bool

	// What an entry holds.

	Fields []string // those that the client reads, beside commonFields
	Types  []string // the values of "type" that it takes; empty if it takes any
	// OwnTypes are the values of "type" for what is built into the client, and is no server to start.
	OwnTypes []string
	// The client refuses an entry that lacks one of Required, or has one of the others.
	Required, RefusedBesideURL, RefusedBesideCommand []string
	RequiresArgs                                     bool // beside a command
	// Expands is the ways of writing a variable that it understands.
	Expands Syntax
	// RemoteExpands is understood only in an entry with a URL, and only of that entry's own variables.
	RemoteExpands Syntax
	// VariableFields are the fields that take the name of an environment variable.
	VariableFields []string
	RefusesNumbers bool // in args and env
	// RefusesAllOrNone is set if one entry that it refuses keeps it from loading the file.
	RefusesAllOrNone bool
	// SwitchExcusesEntry is set if it passes over a bad entry that has "enabled", taking that for a mere switch.
	SwitchExcusesEntry bool
	// ToleratesAnyType is set if it complains of a type that it does not know, and starts the server.
	ToleratesAnyType bool
	Tuning           TuningFields

	// How the client reaches a URL.

	RefusesURL     bool
	URLWithoutType URLWithoutType
	FallsBackToSSE bool // even where the type says HTTP
	OAuth          OAuthFormat

	// How it starts a command.

	TakesCommandList bool // "command": ["npx", "package"], and no other form
	SplitsCommand    bool // "command": "npx package"
	AppendsPath      bool // an entry's PATH goes after the inherited one
	// StartsInAnyFolder is set if a server cannot rely on its working directory.
	StartsInAnyFolder bool
	// ProjectDirVariable is a variable that the client sets to the project's root.
	ProjectDirVariable string
	// PluginRootVariable is one that it sets to a plugin's folder. AsPlugin fills it in.
	PluginRootVariable string
}

// Scopes names a way in which a client takes variables and off switches from other files.
type Scopes int

// The values of Format.Scopes.
const (
	NoScopes Scopes = iota
	ClaudeScopes
	GeminiScopes
	ContinueScopes
)

// PluginFolder marks the folder that holds it as a plugin of Claude Code.
const PluginFolder = ".claude-plugin"

// PluginRoot is the variable that stands for such a folder.
const PluginRoot = "CLAUDE_PLUGIN_ROOT"

// AsPlugin returns the format of a plugin's files, given that of a project's.
func (f Format) AsPlugin() *Format {
	f.PluginRootVariable = PluginRoot
	return &f
}

// OAuthFormat is how a client reads an entry's settings for a login.
type OAuthFormat struct {
	// Callback is its redirect URI, with which an entry's client id is registered. Without
	// a port it takes the entry's, or any.
	Callback         string
	IsLiteral        bool // it expands no variable there
	RefusesScopeList bool
}

// URLWithoutType is what a client makes of an entry that has a URL and no "type".
type URLWithoutType int

// The values of Format.URLWithoutType.
const (
	TriesBoth URLWithoutType = iota // Streamable HTTP, and then HTTP+SSE
	AssumesHTTP
	AssumesSSE
	RequiresType
)

// commonFields are the fields of an entry that every client reads.
var commonFields = []string{"command", "args", "type", "url"}

// Formats returns every client's formats, and then the Generic one. A project's
// files are read in this order.
func Formats() []Format {
	formats := make([]Format, 0, 2*len(all))
	for _, client := range all {
		for _, format := range client.Formats {
			format.ClientName = client.Name
			formats = append(formats, format)
		}
	}
	return append(formats, Generic())
}

// HasClient reports whether the format is a known client's.
func (f *Format) HasClient() bool { return f.ClientName != "" }

// ReadsField reports whether the client reads that field of an entry.
func (f *Format) ReadsField(name string) bool {
	return slices.Contains(commonFields, name) || slices.Contains(f.Fields, name)
}

// TakesType reports whether the client takes that value of "type".
func (f *Format) TakesType(name string) bool {
	return len(f.Types) == 0 || slices.Contains(f.Types, name)
}

// HoldsOnlyServers reports whether a file of that name is for servers alone.
func (f *Format) HoldsOnlyServers(fileName string) bool {
	return !f.IsSettingsFile && fileName != f.StateFile
}

// WithSyntaxOf returns f, extended to read entries as other's client does. It takes
// none of other's restrictions: it is for a file that only looks like that client's.
func (f Format) WithSyntaxOf(other *Format) *Format {
	f.Expands |= other.Expands
	f.RemoteExpands |= other.RemoteExpands
	f.OwnTypes = other.OwnTypes
	f.FallsBackToSSE = f.FallsBackToSSE || other.FallsBackToSSE
	f.AppendsPath = f.AppendsPath || other.AppendsPath
	return &f
}

// MentionsProjectDir reports whether text holds any client's variable for the project's or the plugin's folder.
func MentionsProjectDir(text string) bool {
	if strings.Contains(text, PluginRoot) {
		return true
	}
	for _, client := range all {
		for i := range client.Formats {
			variable := client.Formats[i].ProjectDirVariable
			if variable != "" && strings.Contains(text, variable) {
				return true
			}
		}
	}
	return false
}
