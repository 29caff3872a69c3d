// Package oauth authorizes requests to an MCP server, as the specification's
// authorization chapter describes. Its Transport goes beneath a transport.Endpoint.
package oauth

import (
	"cmp"
	"context"
	"crypto"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpcall/session/internal/origin"
	"mcpcall/session/internal/token"
)

const defaultLoginWait = 5 * time.Minute

// maxLogins bounds how often one Transport asks for a new token, so that a
// server which is never satisfied cannot open browsers for ever.
const maxLogins = 3

// Config says how tokens are obtained. With only Store set, stored tokens are
// used and refreshed, and a server's refusal is passed on as it came.
type Config struct {
	Store Store

	// Browse shows the user an authorization URL, always http or https, and how
	// long they have. Setting it allows logins. release is called when that is over.
	Browse       func(address string, wait time.Duration) (release func())
	CallbackPort int           // on 127.0.0.1; 0 takes a free one
	LoginWait    time.Duration // for the user to finish in the browser; 0 means five minutes
	// Fresh ignores stored tokens, so that the first refusal leads to a login.
	Fresh bool
	// ClientCredentials uses that grant in place of a login. Its tokens are not stored.
	ClientCredentials bool

	// The client's identity. Without an id or a metadata URL it registers itself.
	ClientID          string
	ClientSecret      string
	ClientKey         crypto.Signer // signs a JWT, in place of a secret
	ClientMetadataURL string

	OnSecret  func(value string) // learns of each token, code and secret, to mask it
	OnWarning func(message string)
}

// Error reports that no token could be obtained.
type Error struct {
	Err error
}

func (e *Error) Error() string { return "authorization failed: " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Errors that an Error may wrap.
var (
	ErrNoMetadata = errors.New("the server publishes no OAuth metadata")
	ErrNoClient   = errors.New("the authorization server does not let clients register themselves")
	ErrNoKey      = errors.New("this login was made with a client key, which must be given again")
	ErrCallback   = errors.New("cannot listen for the browser's return")
	// ErrRenewal is a refresh that failed without a refusal, and may work later.
	ErrRenewal = errors.New("cannot renew the stored login")
)

// Transport adds a token to the requests for one server, and gets a new one
// when the server refuses. It may be used concurrently.
type Transport struct {
	config Config
	server *url.URL
	next   http.RoundTripper
	stream sseStream

	mu              sync.Mutex // guards the fields below, and is held while a token is fetched
	loaded          bool
	grants          []grant
	storeErr        error
	sent            []string // the access tokens that the server has seen
	logins          int
	loginErr        error // of a login, which is not tried again
	newTokenRefused bool  // the server refused a token that was new
}

// New returns a Transport for the MCP server at server. It sends the flow's own
// requests through next too.
func New(server *url.URL, next http.RoundTripper, config Config) *Transport {
	if config.OnSecret == nil {
		config.OnSecret = func(string) {}
	}
	if config.OnWarning == nil {
		config.OnWarning = func(string) {}
	}
	config.LoginWait = cmp.Or(config.LoginWait, defaultLoginWait)
	config.OnSecret(config.ClientSecret)
	return &Transport{
		config: config,
		server: server,
		next:   next,
		loaded: config.Fresh || config.ClientCredentials, // neither uses stored tokens
	}
}

// RoundTrip implements http.RoundTripper. It repeats a request only after 401
// or 403, which say that it did not run. A request that has an Authorization
// header, or is for another origin, passes untouched.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Header.Get("Authorization") != "" || origin.Of(request.URL) != origin.Of(t.server) {
		return t.next.RoundTrip(request)
	}
	address := t.stream.owner(request)
	var tried attempts
	body := request.Body
	for {
		bearer, err := t.token(request.Context(), address, &tried)
		if err != nil {
			if body != nil {
				_ = body.Close()
			}
			return nil, token.Failure{Err: err}
		}
		attempt := request.Clone(request.Context())
		attempt.Body = body
		if bearer != "" {
			attempt.Header.Set("Authorization", "Bearer "+bearer)
		}
		response, err := t.next.RoundTrip(attempt)
		if err != nil {
			return nil, err
		}
		t.stream.note(request, response)
		canRepeat := body == nil || body == http.NoBody || request.GetBody != nil
		if !canRepeat || !refusesAccess(response.StatusCode) {
			return response, nil
		}
		refused := rejection{request: request, response: response, address: address, token: bearer}
		retry, err := t.reauthorize(refused, &tried)
		if !retry && err == nil {
			return response, nil
		}
		_ = response.Body.Close()
		if err == nil && request.GetBody != nil {
			body, err = request.GetBody()
		}
		if err != nil {
			return nil, token.Failure{Err: err}
		}
	}
}

func refusesAccess(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// rejection is a request that the server answered with 401 or 403.
type rejection struct {
	request  *http.Request
	response *http.Response
	address  *url.URL // whose token the request takes
	token    string   // the one that it carried, or ""
}

// attempts records the ways to a new token that have been tried for one request.
type attempts struct {
	refresh, login bool
}

// token returns the access token for an address, or "" if there is none.
func (t *Transport) token(ctx context.Context, address *url.URL, tried *attempts) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.loaded {
		t.loaded = true
		t.grants, t.storeErr = t.config.Store.read()
		if t.storeErr != nil {
			t.config.OnWarning(t.storeErr.Error()) // it is an error only if the server wants a token
		}
	}
	held := find(t.grants, address)
	if held.isExpired() && held.RefreshToken != "" && !tried.refresh {
		if err := t.refresh(ctx, held, tried); err != nil {
			return "", err
		}
		held = find(t.grants, address)
	}
	t.reportSecrets(held)
	if held.AccessToken != "" && !slices.Contains(t.sent, held.AccessToken) {
		t.sent = append(t.sent, held.AccessToken)
	}
	return held.AccessToken, nil
}

