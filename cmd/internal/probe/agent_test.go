package probe_test

import (
	"context"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/probe"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session"
	"mcpcall/session/sessiontest"
)

// A script would have to outwait a real agent, so this one has no patience at all.
func TestSlowStartWarns(t *testing.T) {
	const warning = "to start and list its tools, and Codex gives up after 1ns"
	if output := listAsCodex(t, time.Nanosecond); !strings.Contains(output, warning) {
		t.Errorf("no warning in:\n%s", output)
	}
	if output := listAsCodex(t, time.Hour); strings.Contains(output, "warning") {
		t.Errorf("a start in time warns:\n%s", output)
	}
}

// listAsCodex returns both streams.
func listAsCodex(t *testing.T, startWait time.Duration) string {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	handler, err := sessiontest.NewHandler("")
	check(err)
	defer handler.Close()
	server := httptest.NewServer(handler)
	defer server.Close()
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	check(err)
	defer file.Close() //nolint:errcheck // it is read before then

	connector := &connect.Connector{
		Options: connect.Options{Protocol: session.Auto},
		Streams: render.NewStreams(file, file, file),
		Secrets: new(secret.Masker),
		Cleanup: new(connect.Cleanup),
	}
	resolver := connect.NewResolver(connect.Overrides{}, connector.Secrets, connector.Streams.Warn)
	target, err := resolver.Resolve(config.FromURL(server.URL, ""))
	check(err)
	target.As = agents.Find("codex")
	target.As.StartWait = startWait
	list := func(ctx context.Context, p *probe.Probe) error { return p.ListTools(ctx) }
	check(probe.Run(t.Context(), connector, target, probe.Options{}, list))
	output, err := os.ReadFile(file.Name())
	check(err)
	return string(output)
}
