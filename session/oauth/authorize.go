package oauth

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"golang.org/x/oauth2"
)

const callbackPath = "/callback"

// authorize gets g's tokens through the user's browser, and stores them.
func (t *Transport) authorize(ctx context.Context, found provider, g *grant) error {
	if _, err := t.endpoint(found.AuthorizationEndpoint); err != nil {
		return err
	}
	if !slices.Contains(found.ChallengeMethods, "S256") {
		return fmt.Errorf("%s does not offer PKCE with S256, without which a login is not safe", found.Issuer)
	}
	redirect, err := listen(cmp.Or(t.config.CallbackPort, g.Client.Port))
	if err != nil && t.config.CallbackPort == 0 {
		redirect, err = listen(0)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCallback, err)
	}
	defer redirect.listener.Close() //nolint:errcheck // nothing is lost if it fails
	g.Client, err = t.identify(ctx, found, g.Client, redirect)
	if err != nil {
		return err
	}
	scopes := g.Scopes
	// offline_access is never asked for alone, since it would replace the default scopes.
	if len(scopes) > 0 && slices.Contains(found.Scopes, "offline_access") {
		scopes = union(scopes, []string{"offline_access"})
	}
	config := oauth2.Config{
		ClientID:    g.Client.ID,
		RedirectURL: redirect.address(),
		Scopes:      scopes,
		Endpoint:    oauth2.Endpoint{AuthURL: found.AuthorizationEndpoint},
	}
	verifier := oauth2.GenerateVerifier()
	t.config.OnSecret(verifier)
	go redirect.serve(t.config.OnWarning)

	pkce := oauth2.S256ChallengeOption(verifier)
	resource := oauth2.SetAuthURLParam("resource", g.Resource)
	release := t.config.Browse(config.AuthCodeURL(redirect.state, pkce, resource), t.config.LoginWait)
	defer release()
	var reply url.Values
	select {
	case reply = <-redirect.replies:
	case <-time.After(t.config.LoginWait):
		return fmt.Errorf("the login was not finished within %s", t.config.LoginWait)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	t.config.OnSecret(reply.Get("code"))
	if err := checkReply(reply, found); err != nil {
		return err
	}
	return t.redeem(ctx, g, url.Values{
		"grant_type":    {"authorization_code"},
		"code":          {reply.Get("code")},
		"code_verifier": {verifier},
		"redirect_uri":  {redirect.address()},
	})
}

// checkReply looks at the issuer first: even an error from another one must
// not be believed, or shown.
func checkReply(reply url.Values, found provider) error {
	issuer := reply.Get("iss")
	switch {
	case reply.Has("iss") && issuer != found.Issuer:
		return fmt.Errorf("the login came back from %q, not from %q", issuer, found.Issuer)
	case !reply.Has("iss") && found.SendsIssuer:
		return fmt.Errorf("the login came back without the iss that %s promises", found.Issuer)
	case reply.Has("error"):
		return fmt.Errorf("the login was refused: %s %s", reply.Get("error"), reply.Get("error_description"))
	case reply.Get("code") == "":
		return errors.New("the login came back without a code")
	}
	return nil
}

// callback is where the browser returns to.
type callback struct {
	listener net.Listener
	port     int
	state    string
	replies  chan url.Values // takes the first that has the right state
}

func listen(port int) (*callback, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return nil, err
	}
	return &callback{
		listener: listener,
		port:     listener.Addr().(*net.TCPAddr).Port,
		state:    rand.Text(),
		replies:  make(chan url.Values, 1),
	}, nil
}

func (c *callback) address() string { return "http://127.0.0.1:" + strconv.Itoa(c.port) + callbackPath }

// serve answers until the listener closes. One GET is all it has to understand,
// which is not worth http.Server's size in the binary.
func (c *callback) serve(warn func(string)) {
	for {
		conn, err := c.listener.Accept()
		if err != nil {
			return
		}
		go c.handle(conn, warn)
	}
}

func (c *callback) handle(conn net.Conn, warn func(string)) {
	defer conn.Close() //nolint:errcheck // the page is only a courtesy
	_ = conn.SetDeadline(time.Now().Add(requestWait))
	request, err := http.ReadRequest(bufio.NewReader(io.LimitReader(conn, maxDocument)))
	if err != nil {
		return
	}
	reply := request.URL.Query()
	switch {
	case request.URL.Path != callbackPath:
		writePage(conn, http.StatusNotFound, "Not found.")
	case subtle.ConstantTimeCompare([]byte(reply.Get("state")), []byte(c.state)) != 1:
		// Any web page can send this, so it must not end the login.
		warn("ignored a login's return with the wrong state")
		writePage(conn, http.StatusBadRequest, "This is not the login that mcpcall is waiting for.")
	default:
		writePage(conn, http.StatusOK, "You can close this page. The terminal shows how the login went.")
		select {
		case c.replies <- reply:
		default:
		}
	}
}

func writePage(conn net.Conn, status int, text string) {
	const format = "HTTP/1.1 %d %s\r\n" +
		"Content-Type: text/plain; charset=utf-8\r\n" +
		"Content-Length: %d\r\n" +
		"Cache-Control: no-store\r\n" +
		"Connection: close\r\n" +
		"\r\n%s\n"
	fmt.Fprintf(conn, format, status, http.StatusText(status), len(text)+1, text)
}
