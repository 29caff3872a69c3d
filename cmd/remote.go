package cmd

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/transport"
)

// httpOptions are the flags for a server at a URL.
type httpOptions struct {
	url       string
	headers   []string
	transport choice
	caFile    string
	insecure  bool
}

func (o *httpOptions) register(flags *pflag.FlagSet) {
	o.transport.allowed = []string{string(transport.HTTP), string(transport.SSE)}
	flags.StringVar(&o.url, "url", "", "the server's `URL`; $MCPCALL_TOKEN is sent to it as a bearer token")
	flags.StringArrayVarP(&o.headers, "header", "H", nil, "send the header `'NAME: VALUE'` (repeatable)")
	flags.Var(&o.transport, "transport", "use `KIND`, http or the deprecated sse, instead of detecting it")
	flags.StringVar(&o.caFile, "ca-file", "", "also trust the certificates in a PEM `FILE`")
	flags.BoolVar(&o.insecure, "insecure", false, "do not verify the server's certificate")
}

// checkURL says what is wrong with a server's URL.
func checkURL(text string) error {
	address, err := url.Parse(text)
	switch shown := secret.MaskURL(text); {
	case !strings.Contains(text, "://"):
		scheme := "https://"
		if guess, err := url.Parse("//" + text); err == nil && transport.IsLoopback(guess.Hostname()) {
			scheme = "http://"
		}
		return withHint(usagef("the server's URL must start with http:// or https://"), "try "+secret.MaskURL(scheme+text))
	case err != nil || address.Hostname() == "" || !isPort(address.Port()):
		return usagef("%s is not a valid URL", shown) // err would quote it unmasked
	case address.Scheme != "http" && address.Scheme != "https":
		return usagef("%s: only http and https URLs are supported", shown)
	}
	return nil
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return text == "" || err == nil
}

// parseHeaders reads the values of -H. Its errors quote none, as they hold secrets.
func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		if !found {
			return nil, withHint(usagef("-H takes 'NAME: VALUE'"), "for example: -H \"Authorization: Bearer $TOKEN\"")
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
		return usagef("a header's name must be letters, digits and dashes, followed by a colon")
	case strings.ContainsFunc(value, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }):
		return withHint(usagef("the value of header %s holds a line break or control character", name),
			"a value that was read from a file may end in one; remove it")
	}
	header.Add(name, strings.Trim(value, " \t"))
	return nil
}

// environmentToken returns the Authorization header for MCPCALL_TOKEN, if that is set.
func environmentToken() (http.Header, error) {
	header := http.Header{}
	token := secret.WithoutScheme(strings.TrimSpace(os.Getenv("MCPCALL_TOKEN")))
	if token != "" && addHeader(header, "Authorization", "Bearer "+token) != nil {
		return nil, usagef("MCPCALL_TOKEN holds a line break or control character")
	}
	return header, nil
}

// roundTripper returns the bottom of the HTTP stack: proxies and TLS.
func (o *httpOptions) roundTripper() (*http.Transport, error) {
	base := &http.Transport{
		Proxy:             http.ProxyFromEnvironment, // which never applies to loopback
		ForceAttemptHTTP2: true,
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: o.insecure},
	}
	if o.caFile == "" {
		return base, nil
	}
	const mostPEM = 16 << 20
	pem, err := textfile.Read(o.caFile, mostPEM)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM([]byte(pem)) {
		return nil, &textfile.Error{File: o.caFile, Cause: "holds no certificate", Fix: "it must be PEM, with a BEGIN CERTIFICATE line"}
	}
	base.TLSClientConfig.RootCAs = roots
	return base, nil
}

// tracingTransport shows the request line, the status line and the headers of
// each exchange. Bodies are the session's to show.
type tracingTransport struct {
	next  http.RoundTripper
	watch *observer
}

func (t tracingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.show(true, request.Method+" "+secret.MaskURL(request.URL.String()), request.Header)
	response, err := t.next.RoundTrip(request)
	if err == nil {
		t.show(false, fmt.Sprintf("%s %s", response.Proto, response.Status), response.Header)
	}
	return response, err
}

func (t tracingTransport) show(outgoing bool, first string, header http.Header) {
	t.watch.trace(outgoing, first)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			if t.encodesSecret(value) {
				value = secret.Mask
			}
			t.watch.trace(outgoing, "  "+name+": "+maskHeader(name, value))
		}
	}
}

// encodesSecret looks into a mirrored parameter, whose base64 no mask would match.
func (t tracingTransport) encodesSecret(value string) bool {
	encoded, isEncoded := strings.CutPrefix(value, "=?base64?")
	if !isEncoded {
		return false
	}
	plain, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(encoded, "?="))
	return t.watch.mask(string(plain)) != string(plain)
}

func maskHeader(name, value string) string {
	const enoughToTellApart = 8
	switch {
	case secret.IsName(name):
		return strings.TrimSuffix(value, secret.WithoutScheme(value)) + secret.Mask
	case name == "Mcp-Session-Id" && len(value) > 2*enoughToTellApart: // a whole one opens the session
		return value[:enoughToTellApart] + secret.Mask
	case name == "Location" && !strings.Contains(value, "://"):
		return strings.TrimPrefix(secret.MaskURL("://"+value), "://")
	}
	return secret.MaskURL(value)
}
