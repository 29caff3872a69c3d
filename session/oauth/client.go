package oauth

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"mcpcall/jsonrpc"
)

// The ways in which a client proves itself at the token endpoint.
const (
	methodNone  = "none"
	methodBasic = "client_secret_basic"
	methodPost  = "client_secret_post"
	methodJWT   = "private_key_jwt"
)

// client is an identity at one authorization server.
type client struct {
	ID     string `json:"id"`
	Secret string `json:"secret,omitempty"`
	Method string `json:"method"`
	// Port is the callback's, for a client that is registered with it.
	Port int `json:"callbackPort,omitempty"`
	// IsSelfRegistered is set if it has registered itself, with Scopes if it named any.
	IsSelfRegistered bool     `json:"selfRegistered,omitempty"`
	Scopes           []string `json:"scopes,omitempty"`
}

// secretMethod returns how the provider takes a secret. Basic is the default.
func (p provider) secretMethod() string {
	if slices.Contains(p.AuthMethods, methodPost) && !slices.Contains(p.AuthMethods, methodBasic) {
		return methodPost
	}
	return methodBasic
}

// clientWith returns a client that has a secret, or none.
func (p provider) clientWith(id, secret string) client {
	if secret == "" {
		return client{ID: id, Method: methodNone}
	}
	return client{ID: id, Secret: secret, Method: p.secretMethod()}
}

func (t *Transport) configuredClient(found provider) client {
	if t.config.ClientKey != nil {
		return client{ID: t.config.ClientID, Method: methodJWT}
	}
	return found.clientWith(t.config.ClientID, t.config.ClientSecret)
}

// reusableClient returns the last login's client, if that can serve this one, or else the zero client.
// One that registered itself does only for a wider scope, where it has just been seen to work:
// a provider may have forgotten it, and would say so only in the browser.
func (f *flow) reusableClient(found provider, now Settings, scopes []string) client {
	earlier := f.earlier.Client
	was := f.earlier.settings()
	hasSameCallback := was.CallbackHost == now.CallbackHost && was.CallbackPath == now.CallbackPath
	isRegisteredFor := len(earlier.Scopes) == 0 || hasAll(earlier.Scopes, scopes)
	if found.RegistrationEndpoint == "" || f.asked.needsScope() && hasSameCallback && isRegisteredFor {
		return earlier
	}
	return client{}
}

// identify chooses an identity in the specification's order of preference.
func (f *flow) identify(
	ctx context.Context, found provider, earlier client, redirect *callback, scopes []string,
) (client, error) {
	switch {
	case f.config.ClientID != "":
		configured := f.configuredClient(found)
		configured.Port = f.config.CallbackPort
		return configured, nil
	case f.config.ClientMetadataURL != "" && found.TakesMetadataURL:
		return client{ID: f.config.ClientMetadataURL, Method: methodNone, Port: f.config.CallbackPort}, nil
	case earlier.Method == methodJWT:
		return client{}, ErrNoKey // before anyone logs in for nothing
	case earlier.ID != "" && (earlier.Port == 0 || earlier.Port == redirect.port):
		return earlier, nil
	case earlier.ID != "" && found.RegistrationEndpoint == "":
		earlier.Port = redirect.port // which the user has chosen
		return earlier, nil
	case found.RegistrationEndpoint == "":
		return client{}, ErrNoClient
	}
	return f.register(ctx, found, redirect, scopes)
}

func (f *flow) register(ctx context.Context, found provider, redirect *callback, scopes []string) (client, error) {
	method := methodNone // a program on a user's machine can keep no secret
	if len(found.AuthMethods) > 0 && !slices.Contains(found.AuthMethods, methodNone) {
		method = found.secretMethod()
	}
	metadata := jsonrpc.Object{
		{Name: "client_name", Value: `"mcpcall"`},
		{Name: "application_type", Value: `"native"`},
		{Name: "redirect_uris", Value: "[" + jsonrpc.Quote(redirect.address()) + "]"},
		{Name: "grant_types", Value: `["authorization_code","refresh_token"]`},
		{Name: "response_types", Value: `["code"]`},
		{Name: "token_endpoint_auth_method", Value: jsonrpc.Quote(method)},
	}
	if len(scopes) > 0 {
		metadata.Set("scope", jsonrpc.Quote(strings.Join(scopes, " ")))
	}
	response, err := f.fetch(ctx, http.MethodPost, found.RegistrationEndpoint, metadata.String())
	if err != nil {
		return client{}, err
	}
	reply := parseAnswer(response)
	if reply.status/100 == 5 || reply.status == http.StatusTooManyRequests {
		return client{}, fmt.Errorf("the registration endpoint answered %s; try again later", reply.refusal())
	}
	if len(scopes) > 0 && reply.status/100 == 4 {
		// Some providers grant a resource's scopes, but let a client register only their own.
		return f.register(ctx, found, redirect, nil)
	}
	registered := client{
		ID:               reply.text("client_id"),
		Secret:           reply.text("client_secret"),
		Port:             redirect.port,
		IsSelfRegistered: true,
		Scopes:           scopes,
	}
	f.config.OnSecret(registered.Secret)
	if reply.status/100 != 2 || registered.ID == "" {
		return client{}, faultf(reply.refusal().kind(), "%w: %s", ErrNoClient, reply.refusal())
	}
	if registered.Secret != "" && method == methodNone && !slices.Contains(found.AuthMethods, methodNone) {
		method = found.secretMethod()
	}
	registered.Method = cmp.Or(reply.text("token_endpoint_auth_method"), method)
	return registered, nil
}
