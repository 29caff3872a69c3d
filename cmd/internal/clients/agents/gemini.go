package agents

import (
	"time"

	"mcpcall/cmd/internal/clients"
)

func geminiCLI() *Agent {
	return &Agent{
		ID:           "gemini-cli",
		Client:       clients.GeminiCLI,
		Version:      "0.72.0",
		Revision:     "2025-11-25",
		ClientInfo:   `{"name":"gemini-cli","version":"0.72.0"}`,
		Capabilities: "{}",
		StartWait:    30 * time.Second,
		Inherits:     func(string, string) bool { return true },
		View:         scaffoldView,
		Result:       func(string, string) []Change { return nil },
	}
}
