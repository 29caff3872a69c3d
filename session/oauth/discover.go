package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"mcpcall/session/internal/origin"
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
// Of several issuers it takes the familiar one, else the first.
func (t *Transport) discover(ctx context.Context, address *url.URL, named, familiar string) (provider, error) {
	if _, err := t.endpoint(canonical(address)); err != nil { // it is to get the token
		return provider{}, err
	}
	places := []string{wellKnown(address, "oauth-protected-resource")}
	if named != "" {
		places = []string{named}
	} else if len(strings.Trim(address.Path, "/")) > 0 {
		places = append(places, origin.Of(address)+"/.well-known/oauth-protected-resource")
	}
	resource, err := firstDocument[resourceMetadata](ctx, t, places)
	isOld := errors.Is(err, ErrNoMetadata) && named == ""
	switch {
	case isOld:
		// In revision 2025-03-26 a server was its own authorization server.
		resource = resourceMetadata{Resource: canonical(address), Issuers: []string{origin.Of(address)}}
	case err != nil:
		return provider{}, err
	case !covers(resource.Resource, address):
		return provider{}, fmt.Errorf("the server's metadata is for the resource %q, not for %s", resource.Resource, canonical(address))
	case len(resource.Issuers) == 0:
		return provider{}, errors.New("the server's metadata names no authorization server")
	}
	issuer := resource.Issuers[max(0, slices.IndexFunc(resource.Issuers, func(each string) bool {
		return strings.TrimSuffix(each, "/") == strings.TrimSuffix(familiar, "/")
	}))]
	found, err := t.discoverIssuer(ctx, issuer)
	if missing, ok := errors.AsType[*missingError](err); ok && !isOld {
		err = fmt.Errorf("the authorization server %s publishes no metadata (%s)", issuer, missing.tried)
	}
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

// missingError is ErrNoMetadata, with where it was looked for.
type missingError struct{ tried string }

func (e *missingError) Error() string { return fmt.Sprintf("%v (%s)", ErrNoMetadata, e.tried) }
func (e *missingError) Unwrap() error { return ErrNoMetadata }

// firstDocument returns the JSON object at the first of places that has one.
func firstDocument[T resourceMetadata | provider](ctx context.Context, t *Transport, places []string) (T, error) {
	var none T
	var tried []string
	for _, place := range places {
		status, body, err := t.fetch(ctx, http.MethodGet, place, "")
		var document T
		switch {
		case err != nil:
			return none, err
		case status != http.StatusOK || !strings.HasPrefix(strings.TrimSpace(string(body)), "{"):
			tried = append(tried, fmt.Sprintf("HTTP %d at %s", status, place))
			continue // many sites answer any path with their front page
		case json.Unmarshal(body, &document) != nil:
			return none, fmt.Errorf("the metadata at %s is malformed", place)
		}
		return document, nil
	}
	return none, &missingError{strings.Join(tried, ", ")}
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
	// Servers differ on whether they resolve dot segments, so both readings must agree.
	folder := func(text string) string { return strings.TrimSuffix(text, "/") + "/" }
	return strings.HasPrefix(folder(address.Path), folder(parsed.Path)) &&
		strings.HasPrefix(folder(path.Clean("/"+address.Path)), folder(path.Clean("/"+parsed.Path)))
}
