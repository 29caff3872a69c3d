package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpcall/session/internal/origin"
	"mcpcall/session/internal/topic"
)

const (
	maxRedirects  = 10
	sessionHeader = "Mcp-Session-Id"
	// leastRetry keeps a server that says "retry at once" from being flooded.
	leastRetry = 100 * time.Millisecond
)

// Endpoint says how to reach a server over HTTP.
type Endpoint struct {
	URL string
	// Header goes to URL's origin, and never to another.
	Header http.Header
	// Kind is HTTP or SSE. If empty, SSE is tried where HTTP is refused.
	Kind Kind
	// RoundTripper defaults to http.DefaultTransport.
	RoundTripper http.RoundTripper
	// RetryWithin is how long one request may wait in all on 429 with Retry-After.
	RetryWithin time.Duration
	MaxMessage  int // in bytes; 0 means DefaultMaxMessage
}

// Dial is a Dialer. Except for SSE, it sends nothing yet.
func (e Endpoint) Dial(ctx context.Context, events Events) (Conn, error) {
	address, err := url.Parse(e.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, errors.New("the server's URL must start with http:// or https://")
	}
	client := &httpClient{Endpoint: e, events: events, address: address, home: origin.Of(address)}
	client.MaxMessage = cmp.Or(e.MaxMessage, DefaultMaxMessage)
	client.Header = http.Header{}
	maps.Copy(client.Header, e.Header)
	if user := address.User; user != nil && client.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		client.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	address.User, address.Fragment = nil, ""
	if e.RoundTripper == nil {
		client.RoundTripper = http.DefaultTransport
	}
	if e.Kind == SSE {
		conn, err := dialSSE(ctx, client)
		if err != nil {
			return nil, err
		}
		return conn, nil
	}
	return &streamable{client: client, inbox: newInbox(events)}, nil
}

// ConnectError reports that no connection was made, so nothing was sent.
type ConnectError struct {
	Host string
	Err  error
}

func (e *ConnectError) Error() string { return fmt.Sprintf("cannot connect to %s: %v", e.Host, e.Err) }
func (e *ConnectError) Unwrap() error { return e.Err }

// httpClient sends HTTP requests to one server. It follows redirects itself,
// since net/http turns a POST into a GET and forwards custom credentials.
type httpClient struct {
	Endpoint
	events Events
	home   string // the origin that Header is for

	mu            sync.Mutex // guards the fields below
	address       *url.URL   // where the last redirect led
	session       string
	sessionOrigin string
}

// httpRequest is what httpClient.do sends.
type httpRequest struct {
	method     string
	address    *url.URL // nil means the server's own
	header     http.Header
	body       string
	repeatable bool // sending it twice does no harm
}

// do returns a response of any status but a redirect.
func (c *httpClient) do(ctx context.Context, request httpRequest) (*http.Response, error) {
	c.mu.Lock()
	address := cmp.Or(request.address, c.address)
	c.mu.Unlock()
	var waited time.Duration
	for redirects := 0; ; {
		response, err := c.once(ctx, request, address)
		if err != nil {
			return nil, err
		}
		if delay, asked := retryAfter(response); asked && waited+delay < c.RetryWithin {
			discard(response)
			c.events.warn(topic.RateLimited, fmt.Sprintf("the server is limiting requests (429); waiting %s", delay))
			if waited += delay; !sleep(ctx, delay) {
				return nil, context.Cause(ctx)
			}
			continue
		}
		next, _ := response.Location() // without one, the status is reported as it is
		if response.StatusCode/100 != 3 || next == nil {
			return response, nil
		}
		if redirects++; redirects > maxRedirects {
			return nil, newReplyError(response, fmt.Sprintf("the server redirects more than %d times, which is the limit", maxRedirects))
		}
		if problem := redirectProblem(response, next); problem != "" {
			return nil, newReplyError(response, problem)
		}
		discard(response)
		if origin.Of(next) != c.home {
			c.events.warn(topic.Redirect, "the server redirects to "+origin.Of(next)+", which gets none of your headers or credentials")
		}
		if address = next; request.address == nil {
			c.mu.Lock()
			c.address = next // spares later requests the detour
			c.mu.Unlock()
		}
	}
}

