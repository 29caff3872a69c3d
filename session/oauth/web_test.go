package oauth

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
)

// The pages of a web.
const (
	serverURL   = "https://mcp.test/mcp"
	resourceURL = "https://mcp.test/.well-known/oauth-protected-resource/mcp"
	providerURL = "https://id.test/.well-known/oauth-authorization-server"
	tokenURL    = "https://id.test/token"
)

// web stands for every other machine, and makes no connection. A page is JSON,
// "-> URL" for a redirect, or "stall". Any other POST, and any stream, is for an
// MCP server that takes the token "good".
type web struct {
	pages     map[string]string
	challenge string
	before    func(*http.Request)

	asked   []string // each URL, followed by its bearer token if it had one
	browsed []*url.URL
}

func newWeb() *web {
	return &web{challenge: "Bearer", before: func(*http.Request) {}, pages: map[string]string{
		resourceURL:                resourceDocument(serverURL, "https://id.test"),
		providerURL:                providerDocument("https://id.test"),
		"https://id.test/register": `{"client_id":"registered"}`,
		tokenURL:                   `{"access_token":"good","refresh_token":"next"}`,
	}}
}

func resourceDocument(resource string, issuers ...string) string {
	return fmt.Sprintf(`{"resource":%q,"authorization_servers":["%s"]}`, resource, strings.Join(issuers, `","`))
}

func providerDocument(issuer string) string {
	return fmt.Sprintf(`{"issuer":%q,"authorization_endpoint":"https://id.test/authorize","token_endpoint":%q,
		"registration_endpoint":"https://id.test/register","code_challenge_methods_supported":["S256"]}`, issuer, tokenURL)
}

func (w *web) RoundTrip(request *http.Request) (*http.Response, error) {
	token, isBearer := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer ")
	asked := request.URL.String()
	if isBearer {
		asked += " " + token
	}
	w.asked = append(w.asked, asked)
	w.before(request)
	page, found := w.pages[request.URL.String()]
	if page == "stall" {
		<-request.Context().Done()
	}
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	reply := httptest.NewRecorder()
	reply.Header().Set("Content-Type", "application/json")
	location, redirects := strings.CutPrefix(page, "-> ")
	switch {
	case redirects:
		reply.Header().Set("Location", location)
		reply.WriteHeader(http.StatusTemporaryRedirect)
	case found:
		fmt.Fprint(reply, page)
	case request.Method == http.MethodGet && request.Header.Get("Accept") != "text/event-stream":
		reply.WriteHeader(http.StatusNotFound)
	case token != "good":
		reply.Header().Set("WWW-Authenticate", w.challenge)
		reply.WriteHeader(http.StatusUnauthorized)
	}
	return reply.Result(), nil
}

// browse agrees at once, and returns to the callback on loopback.
func (w *web) browse(address string, _ time.Duration) func() {
	page := mustParse(address)
	w.browsed = append(w.browsed, page)
	query := page.Query()
	response, err := http.Get(query.Get("redirect_uri") + "?code=code&state=" + query.Get("state"))
	if err == nil {
		_ = response.Body.Close()
	}
	return func() {}
}

func mustParse(text string) *url.URL {
	address, err := url.Parse(text)
	if err != nil {
		panic(err)
	}
	return address
}

// send returns the status of a POST, or of a GET for a stream.
func send(ctx context.Context, through http.RoundTripper, method, address string) (int, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader("{}"))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Accept", "text/event-stream")
	response, err := through.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

// call posts to a server through a new Transport.
func (w *web) call(t *testing.T, server string, config Config) error {
	status, err := send(t.Context(), New(mustParse(server), w, config), http.MethodPost, server)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("HTTP %d", status)
	}
	return err
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	matches := err == nil
	if text != "" {
		matches = err != nil && strings.Contains(err.Error(), text)
	}
	if !matches {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

func (w *web) wantAsked(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(w.asked, want) {
		t.Errorf("asked for\n%s\nwant\n%s", strings.Join(w.asked, "\n"), strings.Join(want, "\n"))
	}
	w.asked = nil
}
