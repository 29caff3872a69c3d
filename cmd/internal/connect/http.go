package connect

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/transport"
)

// tokenVariable holds a bearer token for the server at --url.
const tokenVariable = "MCPCALL_TOKEN"

// TLSOptions say which certificates are trusted.
type TLSOptions struct {
	CAFile   string
	Insecure bool
}

// Config reads the options' file, if they name one.
func (o TLSOptions) Config() (*tls.Config, error) {
	const maxCAFile = 16 << 20
	if o.CAFile == "" {
		return &tls.Config{InsecureSkipVerify: o.Insecure}, nil
	}
	pem, err := textfile.Read(o.CAFile, maxCAFile)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM([]byte(pem)) {
		return nil, &textfile.Error{
			File:  o.CAFile,
			Cause: "holds no certificate",
			Fix:   "it must be PEM, with a BEGIN CERTIFICATE line",
		}
	}
	return &tls.Config{InsecureSkipVerify: o.Insecure, RootCAs: roots}, nil
}

// baseTransport returns the bottom of the HTTP stack: proxies and TLS.
func baseTransport(config *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy:             http.ProxyFromEnvironment, // which never applies to loopback
		ForceAttemptHTTP2: true,
		TLSClientConfig:   config,
	}
}

// httpRoute stacks OAuth on tracing on the network.
func (c *Connector) httpRoute(target Target, observer *observer) (route, error) {
	tlsConfig, err := c.Options.TLS.Config()
	if err != nil {
		return route{}, err
	}
	base := baseTransport(tlsConfig)
	var wire http.RoundTripper = base
	if c.Options.Trace || observer.watch.OnHeader != nil {
		wire = tracingTransport{base, observer}
	}
	var pauseWait func() (resume func()) // known once the session dials, before any request
	authorized := c.oauthTransport(target, wire, func() func() { return pauseWait() })
	endpoint := transport.Endpoint{
		URL:          target.URL,
		Header:       target.Header,
		Kind:         target.Transport,
		RoundTripper: authorized,
		RetryWithin:  c.Options.Wait,
		MaxMessage:   c.Options.MaxMessage,
	}
	dial := func(ctx context.Context, events transport.Events) (transport.Conn, error) {
		pauseWait = events.Hold
		return endpoint.Dial(ctx, events)
	}
	return route{dial: dial, oauth: authorized, base: base}, nil
}

// checkURL says what is wrong with a server's URL.
func checkURL(text string) error {
	address, err := url.Parse(text)
	switch {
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
		return failure.Usagef("%s: only http and https URLs are supported", secret.Shown.MaskText(text))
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
				WithHint(`for example: -H "Authorization: Bearer $TOKEN"`)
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
