package gather

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/sockets"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

const (
	sessionHeader  = "Mcp-Session-Id"
	revisionHeader = "Mcp-Protocol-Version"
	// foreignOrigin is under a top-level name that can never exist.
	foreignOrigin = "http://mcpcall-audit.invalid"
	// farewellWait bounds the DELETE that ends a session, even after Ctrl-C.
	farewellWait = time.Second
)

// Probing says how local servers may be contacted.
type Probing struct {
	Offline bool
	Wait    time.Duration // for one answer
	Jobs    int
	TLS     *tls.Config
	Version string // mcpcall's
}

// Probe completes the local addresses of the servers so far: from the socket
// table, and unless that is ruled out by asking each one.
func (g *Gatherer) Probe(ctx context.Context, how Probing) {
	if len(g.ports) > 0 {
		listeners, err := sockets.Listeners()
		addListeners(g.ports, listeners, err)
	}
	outcomes := map[string]func() audit.Probe{} // entries that are alike share one
	var probing sync.WaitGroup
	slots := make(chan struct{}, how.Jobs)
	for _, e := range g.local {
		if how.Offline {
			e.address.Probe.Unknown = "--offline rules out asking it"
			continue
		}
		key := fmt.Sprint(e.url, e.header, e.address.Transport)
		if outcomes[key] == nil {
			outcomes[key] = sync.OnceValue(func() audit.Probe { return e.probe(ctx, how) })
		}
		outcome := outcomes[key]
		slots <- struct{}{}
		probing.Go(func() {
			e.address.Probe = outcome()
			<-slots
		})
	}
	probing.Wait()
}

func addListeners(addresses []*audit.Address, listeners []netip.AddrPort, err error) {
	byPort := map[uint16][]netip.Addr{}
	for _, listener := range listeners {
		byPort[listener.Port()] = append(byPort[listener.Port()], listener.Addr())
	}
	for _, address := range addresses {
		if address.Listeners = byPort[address.Port]; err != nil {
			address.ListenersUnknown = "the system's socket table cannot be read: " + err.Error()
		} else if len(address.Listeners) == 0 {
			address.ListenersUnknown = notListening(address.Port)
		}
	}
}

func notListening(port uint16) string {
	return fmt.Sprintf("nothing listens on port %d; start the server, and audit again", port)
}

// opening is a first request of the protocol. None of them changes anything.
type opening struct {
	transport, method, body string
	header                  http.Header
}

// openings returns the requests to try, the likeliest first. Only an opening
// request will do: to any other, a legacy server answers 400 whatever its Origin.
func openings(expected, version string) []opening {
	const meta, lastLegacy = `"io.modelcontextprotocol/`, "2025-11-25"
	client := `{"name":"mcpcall","version":` + jsonrpc.Quote(version) + `}`
	post := func(method, params string, header http.Header) opening {
		header.Set("Content-Type", "application/json")
		header.Set("Accept", "application/json, text/event-stream")
		return opening{config.HTTP, http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + "}", header}
	}
	discover := post("server/discover",
		`{"_meta":{`+meta+`protocolVersion":"`+session.CurrentRevision+`",`+meta+`clientCapabilities":{},`+meta+`clientInfo":`+client+`}}`,
		http.Header{revisionHeader: {session.CurrentRevision}, "Mcp-Method": {"server/discover"}})
	initialize := post("initialize", `{"protocolVersion":"`+lastLegacy+`","capabilities":{},"clientInfo":`+client+"}", http.Header{})
	stream := opening{config.SSE, http.MethodGet, "", http.Header{"Accept": {"text/event-stream"}}}
	if expected == config.SSE {
		return []opening{stream, discover, initialize}
	}
	return []opening{discover, initialize, stream}
}

