package oauth

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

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
}

// secretMethod returns how the provider takes a secret. Basic is the default.
func (p provider) secretMethod() string {
	if slices.Contains(p.AuthMethods, methodPost) && !slices.Contains(p.AuthMethods, methodBasic) {
		return methodPost
	}
	return methodBasic
}

func (t *Transport) configuredClient(found provider) client {
	switch {
	case t.config.ClientKey != nil:
		return client{ID: t.config.ClientID, Method: methodJWT}
	case t.config.ClientSecret != "":
		return client{ID: t.config.ClientID, Secret: t.config.ClientSecret, Method: found.secretMethod()}
	}
	return client{ID: t.config.ClientID, Method: methodNone}
}

// identify chooses an identity in the specification's order of preference.
func (t *Transport) identify(ctx context.Context, found provider, earlier client, redirect *callback) (client, error) {
	switch {
	case t.config.ClientID != "":
		configured := t.configuredClient(found)
		configured.Port = t.config.CallbackPort
		return configured, nil
	case t.config.ClientMetadataURL != "" && found.TakesMetadataURL:
		return client{ID: t.config.ClientMetadataURL, Method: methodNone, Port: t.config.CallbackPort}, nil
	case earlier.ID != "" && (earlier.Port == 0 || earlier.Port == redirect.port):
		return earlier, nil
	case found.RegistrationEndpoint == "":
		return client{}, ErrNoClient
	}
	return t.register(ctx, found, redirect)
}

func (t *Transport) register(ctx context.Context, found provider, redirect *callback) (client, error) {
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
	status, body, err := t.fetch(ctx, http.MethodPost, found.RegistrationEndpoint, metadata.String())
	if err != nil {
		return client{}, err
	}
	var reply gjson.Result
	if jsonrpc.Validate(string(body)) == nil {
		reply = gjson.ParseBytes(body)
	}
	registered := client{
		ID:     reply.Get("client_id").Str,
		Secret: reply.Get("client_secret").Str,
		Port:   redirect.port,
	}
	t.config.OnSecret(registered.Secret)
	if status/100 != 2 || registered.ID == "" {
		reason := describeRefusal(status, reply.Get("error").Str, reply.Get("error_description").Str)
		return client{}, fmt.Errorf("%w: %s", ErrNoClient, reason)
	}
	if registered.Secret != "" && method == methodNone && !slices.Contains(found.AuthMethods, methodNone) {
		method = found.secretMethod()
	}
	registered.Method = cmp.Or(reply.Get("token_endpoint_auth_method").Str, method)
	return registered, nil
}
