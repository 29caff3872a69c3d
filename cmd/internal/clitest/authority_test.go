package clitest

import (
	"cmp"
	"crypto"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// secretPrefix starts every token, code and secret. The Nth access token is hush-access-N.
const secretPrefix = "hush-"

// authoritySettings are all empty at first.
//
//	metadata=JSON      laid over the authorization server's metadata
//	resource=JSON      laid over the resource's
//	return=QUERY       laid over what the browser returns with; an empty value removes
//	token=STATUS BODY  the token endpoint's answer; SENT stands for all that it was sent
//	lag=DURATION       of the token endpoint, which first writes "lagging" to the file "received"
//	rotate=no          a refresh token lasts, and is not sent again
//	lifetime=SECONDS   what expires_in says
//	spend=yes          an access token works once
//	open=METHOD...     what needs no token; * for everything
//	write=MODE         tools/call needs the scope write: once, always, or more each time
//	refuse=STATUS      the mock refuses even a good token
//	moved=URL          the mock redirects a request that has a good token
//	challenge=TEXT     the mock's answer to no token: a status, and its WWW-Authenticate
//	register=only|own  it grants only the scopes that were registered; it lets none be registered
//	scope=SCOPE        must be asked for
//	callback=PREFIX    that the redirect URI must have
//	audience=URL|none  the only resource parameter that it takes
//	dpop=MODE          tokens must be bound: yes; with a nonce; with endless new nonces
const authoritySettings = "metadata resource return token lag rotate lifetime spend open write refuse moved " +
	"challenge register scope callback audience dpop"

// authority is a strict authorization server. Besides the clients that register,
// it knows "public", "app" with the secret hush-app+/=, "signer" with a key, and
// any https URL.
type authority struct {
	issuer, origin string // its own URL, and the mock's
	onLag          func() // called when the token endpoint begins to lag

	mu            sync.Mutex // guards the fields below
	settings      map[string]string
	events        []string
	clients       map[string]registration
	issued        map[string]issued
	counts        map[string]int
	key           crypto.PublicKey
	clientSecrets []string // the secrets that the client has made
}

type registration struct{ secret, method, redirect, scope string }

// issued is what a code or a token is good for.
type issued struct{ kind, client, resource, scope, challenge, redirect, key string }

func newAuthority() *authority {
	return &authority{
		settings: map[string]string{},
		clients:  map[string]registration{},
		issued:   map[string]issued{},
		counts:   map[string]int{},
	}
}

func (a *authority) locked(do func(*authority)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do(a)
}

func (a *authority) issue(kind string, grant issued) string {
	a.counts[kind]++
	value := secretPrefix + kind + "-" + strconv.Itoa(a.counts[kind])
	grant.kind = kind
	a.issued[value] = grant
	return value
}

func (a *authority) event(format string, values ...any) {
	a.events = append(a.events, fmt.Sprintf(format, values...))
}

// document sends a metadata document, with the members of a setting laid over it.
func (a *authority) document(w http.ResponseWriter, setting, usual string) {
	object := jsonrpc.ParseObject(usual)
	for _, member := range jsonrpc.ParseObject(cmp.Or(a.settings[setting], "{}")) {
		object.Set(member.Name, member.Value)
	}
	sendJSON(w, http.StatusOK, object.String())
}

func sendJSON(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, text)
}

func (a *authority) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch r.URL.Path {
	case "/.well-known/oauth-authorization-server":
		const metadata = `{
"issuer":"%[1]s",
"authorization_endpoint":"%[1]s/authorize",
"token_endpoint":"%[1]s/token",
"registration_endpoint":"%[1]s/register",
"code_challenge_methods_supported":["S256"],
"authorization_response_iss_parameter_supported":true}`
		a.document(w, "metadata", fmt.Sprintf(metadata, a.issuer))
	case "/register":
		a.register(w, r)
	case "/authorize":
		a.authorize(w, r)
	case "/token":
		lag, _ := time.ParseDuration(a.settings["lag"])
		if lag > 0 {
			a.onLag()
		}
		time.Sleep(lag)
		a.token(w, r)
	default:
		a.event("stray %s [%s]", r.URL.Path, r.Header.Get("Authorization"))
		w.WriteHeader(http.StatusNotFound)
	}
}

func (a *authority) register(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	a.event("register %s", body)
	id := "client-" + strconv.Itoa(len(a.clients)+1)
	client := registration{
		method:   gjson.GetBytes(body, "token_endpoint_auth_method").Str,
		redirect: gjson.GetBytes(body, "redirect_uris.0").Str,
		scope:    gjson.GetBytes(body, "scope").Str,
	}
	if a.settings["register"] == "own" && client.scope != "" {
		sendJSON(w, http.StatusBadRequest, `{"error":"invalid_client_metadata"}`)
		return
	}
	if client.method != "none" {
		client.secret = secretPrefix + id
	}
	a.clients[id] = client
	sendJSON(w, http.StatusCreated, fmt.Sprintf(`{"client_id":%q,"client_secret":%q}`, id, client.secret))
}