// Sent returns the tokens that the server has seen so far, and so may repeat.
func (t *Transport) Sent() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.sent)
}

// reportSecrets tells OnSecret of a grant's secrets, so that they are redacted.
func (t *Transport) reportSecrets(g grant) {
	for _, value := range []string{g.AccessToken, g.RefreshToken, g.Client.Secret} {
		t.config.OnSecret(value)
	}
}

// reauthorize tries to get a token that the server will accept, and reports
// whether to send the request again.
func (t *Transport) reauthorize(r rejection, tried *attempts) (retry bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	ctx := r.request.Context()
	asked := parseChallenge(r.response.Header.Values("WWW-Authenticate"))
	held := find(t.grants, r.address)
	needsScope := asked.needsScope()
	needsFirstToken := r.token == "" && asked.isBearer
	switch {
	case r.response.StatusCode == http.StatusForbidden && !needsScope && !needsFirstToken:
		return false, nil
	case t.storeErr != nil:
		return false, t.storeErr
	case held.AccessToken != r.token && held.AccessToken != "":
		return true, nil // another request has got a new one meanwhile
	case !needsScope && t.newTokenRefused:
		return false, nil
	case !needsScope && tried.login:
		t.newTokenRefused = true
		const format = "the server refuses the token that %s has just issued for %s"
		t.config.OnWarning(fmt.Sprintf(format, held.Issuer, held.Resource))
		return false, nil
	case !needsScope && held.RefreshToken != "" && !tried.refresh:
		return true, t.refresh(ctx, held, tried)
	}

	canLogIn := t.config.Browse != nil || t.config.ClientCredentials
	// A session's GET stream and its closing DELETE are not worth opening a browser.
	optional := r.request.Method != http.MethodPost && r.request.Header.Get("Mcp-Session-Id") != ""
	noNewScope := len(union(held.Scopes, asked.scopes)) == len(held.Scopes)
	switch {
	case optional, !canLogIn:
		return false, nil
	case t.loginErr != nil:
		return false, t.loginErr
	case t.config.ClientCredentials && !needsScope && r.token != "":
		t.logins-- // this is how that grant refreshes, so it does not count towards maxLogins
	case t.logins >= maxLogins:
		return false, nil
	case needsScope && t.logins > 0 && noNewScope:
		return false, nil // asking again would bring the same token
	}
	tried.login = true
	t.loginErr = t.obtain(ctx, r.address, asked, held)
	return t.loginErr == nil, t.loginErr
}

// Login logs in, unless a request has already led to that. It is for servers
// that show their tools to anyone, and ask only when one is called.
func (t *Transport) Login(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.logins > 0 {
		return t.loginErr
	}
	return t.obtain(ctx, t.server, challenge{}, grant{})
}

// Wait returns when no token is on its way. A refresh, or a login's last step, goes
// on after its request is cancelled, since stopping half-way would lose the tokens.
func (t *Transport) Wait() {
	t.mu.Lock()
	defer t.mu.Unlock()
}

// obtain runs a whole flow, from discovery to a stored token. It needs t.mu.
func (t *Transport) obtain(ctx context.Context, address *url.URL, asked challenge, held grant) error {
	t.logins++
	earlier := held
	if !t.config.ClientCredentials {
		stored, err := t.config.Store.checkWritable(ctx) // before anyone logs in for nothing
		if err != nil {
			return err
		}
		if earlier.Issuer == "" {
			earlier = find(stored, address)
		}
	}
	found, err := t.discover(ctx, address, asked.metadataURL, earlier.Issuer)
	if err != nil {
		return &Error{err}
	}
	if earlier.Issuer != found.Issuer {
		if earlier.Client.ID != "" && earlier.Client.ID == t.config.ClientID {
			const format = "the client id belongs to %s, but the server now names %s; log out first if that is right"
			return &Error{fmt.Errorf(format, earlier.Issuer, found.Issuer)}
		}
		held = grant{}
	}
	scopes := asked.scopes
	if len(scopes) == 0 {
		scopes = found.resourceScopes
	}
	next := grant{
		Issuer:        found.Issuer,
		Resource:      found.resource,
		Server:        canonical(t.server),
		TokenEndpoint: found.TokenEndpoint,
		Scopes:        union(held.Scopes, scopes),
	}
	if t.config.ClientCredentials {
		next.Client = t.configuredClient(found)
		err = t.requestToken(ctx, &next, url.Values{"scope": {strings.Join(next.Scopes, " ")}})
	} else {
		if asked.needsScope() {
			next.Client = held.Client // it has just been seen to work
		}
		err = t.authorize(ctx, found, &next)
	}
	if err != nil {
		return &Error{err}
	}
	t.grants = put(t.grants, next)
	return nil
}

func union(a, b []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(a, b), func(each string) bool {
		isRepeat := seen[each]
		seen[each] = true
		return isRepeat
	})
}
