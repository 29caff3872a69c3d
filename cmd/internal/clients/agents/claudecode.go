package agents

import (
	"time"

	"mcpcall/cmd/internal/clients"
)

func claudeCode() *Agent {
	return &Agent{
		ID:           "claude-code",
		Client:       clients.ClaudeCode,
		Version:      "2.1.358",
		Revision:     "2025-11-25",
		ClientInfo:   `{"name":"claude-code","version":"2.1.358"}`,
		Capabilities: "{}",
		StartWait:    30 * time.Second,
		Inherits:     func(string, string) bool { return true },
		View:         scaffoldView,
		Result:       func(string, string) []Change { return nil },
	}
}
