package connect

import (
	"context"
	"errors"
	"net/http"

	"mcpcall/session"
	"mcpcall/session/oauth"
	"mcpcall/session/transport"
)

// Login gets a token now, even if the server has not asked for one. The server
// must be at a URL.
func (c *Client) Login(ctx context.Context) error { return c.route.oauth.Login(ctx) }

// SentTokens returns the OAuth tokens that the server has been sent.
func (c *Client) SentTokens() []string {
	if c.route.oauth == nil {
		return nil
	}
	return c.route.oauth.Sent()
}

// HasAuthorization reports whether a remote server is sent an Authorization header, which wins over OAuth.
func (t Target) HasAuthorization() bool {
	return t.Header.Get("Authorization") != "" || t.Address().User != nil
}

// ExamineLogin meets a remote server without a token, and walks the steps of its login that
// need no browser and register nothing.
func (c *Connector) ExamineLogin(ctx context.Context, target Target, watch Watch) ([]oauth.Step, error) {
	target.IsAnonymous = true
	client, err := c.Open(ctx, target, watch)
	if err == nil {
		_, err = client.List(ctx, session.Tools)
		client.Close()
	}
	refused, _ := errors.AsType[*transport.ReplyError](err)
	isRefused := refused != nil && (refused.Status == http.StatusUnauthorized || refused.Status == http.StatusForbidden)
	if err != nil && !isRefused {
		return nil, err
	}
	if isRefused && originOf(refused.URL) != originOf(target.Address()) {
		return nil, err // a redirect has led there, and no token would follow it
	}
	way, err := c.httpRoute(target, c.newObserver(watch))
	if err != nil {
		return nil, err
	}
	defer way.base.CloseIdleConnections()
	return way.oauth.Examine(ctx, refused), context.Cause(ctx)
}
