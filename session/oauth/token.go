package oauth

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// refusedError is a token endpoint's no. Unlike oauth2's own error it never
// quotes the body, which may repeat what was sent.
type refusedError struct {
	status            int
	code, description string
}

func (e *refusedError) Error() string {
	return "the token endpoint answered " + describeRefusal(e.status, e.code, e.description)
}

func describeRefusal(status int, code, description string) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s %s", status, code, description))
}

// requestToken fills in g's tokens. The grant type is client_credentials unless
// form has another.
func (t *Transport) requestToken(ctx context.Context, g *grant, form url.Values) error {
	if _, err := t.endpoint(g.TokenEndpoint); err != nil {
		return err
	}
	form.Set("resource", g.Resource)
	maps.DeleteFunc(form, func(_ string, values []string) bool { return values[0] == "" })
	// This config takes any grant type, and unlike oauth2.Config it can add the
	// resource to a refresh.
	config := clientcredentials.Config{ClientID: g.Client.ID, TokenURL: g.TokenEndpoint, EndpointParams: form, AuthStyle: oauth2.AuthStyleInParams}
	if g.Client.ID == t.config.ClientID && t.config.ClientSecret != "" {
		g.Client.Secret = t.config.ClientSecret // it may have been rotated
	}
	switch g.Client.Method {
	case methodBasic:
		config.ClientSecret, config.AuthStyle = g.Client.Secret, oauth2.AuthStyleInHeader
		t.config.OnSecret(base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(g.Client.ID) + ":" + url.QueryEscape(g.Client.Secret))))
	case methodPost:
		config.ClientSecret = g.Client.Secret
	case methodJWT:
		signed, err := signAssertion(t.config.ClientKey, g.Client.ID, g.Issuer)
		if err != nil {
			return err
		}
		t.config.OnSecret(signed)
		form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		form.Set("client_assertion", signed)
	}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, t.client()))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return &refusedError{refusal.Response.StatusCode, refusal.ErrorCode, refusal.ErrorDescription}
	} else if err != nil {
		return err
	}
	g.AccessToken, g.RefreshToken, g.Expiry = token.AccessToken, token.RefreshToken, token.Expiry.UTC().Truncate(time.Second)
	t.reveal(*g)
	if token.Type() != "Bearer" {
		return fmt.Errorf("the token is of type %q, and only Bearer is supported", token.Type())
	}
	if strings.ContainsFunc(g.AccessToken, unicode.IsControl) {
		return errors.New("the token holds a control character, so it cannot stand in a header")
	}
	return nil
}

// refresh renews a stale grant, under the store's lock: a refresh token may
// work only once, so of two runs one must use what the other got. It needs t.mu.
func (t *Transport) refresh(ctx context.Context, stale grant, tried *remedies) error {
	var failure error
	renewed := stale
	renew := func() {
		tried.refresh = true // taking what another run got does not count
		t.reveal(renewed)
		failure = t.requestToken(context.WithoutCancel(ctx), &renewed, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {renewed.RefreshToken}})
	}
	if t.config.ClientCredentials || t.config.Store == "" {
		renew()
	} else if err := t.config.Store.update(ctx, func(stored []grant) []grant {
		i := slices.IndexFunc(stored, stale.isSame)
		if i < 0 {
			renewed = grant{} // logged out meanwhile
			return stored
		}
		if renewed = stored[i]; renewed.RefreshToken != "" && (renewed.AccessToken == stale.AccessToken || renewed.isExpired()) {
			renew()
		}
		if failure == nil {
			stored[i] = renewed
		}
		return stored
	}); err != nil {
		return err
	}
	t.grants = slices.DeleteFunc(t.grants, stale.isSame)
	refusal, refused := errors.AsType[*refusedError](failure)
	switch {
	case failure == nil:
		t.grants = append(t.grants, renewed)
	case refused && refusal.status < http.StatusInternalServerError && refusal.status != http.StatusTooManyRequests:
		t.config.OnWarning("the stored login could not be renewed: " + refusal.Error())
		stale.AccessToken, stale.RefreshToken = "", "" // what it knows of issuer and scopes still holds
		t.grants = append(t.grants, stale)
	default:
		t.grants = append(t.grants, stale)
		return &Error{fmt.Errorf("%w: %w", ErrRenewal, failure)}
	}
	return nil
}
