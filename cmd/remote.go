package cmd

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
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
