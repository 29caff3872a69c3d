package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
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
// Of several issuers it takes knownIssuer, else the first.
func (t *Transport) discover(ctx context.Context, address *url.URL, named, knownIssuer string) (provider, error) {
	if _, err := t.endpoint(canonical(address)); err != nil { // it is to get the token
		return provider{}, err
	}
	locations := []string{wellKnown(address, "oauth-protected-resource")}
	if named != "" {
		locations = []string{named}
	} else if len(strings.Trim(address.Path, "/")) > 0 {
		locations = append(locations, origin.Of(address)+"/.well-known/oauth-protected-resource")
	}
	resource, err := firstDocument[resourceMetadata](ctx, t, locations)
	isOwnIssuer := errors.Is(err, ErrNoMetadata) && named == ""
	switch {
	case isOwnIssuer:
		// In revision 2025-03-26 a server was its own authorization server.
		resource = resourceMetadata{Resource: canonical(address), Issuers: []string{origin.Of(address)}}
	case err != nil:
		return provider{}, err
	case !covers(resource.Resource, address):
		const format = "the server's metadata is for the resource %q, not for %s"
		return provider{}, fmt.Errorf(format, resource.Resource, canonical(address))
	case len(resource.Issuers) == 0:
		return provider{}, errors.New("the server's metadata names no authorization server")
	}
	issuer := chooseIssuer(resource.Issuers, knownIssuer)
	found, err := t.discoverIssuer(ctx, issuer)
	if missing, ok := errors.AsType[*missingError](err); ok && !isOwnIssuer {
		err = fmt.Errorf("the authorization server %s publishes no metadata (%s)", issuer, missing.tried)
	}
	found.resource = resource.Resource
	found.resourceScopes = resource.Scopes
	return found, err
}

func chooseIssuer(issuers []string, known string) string {
	for _, issuer := range issuers {
		if equalIgnoringSlash(issuer, known) {
			return issuer
		}
	}
	return issuers[0]
}

func equalIgnoringSlash(a, b string) bool {
	return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/")
}

func (t *Transport) discoverIssuer(ctx context.Context, issuer string) (provider, error) {
	address, err := t.endpoint(issuer)
	if err != nil {
		return provider{}, err
	}
	locations := []string{
		wellKnown(address, "oauth-authorization-server"),
		wellKnown(address, "openid-configuration"),
	}
	if len(strings.Trim(address.Path, "/")) > 0 {
		locations = append(locations, strings.TrimSuffix(canonical(address), "/")+"/.well-known/openid-configuration")
	}
	found, err := firstDocument[provider](ctx, t, locations)
	if err != nil {
		return provider{}, err
	}
	// With no path, both spellings lead to the same document, and servers mix them.
	isRespelled := len(address.Path) <= 1 && equalIgnoringSlash(found.Issuer, issuer)
	if found.Issuer != issuer && !isRespelled {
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

type metadata interface{ resourceMetadata | provider }

// firstDocument returns the JSON object at the first of locations that has one.
func firstDocument[T metadata](ctx context.Context, t *Transport, locations []string) (T, error) {
	var none T
	var tried []string
	for _, location := range locations {
		status, body, err := t.fetch(ctx, http.MethodGet, location, "")
		if err != nil {
			return none, err
		}
		if status != http.StatusOK || !strings.HasPrefix(strings.TrimSpace(string(body)), "{") {
			tried = append(tried, fmt.Sprintf("HTTP %d at %s", status, location))
			continue // many sites answer any path with their front page
		}
		var document T
		if err := json.Unmarshal(body, &document); err != nil {
			return none, fmt.Errorf("the metadata at %s is malformed", location)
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
