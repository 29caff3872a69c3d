//go:build unix

package clitest

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"math/big"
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
//	lag=DURATION       of the token endpoint
//	rotate=no          a refresh token lasts, and is not sent again
//	lifetime=SECONDS   what expires_in says
//	spend=yes          an access token works once
//	open=METHOD...     what needs no token; * for everything
//	write=MODE         tools/call needs the scope write: once, always, or more each time
//	refuse=STATUS      the mock refuses even a good token
//	moved=URL          the mock redirects a request that has a good token
const authoritySettings = "metadata resource return token lag rotate lifetime spend open write refuse moved"

// authority is a strict authorization server. Besides the clients that register,
// it knows "public", "app" with the secret hush-app+/=, "signer" with a key, and
// any https URL.
type authority struct {
	issuer, origin string // its own URL, and the mock's

	mu        sync.Mutex // guards the fields below
	settings  map[string]string
	events    []string
	clients   map[string]registration
	issued    map[string]issued
	counts    map[string]int
	key       crypto.PublicKey
	overheard []string // the secrets that the client has made
}

type registration struct{ secret, method, redirect string }

// issued is what a code or a token is good for.
type issued struct{ kind, client, resource, scope, challenge, redirect string }

func (a *authority) locked(do func(*authority)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do(a)
}

func (a *authority) issue(kind string, grant issued) string {
	if a.counts == nil {
		a.counts = map[string]int{}
	}
	a.counts[kind]++
	value := secretPrefix + kind + "-" + strconv.Itoa(a.counts[kind])
	grant.kind = kind
	a.issued[value] = grant
	return value
}

func (a *authority) event(format string, values ...any) {
	a.events = append(a.events, fmt.Sprintf(format, values...))
}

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
		a.document(w, "metadata", fmt.Sprintf(`{"issuer":"%s","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",
			"registration_endpoint":"%[1]s/register","code_challenge_methods_supported":["S256"],"authorization_response_iss_parameter_supported":true}`, a.issuer))
	case "/register":
		a.register(w, r)
	case "/authorize":
		a.authorize(w, r)
	case "/token":
		lag, _ := time.ParseDuration(a.settings["lag"])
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
	client := registration{method: gjson.GetBytes(body, "token_endpoint_auth_method").Str, redirect: gjson.GetBytes(body, "redirect_uris.0").Str}
	if client.method != "none" {
		client.secret = secretPrefix + id
	}
	a.clients[id] = client
	sendJSON(w, http.StatusCreated, fmt.Sprintf(`{"client_id":%q,"client_secret":%q}`, id, client.secret))
}

func (a *authority) authorize(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	grant := issued{"", asked.Get("client_id"), asked.Get("resource"), asked.Get("scope"), asked.Get("code_challenge"), asked.Get("redirect_uri")}
	a.event("authorize %s [%s] %s %s", grant.client, grant.scope, grant.resource, grant.redirect)
	reply := url.Values{"state": {asked.Get("state")}, "iss": {a.issuer}}
	if client, registered := a.clients[grant.client]; registered && client.redirect != grant.redirect ||
		asked.Get("response_type") != "code" || asked.Get("code_challenge_method") != "S256" || len(asked.Get("state")) < 16 {
		reply.Set("error", "invalid_request")
	} else {
		reply.Set("code", a.issue("code", grant))
	}
	changes, _ := url.ParseQuery(a.settings["return"])
	for name := range changes {
		if reply.Set(name, changes.Get(name)); changes.Get(name) == "" {
			reply.Del(name)
		}
	}
	http.Redirect(w, r, grant.redirect+"?"+reply.Encode(), http.StatusFound)
}

