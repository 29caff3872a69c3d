// Package consumers lists the clients and model APIs that a server's tools are judged
// for, with what is known of each. It holds data only; package diagnosis applies it.
package consumers

import (
	"slices"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/clients/agents"
)

// Consumer is a client, or a model's API, that takes a server's tools.
type Consumer struct {
	ID     string          // as --as takes it
	Name   string          // as reports show it
	Client *clients.Client // nil for an API
	Agent  *agents.Agent   // nil unless it was observed
	// OnlyIfAsked is set for a mode that nothing uses unless told to.
	OnlyIfAsked bool

	// Limits is what is known from reading, in the order in which the consumer applies it.
	Limits []Limit
	// Renaming is nil unless reading has shown how it names a tool.
	Renaming *Renaming
}

// All returns the consumers in the order of reports: observed clients, other clients, APIs.
func All() []*Consumer {
	var all []*Consumer
	for _, agent := range agents.All() {
		all = append(all, &Consumer{ID: agent.ID, Name: agent.Client.Name, Client: agent.Client, Agent: agent})
	}
	return append(all, vsCode(), cursor(), windsurf(), claudeDesktop(),
		anthropicAPI(), anthropicStrict(), openAIAPI(), openAIStrict(), geminiAPI(), bedrock())
}

// Find returns nil for an id that no consumer has.
func Find(id string) *Consumer {
	return first(func(c *Consumer) bool { return c.ID == id })
}

// OfClient takes a client's name, as in config.Entry. It returns nil if nothing is known
// of what that client does with tools.
func OfClient(name string) *Consumer {
	return first(func(c *Consumer) bool { return c.Client != nil && c.Client.Name == name })
}

func first(matches func(*Consumer) bool) *Consumer {
	all := All()
	if at := slices.IndexFunc(all, matches); at >= 0 {
		return all[at]
	}
	return nil
}
