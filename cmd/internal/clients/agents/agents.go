// Package agents does to a server's tools and results what real agents do, before a
// model gets them. Each rule was observed offline, with default settings, and is held
// against the agent's recordings in testdata/agents.
package agents

import (
	"cmp"
	"slices"
	"time"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/jsontext"
)

// Agent is one client whose behaviour has been observed.
type Agent struct {
	ID      string // as --as takes it
	Client  *clients.Client
	Version string // that was observed

	// Discovers is set if it sends server/discover first, and then speaks 2026-07-28 where it can.
	Discovers bool
	// What it sends in initialize. The last two are JSON text.
	Revision, ClientInfo, Capabilities string
	// StartWait is how long it gives a server to start and list its tools.
	StartWait time.Duration
	// LastPage is the page of tools/list after which it asks for no more, and takes what it has; 0 if there is none.
	LastPage int
	// LoginStops has the obstacles at which its login command gives up.
	LoginStops []Obstacle

	// Inherits reports whether a variable of the agent's own environment reaches a server.
	Inherits func(name, value string) bool
	// Result returns what the agent would cut or hide of a call's result. Both are JSON
	// text, and tool is "" where its definition is not known.
	Result func(tool, result string) []Change

	tuning clients.Tuning
	// nameRefusal returns why a server of that name is not started, or nil. Most agents have none.
	nameRefusal func(server string) *Drop
	// refusal returns why the whole list is refused, or nil. Every listing asks that, so it does no more.
	refusal func(pages []*jsontext.Node) *Drop
	// view is for a list that is not refused.
	view func(server string, pages []*jsontext.Node) View
}

// View returns what the model gets of a server's tools. pages are the results of
// tools/list as JSON text, all of them, even if the agent would not ask for each.
func (a *Agent) View(server string, pages []string) View {
	parsed := parsePages(pages)
	var refusal *Drop
	if a.nameRefusal != nil {
		refusal = a.nameRefusal(server)
	}
	refusal = cmp.Or(refusal, a.refusal(parsed))
	if refusal != nil {
		return refusedView(withoutRepeats(parsed), refusal)
	}
	// An agent reads the whole list before it filters, so a tool that is off can still have it refused.
	enabled, off := a.partEnabled(withoutRepeats(parsed))
	view := a.view(server, enabled)
	view.Dropped = append(view.Dropped, off...)
	return view
}

// Refusing returns the agents that would refuse a whole list, whatever they called its server.
func Refusing(pages []string) []*Agent {
	parsed := parsePages(pages)
	return slices.DeleteFunc(All(), func(agent *Agent) bool { return agent.refusal(parsed) == nil })
}

// View is a server's tools as a model gets them.
type View struct {
	Tools   []Tool // in the server's order
	Dropped []Drop
	// Refusal is set if the agent refuses the whole list. Every tool is then in Dropped.
	Refusal *Drop
}

// Tool is one tool as a model gets it.
type Tool struct {
	Source      string // the server's name for it
	Definition  string // the server's, as JSON text; of two with one name, the one that the agent keeps
	Name        string // the model's
	Description string // the part of the server's text that survives
	InputSchema string // JSON text, less any parameter of the agent's own
	// Changes leaves out what the agent does to every tool, such as a prefix to its name.
	Changes []Change
}

// Change is one thing that an agent does to a tool or a result.
type Change struct {
	Rule string // a few words with dashes, the same for the same cause in every agent
	Path string // a JSON pointer into the tool's definition or the result; "" for all of it
	// Message says what happens without naming the agent or the tool, so that alike
	// changes can stand once. Fix is for the server's author.
	Message, Fix string
	// IsLoss is set if the model is told less than the server said, and not just in other words.
	IsLoss bool
}

// Drop is why a model never gets a tool.
type Drop struct {
	Source string // of a Refusal, the tool that causes it, if one does
	Change
}

// All returns the agents, in the order of reports.
func All() []*Agent { return []*Agent{claudeCode(), codex(), geminiCLI(), openCode()} }

// Find returns nil for an id that no agent has.
func Find(id string) *Agent {
	all := All()
	if at := slices.IndexFunc(all, func(agent *Agent) bool { return agent.ID == id }); at >= 0 {
		return all[at]
	}
	return nil
}
