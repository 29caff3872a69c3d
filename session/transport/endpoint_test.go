package transport

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestRedirectProblem(t *testing.T) {
	for _, each := range []struct {
		status         int
		from, to, want string
	}{
		{307, "http://a.test/mcp", "https://b.test/x", ""},
		{302, "https://a.test/mcp/", "https://A.test:443/mcp", ""},
		{307, "http://0.0.0.0/mcp", "http://localhost/mcp", ""},
		{302, "https://a.test/mcp", "https://b.test/mcp/", "would not survive"},
		{307, "http://a.test/mcp", "ftp://a.test/mcp", "not encrypted"},
		{307, "http://a.test/mcp", "http://LOCALHOST./mcp", "on this machine"},
		{307, "http://a.test/mcp", "http://[::ffff:127.0.0.2]/mcp", "on this machine"},
		{307, "http://a.test/mcp", "http://0.0.0.0/mcp", "on this machine"},
		{307, "http://a.test/mcp", "http://app.localhost/mcp", "on this machine"},
	} {
		from, _ := url.Parse(each.from)
		to, _ := url.Parse(each.to)
		got := redirectProblem(&http.Response{StatusCode: each.status, Request: &http.Request{URL: from}}, to)
		if (got == "") != (each.want == "") || !strings.Contains(got, each.want) {
			t.Errorf("%d from %s to %s: got %q, want %q", each.status, from, to, got, each.want)
		}
	}
}
