package cmd

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/wordlist"
	"mcpcall/session/oauth"
	"mcpcall/session/transport"
)

// oauthFlags say how a token is obtained.
type oauthFlags struct {
	group        flagGroup
	login        bool
	clientID     string
	metadataURL  string
	keyFile      string
	callbackPort uint16
	scopes       []string
	settings     oauth.Settings

	clientCredentials bool
	jwtFile           string
	idTokenFile       string
	company           oauth.IdentityProvider
}

func (f *oauthFlags) add(command *cobra.Command) {
	f.group = addFlags(command, "OAuth", func(set *pflag.FlagSet) {
		set.BoolVar(&f.login, "login", false, "log in through the browser, if and when the server asks")
		set.StringVar(&f.clientID, "client-id", "",
			"be the registered client `ID`; its secret is $MCPCALL_CLIENT_SECRET")
		set.StringVar(&f.metadataURL, "client-metadata-url", "", "be the client that the document at `URL` describes")
		set.StringVar(&f.keyFile, "client-key", "",
			"sign a JWT with the private key in a PEM `FILE`, in place of a secret")
		set.StringArrayVar(&f.scopes, "scope", nil, "ask for `SCOPE` in place of those advertised (repeatable)")
		set.Uint16Var(&f.callbackPort, "callback-port", 0, "let the browser return to `PORT` (default: a free one)")
		set.StringVar(&f.settings.CallbackHost, "callback-host", "",
			"let the browser return to `HOST`, such as localhost (default 127.0.0.1)")
		set.StringVar(&f.settings.Resource, "resource", "", "ask for a token for `URL`, or with none for no resource")
		set.StringVar(&f.settings.Issuer, "issuer", "", "expect the provider's metadata to state the issuer `TEXT`")
		set.BoolVar(&f.settings.AssumePKCE, "assume-pkce", false, "log in although that metadata does not mention PKCE")
		set.BoolVar(&f.settings.DPoP, "dpop", false, "bind the token to a key, even if the server does not demand it")
	})
	f.group = append(f.group, addFlags(command, "OAuth without a browser", func(set *pflag.FlagSet) {
		set.BoolVar(&f.clientCredentials, "client-credentials", false, "get a token as --client-id itself")
		set.StringVar(&f.jwtFile, "jwt-bearer", "", "get a token for the JWT in `FILE`, such as a CI job's identity")
		set.StringVar(&f.idTokenFile, "id-token", "", "get a token through --idp, for the user's ID token in `FILE`")
		set.StringVar(&f.company.Issuer, "idp", "", "the issuer `URL` of the company's identity provider")
		set.StringVar(&f.company.ClientID, "idp-client-id", "",
			"be the client `ID` there; its secret is $MCPCALL_IDP_CLIENT_SECRET")
	})...)
}

// unattended returns the flags given that each get a token without a browser.
func (f *oauthFlags) unattended() []string {
	var given []string
	for _, flag := range f.group {
		if wordlist.Has("client-credentials jwt-bearer id-token", flag.Name) && flag.Value.String() != flag.DefValue {
			given = append(given, "--"+flag.Name)
		}
	}
	return given
}

// secret returns the client's. Without --client-id it is for the entry's client, and only
// if one server is named: a config may name any number of hosts.
func (f *oauthFlags) secret(namedServers int) string {
	isForEntry := namedServers == 1 && (f.login || len(f.unattended()) > 0)
	if f.clientID == "" && !isForEntry {
		return ""
	}
	return strings.TrimSpace(os.Getenv(connect.ClientSecretVariable))
}

// forOneServer names the first thing given that is a credential for one server's provider,
// or waives a check of it. It is "" if there is none.
func (f *oauthFlags) forOneServer(namedServers int) string {
	const names = "client-id client-key scope resource issuer assume-pkce jwt-bearer id-token"
	for _, flag := range f.group {
		if flag.Changed && flag.Value.String() != flag.DefValue && wordlist.Has(names, flag.Name) {
			return "--" + flag.Name
		}
	}
	if f.secret(namedServers) != "" {
		return connect.ClientSecretVariable
	}
	return ""
}

// options checks the flags, and reads the secrets, keys and tokens that they point to.
func (f *oauthFlags) options(namedServers int) (connect.OAuthOptions, error) {
	options := connect.OAuthOptions{
		Browser:           f.login,
		ClientCredentials: f.clientCredentials,
		IdentityProvider:  f.company,
		ClientID:          f.clientID,
		ClientSecret:      f.secret(namedServers),
		ClientMetadataURL: f.metadataURL,
		CallbackPort:      int(f.callbackPort),
		Settings:          f.settings,
	}
	if len(f.scopes) > 0 {
		options.Settings.Scopes = strings.Fields(strings.Join(f.scopes, " "))
	}
	err := cmp.Or(f.checkValues(), f.checkGrant())
	if err == nil && f.keyFile != "" {
		options.ClientKey, err = connect.ReadPrivateKey(f.keyFile)
	}
	if path := cmp.Or(f.jwtFile, f.idTokenFile); err == nil && path != "" {
		options.Assertion, err = connect.ReadJWTFile(path)
	}
	if f.company.Issuer != "" {
		options.IdentityProvider.ClientSecret = strings.TrimSpace(os.Getenv(connect.IDPSecretVariable))
	}
	return options, err
}

func (f *oauthFlags) checkValues() error {
	for _, flag := range f.group {
		needsValue := wordlist.Has("callback-host resource issuer jwt-bearer id-token idp idp-client-id", flag.Name)
		if needsValue && flag.Changed && flag.Value.String() == "" {
			return emptyValueError(flag.Name)
		}
	}
	host := strings.Trim(f.settings.CallbackHost, "[]")
	resource := f.settings.Resource
	switch {
	case slices.ContainsFunc(f.scopes, func(scope string) bool { return strings.TrimSpace(scope) == "" }):
		return emptyValueError("scope")
	case f.metadataURL != "" && !isMetadataURL(f.metadataURL):
		return failure.Usagef("--client-metadata-url must be an https URL with a path")
	case f.settings.CallbackHost != "" && !transport.IsLoopback(host):
		return failure.Usagef("--callback-host must be localhost, 127.0.0.1 or ::1, since the login returns unencrypted").
			WithHint("its port is --callback-port; for a browser on another machine, forward that port")
	case resource != "" && resource != oauth.NoResource && !isAbsoluteURI(resource):
		return failure.Usagef("--resource takes a URL, or none")
	case f.company.Issuer != "" && !isAbsoluteURI(f.company.Issuer):
		return failure.Usagef("--idp takes the https URL that the ID token has as its iss")
	}
	return nil
}

func (f *oauthFlags) checkGrant() error {
	grants := f.unattended()
	parts := []string{f.idTokenFile, f.company.Issuer, f.company.ClientID}
	switch {
	case len(grants) > 1:
		return failure.Usagef("give only one of %s", strings.Join(grants, " and "))
	case len(grants) == 1 && f.login:
		return failure.Usagef("%s needs no login, so it cannot go with one", grants[0])
	case cmp.Or(parts...) != "" && slices.Contains(parts, ""):
		return failure.Usagef("--id-token, --idp and --idp-client-id go together").
			WithHint("for a JWT that the server's own authorization server takes, use --jwt-bearer FILE")
	}
	return nil
}

func emptyValueError(flag string) error {
	return failure.Usagef("--%s needs a value", flag).WithHint("if that came from a variable, it is not set")
}

func isAbsoluteURI(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.IsAbs()
}

func isMetadataURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Scheme == "https" && len(address.Path) > 1
}