func (a *authority) token(w http.ResponseWriter, r *http.Request) {
	id, method := a.authenticate(r)
	form, kind := r.PostForm, r.PostForm.Get("grant_type")
	for _, value := range []string{form.Get("code_verifier"), form.Get("client_assertion"), strings.TrimPrefix(r.Header.Get("Authorization"), "Basic ")} {
		if value != "" {
			a.overheard = append(a.overheard, value)
		}
	}
	if status, body, isSet := strings.Cut(a.settings["token"], " "); isSet {
		a.event("failed %s", kind)
		code, _ := strconv.Atoi(status)
		w.Header().Set("Location", a.issuer+"/elsewhere")
		sendJSON(w, code, strings.ReplaceAll(body, "SENT", form.Encode()+" "+r.Header.Get("Authorization")))
		return
	}
	presented := form.Get("code") + form.Get("refresh_token")
	grant := a.issued[presented]
	digest := sha256.Sum256([]byte(form.Get("code_verifier")))
	var valid bool
	switch kind {
	case "authorization_code":
		valid = grant.kind == "code" && grant.redirect == form.Get("redirect_uri") && grant.challenge == base64.RawURLEncoding.EncodeToString(digest[:])
	case "refresh_token":
		valid = grant.kind == "refresh"
	case "client_credentials":
		valid, grant = method != "none", issued{kind: "credentials", client: id, resource: form.Get("resource"), scope: form.Get("scope")}
	}
	if method == "" {
		a.event("invalid_client %s", id)
		sendJSON(w, http.StatusUnauthorized, `{"error":"invalid_client"}`)
		return
	} else if !valid || grant.client != id || grant.resource == "" || grant.resource != form.Get("resource") {
		a.event("invalid_grant %s", kind)
		sendJSON(w, http.StatusBadRequest, `{"error":"invalid_grant"}`)
		return
	}
	a.event("%s %s %s [%s]", grant.kind, id, method, grant.scope)
	reply := fmt.Sprintf(`{"token_type":"bearer","expires_in":%s,"access_token":%q`, cmp.Or(a.settings["lifetime"], "3600"), a.issue("access", grant))
	if grant.kind == "code" || grant.kind == "refresh" && a.settings["rotate"] != "no" {
		delete(a.issued, presented)
		reply += fmt.Sprintf(`,"refresh_token":%q`, a.issue("refresh", grant))
	}
	sendJSON(w, http.StatusOK, reply+"}")
}

// authenticate returns who the client says it is, and how it proved that, or "".
func (a *authority) authenticate(r *http.Request) (id, method string) {
	id, secret := r.PostFormValue("client_id"), r.PostFormValue("client_secret")
	user, password, isBasic := r.BasicAuth()
	switch assertion := r.PostFormValue("client_assertion"); {
	case assertion != "":
		if id == "signer" && secret == "" && !isBasic && r.PostFormValue("client_assertion_type") == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer" {
			return id, a.verifyJWT(assertion, id)
		}
		return id, ""
	case isBasic && secret != "":
		return id, ""
	case isBasic:
		id, _ = url.QueryUnescape(user)
		secret, _ = url.QueryUnescape(password)
		method = "client_secret_basic"
	case secret != "":
		method = "client_secret_post"
	default:
		method = "none"
	}
	client, known := a.clients[id]
	switch {
	case id == "app":
		client, known = registration{secret: secretPrefix + "app+/=", method: method}, true
	case id == "public", strings.HasPrefix(id, "https://"):
		client, known = registration{method: "none"}, true
	}
	if !known || client.secret != secret || client.method != method {
		return id, ""
	}
	return id, method
}

