package failure

import (
	"net"
	"testing"

	"mcpcall/session/transport"
)

// This is no script, since that would look a name up.
func TestExplainDNS(t *testing.T) {
	cause := &net.OpError{Op: "dial", Err: &net.DNSError{Name: "mcp.invalid", Err: "connection refused"}}
	got := Explain(&transport.ConnectError{Host: "mcp.invalid:8000", Err: cause})
	const want = "cannot connect to mcp.invalid:8000: DNS cannot resolve the name mcp.invalid"
	if got.Exit != ExitBroken || got.Kind != "connect" || got.Message != want {
		t.Errorf("got %+v", got)
	}
}
