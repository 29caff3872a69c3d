package oauth

import (
	"cmp"
	"crypto"
	"reflect"
	"time"
)

// NoResource is the Settings.Resource that leaves the parameter out.
const NoResource = "none"

// Config says how tokens are obtained. With only Store set, stored tokens are
// used and refreshed, and a server's refusal is passed on as it came.
type Config struct {
	Store Store

	// Browse shows the user an authorization URL, always http or https, and how
	// long they have. Setting it allows logins. release is called when that is over.
	Browse       func(address string, wait time.Duration) (release func())
	CallbackPort int           // 0 takes a free one
	LoginWait    time.Duration // for the user to finish in the browser; 0 means five minutes
	// Fresh ignores stored tokens, so that the first refusal leads to a login.
	Fresh bool
	// ClientCredentials uses that grant in place of a login. Its tokens are not stored.
	ClientCredentials bool
	// Assertion uses the JWT-bearer grant in place of a login, and is called for each
	// token. Those are not stored.
	Assertion func() (jwt string, err error)
	// IdentityProvider makes that enterprise-managed authorization: Assertion then
	// returns the user's ID token, which the provider exchanges for the grant.
	IdentityProvider IdentityProvider

	// The client's identity. Without an id or a metadata URL it registers itself.
	ClientID          string
	ClientSecret      string
	ClientKey         crypto.Signer // signs a JWT, in place of a secret
	ClientMetadataURL string

	Settings Settings
	// Defaults fill in what Settings leave empty, now and at the last login.
	Defaults Settings

	OnSecret  func(value string) // learns of each token, code and secret, to mask it
	OnWarning func(message string)
}

// IdentityProvider is a company's single sign-on, and the client's identity there.
type IdentityProvider struct {
	Issuer       string
	ClientID     string
	ClientSecret string
}

// Settings are for a provider that departs from the specification. They are stored
// with a login. For the same server and issuer, what is left empty is as it was then.
type Settings struct {
	// Scopes are asked for in place of those that the server advertises.
	Scopes []string `json:"scopes,omitempty"`
	// Resource is sent in place of the server's own, unless it is NoResource. The
	// server's metadata may then be for this resource too.
	Resource string `json:"resource,omitempty"`
	// Issuer is what the authorization server's metadata must state, in place of its address.
	Issuer string `json:"issuer,omitempty"`
	// AssumePKCE logs in where the metadata does not mention PKCE.
	AssumePKCE bool `json:"assumePKCE,omitempty"`
	// DPoP binds the tokens to a key even if the server does not demand that.
	DPoP bool `json:"dpop,omitempty"`
	// CallbackHost is localhost or a loopback address; "" means 127.0.0.1.
	CallbackHost string `json:"callbackHost,omitempty"`
	// CallbackPath starts with a slash; "" means /callback.
	CallbackPath string `json:"callbackPath,omitempty"`
}

// over returns s, with what it leaves empty taken from earlier.
func (s Settings) over(earlier Settings) Settings {
	if len(s.Scopes) == 0 {
		s.Scopes = earlier.Scopes
	}
	s.Resource = cmp.Or(s.Resource, earlier.Resource)
	s.Issuer = cmp.Or(s.Issuer, earlier.Issuer)
	s.AssumePKCE = s.AssumePKCE || earlier.AssumePKCE
	s.DPoP = s.DPoP || earlier.DPoP
	s.CallbackHost = cmp.Or(s.CallbackHost, earlier.CallbackHost)
	s.CallbackPath = cmp.Or(s.CallbackPath, earlier.CallbackPath)
	return s
}

func (s Settings) isZero() bool { return reflect.DeepEqual(s.over(Settings{}), Settings{}) }

// isUnattended reports whether tokens come without a user, and so are not stored.
func (c *Config) isUnattended() bool { return c.ClientCredentials || c.Assertion != nil }
