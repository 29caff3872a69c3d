package cmd

import (
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"mcpcall/session/transport"
)

// These two are not scripts, since those would look a name up.

func TestExplainDNS(t *testing.T) {
	cause := &net.OpError{Op: "dial", Err: &net.DNSError{Name: "mcp.invalid", Err: "connection refused"}}
	got := explain(&transport.ConnectError{Host: "mcp.invalid:8000", Err: cause})
	if got.exit != exitBroken || got.kind != "connect" || got.message != "cannot connect to mcp.invalid:8000: DNS cannot resolve the name mcp.invalid" {
		t.Errorf("got %+v", got)
	}
}

func TestNoProxy(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://proxy.invalid")
	t.Setenv("NO_PROXY", ".direct.invalid")
	base, err := new(httpOptions).roundTripper()
	if err != nil {
		t.Fatal(err)
	}
	for host, want := range map[string]bool{"mcp.invalid": true, "mcp.direct.invalid": false, "localhost": false} {
		if proxy, err := base.Proxy(httptest.NewRequest(http.MethodPost, "https://"+host, nil)); err != nil || (proxy != nil) != want {
			t.Errorf("%s goes through %v, %v", host, proxy, err)
		}
	}
}
