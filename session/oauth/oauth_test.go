package oauth

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestDiscoveryOrder(t *testing.T) {
	const root = "https://mcp.test/.well-known/oauth-protected-resource"
	const last = "https://id.test/tenant/.well-known/openid-configuration"
	w := newWeb()
	w.pages[resourceURL] = "<html>the front page</html>"
	w.pages[root] = resourceDocument("https://mcp.test", "https://id.test/tenant")
	w.pages[last] = providerDocument("https://id.test/tenant")
	wantError(t, w.call(t, serverURL, Config{Browse: w.browse}), "")
	w.wantAsked(t, serverURL, resourceURL, root,
		providerURL+"/tenant", "https://id.test/.well-known/openid-configuration/tenant", last,
		"https://id.test/register", tokenURL, serverURL+" good")
	if asked := w.browsed[0].Query(); asked.Get("resource") != "https://mcp.test" || asked.Has("scope") {
		t.Errorf("asked for %v", asked)
	}

	w.pages[last] = providerDocument("https://id.test/tenant/")
	wantError(t, w.call(t, serverURL, Config{Browse: w.browse}), "claims to be from")
}

func TestClientIsBoundToItsIssuer(t *testing.T) {
	w := newWeb()
	config := Config{Store: storeOf(t), Browse: w.browse, Fresh: true, ClientID: "app", ClientSecret: "secret"}
	wantError(t, w.call(t, serverURL, config), "")

	w.pages[providerURL+"/new"] = providerDocument("https://id.test/new")
	w.pages[resourceURL] = resourceDocument(serverURL, "https://id.test/new", "https://id.test")
	wantError(t, w.call(t, serverURL, config), "")
	w.pages[resourceURL] = resourceDocument(serverURL, "https://id.test/new")
	wantError(t, w.call(t, serverURL, config), "the client id belongs to https://id.test,")

	// Without --client-id, not even a wider login takes the old client along.
	w.pages[tokenURL] = `{"access_token":"poor"}`
	w.pages[resourceURL] = resourceDocument(serverURL, "https://id.test")
	wantError(t, w.call(t, serverURL, config), "HTTP 401")
	w.pages[tokenURL] = `{"access_token":"good"}`
	w.challenge = `Bearer error="insufficient_scope"`
	w.pages[resourceURL] = resourceDocument(serverURL, "https://id.test/new")
	wantError(t, w.call(t, serverURL, Config{Store: config.Store, Browse: w.browse}), "")
	if grants := grantsIn(t, config.Store); len(grants) != 1 || grants[0].Client.ID != "registered" {
		t.Errorf("stored %+v", grants)
	}
}

func expiredGrant() grant {
	return grant{
		Issuer:        "https://id.test",
		Resource:      serverURL,
		TokenEndpoint: tokenURL,
		AccessToken:   "old",
		RefreshToken:  "first",
		Expiry:        time.Unix(1, 0),
	}
}

func TestRefreshOutlivesItsRequest(t *testing.T) {
	w := newWeb()
	store := storeOf(t, expiredGrant())
	ctx, cancel := context.WithCancel(t.Context())
	w.before = func(*http.Request) { cancel() }
	_, err := send(ctx, New(mustParse(serverURL), w, Config{Store: store}), http.MethodPost, serverURL)
	wantError(t, err, "canceled")
	if grantsIn(t, store)[0].RefreshToken != "next" {
		t.Error("the new refresh token was lost")
	}
}

func TestStoreChangesDuringARun(t *testing.T) {
	held := expiredGrant()
	held.Expiry = time.Time{}
	theirs := held
	theirs.AccessToken = "revoked"
	for _, test := range []struct {
		now   []grant
		err   string
		asked []string
	}{
		{now: nil, err: "HTTP 401", asked: []string{serverURL + " old", serverURL}},
		{
			now:   []grant{theirs},
			asked: []string{serverURL + " old", serverURL + " revoked", tokenURL, serverURL + " good"},
		},
	} {
		w := newWeb()
		store := storeOf(t, held)
		w.before = func(*http.Request) {
			if len(w.asked) == 1 {
				wantError(t, store.update(t.Context(), func([]grant) []grant { return test.now }), "")
			}
		}
		wantError(t, w.call(t, serverURL, Config{Store: store}), test.err)
		w.wantAsked(t, test.asked...)
		if len(grantsIn(t, store)) != len(test.now) {
			t.Errorf("stored %+v", grantsIn(t, store))
		}
	}
}

func TestBodyThatCannotBeRepeated(t *testing.T) {
	w := newWeb()
	request := httptest.NewRequest(http.MethodPost, serverURL, io.MultiReader(strings.NewReader("{}")))
	response, err := New(mustParse(serverURL), w, Config{Browse: w.browse}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	wantError(t, response.Body.Close(), "")
	w.wantAsked(t, serverURL)
}

func TestLoginGivesUp(t *testing.T) {
	released := false
	idle := func(string, time.Duration) func() { return func() { released = true } }
	config := Config{Browse: idle, LoginWait: time.Millisecond}
	wantError(t, newWeb().call(t, serverURL, config), "the login was not finished within 1ms")
	if !released {
		t.Error("the wait for the server still stands still")
	}
}

func TestNoRefreshStartsAfterTheEnd(t *testing.T) {
	w := newWeb()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	store := storeOf(t, expiredGrant())
	_, err := send(ctx, New(mustParse(serverURL), w, Config{Store: store}), http.MethodPost, serverURL)
	wantError(t, err, "canceled")
	w.wantAsked(t)
}

func TestUselessAccessTokenKeepsItsRefreshToken(t *testing.T) {
	w := newWeb()
	w.pages[tokenURL] = `{"access_token":"good","token_type":"DPoP","refresh_token":"next"}`
	store := storeOf(t, expiredGrant())
	wantError(t, w.call(t, serverURL, Config{Store: store}), "no DPoP proof was sent")
	if kept := grantsIn(t, store)[0]; kept.RefreshToken != "next" || kept.AccessToken != "old" {
		t.Errorf("stored %+v", kept)
	}
}

func TestStoreNeverOutgrowsItsLimit(t *testing.T) {
	w := newWeb()
	huge := grant{Issuer: "other", Resource: "https://other.test", AccessToken: strings.Repeat("x", maxStore-1024)}
	wantError(t, w.call(t, serverURL, Config{Store: storeOf(t, expiredGrant(), huge)}), "too near the limit")
	w.wantAsked(t)
}