func (c *httpClient) once(ctx context.Context, request httpRequest, address *url.URL) (*http.Response, error) {
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	outgoing, err := http.NewRequestWithContext(traced, request.method, address.String(), strings.NewReader(request.body))
	if err != nil {
		return nil, err
	}
	outgoing.Header.Set("User-Agent", "mcpcall")
	maps.Copy(outgoing.Header, request.header)
	c.mu.Lock()
	if c.session != "" && c.sessionOrigin == origin.Of(address) {
		outgoing.Header.Set(sessionHeader, c.session)
	}
	c.mu.Unlock()
	if origin.Of(address) == c.home {
		maps.Copy(outgoing.Header, c.Header)
		outgoing.Host = cmp.Or(c.Header.Get("Host"), outgoing.Host)
	}
	// net/http repeats a POST with such a key where a reused connection breaks.
	switch keyed := outgoing.Header["Idempotency-Key"] != nil || outgoing.Header["X-Idempotency-Key"] != nil; {
	case request.repeatable && !keyed:
		outgoing.Header["Idempotency-Key"] = nil // never sent
	case !request.repeatable && keyed:
		outgoing.GetBody = nil // the server may well ignore the user's key
	}
	if !request.repeatable && outgoing.GetBody != nil {
		outgoing = withoutResending(outgoing)
	}
	response, err := c.RoundTripper.RoundTrip(outgoing)
	switch {
	case err == nil:
		response.Request = outgoing
		return response, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case !connected.Load():
		return nil, &ConnectError{address.Host, err}
	}
	return nil, fmt.Errorf("the connection to %s broke before an answer came: %w", address.Host, err)
}

// withoutResending keeps net/http from sending a request again after an HTTP/2
// stream was reset, which it does even where the server may have acted on it.
// After a response, such as 401, the body can still be had again.
func withoutResending(request *http.Request) *http.Request {
	var isHTTP2, unanswered atomic.Bool
	guarded := request.WithContext(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) {
			secure, ok := info.Conn.(*tls.Conn)
			isHTTP2.Store(ok && secure.ConnectionState().NegotiatedProtocol == "h2")
		},
		WroteHeaderField:     func(string, []string) { unanswered.Store(isHTTP2.Load()) },
		GotFirstResponseByte: func() { unanswered.Store(false) },
	}))
	guarded.GetBody = func() (io.ReadCloser, error) {
		if unanswered.Load() {
			return nil, errors.New("the server reset the stream")
		}
		return request.GetBody()
	}
	return guarded
}

// setSession keeps the session id of a response to initialize; nil forgets it.
func (c *httpClient) setSession(response *http.Response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session = ""; response != nil {
		c.session, c.sessionOrigin = response.Header.Get(sessionHeader), origin.Of(response.Request.URL)
	}
}

func (c *httpClient) hasSession() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session != ""
}

// redirectProblem says why a redirect must not be followed, or returns "".
func redirectProblem(response *http.Response, next *url.URL) string {
	from := response.Request.URL
	keepsMethod := response.StatusCode == http.StatusTemporaryRedirect || response.StatusCode == http.StatusPermanentRedirect
	onlySlash := origin.Of(next) == origin.Of(from) && strings.TrimSuffix(next.Path, "/") == strings.TrimSuffix(from.Path, "/") && next.Path != from.Path
	refusal := "refused a redirect to " + origin.Of(next) + next.EscapedPath()
	switch {
	case next.Scheme != "https" && next.Scheme != from.Scheme:
		return refusal + ", which is not encrypted"
	case isLocal(next.Hostname()) && !isLocal(from.Hostname()):
		return refusal + ", which is on this machine"
	case !keepsMethod && (!onlySlash || response.StatusCode == http.StatusSeeOther):
		return refusal + ": the request would not survive it"
	}
	return ""
}

// IsLoopback reports whether a URL's host name can only mean this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") || net.ParseIP(host).IsLoopback()
}

// isLocal also takes in the names that lead to this machine on most systems.
func isLocal(host string) bool {
	return IsLoopback(host) || net.ParseIP(host).IsUnspecified() || strings.HasSuffix(strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost")
}

func retryAfter(response *http.Response) (delay time.Duration, asked bool) {
	if response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	value := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 && seconds < 1e9 {
		return max(time.Duration(seconds*float64(time.Second)), leastRetry), true
	}
	date, err := http.ParseTime(value)
	return max(time.Until(date).Round(time.Millisecond), leastRetry), err == nil
}

func sleep(ctx context.Context, delay time.Duration) (finished bool) {
	select {
	case <-time.After(delay):
		return true
	case <-ctx.Done():
		return false
	}
}

// readBriefly returns the start of a body that may never end, and closes it. A
// body that is read to its end frees its connection for the next request.
func readBriefly(body io.ReadCloser, within time.Duration) string {
	const most = 1 << 20
	defer body.Close() //nolint:errcheck // it was only read
	defer time.AfterFunc(within, func() { _ = body.Close() }).Stop()
	text, _ := io.ReadAll(io.LimitReader(body, most))
	return string(text)
}

func discard(response *http.Response) { readBriefly(response.Body, pipeGrace) }
