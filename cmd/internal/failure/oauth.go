package failure

import (
	"errors"
	"strings"

	"mcpcall/cmd/internal/render"
	"mcpcall/session/oauth"
)

// LoginStep is a step that a login has reached.
type LoginStep struct{ Name, Detail string }

func explainAuth(e *oauth.Error) *Error {
	explained := &Error{Exit: ExitUnauthorized, Kind: Auth, Message: e.Error()}
	for _, step := range e.Steps {
		explained.Steps = append(explained.Steps, LoginStep{Name: step.Name, Detail: step.Detail})
	}
	return explained.WithHint(oauthHints(e)...)
}

func oauthHints(e *oauth.Error) []string {
	if fault, ok := errors.AsType[*oauth.Fault](e); ok && wayRound(fault) != "" {
		if errors.Is(e, oauth.ErrNoClient) {
			return []string{wayRound(fault), "or " + ownClientHint}
		}
		return []string{wayRound(fault)}
	}
	if known, ok := errors.AsType[*Error](e); ok {
		return known.Hints
	}
	switch {
	case errors.Is(e, oauth.ErrNoMetadata):
		return []string{fixedCredentialHint}
	case errors.Is(e, oauth.ErrNoClient):
		return []string{ownClientHint}
	case errors.Is(e, oauth.ErrNoKey):
		return []string{"give this command the --client-id and --client-key of that login"}
	case errors.Is(e, oauth.ErrCallback):
		return []string{"end the program that has that port, or choose another --callback-port; " +
			"for several servers, add --jobs 1"}
	case errors.Is(e, oauth.ErrRenewal):
		return []string{"the login is kept, so try again later; if this lasts, mcpcall login replaces it"}
	}
	return []string{"--trace shows each request of the flow"}
}

const (
	fixedCredentialHint = "the server may want a fixed credential instead: " +
		`-H "Authorization: Bearer TOKEN", or MCPCALL_TOKEN`
	ownClientHint = "register a client with it yourself, and give --client-id, " +
		"with MCPCALL_CLIENT_SECRET if it has one"
	callbackHint = "--callback-host localhost and --callback-port PORT set the redirect URI to the registered one"
)

// wayRound names the flag that gets mcpcall past a fault in a login, or is "".
func wayRound(fault *oauth.Fault) string {
	stated := render.ShellLine([]string{fault.Stated})
	switch fault.Kind {
	case "forbidden":
		return fixedCredentialHint
	case "other-resource":
		if strings.Contains(fault.Stated, ":") {
			return "if that is this same server, as behind a gateway, accept it with --resource " + stated +
				"; otherwise this server would get a token for that one"
		}
	case "other-issuer":
		if fault.Stated != "" {
			return "if you know that as this provider's own name, accept it with --issuer " + stated
		}
	case "unstated-pkce":
		return "if you know that it supports S256, as Microsoft Entra ID does, add --assume-pkce"
	case "unfinished":
		return "if the page showed an error: " + callbackHint + "; --scope and --resource set what is asked for"
	case "refused-callback":
		return callbackHint
	case "refused-scope":
		return "name the scopes to ask for with --scope SCOPE"
	case "refused-resource":
		return "leave the resource parameter out with --resource none, " +
			"or give the provider's name for the server: --resource URL"
	case "needs-dpop":
		return "--dpop binds the token to a key; if that is in use, check this machine's clock"
	case "token-shape":
		return "that is no OAuth answer; get the token by the provider's own means, and set MCPCALL_TOKEN"
	case "refused-token":
		return "the server may expect another audience or scope: try --resource URL or --scope SCOPE, and see its log"
	}
	return ""
}