// verifyJWT returns the algorithm of an assertion that is good and new, or "".
func (a *authority) verifyJWT(assertion, id string) string {
	var parts [3][]byte
	for i, part := range strings.SplitN(assertion, ".", len(parts)) {
		parts[i], _ = base64.RawURLEncoding.DecodeString(part)
	}
	algorithm, claims, signature := gjson.GetBytes(parts[0], "alg").Str, gjson.ParseBytes(parts[1]), parts[2]
	signed := []byte(assertion[:strings.LastIndex(assertion, ".")])
	digest := func(hash crypto.Hash) []byte {
		sum := hash.New()
		sum.Write(signed)
		return sum.Sum(nil)
	}
	var valid bool
	switch key := a.key.(type) {
	case *rsa.PublicKey:
		valid = algorithm == "RS256" && rsa.VerifyPKCS1v15(key, crypto.SHA256, digest(crypto.SHA256), signature) == nil
	case ed25519.PublicKey:
		valid = algorithm == "EdDSA" && ed25519.Verify(key, signed, signature)
	case *ecdsa.PublicKey:
		hash := map[string]crypto.Hash{"ES256 64": crypto.SHA256, "ES384 96": crypto.SHA384, "ES512 132": crypto.SHA512}[fmt.Sprint(algorithm, " ", len(signature))]
		half := len(signature) / 2
		valid = hash != 0 && ecdsa.Verify(key, digest(hash), new(big.Int).SetBytes(signature[:half]), new(big.Int).SetBytes(signature[half:]))
	}
	_, replayed := a.issued["jti "+claims.Get("jti").Str]
	a.issued["jti "+claims.Get("jti").Str] = issued{}
	left := time.Until(time.Unix(claims.Get("exp").Int(), 0))
	if !valid || replayed || left <= 0 || left > time.Hour || claims.Get("iss").Str != id || claims.Get("sub").Str != id || claims.Get("aud").Str != a.issuer {
		return ""
	}
	return algorithm
}

// guard lets through to the mock the requests that have a good token.
func (a *authority) guard(mock http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if a.admits(w, r, cmp.Or(gjson.GetBytes(body, "method").Str, r.Method)) {
			mock.ServeHTTP(w, r)
		}
	})
}

func (a *authority) admits(w http.ResponseWriter, r *http.Request, method string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	const metadataPath = "/.well-known/oauth-protected-resource/mcp"
	challenge := func(status int, parameters string) {
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata="%s", %s`, a.origin+metadataPath, parameters))
		sendJSON(w, status, fmt.Sprintf(`{"refused":%q}`, r.Header.Get("Authorization")))
	}
	token := a.issued[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	if a.settings["spend"] == "yes" {
		delete(a.issued, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	}
	open, scopes := strings.Fields(a.settings["open"]), strings.Fields(token.scope)
	switch write := a.settings["write"]; {
	case r.URL.Path == metadataPath && a.settings["resource"] != "none":
		a.document(w, "resource", fmt.Sprintf(`{"resource":"%s/mcp","authorization_servers":[%q],"scopes_supported":["listed"]}`, a.origin, a.issuer))
	case strings.HasPrefix(r.URL.Path, "/.well-known/"):
		w.WriteHeader(http.StatusNotFound)
	case r.URL.Path != "/mcp" && r.URL.Path != "/messages":
		a.event("stray %s [%s]", r.URL.Path, r.Header.Get("Authorization"))
		w.WriteHeader(http.StatusNotFound)
	case r.Header.Get("Authorization") == "Bearer "+secretPrefix+"fixed", slices.Contains(open, "*"), slices.Contains(open, method) && token.kind == "":
		return true
	case token.kind != "access", a.settings["refuse"] == "401":
		challenge(http.StatusUnauthorized, `scope="read"`)
	case a.settings["refuse"] == "403":
		w.WriteHeader(http.StatusForbidden)
	case a.settings["moved"] != "":
		http.Redirect(w, r, a.settings["moved"], http.StatusTemporaryRedirect)
	case method == "tools/call" && write == "more":
		challenge(http.StatusForbidden, fmt.Sprintf(`error="insufficient_scope", scope="write%d"`, len(scopes)))
	case method == "tools/call" && (write == "always" || write == "once" && !slices.Contains(scopes, "write")):
		challenge(http.StatusForbidden, `error="insufficient_scope", scope="write"`)
	default:
		return true
	}
	return false
}