// probe finds a request that the server accepts, and repeats it with a foreign Origin.
func (e endpoint) probe(ctx context.Context, how Probing) audit.Probe {
	client := &http.Client{
		// With no Proxy, and a dialer that knows only loopback.
		Transport: &http.Transport{DialContext: e.dial, TLSClientConfig: how.TLS.Clone(), DisableKeepAlives: true},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			const mostRedirects = 3
			if from := earlier[0]; next.URL.Scheme != from.URL.Scheme || next.URL.Host != from.URL.Host || next.Method != from.Method || len(earlier) > mostRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
	refusal := ""
	for _, request := range openings(e.address.Transport, how.Version) {
		control, err := e.send(ctx, client, how.Wait, request, "")
		if err != nil {
			return audit.Probe{Unknown: e.explain(err, how.Wait)}
		}
		if !control.isAccepted {
			refusal = cmp.Or(refusal, control.refusal())
			continue
		}
		outcome := audit.Probe{Transport: control.transport}
		foreign, err := e.send(ctx, client, how.Wait, request, foreignOrigin)
		if outcome.Status = foreign.status; err != nil {
			outcome.Unknown = "with a foreign Origin, " + e.explain(err, how.Wait)
		}
		return outcome
	}
	return audit.Probe{Unknown: refusal}
}

func (e endpoint) dial(ctx context.Context, _, _ string) (conn net.Conn, err error) {
	for _, address := range e.dialed {
		if conn, err = new(net.Dialer).DialContext(ctx, "tcp", netip.AddrPortFrom(address, e.address.Port).String()); err == nil {
			break
		}
	}
	return conn, err
}

// explain quotes nothing of err, which holds the URL and may hold the server's words.
func (e endpoint) explain(err error, wait time.Duration) string {
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op == "dial" {
		if len(e.address.Listeners) > 0 {
			return "no connection can be made to " + e.address.Shown
		}
		return notListening(e.address.Port)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted; give --ca-file or --insecure"
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("it gave no answer within %s; --wait allows longer", wait)
	}
	return "it gave no answer in " + strings.ToUpper(e.url.Scheme)
}

// reply is what matters of a response.
type reply struct {
	status     int
	isAccepted bool
	transport  string
}

func (r reply) refusal() string {
	switch r.status / 100 {
	case 3:
		return fmt.Sprintf("it redirects elsewhere (%d), and mcpcall does not follow", r.status)
	case 2:
		return "what answers there is no MCP server"
	}
	return fmt.Sprintf("it refuses a request without an Origin too (%d), so a refusal proves nothing", r.status)
}

// send makes one request, and ends any session that it opened.
func (e endpoint) send(ctx context.Context, client *http.Client, wait time.Duration, o opening, origin string) (reply, error) {
	limited, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	response, err := e.do(limited, client, o, origin)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	kind := strings.ToLower(response.Header.Get("Content-Type"))
	isStream := strings.HasPrefix(kind, "text/event-stream")
	r := reply{status: response.StatusCode, transport: o.transport}
	if r.status/100 == 2 {
		start := make([]byte, 4<<10)
		length, _ := io.ReadAtLeast(response.Body, start, 1) // a stream has no end to wait for
		text := string(start[:length])
		r.isAccepted = isStream || o.method == http.MethodPost && (strings.Contains(kind, "json") || strings.HasPrefix(text, "{"))
		if isStream && strings.Contains(strings.ReplaceAll(text, " ", ""), "event:endpoint") {
			r.transport = config.SSE
		}
	}
	if id := response.Header.Get(sessionHeader); id != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellWait)
		defer cancel()
		// A server is free to refuse, and then lets the session lapse.
		if ended, err := e.do(ctx, client, opening{method: http.MethodDelete, header: http.Header{sessionHeader: {id}}}, ""); err == nil {
			_ = ended.Body.Close()
		}
	}
	return r, nil
}

func (e endpoint) do(ctx context.Context, client *http.Client, o opening, origin string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, o.method, e.url.String(), strings.NewReader(o.body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "mcpcall")
	maps.Copy(request.Header, e.header)
	maps.Copy(request.Header, o.header)
	request.Host = cmp.Or(e.header.Get("Host"), request.Host)
	if origin != "" {
		request.Header.Set("Origin", origin)
	}
	return client.Do(request)
}
