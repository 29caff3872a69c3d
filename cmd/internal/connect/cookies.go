package connect

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync"

	"mcpcall/cmd/internal/secret"
)

// What one connection keeps at most. These are the least that RFC 6265 asks for.
const (
	maxCookies    = 50
	maxCookieSize = 4096
)

// cookieTransport returns cookies to the origin that set them, as a load balancer needs
// to keep a session on one node. They end with the connection.
type cookieTransport struct {
	next    http.RoundTripper
	secrets *secret.Masker

	mu    sync.Mutex                // guards the fields below
	jars  map[string]*cookiejar.Jar // one for each origin, since a jar ignores ports and heeds Domain
	names []string                  // of those kept, each with its origin and path
}

func (t *cookieTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(t.withCookies(request))
	if err == nil && response.Header["Set-Cookie"] != nil {
		t.keep(request.URL, response.Cookies())
	}
	return response, err
}

// withCookies leaves a cookie that the user has given as it is.
func (t *cookieTransport) withCookies(request *http.Request) *http.Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.jars) == 0 || t.jars[originOf(request.URL)] == nil {
		return request
	}
	pairs := slices.Clone(request.Header["Cookie"])
	for _, cookie := range t.jars[originOf(request.URL)].Cookies(request.URL) {
		if _, err := request.Cookie(cookie.Name); err != nil {
			pairs = append(pairs, cookie.String())
		}
	}
	if len(pairs) == 0 {
		return request
	}
	copied := request.Clone(request.Context())
	copied.Header.Set("Cookie", strings.Join(pairs, "; "))
	return copied
}

func (t *cookieTransport) keep(address *url.URL, cookies []*http.Cookie) {
	const minSecret = 8 // a shorter value, such as a node's number, would blank parts of other words
	t.mu.Lock()
	defer t.mu.Unlock()
	origin := originOf(address)
	for _, cookie := range cookies {
		name := origin + cookie.Path + " " + cookie.Name
		isKnown := slices.Contains(t.names, name)
		if len(cookie.Raw) > maxCookieSize || !isKnown && len(t.names) == maxCookies {
			continue
		}
		if !isKnown {
			t.names = append(t.names, name)
		}
		if len(cookie.Value) >= minSecret {
			t.secrets.Add(cookie.Value)
		}
		if t.jars == nil {
			t.jars = map[string]*cookiejar.Jar{}
		}
		if t.jars[origin] == nil {
			t.jars[origin], _ = cookiejar.New(nil) // it has no error to return
		}
		cookie.Domain = "" // behind a gateway it often names another host
		t.jars[origin].SetCookies(address, []*http.Cookie{cookie})
	}
}

// originOf returns a URL's scheme, host and port in one spelling.
func originOf(address *url.URL) string {
	port := address.Port()
	if port == "" && address.Scheme == "https" {
		port = "443"
	} else if port == "" {
		port = "80"
	}
	return address.Scheme + " " + strings.ToLower(address.Hostname()) + " " + port
}
