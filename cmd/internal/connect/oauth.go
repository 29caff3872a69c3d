package connect

import (
	"crypto"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/session/oauth"
)

// The variables that hold the secrets of --client-id and --idp-client-id.
const (
	ClientSecretVariable = "MCPCALL_CLIENT_SECRET"
	IDPSecretVariable    = "MCPCALL_IDP_CLIENT_SECRET"
)

// OAuthOptions say how a token is obtained.
type OAuthOptions struct {
	Browser           bool // log in through a browser, if the server asks
	ClientCredentials bool
	// Assertion is for the JWT-bearer grant, or with IdentityProvider the user's ID token.
	Assertion        JWTFile
	IdentityProvider oauth.IdentityProvider

	ClientID          string
	ClientSecret      string
	ClientKey         crypto.Signer `json:"-"`
	ClientMetadataURL string
	CallbackPort      int
	Settings          oauth.Settings
	defaults          oauth.Settings // the entry's

	Fresh     bool          // leave a stored login aside
	LoginWait time.Duration // for the user in the browser; 0 is the default
}

// IsUnattended reports whether tokens are obtained without a user.
func (o OAuthOptions) IsUnattended() bool { return o.ClientCredentials || o.Assertion.Text != "" }

// CheckClient fails if the grant lacks a part of the client's identity.
func (o OAuthOptions) CheckClient() error {
	switch {
	case o.ClientID == "" && (o.ClientCredentials || o.ClientKey != nil):
		return failure.Usagef("--client-credentials and --client-key need --client-id")
	case o.ClientID == "" && o.IdentityProvider.Issuer != "":
		return failure.Usagef("--id-token needs --client-id, the client's name at the server's own authorization server")
	case o.ClientCredentials && o.ClientSecret == "" && o.ClientKey == nil:
		return failure.Usagef("--client-credentials needs a secret or a key").
			WithHint("set " + ClientSecretVariable + ", or give --client-key FILE")
	}
	return nil
}

// Extensions returns those that the grant declares to the server.
func (o OAuthOptions) Extensions() []string {
	switch {
	case o.ClientCredentials:
		return []string{"io.modelcontextprotocol/oauth-client-credentials"}
	case o.IdentityProvider.Issuer != "":
		return []string{"io.modelcontextprotocol/enterprise-managed-authorization"}
	}
	return nil
}

// TokenStore returns the file of the user's logins, or "" where there is no
// config folder.
func TokenStore() oauth.Store {
	folder, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return oauth.Store(filepath.Join(folder, "mcpcall", "tokens.json"))
}

// NoLoginOnSocket refuses a login, whose tokens are kept and bound by a server's http URL.
func NoLoginOnSocket() error {
	return failure.Usagef("a server on a Unix socket has no address to log in for").WithHint(failure.HeaderHint)
}

// oauthTransport returns the layer of the HTTP stack that adds tokens. pauseWait
// stops the clock of --wait while the user is in the browser.
func (c *Connector) oauthTransport(
	target Target, next http.RoundTripper, pauseWait func() (resume func()),
) (*oauth.Transport, error) {
	warn := func(message string) { c.Streams.Warn(c.Secrets.Redact(message)) }
	options, err := c.Options.OAuth.withEntry(target, warn)
	if err != nil {
		return nil, err
	}
	config := oauth.Config{
		Store:             TokenStore(),
		Fresh:             options.Fresh,
		LoginWait:         options.LoginWait,
		CallbackPort:      options.CallbackPort,
		ClientCredentials: options.ClientCredentials,
		IdentityProvider:  options.IdentityProvider,
		ClientID:          options.ClientID,
		ClientSecret:      options.ClientSecret,
		ClientKey:         options.ClientKey,
		ClientMetadataURL: options.ClientMetadataURL,
		Settings:          options.Settings,
		Defaults:          options.defaults,
		OnSecret:          func(value string) { c.Secrets.Add(value) },
		OnWarning:         warn,
	}
	if target.Socket() != "" && (options.Browser || options.IsUnattended()) {
		return nil, NoLoginOnSocket()
	}
	if target.Socket() != "" || target.IsAnonymous {
		return oauth.New(target.Address(), next, oauth.Config{ClientID: options.ClientID}), nil
	}
	if options.Assertion.Text != "" {
		config.Assertion = options.Assertion.current
	}
	if options.Browser {
		config.Browse = func(address string, wait time.Duration) func() {
			c.Streams.EndStatus()
			c.Streams.Note("To log in to " + render.Line(target.Label()) + ", open this page within " +
				wait.String() + ":\n  " + render.Line(address) + "\n")
			c.openBrowser(address)
			return pauseWait()
		}
	}
	return oauth.New(target.Address(), next, config), nil
}
