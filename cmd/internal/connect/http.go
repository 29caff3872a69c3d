package connect

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session/oauth"
	"mcpcall/session/transport"
)

// tokenVariable holds a bearer token for the server at --url.
const tokenVariable = "MCPCALL_TOKEN"

// baseTransport returns the bottom of the HTTP stack: proxies and TLS.
func baseTransport(config *tls.Config) *http.Transport {
	log.SetOutput(io.Discard) // net/http logs the bytes that trail a response, unmasked
	return &http.Transport{
		Proxy:             http.ProxyFromEnvironment, // which never applies to loopback
		ForceAttemptHTTP2: true,
		TLSClientConfig:   config,
	}
}

// httpRoute stacks OAuth on cookies on tracing on the network.
func (c *Connector) httpRoute(target Target, observer *observer) (route, error) {
	tlsConfig, err := c.Options.TLS.Config()
	if err != nil {
		return route{}, err
	}
	base := baseTransport(tlsConfig)
	if socket := target.Socket(); socket != "" {
		dialSocket(base, socket)
	}
	var wire http.RoundTripper = newCertificateTransport(base)
	if c.Options.Trace || observer.watch.OnHeader != nil {
		wire = tracingTransport{wire, observer}
	}
	cookies := &cookieTransport{next: wire, secrets: c.Secrets}
	var pauseWait func() (resume func()) // known once the session dials, before any request
	authorized, err := c.oauthTransport(target, cookies, func() func() { return pauseWait() })
	if err != nil {
		return route{}, err
	}
	endpoint := transport.Endpoint{
		URL:          target.Address().String(),
		Header:       target.Header,
		Kind:         target.Transport,
		RoundTripper: homeTransport{authorized, originOf(target.Address())},
		RetryWithin:  c.Options.Wait,
		MaxMessage:   c.Options.MaxMessage,
	}
	dial := func(ctx context.Context, events transport.Events) (transport.Conn, error) {
		pauseWait = events.Hold
		return endpoint.Dial(ctx, events)
	}
	return route{dial: dial, oauth: authorized, cookies: cookies, base: base}, nil
}

// homeTransport keeps the client's certificate from another origin that a redirect leads to.
type homeTransport struct {
	*oauth.Transport
	home string
}

func (t homeTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if originOf(request.URL) != t.home {
		request = request.WithContext(context.WithValue(request.Context(), anonymousKey{}, true))
	}
	return t.Transport.RoundTrip(request)
}

// checkURL says what is wrong with a server's URL.
func checkURL(text string) error {
	address, err := url.Parse(text)
	socket, _ := parseSocketURL(text)
	switch {
	case socket != "":
		return nil
	case strings.HasPrefix(strings.ToLower(text), "unix:"):
		return failure.Usagef("%s is not the URL of a socket", secret.Shown.MaskText(text)).
			WithHint("write its whole path after unix://, as in unix:///run/notes.sock#/mcp")
	case strings.HasPrefix(strings.ToLower(text), "pipe:"):
		return failure.Usagef("%s: named pipes are not supported", secret.Shown.MaskText(text)).
			WithHint("let the server listen on a port of 127.0.0.1, or on a Unix socket")
	case !strings.Contains(text, "://"):
		scheme := "https://"
		if guess, err := url.Parse("//" + text); err == nil && transport.IsLoopback(guess.Hostname()) {
			scheme = "http://"
		}
		return failure.Usagef("the server's URL must start with http:// or https://").
			WithHint("try " + secret.Shown.MaskText(scheme+text))
	case err != nil || address.Hostname() == "" || !isPort(address.Port()):
		return failure.Usagef("%s is not a valid URL", secret.Shown.MaskText(text)) // err would quote it unmasked
	case address.Scheme != "http" && address.Scheme != "https":
		return failure.Usagef("%s: only http, https and unix URLs are supported", secret.Shown.MaskText(text))
	}
	return nil
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return text == "" || err == nil
}

// ParseHeaders reads the values of -H. Its errors quote none, as they hold secrets.
func ParseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		if !found {
			return nil, failure.Usagef("-H takes 'NAME: VALUE'").
				WithHint(`for example: -H "Authorization: Bearer TOKEN"`)
		}
		if err := addHeader(header, strings.TrimSpace(name), value); err != nil {
			return nil, err
		}
	}
	return header, nil
}

func addHeader(header http.Header, name, value string) error {
	switch {
	case !transport.IsHeaderName(name):
		return failure.Usagef("a header's name must be letters, digits and dashes, followed by a colon")
	case strings.ContainsFunc(value, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }):
		return failure.Usagef("the value of header %s holds a line break or control character", name).
			WithHint("a value that was read from a file may end in one; remove it")
	}
	header.Add(name, strings.Trim(value, " \t"))
	return nil
}

// environmentToken returns the Authorization header for MCPCALL_TOKEN, if that is set.
func environmentToken() (http.Header, error) {
	header := http.Header{}
	token := secret.WithoutScheme(strings.TrimSpace(os.Getenv(tokenVariable)))
	if token == "" {
		return header, nil
	}
	if err := addHeader(header, "Authorization", "Bearer "+token); err != nil {
		return nil, failure.Usagef("%s holds a line break or control character", tokenVariable)
	}
	return header, nil
}
