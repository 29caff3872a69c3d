package cmd

import (
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/oauth"
)

const groupAuth = "OAuth"

// authOptions are the flags that say how a token is obtained.
type authOptions struct {
	login             bool
	clientCredentials bool
	clientID          string
	metadataURL       string
	keyFile           string
	callbackPort      uint16

	fresh     bool          // set by the login command
	loginWait time.Duration // its --wait, or 0 for the default
	secret    string
	key       crypto.Signer
}

func (o *authOptions) register(flags *pflag.FlagSet) {
	flags.BoolVar(&o.login, "login", false, "log in through the browser, if and when the server asks")
	flags.StringVar(&o.clientID, "client-id", "", "be the registered client `ID`; its secret is $MCPCALL_CLIENT_SECRET")
	flags.StringVar(&o.metadataURL, "client-metadata-url", "", "be the client that the document at `URL` describes")
	flags.BoolVar(&o.clientCredentials, "client-credentials", false, "get a token as --client-id itself, with no user or browser")
	flags.StringVar(&o.keyFile, "client-key", "", "sign a JWT with the private key in a PEM `FILE`, in place of a secret")
	flags.Uint16Var(&o.callbackPort, "callback-port", 0, "let the browser return to `PORT` on 127.0.0.1 (default: a free one)")
}

// settle checks the flags, and reads the secret or key that they point to.
func (o *authOptions) settle() error {
	if o.clientID != "" {
		o.secret = strings.TrimSpace(os.Getenv("MCPCALL_CLIENT_SECRET"))
	}
	document, _ := url.Parse(o.metadataURL)
	switch {
	case o.clientCredentials && o.login:
		return usagef("--client-credentials needs no login, so it cannot go with one")
	case o.clientID == "" && (o.clientCredentials || o.keyFile != ""):
		return usagef("--client-credentials and --client-key need --client-id")
	case o.clientCredentials && o.secret == "" && o.keyFile == "":
		return withHint(usagef("--client-credentials needs a secret or a key"), "set MCPCALL_CLIENT_SECRET, or give --client-key FILE")
	case o.metadataURL != "" && (document == nil || document.Scheme != "https" || len(document.Path) < 2):
		return usagef("--client-metadata-url must be an https URL with a path")
	case o.keyFile == "":
		return nil
	}
	var err error
	o.key, err = readPrivateKey(o.keyFile)
	return err
}

func readPrivateKey(path string) (crypto.Signer, error) {
	const mostPEM = 1 << 20
	text, err := textfile.Read(path, mostPEM)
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
	return nil, &textfile.Error{File: path, Cause: "holds no private key that can be read", Fix: "it must be PEM, with a BEGIN PRIVATE KEY line and no passphrase"}
}

// tokenStore is empty where the user has no config folder.
func tokenStore() oauth.Store {
	folder, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return oauth.Store(filepath.Join(folder, "mcpcall", "tokens.json"))
}

// authorizer returns the layer of the HTTP stack that adds tokens. hold stops
// the wait for the server while the user is in the browser.
func (a *app) authorizer(t target, next http.RoundTripper, options authOptions, hold func() (release func())) *oauth.Transport {
	config := oauth.Config{
		Store: tokenStore(), Fresh: options.fresh, CallbackPort: int(options.callbackPort),
		ClientCredentials: options.clientCredentials, ClientID: options.clientID, ClientSecret: options.secret,
		ClientKey: options.key, ClientMetadataURL: options.metadataURL,
		OnSecret:  func(value string) { a.secrets.Add(value) },
		OnWarning: func(message string) { a.Warn(a.mask(message)) },
	}
	if options.fresh { // elsewhere --wait is about the server alone
		config.LoginWait = options.loginWait
	}
	if options.login {
		config.Browse = func(address string, wait time.Duration) func() {
			a.EndStatus()
			a.Note("To log in to " + render.Line(t.label()) + ", open this page within " + wait.String() + ":\n  " + render.Line(address) + "\n")
			a.openBrowser(address)
			return hold()
		}
	}
	server, _ := url.Parse(t.url) // checkURL has seen it
	return oauth.New(server, next, config)
}
