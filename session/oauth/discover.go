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
	ProofAlgorithms       []string `json:"dpop_signing_alg_values_supported"`

	// stated is the issuer that the metadata has. Where that is not its address, Issuer is the address.
	stated   string
	resource resourceMetadata
}

type resourceMetadata struct {
	Resource  string   `json:"resource"`
	Issuers   []string `json:"authorization_servers"`
	Scopes    []string `json:"scopes_supported"`
	NeedsDPoP bool     `json:"dpop_bound_access_tokens_required"`
}

// discover finds the authorization server, in the order that the specification gives.
// Of several it takes the last login's, else the first.
func (f *flow) discover(ctx context.Context) (provider, error) {
	f.readChallenge()
	if _, err := f.endpoint(canonical(f.address)); err != nil { // it is to get the token
		return provider{}, err
	}
	resource, err := f.discoverResource(ctx)
	if missing, ok := errors.AsType[*missingError](err); ok && f.asked.metadataURL == "" {
		return f.discoverOwnIssuer(ctx, missing.tried)
	}
	if err != nil {
		return provider{}, err
	}
	issuer := chooseIssuer(resource.Issuers, f.earlier.Issuer)
	found, err := f.discoverIssuer(ctx, issuer)
	if missing, ok := errors.AsType[*missingError](err); ok {
		const format = "the authorization server %s publishes no metadata (%s)"
		err = faultf(faultNoIssuerMetadata, format, issuer, missing.tried)
	}
	found.resource = resource
	return found, err
}

func (f *flow) readChallenge() {
	f.begin(stepChallenge)
	f.current().Detail = f.asked.String()
	switch {
	case f.asked.status == http.StatusForbidden:
		f.note(faultf(faultForbidden, "a request without a token gets HTTP 403, not 401"))
	case f.asked.status != 0 && !f.asked.asksForToken():
		f.note(faultf(faultNoChallenge, "HTTP %d comes with no Bearer challenge in WWW-Authenticate", f.asked.status))
	}
}

func (f *flow) discoverResource(ctx context.Context) (resourceMetadata, error) {
	f.begin(stepResource)
	usual := []string{wellKnown(f.address, "oauth-protected-resource")}
	if len(strings.Trim(f.address.Path, "/")) > 0 {
		usual = append(usual, origin.Of(f.address)+"/.well-known/oauth-protected-resource")
	}
	locations := usual
	if f.asked.metadataURL != "" {
		locations = []string{f.asked.metadataURL}
	}
	resource, location, err := firstDocument[resourceMetadata](ctx, f.Transport, locations)
	if missing, ok := errors.AsType[*missingError](err); ok && f.isTolerant && f.asked.metadataURL != "" {
		var usualErr error
		resource, location, usualErr = firstDocument[resourceMetadata](ctx, f.Transport, usual)
		if usualErr == nil {
			f.note(faultf(faultBrokenLink, "the challenge's resource_metadata leads nowhere (%s)", missing.tried))
			err = nil
		}
	}
	if err != nil {
		return resource, err
	}
	f.current().Detail = location
	if !covers(resource.Resource, f.address) {
		const format = "the server's metadata is for the resource %q, not for %s"
		fault := faultf(faultOtherResource, format, resource.Resource, canonical(f.address))
		fault.Stated = resource.Resource
		// With no resource asked for, the one that is stated decides nothing.
		isWaived := resource.Resource != "" && resource.Resource == f.settings.Resource || f.settings.Resource == NoResource
		if !isWaived {
			err = f.stopAt(fault)
		}
		resource.Resource = canonical(f.address) // which is the only place where the token may go
	}
	if err == nil && len(resource.Issuers) == 0 {
		err = faultf(faultNoIssuer, "the server's metadata names no authorization server")
	}
	return resource, err
}

// discoverOwnIssuer is for revision 2025-03-26, in which a server was its own authorization
// server. tried says where its resource metadata was looked for.
func (f *flow) discoverOwnIssuer(ctx context.Context, tried string) (provider, error) {
	before := f.steps
	f.current().Detail = "none, so the server is taken for its own authorization server"
	found, err := f.discoverIssuer(ctx, origin.Of(f.address))
	if missing, ok := errors.AsType[*missingError](err); ok {
		f.steps = before
		f.current().Detail = ""
		return provider{}, &missingError{tried + ", " + missing.tried}
	}
	if f.isTolerant {
		fault := faultf(faultNoResourceMetadata, "the server has no resource metadata (%s)", tried)
		f.steps[len(before)-1].Faults = []*Fault{fault}
	}
	found.resource = resourceMetadata{Resource: canonical(f.address)}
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

func (f *flow) discoverIssuer(ctx context.Context, issuer string) (provider, error) {
	f.begin(stepIssuer)
	if !equalIgnoringSlash(issuer, f.earlier.Issuer) {
		f.settings = f.config.Settings // what was waived for one provider is not for the next
	}
	found, err := f.issuerMetadata(ctx, issuer)
	if err != nil {
		return provider{}, err
	}
	f.current().Detail = issuer
	found.stated = found.Issuer
	isOwn := statesIssuer(found, issuer)
	expected := f.config.Settings.Issuer
	switch {
	case expected != "" && found.stated != expected:
		return provider{}, fmt.Errorf("the metadata of %s states the issuer %q, not %q", issuer, found.stated, expected)
	case isOwn:
		f.settings.Issuer = expected
	case found.stated == "" || found.stated != f.settings.Issuer:
		fault := faultf(faultOtherIssuer, "the metadata of %s claims to be from %q", issuer, found.stated)
		fault.Stated = found.stated
		if err := f.stopAt(fault); err != nil {
			return provider{}, err
		}
	}
	if !isOwn {
		found.Issuer = issuer
	}
	if found.TokenEndpoint == "" {
		return found, faultf(faultUnusable, "the metadata of %s names no token endpoint", issuer)
	}
	_, err = f.endpoint(found.TokenEndpoint)
	return found, err
}

func (t *Transport) issuerMetadata(ctx context.Context, issuer string) (provider, error) {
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
	found, _, err := firstDocument[provider](ctx, t, locations)
	return found, err
}

// statesIssuer reports whether metadata that was fetched for issuer is from that.
func statesIssuer(found provider, issuer string) bool {
	// With no path, both spellings lead to the same document, and servers mix them.
	address, err := url.Parse(issuer)
	isRespelled := err == nil && len(address.Path) <= 1 && equalIgnoringSlash(found.Issuer, issuer)
	return found.Issuer == issuer || isRespelled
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

// firstDocument returns the JSON object at the first of locations that has one, and that location.
func firstDocument[T metadata](ctx context.Context, t *Transport, locations []string) (T, string, error) {
	var none T
	var tried []string
	for _, location := range locations {
		response, err := t.fetch(ctx, http.MethodGet, location, "")
		if err != nil {
			return none, "", err
		}
		text := strings.TrimSpace(strings.TrimPrefix(response.body, "\ufeff"))
		if response.status != http.StatusOK || !strings.HasPrefix(text, "{") {
			tried = append(tried, fmt.Sprintf("HTTP %d at %s", response.status, location))
			continue // many sites answer any path with their front page
		}
		var document T
		if err := json.Unmarshal([]byte(text), &document); err != nil {
			return none, "", malformed(location, err)
		}
		return document, location, nil
	}
	return none, "", &missingError{strings.Join(tried, ", ")}
}

func malformed(location string, err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the metadata at %s is malformed: its %s has the wrong type", location, wrong.Field)
	}
	return fmt.Errorf("the metadata at %s is malformed", location)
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
