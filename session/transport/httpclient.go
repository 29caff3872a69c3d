package transport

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
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpcall/session/internal/body"
	"mcpcall/session/internal/origin"
	"mcpcall/session/internal/topic"
)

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

// do follows redirects and waits out rate limits. It returns a response of any other status.
func (c *httpClient) do(ctx context.Context, request httpRequest) (*http.Response, error) {
	c.mu.Lock()
	address := cmp.Or(request.address, c.address)
	c.mu.Unlock()
	var waited time.Duration
	redirects := 0
	for {
		response, err := c.once(ctx, request, address)
		if err != nil {
			return nil, err
		}
		if delay, asked := retryAfter(response); asked && waited+delay < c.RetryWithin {
			discard(response)
			c.events.warn(topic.RateLimited, "the server is limiting requests (429); waiting "+delay.String())
			waited += delay
			if !sleep(ctx, delay) {
				return nil, context.Cause(ctx)
			}
			continue
		}
		next, _ := response.Location() // without one, the status is reported as it is
		if response.StatusCode/100 != 3 || next == nil {
			return response, nil
		}
		redirects++
		if redirects > maxRedirects {
			const format = "the server redirects more than %d times, which is the limit"
			return nil, newReplyError(response, fmt.Sprintf(format, maxRedirects))
		}
		if problem := redirectProblem(response, next); problem != "" {
			return nil, newReplyError(response, problem)
		}
		discard(response)
		if origin.Of(next) != c.home {
			const format = "the server redirects to %s, which gets none of your headers or credentials"
			c.events.warn(topic.Redirect, fmt.Sprintf(format, origin.Of(next)))
		}
		address = next
		if request.address == nil {
			c.mu.Lock()
			c.address = next // later requests skip the redirect
			c.mu.Unlock()
		}
	}
}

// once sends one HTTP request, and follows no redirect.
func (c *httpClient) once(ctx context.Context, request httpRequest, address *url.URL) (*http.Response, error) {
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	outgoing, err := http.NewRequestWithContext(traced, request.method, address.String(), strings.NewReader(request.body))
	if err != nil {
		return nil, err
	}
	c.setHeaders(outgoing, request.header, origin.Of(address))
	outgoing = controlResending(outgoing, request.repeatable)
	response, err := c.RoundTripper.RoundTrip(outgoing)
	switch {
	case err == nil:
		response.Request = outgoing
		body.Decode(response)
		return response, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case !connected.Load():
		return nil, &ConnectError{address.Host, err}
	}
	return nil, fmt.Errorf("the connection to %s broke before an answer came: %w", address.Host, err)
}

// setHeaders sends the session id and the user's headers only to their own origins.
func (c *httpClient) setHeaders(outgoing *http.Request, header http.Header, toOrigin string) {
	outgoing.Header.Set("User-Agent", "mcpcall")
	outgoing.Header.Set("Accept-Encoding", body.Gzip)
	maps.Copy(outgoing.Header, header)
	c.mu.Lock()
	if c.session != "" && c.sessionOrigin == toOrigin {
		outgoing.Header.Set(sessionHeader, c.session)
	}
	c.mu.Unlock()
	if toOrigin == c.home {
		maps.Copy(outgoing.Header, c.Header)
		outgoing.Host = cmp.Or(c.Header.Get("Host"), outgoing.Host)
	}
}

// controlResending lets net/http resend a request only if it is repeatable. When a
// reused connection breaks, net/http resends any POST that has an idempotency key.
func controlResending(request *http.Request, repeatable bool) *http.Request {
	hasKey := request.Header["Idempotency-Key"] != nil || request.Header["X-Idempotency-Key"] != nil
	switch {
	case repeatable && !hasKey:
		request.Header["Idempotency-Key"] = nil // a nil value counts as a key, but is not sent
	case !repeatable && hasKey:
		request.GetBody = nil // the server may well ignore the user's key
	case !repeatable && request.GetBody != nil:
		return withoutResending(request)
	}
	return request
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
	c.session = ""
	if response != nil {
		c.session = response.Header.Get(sessionHeader)
		c.sessionOrigin = origin.Of(response.Request.URL)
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
	status := response.StatusCode
	keepsMethod := status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
	fixesSlash := status != http.StatusSeeOther && differsByTrailingSlash(from, next)
	refusal := "refused a redirect to " + origin.Of(next) + next.EscapedPath()
	switch {
	case next.Scheme != "https" && next.Scheme != from.Scheme:
		return refusal + ", which is not encrypted"
	case isLocal(next.Hostname()) && !isLocal(from.Hostname()):
		return refusal + ", which is on this machine"
	case !keepsMethod && !fixesSlash:
		return refusal + ": the request would not survive it"
	}
	return ""
}

func differsByTrailingSlash(a, b *url.URL) bool {
	sameWithoutSlash := strings.TrimSuffix(a.Path, "/") == strings.TrimSuffix(b.Path, "/")
	return origin.Of(a) == origin.Of(b) && sameWithoutSlash && a.Path != b.Path
}

// IsLoopback reports whether a URL's host name can only mean this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") || net.ParseIP(host).IsLoopback()
}

// isLocal is IsLoopback, plus the names that lead to this machine on most systems.
func isLocal(host string) bool {
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	return IsLoopback(host) || net.ParseIP(host).IsUnspecified() || strings.HasSuffix(name, ".localhost")
}

func retryAfter(response *http.Response) (delay time.Duration, asked bool) {
	if response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	value := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 && seconds < 1e9 {
		return max(time.Duration(seconds*float64(time.Second)), minRetry), true
	}
	date, err := http.ParseTime(value)
	return max(time.Until(date).Round(time.Millisecond), minRetry), err == nil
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
func readBriefly(source io.ReadCloser, within time.Duration) (string, error) {
	const maxBytes = 1 << 20
	defer source.Close() //nolint:errcheck // it was only read
	timer := time.AfterFunc(within, func() { _ = source.Close() })
	defer timer.Stop()
	text, err := io.ReadAll(io.LimitReader(source, maxBytes))
	return string(text), err
}

func discard(response *http.Response) { _, _ = readBriefly(response.Body, pipeGrace) }
