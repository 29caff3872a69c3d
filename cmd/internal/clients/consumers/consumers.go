// Package consumers lists the clients and model APIs that a server's tools are judged
// for, with what is known of each.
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
}

// All returns the consumers in the order of reports: observed clients, other clients, APIs.
func All() []*Consumer {
	var all []*Consumer
	for _, agent := range agents.All() {
		all = append(all, &Consumer{ID: agent.ID, Name: agent.Client.Name, Client: agent.Client, Agent: agent})
	}
	return append(all,
		&Consumer{ID: "vscode", Name: clients.VSCode.Name, Client: clients.VSCode},
		&Consumer{ID: "cursor", Name: clients.Cursor.Name, Client: clients.Cursor},
		&Consumer{ID: "windsurf", Name: clients.Windsurf.Name, Client: clients.Windsurf},
		&Consumer{ID: "claude-desktop", Name: clients.ClaudeDesktop.Name, Client: clients.ClaudeDesktop},
		&Consumer{ID: "anthropic-api", Name: "Anthropic API"},
		&Consumer{ID: "anthropic-strict", Name: "Anthropic API, strict", OnlyIfAsked: true},
		&Consumer{ID: "openai-api", Name: "OpenAI API"},
		&Consumer{ID: "openai-strict", Name: "OpenAI API, strict", OnlyIfAsked: true},
		&Consumer{ID: "gemini-api", Name: "Gemini API"},
		&Consumer{ID: "bedrock", Name: "Bedrock"},
	)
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
