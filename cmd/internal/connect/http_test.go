package connect

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

// This is no script, since that would look a name up.
func TestNoProxy(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://proxy.invalid")
	t.Setenv("NO_PROXY", ".direct.invalid")
	base := baseTransport(nil)
	for host, want := range map[string]bool{"mcp.invalid": true, "mcp.direct.invalid": false, "localhost": false} {
		proxy, err := base.Proxy(httptest.NewRequest(http.MethodPost, "https://"+host, nil))
		if err != nil || (proxy != nil) != want {
			t.Errorf("%s goes through %v, %v", host, proxy, err)
		}
	}
}
