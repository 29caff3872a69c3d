//go:build interop && linux

package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"mcpcall/cmd/internal/clients/agents"
)

// loginPlan is a server that wants a login, and its authorization server.
type loginPlan struct {
	Server, Issuer string          // their origins
	Obstacle       agents.Obstacle // "" for none
	Before         []string        // the arguments of a run before the login, if there is one
}

// loginMock adds each request to the file login.log. It ends the run once the agent has gone on,
// and then leaves the file went-on.
type loginMock struct {
	loginPlan
	dir string
	end func(error)
}

func (m loginMock) listen(origin string) error {
	listener, err := net.Listen("tcp", strings.TrimPrefix(origin, "http://"))
	if err != nil {
		return err
	}
	go func() { m.end(http.Serve(listener, m)) }()
	return nil
}

func (m loginMock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	address := "http://" + r.Host + r.URL.Path
	if err := m.log(r.Method + " " + r.Host + r.RequestURI); err != nil {
		m.end(err)
	}
	const wellKnown = "/.well-known/oauth-protected-resource"
	isResourceMetadata := address == m.Server+wellKnown || address == m.Server+wellKnown+"/mcp"
	endpoint, isAtIssuer := strings.CutPrefix(address, m.issuer())
	switch {
	case address == m.Server+"/mcp":
		m.challenge(w, m.Server+wellKnown+"/mcp")
	case isResourceMetadata && m.Obstacle != agents.NoResourceMetadata:
		writeJSON(w, http.StatusOK, m.resourceMetadata())
	case isAtIssuer && m.Obstacle != agents.NoIssuerMetadata:
		m.serveIssuer(w, r, endpoint)
	default:
		http.NotFound(w, r)
	}
}

func (m loginMock) log(line string) error {
	file, err := os.OpenFile(filepath.Join(m.dir, "login.log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // the write is not buffered
	_, err = fmt.Fprintln(file, line)
	return err
}

func (m loginMock) goneOn() { m.end(os.WriteFile(filepath.Join(m.dir, "went-on"), nil, 0o600)) }

func (m loginMock) issuer() string {
	if m.Obstacle == agents.NoResourceMetadata {
		return m.Server
	}
	return m.Issuer
}

func (m loginMock) challenge(w http.ResponseWriter, link string) {
	status := http.StatusUnauthorized
	challenge := `Bearer resource_metadata="` + link + `"`
	switch m.Obstacle {
	case agents.NoChallenge:
		challenge = ""
	case agents.Forbidden:
		status = http.StatusForbidden
	case agents.NoResourceMetadata:
		challenge = "Bearer"
	case agents.BrokenMetadataLink:
		challenge = `Bearer resource_metadata="` + m.Server + `/missing"`
	case agents.NeedsDPoP:
		challenge = `DPoP algs="ES256", resource_metadata="` + link + `"`
	}
	if challenge != "" {
		w.Header().Set("WWW-Authenticate", challenge)
	}
	// With no body, an agent cannot go by words in it.
	w.WriteHeader(status)
}

func (m loginMock) resourceMetadata() map[string]any {
	metadata := map[string]any{
		"resource":              m.Server + "/mcp",
		"authorization_servers": []string{m.Issuer},
		"scopes_supported":      []string{"read"},
	}
	switch m.Obstacle {
	case agents.OtherResource:
		metadata["resource"] = "http://127.0.0.1:18089/mcp"
	case agents.NoIssuer:
		delete(metadata, "authorization_servers")
	case agents.NeedsDPoP:
		metadata["dpop_bound_access_tokens_required"] = true
		metadata["dpop_signing_alg_values_supported"] = []string{"ES256"}
	}
	return metadata
}

func (m loginMock) issuerMetadata() map[string]any {
	metadata := map[string]any{
		"issuer":                                m.issuer(),
		"authorization_endpoint":                m.issuer() + "/authorize",
		"token_endpoint":                        m.issuer() + "/token",
		"registration_endpoint":                 m.issuer() + "/register",
		"response_types_supported":              []string{"code"},
		"grant_types_supported":                 []string{"authorization_code", "refresh_token"},
		"token_endpoint_auth_methods_supported": []string{"none"},
		"code_challenge_methods_supported":      []string{"S256"},
	}
	switch m.Obstacle {
	case agents.OtherIssuer:
		metadata["issuer"] = m.Issuer + "/{tenantid}/v2.0"
	case agents.UnstatedPKCE:
		delete(metadata, "code_challenge_methods_supported")
	case agents.NoS256:
		metadata["code_challenge_methods_supported"] = []string{"plain"}
	case agents.NoRegistration:
		delete(metadata, "registration_endpoint")
	case agents.OnlyMetadataDocuments:
		delete(metadata, "registration_endpoint")
		metadata["client_id_metadata_document_supported"] = true
	case agents.NeedsDPoP:
		metadata["dpop_signing_alg_values_supported"] = []string{"ES256"}
	}
	return metadata
}

func (m loginMock) serveIssuer(w http.ResponseWriter, r *http.Request, endpoint string) {
	metadata := m.issuerMetadata()
	switch {
	case endpoint == "/.well-known/oauth-authorization-server":
		writeJSON(w, http.StatusOK, metadata)
	case endpoint == "/register" && metadata["registration_endpoint"] != nil:
		client := map[string]any{}
		_ = json.NewDecoder(r.Body).Decode(&client) // the agent judges what comes back
		client["client_id"] = "registered"
		writeJSON(w, http.StatusCreated, client)
	case endpoint == "/authorize":
		answer := url.Values{"code": {"granted"}, "state": {r.FormValue("state")}, "iss": {m.issuer()}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
	case endpoint == "/token" && r.Header.Get("DPoP") != "":
		m.goneOn()
	case endpoint == "/token":
		writeJSON(w, http.StatusBadRequest, map[string]any{"error": "invalid_dpop_proof"})
	default:
		http.NotFound(w, r)
	}
}

func writeJSON(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the agent may have gone
}
