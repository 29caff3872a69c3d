package transport

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"time"

	"mcpcall/session/internal/origin"
)

const (
	maxRedirects  = 10
	sessionHeader = "Mcp-Session-Id"
	// minRetry keeps a server that says "retry at once" from being flooded.
	minRetry = 100 * time.Millisecond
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
	if err != nil || !isHTTPURL(address) {
		return nil, errors.New("the server's URL must start with http:// or https://")
	}
	client := &httpClient{Endpoint: e, events: events, address: address, home: origin.Of(address)}
	client.MaxMessage = cmp.Or(e.MaxMessage, DefaultMaxMessage)
	client.Header = http.Header{}
	maps.Copy(client.Header, e.Header)
	if user := address.User; user != nil && client.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		client.Header.Set("Authorization", "Basic "+credentials)
	}
	address.User = nil
	address.Fragment = ""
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

func isHTTPURL(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

// ConnectError reports that no connection was made, so nothing was sent.
type ConnectError struct {
	Host string
	Err  error
}

func (e *ConnectError) Error() string { return fmt.Sprintf("cannot connect to %s: %v", e.Host, e.Err) }
func (e *ConnectError) Unwrap() error { return e.Err }
