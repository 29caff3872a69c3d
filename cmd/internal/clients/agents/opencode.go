package agents

import (
	"time"

	"mcpcall/cmd/internal/clients"
)

func openCode() *Agent {
	return &Agent{
		ID:           "opencode",
		Client:       clients.OpenCode,
		Version:      "1.19.5",
		Revision:     "2025-11-25",
		ClientInfo:   `{"name":"opencode","version":"1.19.5"}`,
		Capabilities: "{}",
		StartWait:    30 * time.Second,
		Inherits:     func(string, string) bool { return true },
		View:         scaffoldView,
		Result:       func(string, string) []Change { return nil },
	}
}
