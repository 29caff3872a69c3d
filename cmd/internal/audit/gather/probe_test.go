package gather

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/config"
)

func TestOnlyWhatMustBeThisMachineIsLocal(t *testing.T) {
	for want, hosts := range map[string]string{
		"[127.0.0.1 ::1]": "localhost LocalHost. app.localhost",
		"[127.0.0.1]":     "127.0.0.1 0.0.0.0 ::ffff:127.0.0.1",
		"[127.8.9.1]":     "127.8.9.1",
		"[::1]":           "::1 ::",
		"[]": "localhost.h.example 127.0.0.1.h.example notlocalhost " +
			"host.docker.internal 127.1 2130706433 192.0.2.1",
	} {
		for host := range strings.FieldsSeq(hosts) {
			if got := fmt.Sprint(loopbackFor(host)); got != want {
				t.Errorf("%s leads to %s, want %s", host, got, want)
			}
		}
	}
}

// handler answers a request, whose JSON-RPC method it is given.
type handler func(w http.ResponseWriter, r *http.Request, method string)

// probeOf probes a server under the name host, and returns the requests that it got.
func probeOf(t *testing.T, host string, answer handler) (audit.Probe, string) {
	var mu sync.Mutex
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		method := gjson.GetBytes(body, "method").Str
		parts := []string{r.Method, method, r.Header.Get(sessionHeader), r.Header.Get("Origin")}
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		mu.Lock()
		requests = append(requests, strings.Join(parts, " "))
		mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		answer(w, r, method)
	}))
	g := New(nil, nil)
	entry := config.Entry{
		Transport: config.HTTP,
		URL:       strings.Replace(server.URL, "127.0.0.1", host, 1) + "/mcp",
		Headers: []config.Setting{
			{Name: "Origin", Value: "http://localhost"},
			{Name: sessionHeader, Value: "the-clients"},
			{Name: "X-Key", Value: "k"},
		},
	}
	first, second := g.Server(entry), g.Server(entry)
	g.Probe(t.Context(), Probing{Wait: time.Minute, Jobs: 2})
	server.Close()
	if first.Address.Probe != second.Address.Probe {
		t.Errorf("equal entries got %+v and %+v", first.Address.Probe, second.Address.Probe)
	}
	return first.Address.Probe, strings.ReplaceAll(strings.Join(requests, ", "), foreignOrigin, "foreign")
}

func TestProbe(t *testing.T) {
	const discover = "POST server/discover"
	const everyOpening = "POST server/discover, POST initialize, GET"
	for _, test := range []struct {
		name, host     string
		answer         handler
		want, requests string
	}{
		{
			name: "guarded, and needs its header",
			host: "127.0.0.1",
			answer: func(w http.ResponseWriter, r *http.Request, _ string) {
				if r.Header.Get("Origin") != "" || r.Header.Get("X-Key") != "k" {
					w.WriteHeader(http.StatusForbidden)
				}
			},
			want:     "403 http",
			requests: discover + ", " + discover + " foreign",
		},
		{
			name: "legacy, with sessions",
			host: "0.0.0.0",
			answer: func(w http.ResponseWriter, r *http.Request, method string) {
				if method != "initialize" {
					w.WriteHeader(http.StatusBadRequest)
				} else {
					w.Header().Set(sessionHeader, fmt.Sprint(r.Header.Get("Origin") != ""))
				}
			},
			want:     "200 http",
			requests: discover + ", POST initialize, DELETE false, POST initialize foreign, DELETE true",
		},
		{
			name: "old SSE",
			host: "app.localhost",
			answer: func(w http.ResponseWriter, r *http.Request, _ string) {
				if r.Method != http.MethodGet {
					w.WriteHeader(http.StatusMethodNotAllowed)
					return
				}
				w.Header().Set("Content-Type", "text/event-stream")
				fmt.Fprint(w, "event: endpoint\ndata: /messages\n\n")
				_ = http.NewResponseController(w).Flush()
				<-r.Context().Done()
			},
			want:     "200 sse",
			requests: everyOpening + ", GET foreign",
		},
		{
			name: "refuses everything",
			host: "127.0.0.1",
			answer: func(w http.ResponseWriter, _ *http.Request, _ string) {
				w.WriteHeader(http.StatusForbidden)
			},
			want:     "0  it refuses a request without an Origin too (403)",
			requests: everyOpening,
		},
		{
			name: "a web site",
			host: "127.0.0.1",
			answer: func(w http.ResponseWriter, _ *http.Request, _ string) {
				w.Header().Set("Content-Type", "text/html")
			},
			want:     "0  what answers there is no MCP server",
			requests: everyOpening,
		},
		{
			name: "adds a slash",
			host: "127.0.0.1",
			answer: func(w http.ResponseWriter, r *http.Request, _ string) {
				if r.URL.Path == "/mcp" {
					http.Redirect(w, r, "/mcp/", http.StatusTemporaryRedirect)
				}
			},
			want:     "200 http",
			requests: discover + ", " + discover + ", " + discover + " foreign, " + discover + " foreign",
		},
		{
			name: "redirects to another name of its own",
			host: "127.0.0.1",
			answer: func(w http.ResponseWriter, r *http.Request, _ string) {
				otherName := strings.Replace(r.Host, "127.0.0.1", "localhost", 1)
				http.Redirect(w, r, "http://"+otherName, http.StatusTemporaryRedirect)
			},
			want:     "0  it redirects elsewhere (307)",
			requests: everyOpening,
		},
	} {
		probe, requests := probeOf(t, test.host, test.answer)
		got := fmt.Sprint(probe.Status, " ", probe.Transport, " ", probe.Unknown)
		if !strings.HasPrefix(got, test.want) || requests != test.requests {
			t.Errorf("%s: got %q after %s", test.name, got, requests)
		}
	}
}
