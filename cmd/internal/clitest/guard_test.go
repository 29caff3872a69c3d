package clitest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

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

// admits reports whether a request may reach the mock, and answers it if not.
func (a *authority) admits(w http.ResponseWriter, r *http.Request, method string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	const metadataPath = "/.well-known/oauth-protected-resource/mcp"
	authorization := r.Header.Get("Authorization")
	challenge := func(status int, parameters string) {
		header := fmt.Sprintf(`Bearer resource_metadata="%s", %s`, a.origin+metadataPath, parameters)
		w.Header().Set("WWW-Authenticate", header)
		sendJSON(w, status, fmt.Sprintf(`{"refused":%q}`, authorization))
	}
	scheme, bearer, _ := strings.Cut(authorization, " ")
	token := a.issued[bearer]
	var proofProblem string
	if token.key != "" {
		var key string
		key, proofProblem = a.proofKey(w, r, bearer, "of-the-server")
		if proofProblem == "" && (key != token.key || scheme != "DPoP") {
			proofProblem = "invalid_token"
		}
	}
	if a.settings["spend"] == "yes" {
		delete(a.issued, bearer)
	}
	open := strings.Fields(a.settings["open"])
	isOpen := slices.Contains(open, "*") || slices.Contains(open, method) && token.kind == ""
	scopes := strings.Fields(token.scope)
	write := a.settings["write"]
	lacksWrite := write == "always" || write == "once" && !slices.Contains(scopes, "write")
	switch {
	case r.URL.Path == metadataPath && a.settings["resource"] != "none":
		const metadata = `{"resource":"%s/mcp","authorization_servers":[%q],"scopes_supported":["listed"]}`
		a.document(w, "resource", fmt.Sprintf(metadata, a.origin, a.issuer))
	case strings.HasPrefix(r.URL.Path, "/.well-known/"):
		w.WriteHeader(http.StatusNotFound)
	case r.URL.Path != "/mcp" && r.URL.Path != "/messages":
		a.event("stray %s [%s]", r.URL.Path, authorization)
		w.WriteHeader(http.StatusNotFound)
	case isOpen && (authorization == "" || a.settings["refuse"] == ""), authorization == "Bearer "+secretPrefix+"fixed":
		return true
	case proofProblem != "":
		w.Header().Set("WWW-Authenticate", fmt.Sprintf("DPoP error=%q", proofProblem))
		w.WriteHeader(http.StatusUnauthorized)
	case token.kind != "access" && a.settings["challenge"] != "":
		status, header, _ := strings.Cut(a.settings["challenge"], " ")
		if header != "" {
			w.Header().Set("WWW-Authenticate", header)
		}
		code, _ := strconv.Atoi(status)
		w.WriteHeader(code)
	case token.kind != "access", a.settings["refuse"] == "401":
		challenge(http.StatusUnauthorized, `scope="read"`)
	case a.settings["refuse"] == "403":
		http.Error(w, "your address is not allowed", http.StatusForbidden)
	case a.settings["moved"] != "":
		http.Redirect(w, r, a.settings["moved"], http.StatusTemporaryRedirect)
	case method == "tools/call" && write == "more":
		challenge(http.StatusForbidden, fmt.Sprintf(`error="insufficient_scope", scope="write%d"`, len(scopes)))
	case method == "tools/call" && lacksWrite:
		challenge(http.StatusForbidden, `error="insufficient_scope", scope="write"`)
	default:
		return true
	}
	return false
}
