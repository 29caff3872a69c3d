package connect

import (
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/oauth"
)

// ClientSecretVariable holds the secret of --client-id.
const ClientSecretVariable = "MCPCALL_CLIENT_SECRET"

// OAuthOptions say how a token is obtained.
type OAuthOptions struct {
	Browser           bool // log in through a browser, if the server asks
	ClientCredentials bool
	ClientID          string
	ClientSecret      string
	ClientKey         crypto.Signer `json:"-"`
	ClientMetadataURL string
	CallbackPort      int

	Fresh     bool          // leave a stored login aside
	LoginWait time.Duration // for the user in the browser; 0 is the default
}

// ReadPrivateKey reads the file of --client-key.
func ReadPrivateKey(path string) (crypto.Signer, error) {
	const maxKeyFile = 1 << 20
	text, err := textfile.Read(path, maxKeyFile)
	if err != nil {
		return nil, err
	}
	// openssl may put parameters or a certificate before the key.
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if key, err := x509.ParseECPrivateKey(block.Bytes); err == nil {
			return key, nil
		}
		if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
			return key, nil
		}
		key, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if signer, ok := key.(crypto.Signer); ok {
			return signer, nil
		}
	}
	return nil, &textfile.Error{
		File:  path,
		Cause: "holds no private key that can be read",
		Fix:   "it must be PEM, with a BEGIN PRIVATE KEY line and no passphrase",
	}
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

// oauthTransport returns the layer of the HTTP stack that adds tokens. pauseWait
// stops the clock of --wait while the user is in the browser.
func (c *Connector) oauthTransport(
	target Target, next http.RoundTripper, pauseWait func() (resume func()),
) *oauth.Transport {
	options := c.Options.OAuth
	config := oauth.Config{
		Store:             TokenStore(),
		Fresh:             options.Fresh,
		LoginWait:         options.LoginWait,
		CallbackPort:      options.CallbackPort,
		ClientCredentials: options.ClientCredentials,
		ClientID:          options.ClientID,
		ClientSecret:      options.ClientSecret,
		ClientKey:         options.ClientKey,
		ClientMetadataURL: options.ClientMetadataURL,
		OnSecret:          func(value string) { c.Secrets.Add(value) },
		OnWarning:         func(message string) { c.Streams.Warn(c.Secrets.Redact(message)) },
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
	return oauth.New(target.Address(), next, config)
}
