package cmd

import (
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
)

// oauthFlags say how a token is obtained.
type oauthFlags struct {
	group             flagGroup
	login             bool
	clientCredentials bool
	clientID          string
	metadataURL       string
	keyFile           string
	callbackPort      uint16
}

func (f *oauthFlags) add(command *cobra.Command) {
	f.group = addFlags(command, "OAuth", func(set *pflag.FlagSet) {
		set.BoolVar(&f.login, "login", false, "log in through the browser, if and when the server asks")
		set.StringVar(&f.clientID, "client-id", "",
			"be the registered client `ID`; its secret is $MCPCALL_CLIENT_SECRET")
		set.StringVar(&f.metadataURL, "client-metadata-url", "", "be the client that the document at `URL` describes")
		set.BoolVar(&f.clientCredentials, "client-credentials", false,
			"get a token as --client-id itself, with no user or browser")
		set.StringVar(&f.keyFile, "client-key", "",
			"sign a JWT with the private key in a PEM `FILE`, in place of a secret")
		set.Uint16Var(&f.callbackPort, "callback-port", 0,
			"let the browser return to `PORT` on 127.0.0.1 (default: a free one)")
	})
}

// options checks the flags, and reads the secret or key that they point to.
func (f *oauthFlags) options() (connect.OAuthOptions, error) {
	secret := ""
	if f.clientID != "" {
		secret = strings.TrimSpace(os.Getenv(connect.ClientSecretVariable))
	}
	options := connect.OAuthOptions{
		Browser:           f.login,
		ClientCredentials: f.clientCredentials,
		ClientID:          f.clientID,
		ClientSecret:      secret,
		ClientMetadataURL: f.metadataURL,
		CallbackPort:      int(f.callbackPort),
	}
	var err error
	switch {
	case f.clientCredentials && f.login:
		err = failure.Usagef("--client-credentials needs no login, so it cannot go with one")
	case f.clientID == "" && (f.clientCredentials || f.keyFile != ""):
		err = failure.Usagef("--client-credentials and --client-key need --client-id")
	case f.clientCredentials && secret == "" && f.keyFile == "":
		err = failure.Usagef("--client-credentials needs a secret or a key").
			WithHint("set MCPCALL_CLIENT_SECRET, or give --client-key FILE")
	case f.metadataURL != "" && !isMetadataURL(f.metadataURL):
		err = failure.Usagef("--client-metadata-url must be an https URL with a path")
	case f.keyFile != "":
		options.ClientKey, err = connect.ReadPrivateKey(f.keyFile)
	}
	return options, err
}

func isMetadataURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Scheme == "https" && len(address.Path) > 1
}
