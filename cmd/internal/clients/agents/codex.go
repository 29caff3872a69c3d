package agents

import (
	"time"

	"mcpcall/cmd/internal/clients"
)

func codex() *Agent {
	return &Agent{
		ID:           "codex",
		Client:       clients.Codex,
		Version:      "0.177.3",
		Revision:     "2025-11-25",
		ClientInfo:   `{"name":"codex","version":"0.177.3"}`,
		Capabilities: "{}",
		StartWait:    30 * time.Second,
		Inherits:     func(string, string) bool { return true },
		View:         scaffoldView,
		Result:       func(string, string) []Change { return nil },
	}
}
