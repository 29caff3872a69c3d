package agents

import (
	"slices"
	"testing"
	"time"

	"mcpcall/cmd/internal/clients"
)

func TestEnabledKeepsTheRestOfAPage(t *testing.T) {
	pages := []string{`{"tools":[{"name":"a"},{"name":"b"}],"nextCursor":"1"}`, `{"tools":[{"name":"c"}]}`}
	want := []string{`{"tools":[{"name":"b"}],"nextCursor":"1"}`, pages[1]}
	if got := codex().Tuned(clients.Tuning{Except: []string{"a"}}).Enabled(pages); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestClaudeCodeTakesItsWaitFromAVariable(t *testing.T) {
	for value, want := range map[string]time.Duration{"1500": 1500 * time.Millisecond, "soon": 30 * time.Second} {
		t.Setenv("MCP_TIMEOUT", value)
		if got := claudeCode().Tuned(clients.Tuning{}).StartWait; got != want {
			t.Errorf("with %q it waits %s, want %s", value, got, want)
		}
	}
}