func (a *authority) authorize(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	grant := issued{
		client:    asked.Get("client_id"),
		resource:  asked.Get("resource"),
		scope:     asked.Get("scope"),
		challenge: asked.Get("code_challenge"),
		redirect:  asked.Get("redirect_uri"),
	}
	a.event("authorize %s [%s] %s %s", grant.client, grant.scope, grant.resource, grant.redirect)
	reply := url.Values{"state": {asked.Get("state")}, "iss": {a.issuer}}
	client, registered := a.clients[grant.client]
	wrongRedirect := registered && client.redirect != grant.redirect
	usesPKCE := asked.Get("response_type") == "code" && asked.Get("code_challenge_method") == "S256"
	scopes := strings.Fields(grant.scope)
	isUnregistered := func(scope string) bool { return !slices.Contains(strings.Fields(client.scope), scope) }
	switch {
	case !strings.HasPrefix(grant.redirect, a.settings["callback"]):
		fmt.Fprint(w, "That redirect URI is not registered.")
		return
	case wrongRedirect || !usesPKCE || len(asked.Get("state")) < 16:
		reply.Set("error", "invalid_request")
	case a.settings["register"] == "only" && slices.ContainsFunc(scopes, isUnregistered):
		reply.Set("error", "invalid_scope")
	case a.settings["scope"] != "" && !slices.Contains(scopes, a.settings["scope"]):
		reply.Set("error", "invalid_request")
		reply.Set("error_description", "The request must contain the parameter 'scope'.")
	case !a.takesResource(asked):
		reply.Set("error", "invalid_target")
	default:
		reply.Set("code", a.issue("code", grant))
	}
	changes, _ := url.ParseQuery(a.settings["return"])
	for name := range changes {
		if value := changes.Get(name); value == "" {
			reply.Del(name)
		} else {
			reply.Set(name, value)
		}
	}
	http.Redirect(w, r, grant.redirect+"?"+reply.Encode(), http.StatusFound)
}

func (a *authority) takesResource(form url.Values) bool {
	if a.settings["audience"] == "none" {
		return !form.Has("resource")
	}
	return form.Get("resource") != "" && form.Get("resource") == cmp.Or(a.settings["audience"], form.Get("resource"))
}

func (a *authority) token(w http.ResponseWriter, r *http.Request) {
	id, method := a.authenticate(r)
	form := r.PostForm
	kind := form.Get("grant_type")
	basic := strings.TrimPrefix(r.Header.Get("Authorization"), "Basic ")
	for _, value := range []string{form.Get("code_verifier"), form.Get("client_assertion"), basic} {
		if value != "" {
			a.clientSecrets = append(a.clientSecrets, value)
		}
	}
	if status, body, isSet := strings.Cut(a.settings["token"], " "); isSet {
		a.event("failed %s", kind)
		code, _ := strconv.Atoi(status)
		w.Header().Set("Location", a.issuer+"/elsewhere")
		sendJSON(w, code, strings.ReplaceAll(body, "SENT", form.Encode()+" "+r.Header.Get("Authorization")))
		return
	}
	if kind == "urn:ietf:params:oauth:grant-type:token-exchange" && method != "" {
		a.exchange(w, r, id+" "+method)
		return
	}
	key, tokenType := "", "bearer"
	if a.settings["dpop"] != "" {
		var problem string
		key, problem = a.proofKey(w, r, "", "of-the-authority")
		if problem != "" {
			a.event("%s", problem)
			sendJSON(w, http.StatusBadRequest, fmt.Sprintf(`{"error":%q}`, problem))
			return
		}
		tokenType = "DPoP"
	}
	presented := form.Get("code") + form.Get("refresh_token")
	grant := a.issued[presented]
	var valid bool
	switch kind {
	case "authorization_code":
		digest := sha256.Sum256([]byte(form.Get("code_verifier")))
		verified := grant.challenge == base64.RawURLEncoding.EncodeToString(digest[:])
		valid = grant.kind == "code" && grant.redirect == form.Get("redirect_uri") && verified
	case "refresh_token":
		valid = grant.kind == "refresh" && grant.key == key
	case "urn:ietf:params:oauth:grant-type:jwt-bearer":
		grant, valid = a.assertedGrant(r, id)
	case "client_credentials":
		valid = method != "none"
		grant = issued{
			kind:     "credentials",
			client:   id,
			resource: form.Get("resource"),
			scope:    form.Get("scope"),
		}
	}
	if method == "" {
		a.event("invalid_client %s", id)
		sendJSON(w, http.StatusUnauthorized, `{"error":"invalid_client"}`)
		return
	}
	sameResource := a.takesResource(form) && grant.resource == form.Get("resource")
	if !valid || grant.client != id || !sameResource {
		a.event("invalid_grant %s", kind)
		sendJSON(w, http.StatusBadRequest, `{"error":"invalid_grant"}`)
		return
	}
	a.event("%s %s %s [%s]", grant.kind, id, method, grant.scope)
	lifetime := cmp.Or(a.settings["lifetime"], "3600")
	grant.key = key
	access := a.issue("access", grant)
	reply := fmt.Sprintf(`{"token_type":%q,"expires_in":%s,"access_token":%q`, tokenType, lifetime, access)
	rotates := grant.kind == "refresh" && a.settings["rotate"] != "no"
	if grant.kind == "code" || rotates {
		delete(a.issued, presented)
		reply += fmt.Sprintf(`,"refresh_token":%q`, a.issue("refresh", grant))
	}
	sendJSON(w, http.StatusOK, reply+"}")
}
