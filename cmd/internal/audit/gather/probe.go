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
	// deleteTimeout bounds the DELETE that ends a session, even after Ctrl-C.
	deleteTimeout = time.Second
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
func (g *Gatherer) Probe(ctx context.Context, options Probing) {
	if len(g.ports) > 0 {
		listeners, err := sockets.Listeners()
		addListeners(g.ports, listeners, err)
	}
	outcomes := map[string]func() audit.Probe{} // entries that are alike share one
	var probing sync.WaitGroup
	slots := make(chan struct{}, options.Jobs)
	for _, e := range g.local {
		if options.Offline {
			e.address.Probe.Unknown = "--offline rules out asking it"
			continue
		}
		key := fmt.Sprint(e.url, e.header, e.lacksHeaders, e.address.Transport, e.address.Shown)
		if outcomes[key] == nil {
			outcomes[key] = sync.OnceValue(func() audit.Probe { return e.probe(ctx, options) })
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
		address.Listeners = byPort[address.Port]
		if err != nil {
			address.ListenersUnknown = "the system's socket table cannot be read: " + err.Error()
		} else if len(address.Listeners) == 0 {
			address.ListenersUnknown = notListening(address)
		}
	}
}

func notListening(address *audit.Address) string {
	return "nothing listens on " + address.ShownPort + "; start the server, and audit again"
}

// request is an HTTP request that a probe sends.
type request struct {
	transport string // that it belongs to
	method    string
	body      string
	header    http.Header
}

// openingRequests returns the requests to try, the likeliest first. Only one that opens a
// connection will do: to any other, a legacy server answers 400 whatever its Origin.
// None of them changes anything.
func openingRequests(expectedTransport, version string) []request {
	const lastLegacyRevision = "2025-11-25"
	clientInfo := `{"name":"mcpcall","version":` + jsonrpc.Quote(version) + `}`

	discover := post("server/discover", `{"_meta":{`+
		`"io.modelcontextprotocol/protocolVersion":"`+session.CurrentRevision+`",`+
		`"io.modelcontextprotocol/clientCapabilities":{},`+
		`"io.modelcontextprotocol/clientInfo":`+clientInfo+`}}`)
	discover.header.Set(revisionHeader, session.CurrentRevision)
	discover.header.Set("Mcp-Method", "server/discover")

	initialize := post("initialize",
		`{"protocolVersion":"`+lastLegacyRevision+`","capabilities":{},"clientInfo":`+clientInfo+"}")

	stream := request{
		transport: config.SSE,
		method:    http.MethodGet,
		header:    http.Header{"Accept": {"text/event-stream"}},
	}
	if expectedTransport == config.SSE {
		return []request{stream, discover, initialize}
	}
	return []request{discover, initialize, stream}
}

func post(method, params string) request {
	return request{
		transport: config.HTTP,
		method:    http.MethodPost,
		body:      `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + "}",
		header: http.Header{
			"Content-Type": {"application/json"},
			"Accept":       {"application/json, text/event-stream"},
		},
	}
}

// probe finds a request that the server accepts, and repeats it with a foreign Origin.
func (e endpoint) probe(ctx context.Context, options Probing) audit.Probe {
	client := &http.Client{
		// With no Proxy, and a dialer that knows only loopback.
		Transport: &http.Transport{
			DialContext:       e.dial,
			TLSClientConfig:   options.TLS.Clone(),
			DisableKeepAlives: true,
		},
		CheckRedirect: followWithinOrigin,
	}
	refusal := ""
	for _, opening := range openingRequests(e.address.Transport, options.Version) {
		plain, err := e.send(ctx, client, options.Wait, opening, "")
		if err != nil {
			return audit.Probe{Unknown: e.explain(err, options.Wait)}
		}
		if !plain.isAccepted {
			refusal = cmp.Or(refusal, plain.refusal())
			continue
		}
		foreign, err := e.send(ctx, client, options.Wait, opening, foreignOrigin)
		outcome := audit.Probe{Transport: plain.transport, Status: foreign.status}
		if err != nil {
			outcome.Unknown = "with a foreign Origin, " + e.explain(err, options.Wait)
		}
		return outcome
	}
	if e.lacksHeaders {
		refusal += "; its headers hold variables, which only --live sends"
	}
	return audit.Probe{Unknown: refusal}
}

// followWithinOrigin allows a redirect that keeps the scheme, the host and the method.
func followWithinOrigin(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 3
	first := earlier[0]
	isSameOrigin := next.URL.Scheme == first.URL.Scheme && next.URL.Host == first.URL.Host
	if !isSameOrigin || next.Method != first.Method || len(earlier) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// dial connects to the endpoint's loopback addresses, whatever it is asked for.
func (e endpoint) dial(ctx context.Context, _, _ string) (conn net.Conn, err error) {
	var dialer net.Dialer
	for _, address := range e.loopback {
		target := netip.AddrPortFrom(address, e.address.Port)
		conn, err = dialer.DialContext(ctx, "tcp", target.String())
		if err == nil {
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
		return notListening(e.address)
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
func (e endpoint) send(
	ctx context.Context, client *http.Client, wait time.Duration, r request, origin string,
) (reply, error) {
	limited, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	response, err := e.do(limited, client, r, origin)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	answer := readReply(r, response)
	if id := response.Header.Get(sessionHeader); id != "" {
		e.endSession(ctx, client, id)
	}
	return answer, nil
}

func readReply(r request, response *http.Response) reply {
	answer := reply{status: response.StatusCode, transport: r.transport}
	if answer.status/100 != 2 {
		return answer
	}
	buffer := make([]byte, 4<<10)
	length, _ := io.ReadAtLeast(response.Body, buffer, 1) // a stream has no end to wait for
	start := string(buffer[:length])

	contentType := strings.ToLower(response.Header.Get("Content-Type"))
	isStream := strings.HasPrefix(contentType, "text/event-stream")
	isJSON := strings.Contains(contentType, "json") || strings.HasPrefix(start, "{")
	answer.isAccepted = isStream || isJSON && r.method == http.MethodPost
	if isStream && strings.Contains(strings.ReplaceAll(start, " ", ""), "event:endpoint") {
		answer.transport = config.SSE
	}
	return answer
}

// endSession ignores a failure: a server may refuse, and then lets the session expire.
func (e endpoint) endSession(ctx context.Context, client *http.Client, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deleteTimeout)
	defer cancel()
	end := request{method: http.MethodDelete, header: http.Header{sessionHeader: {id}}}
	if response, err := e.do(ctx, client, end, ""); err == nil {
		_ = response.Body.Close()
	}
}

func (e endpoint) do(ctx context.Context, client *http.Client, r request, origin string) (*http.Response, error) {
	outgoing, err := http.NewRequestWithContext(ctx, r.method, e.url.String(), strings.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	outgoing.Header.Set("User-Agent", "mcpcall")
	maps.Copy(outgoing.Header, e.header)
	maps.Copy(outgoing.Header, r.header)
	outgoing.Host = cmp.Or(e.header.Get("Host"), outgoing.Host)
	if origin != "" {
		outgoing.Header.Set("Origin", origin)
	}
	return client.Do(outgoing)
}
