package oauth

import (
	"errors"
	"fmt"
	"strings"
)

// Error reports that no token could be obtained.
type Error struct {
	Err error
	// Steps are those of the login, up to the one at which it stopped. A renewal has none.
	Steps []Step
}

func (e *Error) Error() string { return "authorization failed: " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Step is one step of a login.
type Step struct {
	// Name is challenge, resource metadata, authorization server, registration,
	// authorization, identity provider, token or first request.
	Name   string
	Detail string // what it found, if it got that far
	Faults []*Fault
}

const (
	stepChallenge     = "challenge"
	stepResource      = "resource metadata"
	stepIssuer        = "authorization server"
	stepRegistration  = "registration"
	stepAuthorization = "authorization"
	stepExchange      = "identity provider"
	stepToken         = "token"
	stepFirstRequest  = "first request"
)

// Errors that an Error may wrap.
var (
	ErrNoMetadata = errors.New("the server publishes no OAuth metadata")
	ErrNoClient   = errors.New("the authorization server does not let clients register themselves")
	ErrNoKey      = errors.New("this login was made with a client key, which must be given again")
	ErrCallback   = errors.New("cannot listen for the browser's return")
	// ErrRenewal is a refresh that failed without a refusal, and may work later.
	ErrRenewal = errors.New("cannot renew the stored login")
)

// Fault is something that keeps some clients from logging in. An Error may wrap one.
type Fault struct {
	// Kind is the same word for every fault of one sort, or "" for an unforeseen one.
	Kind string
	// Stated is the issuer or the resource that the metadata has in place of the right one.
	Stated string
	Err    error
}

func (f *Fault) Error() string { return f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

// The values of Fault.Kind. Callers compare them, so none may change.
const (
	faultNoChallenge        = "no-challenge"
	faultForbidden          = "forbidden"
	faultNoResourceMetadata = "no-resource-metadata"
	faultBrokenLink         = "broken-metadata-link"
	faultOtherResource      = "other-resource"
	faultNoIssuer           = "no-issuer"
	faultNoIssuerMetadata   = "no-issuer-metadata"
	faultOtherIssuer        = "other-issuer"
	faultUnstatedPKCE       = "unstated-pkce"
	faultNoS256             = "no-s256"
	faultNoRegistration     = "no-registration"
	faultOnlyDocuments      = "only-metadata-documents"
	faultNeedsDPoP          = "needs-dpop"
	faultUnusable           = "unusable"
	faultUnfinished         = "unfinished"
	faultRefusedScope       = "refused-scope"
	faultRefusedResource    = "refused-resource"
	faultRefusedCallback    = "refused-callback"
	faultTokenShape         = "token-shape"
	faultRefusedToken       = "refused-token"
)

func faultf(kind, format string, values ...any) *Fault {
	return &Fault{Kind: kind, Err: fmt.Errorf(format, values...)}
}

// refusal is an OAuth error. It never quotes a body, which may repeat the secrets that were sent.
type refusal struct {
	status            int // 0 if it came through the browser
	code, description string
	remark            string // our own words, where it has neither
}

func (r refusal) String() string {
	text := strings.TrimSpace(r.code + " " + r.description + r.remark)
	if r.status == 0 {
		return text
	}
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.status, text))
}

// kind goes by the description too, since many providers call everything invalid_request.
func (r refusal) kind() string {
	text := strings.ReplaceAll(strings.ToLower(r.code+" "+r.description), "resource owner", "")
	switch {
	case strings.Contains(text, "dpop"):
		return faultNeedsDPoP
	case r.code == "invalid_scope":
		return faultRefusedScope
	case r.code == "invalid_target",
		strings.Contains(text, "resource") && r.code != "access_denied" && r.code != "invalid_client":
		return faultRefusedResource
	case strings.Contains(text, "scope"):
		return faultRefusedScope
	case strings.Contains(text, "redirect"):
		return faultRefusedCallback
	}
	return ""
}
