package oauth_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"

	"mcpcall/session"
	"mcpcall/session/oauth"
	"mcpcall/session/sessiontest"
	"mcpcall/session/transport"
)

// Reach a protected server as a client of one's own. For a user's login, set
// Browse and Store in place of ClientCredentials.
func Example() {
	hosted := protectedServer()
	defer hosted.Close()
	address, err := url.Parse(hosted.URL + "/mcp")
	if err != nil {
		fmt.Println(err)
		return
	}

	tokens := oauth.New(address, http.DefaultTransport, oauth.Config{
		ClientCredentials: true,
		ClientID:          "ci",
		ClientSecret:      "fake-secret",
	})
	defer tokens.Wait()
	endpoint := transport.Endpoint{URL: address.String(), RoundTripper: tokens}
	server, err := session.Open(context.Background(), endpoint.Dial, session.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer server.Close()
	fmt.Println("connected to", server.Server().Name)
	// Output:
	// issued a token to ci
	// connected to mock
}

// protectedServer is an MCP server that is its own authorization server.
func protectedServer() *httptest.Server {
	mock, err := sessiontest.NewHandler("")
	if err != nil {
		log.Fatal(err)
	}
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		client, secret, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/.well-known/oauth-authorization-server":
			fmt.Fprintf(w, `{"issuer":"http://%s","token_endpoint":"http://%[1]s/token"}`, r.Host)
		case r.URL.Path == "/token" && secret == "fake-secret":
			fmt.Println("issued a token to", client)
			fmt.Fprint(w, `{"access_token":"fake-token","token_type":"Bearer"}`)
		case r.Header.Get("Authorization") == "Bearer fake-token":
			mock.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
}
