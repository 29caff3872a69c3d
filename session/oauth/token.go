package oauth

import (
	"cmp"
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

// refusedError is an error response of the token endpoint. Unlike oauth2's own
// error it never quotes the body, which may repeat the secrets that were sent.
type refusedError struct {
	status            int
	code, description string
}

func (e *refusedError) Error() string {
	return "the token endpoint answered " + describeRefusal(e.status, e.code, e.description)
}

// isPermanent reports whether trying again later would not help.
func (e *refusedError) isPermanent() bool {
	return e.status < http.StatusInternalServerError && e.status != http.StatusTooManyRequests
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
	config := clientcredentials.Config{
		ClientID:       g.Client.ID,
		TokenURL:       g.TokenEndpoint,
		EndpointParams: form,
		AuthStyle:      oauth2.AuthStyleInParams,
	}
	if g.Client.ID == t.config.ClientID && t.config.ClientSecret != "" {
		g.Client.Secret = t.config.ClientSecret // it may have been rotated
	}
	switch g.Client.Method {
	case methodBasic:
		config.ClientSecret = g.Client.Secret
		config.AuthStyle = oauth2.AuthStyleInHeader
		credentials := url.QueryEscape(g.Client.ID) + ":" + url.QueryEscape(g.Client.Secret)
		t.config.OnSecret(base64.StdEncoding.EncodeToString([]byte(credentials)))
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
		return &refusedError{
			status:      refusal.Response.StatusCode,
			code:        refusal.ErrorCode,
			description: refusal.ErrorDescription,
		}
	}
	if err != nil {
		return err
	}
	g.AccessToken = token.AccessToken
	g.RefreshToken = token.RefreshToken
	g.Expiry = token.Expiry.UTC().Truncate(time.Second)
	t.reportSecrets(*g)
	if token.Type() != "Bearer" {
		return fmt.Errorf("the token is of type %q, and only Bearer is supported", token.Type())
	}
	if strings.ContainsFunc(g.AccessToken, unicode.IsControl) {
		return errors.New("the token holds a control character, so it cannot stand in a header")
	}
	return nil
}

// redeem fills in g's tokens for the authorization code in form, and stores them.
func (t *Transport) redeem(ctx context.Context, g *grant, form url.Values) error {
	store := t.config.Store
	var requestErr error
	err := store.locked(ctx, func(stored []grant) error {
		return store.spend(ctx, stored, func(ctx context.Context) []grant {
			requestErr = t.requestToken(ctx, g, form)
			if requestErr != nil {
				return nil
			}
			return put(stored, *g)
		})
	})
	return cmp.Or(requestErr, err)
}

// refresh renews a stale grant, under the store's lock: a refresh token may
// work only once, so of two runs one must use what the other got. It needs t.mu.
func (t *Transport) refresh(ctx context.Context, stale grant, tried *attempts) error {
	store := t.config.Store
	var renewErr error
	renewed := stale
	renew := func(ctx context.Context) {
		tried.refresh = true // taking what another run got does not count
		t.reportSecrets(renewed)
		form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {renewed.RefreshToken}}
		answer := renewed
		renewErr = t.requestToken(ctx, &answer, form)
		// The old refresh token is spent even if the access token is of no use.
		renewed.RefreshToken = answer.RefreshToken
		if renewErr == nil {
			renewed = answer
		}
	}
	renewStored := func(stored []grant) error {
		i := slices.IndexFunc(stored, stale.isSame)
		if i < 0 {
			renewed = grant{} // logged out meanwhile
			return nil
		}
		renewed = stored[i]
		stillStale := renewed.AccessToken == stale.AccessToken || renewed.isExpired()
		if !stillStale || renewed.RefreshToken == "" {
			return nil
		}
		return store.spend(ctx, stored, func(ctx context.Context) []grant {
			renew(ctx)
			if renewErr != nil && renewed.RefreshToken == stored[i].RefreshToken {
				return nil
			}
			stored[i] = renewed
			return stored
		})
	}
	if t.config.ClientCredentials || store == "" {
		renew(context.WithoutCancel(ctx))
	} else if err := store.locked(ctx, renewStored); err != nil {
		return err
	}

	t.grants = slices.DeleteFunc(t.grants, stale.isSame)
	refusal, refused := errors.AsType[*refusedError](renewErr)
	switch {
	case renewErr == nil:
		t.grants = append(t.grants, renewed)
	case refused && refusal.isPermanent():
		t.config.OnWarning("the stored login could not be renewed: " + refusal.Error())
		// The next login still needs the grant's issuer and scopes.
		stale.AccessToken = ""
		stale.RefreshToken = ""
		t.grants = append(t.grants, stale)
	default:
		stale.RefreshToken = renewed.RefreshToken
		t.grants = append(t.grants, stale)
		return &Error{fmt.Errorf("%w: %w", ErrRenewal, renewErr)}
	}
	return nil
}
