package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
	"unicode"

	"mcpcall/session/internal/body"
	"mcpcall/session/transport"
)

// Bounds on each of the flow's own requests.
const (
	maxDocument  = 1 << 20
	requestWait  = 15 * time.Second
	maxRedirects = 5
)

// fetched is a whole response.
type fetched struct {
	status int
	header http.Header
	body   string
}

// fetch makes one bounded request. It carries no credential.
func (t *Transport) fetch(ctx context.Context, method, location, jsonBody string) (fetched, error) {
	if _, err := t.endpoint(location); err != nil {
		return fetched{}, err
	}
	ctx, cancel := withRequestWait(ctx)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, location, strings.NewReader(jsonBody))
	if err != nil {
		return fetched{}, err
	}
	if jsonBody != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	return t.send(request)
}

func withRequestWait(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, requestWait, fmt.Errorf("no whole answer within the limit of %s", requestWait))
}

// send reads a whole response, within maxDocument. The request's context bounds the time.
func (t *Transport) send(request *http.Request) (fetched, error) {
	request.Header.Set("User-Agent", "mcpcall")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Accept-Encoding", "identity") // these are small, and gateways get compression wrong
	client := http.Client{Transport: t.next, CheckRedirect: t.checkRedirect}
	response, err := client.Do(request)
	if cause := context.Cause(request.Context()); err != nil && cause != nil {
		return fetched{}, fmt.Errorf("%s: %w", canonical(request.URL), cause)
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return fetched{}, &Fault{Kind: faultUnusable, Err: err}
	}
	if err != nil {
		return fetched{}, err
	}
	body.Decode(response)
	defer response.Body.Close() //nolint:errcheck // it was only read
	text, err := io.ReadAll(io.LimitReader(response.Body, maxDocument+1))
	if len(text) > maxDocument {
		err = fmt.Errorf("the answer is larger than the limit of %d MiB", maxDocument>>20)
	}
	if err != nil {
		return fetched{}, fmt.Errorf("%s: %w", canonical(request.URL), cmp.Or(context.Cause(request.Context()), err))
	}
	return fetched{status: response.StatusCode, header: response.Header, body: string(text)}, nil
}

// excerpt returns the start of a refusal's body, which may never end, on one line.
func excerpt(response *http.Response) string {
	const maxExcerpt = 2 << 10 // more is left out whole, since a token that is cut would not be masked
	timer := time.AfterFunc(time.Second, func() { _ = response.Body.Close() })
	defer timer.Stop()
	decoded := *response
	body.Decode(&decoded)
	text, _ := io.ReadAll(io.LimitReader(decoded.Body, maxExcerpt))
	line := strings.Join(strings.Fields(string(text)), " ")
	if len(text) == maxExcerpt || strings.HasPrefix(line, "<") {
		return ""
	}
	return line
}

func (t *Transport) checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case via[0].Method != http.MethodGet:
		return errors.New("refused a redirect, which would hand the request's secrets on")
	case len(via) > maxRedirects:
		return fmt.Errorf("more than %d redirects, which is the limit", maxRedirects)
	}
	_, err := t.endpoint(next.URL.String())
	return err
}

// endpoint checks a URL that a server has named. Only a server on this machine
// may send us to this machine, and only there may encryption be left out.
func (t *Transport) endpoint(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || !isPlainHTTPURL(address) {
		return nil, fmt.Errorf("refused the endpoint %q, which is no https URL", text)
	}
	host := strings.ToLower(address.Hostname())
	serverHost := strings.ToLower(t.server.Hostname())
	serverIsLocal := transport.IsLoopback(serverHost) || strings.HasSuffix(serverHost, ".localhost")
	var problem string
	switch {
	case host != serverHost && !isASCII(host): // it could be normalised to any other host
		problem = "whose host is not written in ASCII"
	case host != serverHost && mayBeLocal(host) && !serverIsLocal:
		problem = "which is on this machine while the server is not"
	case address.Scheme != "https" && !transport.IsLoopback(host):
		problem = "which is not encrypted"
	default:
		return address, nil
	}
	return nil, fmt.Errorf("refused the endpoint %s, %s", canonical(address), problem)
}

// isPlainHTTPURL reports whether address is http or https, with a host and no user.
func isPlainHTTPURL(address *url.URL) bool {
	isHTTP := address.Scheme == "https" || address.Scheme == "http"
	return isHTTP && address.Hostname() != "" && address.User == nil
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// mayBeLocal reports whether a resolver or a browser may take host for this
// machine. That includes spellings such as 0.0.0.0, 127.1 and app.localhost.
func mayBeLocal(host string) bool {
	host = strings.TrimSuffix(host, ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		ip = ip.WithZone("").Unmap()
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	last := host[strings.LastIndex(host, ".")+1:]
	return last == "localhost" || strings.HasPrefix(last, "0x") || strings.Trim(last, "0123456789") == ""
}
