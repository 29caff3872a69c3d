package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// scopeOffline asks for a refresh token.
const scopeOffline = "offline_access"

// authorize gets g's tokens through the user's browser, and stores them.
func (f *flow) authorize(ctx context.Context, found provider, g *grant) error {
	if err := f.checkAuthorization(found); err != nil {
		return err
	}
	scopes := g.Scopes
	// offline_access is never asked for alone, since it would replace the default scopes.
	if len(scopes) > 0 && slices.Contains(found.Scopes, scopeOffline) {
		scopes = union(scopes, []string{scopeOffline})
	}
	f.begin(stepRegistration)
	reusable := f.reusableClient(found, g.settings(), scopes)
	port := cmp.Or(f.config.CallbackPort, reusable.Port)
	if f.asked.needsScope() {
		port = cmp.Or(port, f.earlier.Client.Port) // it may be the one that is forwarded
	}
	redirect, err := listen(g.settings(), port)
	isFixed := f.config.CallbackPort != 0 || reusable.Port != 0 && found.RegistrationEndpoint == ""
	if err != nil && !isFixed {
		redirect, err = listen(g.settings(), 0)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCallback, err)
	}
	defer redirect.close()
	g.Client, err = f.identify(ctx, found, reusable, redirect, scopes)
	if err != nil {
		return err
	}
	f.current().Detail = "the client " + g.Client.ID

	f.begin(stepAuthorization)
	verifier := rand.Text() + rand.Text() // PKCE wants 43 characters or more
	f.config.OnSecret(verifier)
	query := url.Values{
		"response_type":         {"code"},
		"client_id":             {g.Client.ID},
		"redirect_uri":          {redirect.address()},
		"scope":                 {strings.Join(scopes, " ")},
		"resource":              {g.resourceParameter()},
		"state":                 {redirect.state},
		"code_challenge":        {digest(verifier)},
		"code_challenge_method": {"S256"},
	}
	// OpenID Connect ignores offline_access without this. A client that an administrator
	// has registered goes without, since its users may have no right to consent.
	if slices.Contains(scopes, scopeOffline) && (g.Client.IsSelfRegistered || g.Client.ID == f.config.ClientMetadataURL) {
		query.Set("prompt", "consent")
	}
	code, err := f.awaitCode(ctx, found, redirect, query)
	if err != nil {
		return err
	}
	f.current().Detail = "the browser returned to " + redirect.address()

	f.begin(stepToken)
	return f.redeem(ctx, g, url.Values{
		"grant_type":    {"authorization_code"},
		"code":          {code},
		"code_verifier": {verifier},
		"redirect_uri":  {redirect.address()},
	})
}

// checkAuthorization says whether the provider's metadata allows a safe login.
func (f *flow) checkAuthorization(found provider) error {
	if found.AuthorizationEndpoint == "" {
		return faultf(faultUnusable, "the metadata of %s names no authorization endpoint", found.Issuer)
	}
	if _, err := f.endpoint(found.AuthorizationEndpoint); err != nil {
		return err
	}
	isUnstated := len(found.ChallengeMethods) == 0
	switch {
	case isUnstated && !f.settings.AssumePKCE:
		const format = "the metadata of %s does not say whether it supports PKCE, without which a login is not safe"
		return f.stopAt(faultf(faultUnstatedPKCE, format, found.Issuer))
	case !isUnstated && !slices.Contains(found.ChallengeMethods, "S256"):
		const format = "%s does not offer PKCE with S256, without which a login is not safe"
		return f.stopAt(faultf(faultNoS256, format, found.Issuer))
	}
	return nil
}

// awaitCode sends the user to the authorization page. A provider that dislikes the redirect
// URI must not return to it, so a login that is left unfinished names that URI.
func (f *flow) awaitCode(ctx context.Context, found provider, redirect *callback, query url.Values) (string, error) {
	separator := "?"
	if strings.Contains(found.AuthorizationEndpoint, "?") {
		separator = "&"
	}
	redirect.serve(f.config.OnWarning)
	release := f.config.Browse(found.AuthorizationEndpoint+separator+encode(query), f.config.LoginWait)
	defer release()
	select {
	case reply := <-redirect.replies:
		f.config.OnSecret(reply.Get("code"))
		return reply.Get("code"), checkReply(reply, found)
	case <-time.After(f.config.LoginWait):
		const format = "the login was not finished within %s; its redirect URI was %s"
		return "", faultf(faultUnfinished, format, f.config.LoginWait, redirect.address())
	case <-ctx.Done():
		f.config.OnWarning("the login was not finished; its redirect URI was " + redirect.address())
		return "", context.Cause(ctx)
	}
}

// checkReply looks at the issuer first: even an error from another one must
// not be believed, or shown.
func checkReply(reply url.Values, found provider) error {
	issuer := reply.Get("iss")
	switch {
	case reply.Has("iss") && !fillsTemplate(issuer, found.stated):
		return fmt.Errorf("the login came back from %q, not from %q", issuer, found.stated)
	case !reply.Has("iss") && found.SendsIssuer:
		return fmt.Errorf("the login came back without the iss that %s promises", found.Issuer)
	case reply.Has("error"):
		refused := refusal{code: reply.Get("error"), description: reply.Get("error_description")}
		return faultf(refused.kind(), "the login was refused: %s", refused)
	case reply.Get("code") == "":
		return errors.New("the login came back without a code")
	}
	return nil
}

// fillsTemplate reports whether issuer is stated. One {placeholder} in the path of that
// stands for a segment, as in the issuer of a provider with many tenants.
func fillsTemplate(issuer, stated string) bool {
	before, rest, opens := strings.Cut(stated, "/{")
	_, after, closes := strings.Cut(rest, "}")
	if issuer == stated || !opens || !closes || strings.HasSuffix(before, "/") {
		return issuer == stated
	}
	tenant, hasStart := strings.CutPrefix(issuer, before+"/")
	tenant, hasEnd := strings.CutSuffix(tenant, after)
	return hasStart && hasEnd && tenant != "" && !strings.Contains(tenant, "/")
}
