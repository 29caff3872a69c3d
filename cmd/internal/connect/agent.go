package connect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/elicit"
	"mcpcall/session"
)

// imitating returns settings that open a session as an agent does. What the command
// line asks for wins: a protocol version, or an answer to a question.
func (o Options) imitating(agent *agents.Agent, settings session.Options) session.Options {
	declares := func(capability string) bool { return gjson.Get(agent.Capabilities, capability).Exists() }
	settings.Identity = session.Identity{
		ClientInfo:   agent.ClientInfo,
		Capabilities: agent.Capabilities,
		Revision:     agent.Revision,
	}
	if !agent.Discovers && !o.IsProtocolForced() {
		settings.Protocol = session.Legacy
	}
	if !declares(elicitation) && len(o.Input.Answers) == 0 {
		settings.Input.Elicit = nil
	}
	if declares(roots) && len(settings.Input.Roots) == 0 {
		// An agent offers the folder that it was started in. If that is gone, there is none.
		settings.Input.Roots, _ = elicit.Roots([]string{"."})
	}
	declared := slices.DeleteFunc([]string{roots, sampling}, func(name string) bool { return !declares(name) })
	settings.Input = declaring(settings.Input, declared)
	return settings
}

// withholds reports whether the target's agent keeps NAME=VALUE of its own environment from a server.
func (t Target) withholds(assignment string) bool {
	name, value, _ := strings.Cut(assignment, "=")
	return t.As != nil && !t.As.Inherits(name, value)
}

// Withheld returns, sorted, the names of our variables that the server would get
// from mcpcall, but does not get from the target's agent.
func (t Target) Withheld() []string {
	if t.IsRemote() {
		return nil
	}
	decided := slices.Clone(t.Unset)
	for _, setting := range config.Assignments(slices.Concat(t.Inherited, t.Env)) {
		decided = append(decided, setting.Name)
	}
	var names []string
	for _, assignment := range withoutVariables(ownEnv(), decided...) {
		if t.withholds(assignment) {
			name, _, _ := strings.Cut(assignment, "=")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// NameForAgent returns the name under which an agent has the server, and which it
// puts before the name of each tool: the config's, else the given one, else one made
// from the server's own.
func (t Target) NameForAgent(given string, server session.Server) string {
	if !t.Entry.OnCommandLine() {
		return t.Entry.Name
	}
	return cmp.Or(given, plainName(server.Name), config.DefaultName)
}

// plainName makes of a name such as "@acme/Notes Server" one that every agent's
// config takes: "Notes-Server".
func plainName(name string) string {
	name = strings.TrimRight(name, "/")
	isOdd := func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-", r)
	}
	return strings.Join(strings.FieldsFunc(name[strings.LastIndexByte(name, '/')+1:], isOdd), "-")
}
