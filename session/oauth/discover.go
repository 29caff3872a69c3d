package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"mcpcall/session/internal/origin"
	"mcpcall/session/transport"
)

// Bounds on each of the flow's own requests.
const (
	maxDocument  = 1 << 20
	requestWait  = 15 * time.Second
	maxRedirects = 5
)

// provider is an authorization server's metadata, and the resource that named it.
type provider struct {
	Issuer                string   `json:"issuer"`
	AuthorizationEndpoint string   `json:"authorization_endpoint"`
	TokenEndpoint         string   `json:"token_endpoint"`
	RegistrationEndpoint  string   `json:"registration_endpoint"`
	Scopes                []string `json:"scopes_supported"`
	AuthMethods           []string `json:"token_endpoint_auth_methods_supported"`
	ChallengeMethods      []string `json:"code_challenge_methods_supported"`
	SendsIssuer           bool     `json:"authorization_response_iss_parameter_supported"`
	TakesMetadataURL      bool     `json:"client_id_metadata_document_supported"`

	resource       string
	resourceScopes []string
}

type resourceMetadata struct {
	Resource string   `json:"resource"`
	Issuers  []string `json:"authorization_servers"`
	Scopes   []string `json:"scopes_supported"`
}

// discover finds the authorization server for an address, in the order that
// the specification gives. named is the challenge's resource_metadata, or "".
func (t *Transport) discover(ctx context.Context, address *url.URL, named string) (provider, error) {
	places := []string{wellKnown(address, "oauth-protected-resource")}
	if named != "" {
		places = []string{named}
	} else if len(strings.Trim(address.Path, "/")) > 0 {
		places = append(places, origin.Of(address)+"/.well-known/oauth-protected-resource")
	}
	resource, err := firstDocument[resourceMetadata](ctx, t, places)
	switch {
	case errors.Is(err, ErrNoMetadata) && named == "":
		// In revision 2025-03-26 a server was its own authorization server.
		resource = resourceMetadata{Resource: canonical(address), Issuers: []string{origin.Of(address)}}
	case err != nil:
		return provider{}, err
	case !covers(resource.Resource, address):
		return provider{}, fmt.Errorf("the server's metadata is for the resource %q, not for %s", resource.Resource, canonical(address))
	case len(resource.Issuers) == 0:
		return provider{}, errors.New("the server's metadata names no authorization server")
	}
	found, err := t.discoverIssuer(ctx, resource.Issuers[0])
	found.resource, found.resourceScopes = resource.Resource, resource.Scopes
	return found, err
}

func (t *Transport) discoverIssuer(ctx context.Context, issuer string) (provider, error) {
	address, err := t.endpoint(issuer)
	if err != nil {
		return provider{}, err
	}
	places := []string{wellKnown(address, "oauth-authorization-server"), wellKnown(address, "openid-configuration")}
	if len(strings.Trim(address.Path, "/")) > 0 {
		places = append(places, strings.TrimSuffix(canonical(address), "/")+"/.well-known/openid-configuration")
	}
	found, err := firstDocument[provider](ctx, t, places)
	if err != nil {
		return provider{}, err
	}
	// With no path, both spellings lead to the same document, and servers mix them.
	if found.Issuer != issuer && (len(address.Path) > 1 || strings.TrimSuffix(found.Issuer, "/") != strings.TrimSuffix(issuer, "/")) {
		return provider{}, fmt.Errorf("the metadata of %s claims to be from %q", issuer, found.Issuer)
	}
	_, err = t.endpoint(found.TokenEndpoint)
	return found, err
}

// wellKnown inserts a well-known name between an address's host and its path.
func wellKnown(address *url.URL, name string) string {
	return origin.Of(address) + "/.well-known/" + name + strings.TrimSuffix(address.EscapedPath(), "/")
}

// firstDocument returns the JSON object at the first of places that has one.
func firstDocument[T resourceMetadata | provider](ctx context.Context, t *Transport, places []string) (T, error) {
	var none T
	for _, place := range places {
		status, body, err := t.fetch(ctx, http.MethodGet, place, "")
		var document T
		switch {
		case err != nil:
			return none, err
		case status != http.StatusOK || !strings.HasPrefix(strings.TrimSpace(string(body)), "{"):
			continue // many sites answer any path with their front page
		case json.Unmarshal(body, &document) != nil:
			return none, fmt.Errorf("the metadata at %s is malformed", place)
		}
		return document, nil
	}
	return none, fmt.Errorf("%w (tried %s)", ErrNoMetadata, strings.Join(places, ", "))
}

// fetch makes one bounded request. It carries no credential.
func (t *Transport) fetch(ctx context.Context, method, place, jsonBody string) (status int, body []byte, err error) {
	if _, err := t.endpoint(place); err != nil {
		return 0, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, place, strings.NewReader(jsonBody))
	if err != nil {
		return 0, nil, err
	}
	if request.Header.Set("Accept", "application/json"); jsonBody != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := t.client().Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxDocument+1)); len(body) > maxDocument {
		err = fmt.Errorf("the document at %s is larger than the limit of %d MiB", place, maxDocument>>20)
	}
	return response.StatusCode, body, err
}

func (t *Transport) client() *http.Client {
	return &http.Client{Transport: t.next, Timeout: requestWait, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		switch {
		case via[0].Method != http.MethodGet:
			return errors.New("refused a redirect, which would hand the request's secrets on")
		case len(via) > maxRedirects:
			return fmt.Errorf("more than %d redirects, which is the limit", maxRedirects)
		}
		_, err := t.endpoint(next.URL.String())
		return err
	}}
}

// endpoint checks a URL that a server has named. Only a server on this machine
// may send us to this machine, and only there may encryption be left out.
func (t *Transport) endpoint(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http" {
		return nil, fmt.Errorf("refused the endpoint %q, which is no https URL", text)
	}
	switch local := transport.IsLoopback(address.Hostname()); {
	case local && !transport.IsLoopback(t.server.Hostname()):
		return nil, fmt.Errorf("refused the endpoint %s, which is on this machine while the server is not", canonical(address))
	case !local && address.Scheme != "https":
		return nil, fmt.Errorf("refused the endpoint %s, which is not encrypted", canonical(address))
	}
	return address, nil
}

// canonical returns an address as a resource: with no user, query or fragment.
func canonical(address *url.URL) string {
	if address.Path == "/" {
		return origin.Of(address)
	}
	return origin.Of(address) + address.EscapedPath()
}

// covers reports whether address is the resource, or lies below it.
func covers(resource string, address *url.URL) bool {
	parsed, err := url.Parse(resource)
	if err != nil || origin.Of(parsed) != origin.Of(address) {
		return false
	}
	folder := func(text string) string { return strings.TrimSuffix(path.Clean("/"+text), "/") + "/" }
	return strings.HasPrefix(folder(address.Path), folder(parsed.Path))
}
