package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

const (
	grantJWTBearer = "urn:ietf:params:oauth:grant-type:jwt-bearer"
	grantExchange  = "urn:ietf:params:oauth:grant-type:token-exchange"
	typeIDToken    = "urn:ietf:params:oauth:token-type:id_token"
	// typeAssertion is the grant that an identity provider makes for one server: an ID-JAG.
	typeAssertion = "urn:ietf:params:oauth:token-type:id-jag"
)

// requestUnattended gets g's tokens with no user. A refusal is final: no other grant is tried.
func (f *flow) requestUnattended(ctx context.Context, found provider, g *grant) error {
	g.Client = f.configuredClient(found)
	form := url.Values{"grant_type": {"client_credentials"}, "scope": {strings.Join(g.Scopes, " ")}}
	isExchange := f.config.Assertion != nil && f.config.IdentityProvider.Issuer != ""
	if isExchange {
		assertion, err := f.exchange(ctx, *g)
		if err != nil {
			return err
		}
		form = url.Values{"grant_type": {grantJWTBearer}, "assertion": {assertion}} // it holds the scopes
	}
	f.begin(stepToken)
	if f.config.Assertion != nil && !isExchange {
		assertion, err := f.assertion()
		if err != nil {
			return err
		}
		form.Set("grant_type", grantJWTBearer)
		form.Set("assertion", assertion)
	}
	return f.requestToken(ctx, g, form)
}

func (f *flow) assertion() (string, error) {
	signed, err := f.config.Assertion()
	f.config.OnSecret(signed)
	return signed, err
}

// exchange trades the user's ID token for an assertion that g's issuer takes.
func (f *flow) exchange(ctx context.Context, g grant) (assertion string, err error) {
	f.begin(stepExchange)
	company := f.config.IdentityProvider
	found, err := f.issuerMetadata(ctx, company.Issuer)
	if missing, ok := errors.AsType[*missingError](err); ok {
		return "", fmt.Errorf("the identity provider %s publishes no metadata (%s)", company.Issuer, missing.tried)
	}
	if err != nil {
		return "", err
	}
	if !statesIssuer(found, company.Issuer) {
		return "", fmt.Errorf("the metadata of %s claims to be from %q", company.Issuer, found.Issuer)
	}
	idToken, err := f.assertion()
	if err != nil {
		return "", err
	}
	there := grant{
		Issuer:        found.Issuer,
		TokenEndpoint: found.TokenEndpoint,
		Client:        found.clientWith(company.ClientID, company.ClientSecret),
	}
	answer, err := f.postToken(ctx, there, url.Values{
		"grant_type":           {grantExchange},
		"requested_token_type": {typeAssertion},
		"subject_token":        {idToken},
		"subject_token_type":   {typeIDToken},
		"audience":             {g.audience()},
		"resource":             {g.resourceParameter()},
		"scope":                {strings.Join(g.Scopes, " ")},
	})
	if err != nil {
		return "", err
	}
	// Any other token would be the user's own at the company, and not for this server to have.
	if issued := answer.text("issued_token_type"); issued != typeAssertion {
		return "", fmt.Errorf("%s issued a token of type %q, not %s", company.Issuer, issued, typeAssertion)
	}
	f.current().Detail = found.Issuer + " gave a grant for " + g.audience()
	return answer.text("access_token"), nil
}
