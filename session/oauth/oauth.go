// Package oauth authorizes requests to an MCP server, as the specification's
// authorization chapter describes. Its Transport goes beneath a transport.Endpoint.
package oauth

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpcall/session/internal/origin"
	"mcpcall/session/internal/token"
)

const defaultLoginWait = 5 * time.Minute

// maxLogins bounds how often one Transport asks for a new token, so that a
// server which is never satisfied cannot open browsers for ever.
const maxLogins = 3

// Transport adds a token to the requests for one server, and gets a new one
// when the server refuses. It may be used concurrently.
type Transport struct {
	config Config
	server *url.URL
	next   http.RoundTripper
	stream sseStream
	nonces nonces
	// unprovenToken is one that the server has not taken yet, and whose refusal no other login would cure.
	unprovenToken atomic.Pointer[string]

	mu       sync.Mutex // guards the fields below, and is held while a token is fetched
	loaded   bool
	grants   []grant
	storeErr error
	sent     []string // the access tokens that the server has seen
	logins   int
	loginErr error  // of a login, which is not tried again
	steps    []Step // of the last login that got a token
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
	config.OnSecret(config.IdentityProvider.ClientSecret)
	return &Transport{
		config: config,
		server: server,
		next:   next,
		loaded: config.Fresh || config.isUnattended(), // neither uses stored tokens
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
		attempt := request.Clone(request.Context())
		attempt.Body = body
		nonce := t.nonces.of("")
		held, err := t.token(request.Context(), address, &tried)
		if err == nil {
			err = held.addTo(attempt, nonce)
		}
		if err != nil {
			if body != nil {
				_ = body.Close()
			}
			return nil, token.Failure{Err: err}
		}
		response, err := t.next.RoundTrip(attempt)
		if err != nil {
			return nil, err
		}
		t.stream.note(request, response)
		hasNewNonce := t.nonces.take("", nonce, response.Header)
		canRepeat := body == nil || body == http.NoBody || request.GetBody != nil
		if response.StatusCode/100 == 2 {
			t.unprovenToken.Store(nil)
		}
		if !canRepeat || !refusesAccess(response.StatusCode) {
			return response, nil
		}
		asked := parseChallenge(response.StatusCode, response.Header)
		var retry bool
		if held.IsBound && asked.needsNonce() { // the token is good, so no other would help
			retry = hasNewNonce && tried.nonces < maxNonceRetries
			tried.nonces++
		} else {
			retry, err = t.reauthorize(rejection{request, response, asked, address, held.AccessToken}, &tried)
		}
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

// addTo gives a request the grant's token, if it has one.
func (g grant) addTo(request *http.Request, nonce string) error {
	if g.AccessToken == "" {
		return nil
	}
	request.Header.Set("Authorization", g.scheme()+" "+g.AccessToken)
	if !g.IsBound {
		return nil
	}
	return g.DPoPKey.sign(request, g.AccessToken, nonce)
}

func refusesAccess(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// rejection is a request that the server answered with 401 or 403.
type rejection struct {
	request  *http.Request
	response *http.Response
	asked    challenge
	address  *url.URL // whose token the request takes
	token    string   // the one that it carried, or ""
}

// attempts records the ways to a new token that have been tried for one request.
type attempts struct {
	refresh, login bool
	nonces         int
}

// token returns the grant for an address, or the zero grant.
func (t *Transport) token(ctx context.Context, address *url.URL, tried *attempts) (grant, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.loaded {
		t.loaded = true
		t.grants, t.storeErr = t.config.Store.read()
		if t.storeErr != nil {
			t.config.OnWarning(t.storeErr.Error()) // it is an error only if the server wants a token
		}
		t.warnOfUnusedSettings(find(t.grants, address))
	}
	held := find(t.grants, address)
	if held.isExpired() && held.RefreshToken != "" && !tried.refresh {
		if err := t.refresh(ctx, held, tried); err != nil {
			return grant{}, err
		}
		held = find(t.grants, address)
	}
	t.reportSecrets(held)
	if held.AccessToken != "" && !slices.Contains(t.sent, held.AccessToken) {
		t.sent = append(t.sent, held.AccessToken)
	}
	return held, nil
}

func (t *Transport) warnOfUnusedSettings(held grant) {
	was := held.settings()
	if held.Issuer != "" && !reflect.DeepEqual(t.config.Settings.over(was), was) {
		t.config.OnWarning("the stored login was made with other OAuth settings, and is used as it is; " +
			"these apply to the next login")
	}
}

// Sent returns the tokens that the server has seen so far, and so may repeat.
func (t *Transport) Sent() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.sent)
}

// reportSecrets tells OnSecret of a grant's secrets, so that they are redacted.
func (t *Transport) reportSecrets(g grant) {
	for _, value := range []string{g.AccessToken, g.RefreshToken, g.Client.Secret, string(g.DPoPKey)} {
		t.config.OnSecret(value)
	}
}

// reauthorize tries to get a token that the server will accept, and reports
// whether to send the request again.
func (t *Transport) reauthorize(r rejection, tried *attempts) (retry bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	ctx := r.request.Context()
	asked := r.asked
	held := find(t.grants, r.address)
	needsScope := asked.needsScope()
	isForbidden := asked.status == http.StatusForbidden && !needsScope
	unprovenToken := t.unprovenToken.Load()
	isNewToken := r.token != "" && (tried.login || unprovenToken != nil && *unprovenToken == r.token)
	switch {
	case isForbidden && isNewToken:
		return false, t.refusedAtFirst(r, held)
	case isForbidden && r.token == "" && !asked.asksForToken() && t.config.Fresh:
		f := flow{Transport: t, asked: asked}
		f.begin(stepChallenge)
		return false, f.failure(faultf(faultForbidden, "the server answered %s, so it asks for no login", asked))
	case isForbidden && (r.token != "" || !asked.asksForToken()):
		return false, nil
	case t.storeErr != nil:
		return false, t.storeErr
	case held.AccessToken != r.token && held.AccessToken != "":
		return true, nil // another request has got a new one meanwhile
	case !needsScope && isNewToken:
		return false, t.refusedAtFirst(r, held)
	case !needsScope && held.RefreshToken != "" && !tried.refresh:
		return true, t.refresh(ctx, held, tried)
	}

	canLogIn := t.config.Browse != nil || t.config.isUnattended()
	// A session's GET stream and its closing DELETE are not worth opening a browser.
	optional := r.request.Method != http.MethodPost && r.request.Header.Get("Mcp-Session-Id") != ""
	switch {
	case optional, !canLogIn:
		return false, nil
	case t.loginErr != nil:
		return false, t.loginErr
	case t.config.isUnattended() && !needsScope && r.token != "":
		t.logins-- // this is how those grants refresh, so it does not count towards maxLogins
	case t.logins >= maxLogins:
		return false, nil
	case needsScope && t.logins > 0 && hasAll(held.Scopes, asked.scopes):
		return false, nil // asking again would bring the same token
	}
	tried.login = true
	t.loginErr = t.obtain(ctx, r.address, asked, held)
	return t.loginErr == nil, t.loginErr
}

// refusedAtFirst is the error for a token that the server refuses while it is new.
func (t *Transport) refusedAtFirst(r rejection, held grant) error {
	asked := r.asked
	t.unprovenToken.Store(&held.AccessToken)
	f := flow{Transport: t, steps: slices.Clone(t.steps)}
	f.begin(stepFirstRequest)
	reason := refusal{status: asked.status, code: strings.Join(asked.reasons, " "), description: asked.description}
	if reason.description == "" {
		reason.description = excerpt(r.response)
	}
	kind := faultRefusedToken
	lacksProof := asked.isDPoP && !asked.isBearer && !held.IsBound
	switch {
	case lacksProof && held.DPoPKey != "":
		kind = ""
		reason.remark = "; it wants a token that is bound by DPoP, and the provider ignored the proof"
	case lacksProof, slices.Contains(asked.reasons, "invalid_dpop_proof"):
		kind = faultNeedsDPoP
	}
	return f.failure(faultf(kind, "the server refuses the token that %s has just issued: %s", held.Issuer, reason))
}

// Login logs in, unless a request has already led to that. It is for servers
// that show their tools to anyone, and ask only when one is called.
func (t *Transport) Login(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.logins > 0 {
		return t.loginErr
	}
	err := t.obtain(ctx, t.server, challenge{}, grant{})
	t.unprovenToken.Store(new(find(t.grants, t.server).AccessToken))
	return err
}

// Wait returns when no token is on its way. A refresh, or a login's last step, goes
// on after its request is cancelled, since stopping half-way would lose the tokens.
func (t *Transport) Wait() {
	t.mu.Lock()
	defer t.mu.Unlock()
}
