package connect

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpcall/cmd/internal/secret"
)

// What one connection keeps at most. These are the least that RFC 6265 asks for.
const (
	maxCookies    = 50
	maxCookieSize = 4096
)

// cookie is kept as it was spelled, since net/http drops or respells some that browsers return.
// It has no domain: behind a gateway, that often names another host.
type cookie struct {
	origin, path string
	name, value  string
	expires      time.Time // zero if it does not
}

// cookieTransport returns cookies to the origin that set them, as a load balancer needs
// to keep a session on one node. They end with the connection.
type cookieTransport struct {
	next    http.RoundTripper
	secrets *secret.Masker

	mu      sync.Mutex // guards the fields below
	kept    []cookie
	masked  []string // the values that may be credentials, also of cookies that are gone
	hasSent bool
}

func (t *cookieTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(t.withCookies(request))
	if err != nil {
		return nil, err
	}
	for _, line := range response.Header["Set-Cookie"] {
		if set, ok := parseCookie(line, request.URL); ok {
			t.keep(set)
		}
	}
	return response, nil
}

// withCookies leaves a cookie that the user has given as it is.
func (t *cookieTransport) withCookies(request *http.Request) *http.Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	var pairs []string
	for _, c := range t.kept {
		if _, err := request.Cookie(c.name); err != nil && c.isFor(request.URL) && !c.hasExpired() {
			pairs = append(pairs, c.name+"="+c.value)
		}
	}
	if len(pairs) == 0 {
		return request
	}
	t.hasSent = true
	copied := request.Clone(request.Context())
	copied.Header.Set("Cookie", strings.Join(slices.Concat(request.Header["Cookie"], pairs), "; "))
	return copied
}

func (t *cookieTransport) keep(set cookie) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = slices.DeleteFunc(t.kept, func(c cookie) bool {
		return c.hasExpired() || c.origin == set.origin && c.path == set.path && c.name == set.name
	})
	if set.hasExpired() || len(t.kept) == maxCookies {
		return
	}
	t.kept = append(t.kept, set)
	if value := strings.Trim(set.value, `"`); set.mayBeSecret() && !slices.Contains(t.masked, value) {
		t.masked = append(t.masked, value)
		t.secrets.Add(value)
	}
}

// Cookies returns the values of the server's cookies that may be credentials, and whether any cookie went back.
func (c *Client) Cookies() (secrets []string, wereSent bool) {
	t := c.route.cookies
	if t == nil {
		return nil, false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.masked), t.hasSent
}

func parseCookie(line string, from *url.URL) (cookie, bool) {
	pair, rest, _ := strings.Cut(line, ";")
	name, value, hasValue := strings.Cut(pair, "=")
	attributes, err := http.ParseSetCookie("name=;" + rest)
	set := cookie{origin: originOf(from), name: strings.TrimSpace(name), value: strings.TrimSpace(value)}
	if err != nil || !hasValue || set.name == "" || len(line) > maxCookieSize {
		return set, false
	}
	set.path = attributes.Path
	if !strings.HasPrefix(set.path, "/") {
		set.path = path.Dir(pathOf(from))
	}
	set.expires = attributes.Expires
	if attributes.MaxAge != 0 {
		const longest = 400 * 24 * 60 * 60
		set.expires = time.Now().Add(time.Duration(min(attributes.MaxAge, longest)) * time.Second)
	}
	return set, true
}

func pathOf(address *url.URL) string { return "/" + strings.TrimPrefix(address.EscapedPath(), "/") }

func (c cookie) isFor(address *url.URL) bool {
	rest, isBelow := strings.CutPrefix(pathOf(address), c.path)
	endsSegment := rest == "" || rest[0] == '/' || strings.HasSuffix(c.path, "/")
	return isBelow && endsSegment && c.origin == originOf(address)
}

func (c cookie) hasExpired() bool { return !c.expires.IsZero() && time.Now().After(c.expires) }

// mayBeSecret is false of a node's number or a word such as "production", which messages need.
func (c cookie) mayBeSecret() bool {
	const minSecret, maxWord = 8, 20
	isWord := len(c.value) < maxWord && !strings.ContainsAny(c.value, "0123456789")
	return len(c.value) >= minSecret && (!isWord || secret.IsName(c.name))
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
