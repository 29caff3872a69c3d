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
	"strings"
	"unicode"
)

// refusedError is an error response of the token endpoint.
type refusedError struct{ refusal refusal }

func (e *refusedError) Error() string { return "the token endpoint answered " + e.refusal.String() }

// isPermanent reports whether trying again later would not help.
func (e *refusedError) isPermanent() bool {
	return e.refusal.status < http.StatusInternalServerError && e.refusal.status != http.StatusTooManyRequests
}

// requestToken fills in g's tokens, for the grant in form.
func (t *Transport) requestToken(ctx context.Context, g *grant, form url.Values) error {
	if g.Client.ID == t.config.ClientID && t.config.ClientSecret != "" {
		g.Client.Secret = t.config.ClientSecret // it may have been rotated
	}
	form.Set("resource", g.resourceParameter())
	got, err := t.postToken(ctx, *g, form)
	g.RefreshToken = cmp.Or(got.text("refresh_token"), form.Get("refresh_token"))
	if err != nil {
		return err
	}
	g.AccessToken = got.text("access_token")
	g.Expiry = got.expiry()
	tokenType := cmp.Or(got.text("token_type"), schemeBearer)
	g.IsBound = strings.EqualFold(tokenType, schemeDPoP)
	switch {
	case g.IsBound && g.DPoPKey == "":
		return faultf(faultNeedsDPoP, "the token is of type %q, though no DPoP proof was sent", tokenType)
	case !g.IsBound && !strings.EqualFold(tokenType, schemeBearer):
		return fmt.Errorf("the token is of type %q, and only Bearer and DPoP are supported", tokenType)
	case strings.ContainsFunc(g.AccessToken, unicode.IsControl):
		return errors.New("the token holds a control character, so it cannot stand in a header")
	case !g.IsBound && g.Settings.DPoP:
		t.config.OnWarning(g.Issuer + " ignored the DPoP proof, and issued a Bearer token, which is bound to no key")
	}
	return nil
}

// postToken returns the answer of g's token endpoint, which has an access token unless there is an error.
func (t *Transport) postToken(ctx context.Context, g grant, form url.Values) (answer, error) {
	if _, err := t.endpoint(g.TokenEndpoint); err != nil {
		return answer{}, err
	}
	// One limit for all tries, since other runs wait for the store's lock meanwhile.
	ctx, cancel := withRequestWait(ctx)
	defer cancel()
	for retries := 0; ; retries++ {
		nonce := t.nonces.of(g.TokenEndpoint)
		request, err := t.newTokenRequest(ctx, g, maps.Clone(form), nonce)
		if err != nil {
			return answer{}, err
		}
		response, err := t.send(request)
		if err != nil {
			return answer{}, err
		}
		got := parseAnswer(response)
		t.config.OnSecret(got.text("access_token"))
		t.config.OnSecret(got.text("refresh_token"))
		hasNewNonce := t.nonces.take(g.TokenEndpoint, nonce, response.header)
		switch {
		case got.text("error") == reasonNonce && g.DPoPKey != "" && hasNewNonce && retries < maxNonceRetries:
		case got.isRefusal():
			return answer{}, &Fault{Kind: got.refusal().kind(), Err: &refusedError{got.refusal()}}
		case got.text("access_token") == "":
			const format = "the token endpoint's answer has no access_token that is text; it has %s"
			return got, faultf(faultTokenShape, format, got.shape())
		default:
			return got, nil
		}
	}
}

// newTokenRequest adds the client's proof of itself, which must be new for each request.
func (t *Transport) newTokenRequest(
	ctx context.Context, g grant, form url.Values, nonce string,
) (*http.Request, error) {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	form.Set("client_id", g.Client.ID)
	switch g.Client.Method {
	case methodBasic:
		form.Del("client_id")
		credentials := url.QueryEscape(g.Client.ID) + ":" + url.QueryEscape(g.Client.Secret)
		encoded := base64.StdEncoding.EncodeToString([]byte(credentials))
		t.config.OnSecret(encoded)
		header.Set("Authorization", "Basic "+encoded)
	case methodPost:
		form.Set("client_secret", g.Client.Secret)
	case methodJWT:
		signed, err := signAssertion(t.config.ClientKey, g.Client.ID, g.audience())
		if err != nil {
			return nil, err
		}
		t.config.OnSecret(signed)
		form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		form.Set("client_assertion", signed)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.TokenEndpoint, strings.NewReader(encode(form)))
	if err != nil {
		return nil, err
	}
	request.Header = header
	if g.DPoPKey != "" {
		err = g.DPoPKey.sign(request, "", nonce)
	}
	return request, err
}

// encode leaves out the parameters that are empty.
func encode(form url.Values) string {
	maps.DeleteFunc(form, func(_ string, values []string) bool { return values[0] == "" })
	return form.Encode()
}
