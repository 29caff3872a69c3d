package connect

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session/transport"
)

// socketOrigin is what a server on a Unix socket is called in requests, as VS Code does it.
const socketOrigin = "http://localhost"

// parseSocketURL reads unix:///PATH#/REQUEST-PATH. socket is "" for any other URL.
func parseSocketURL(text string) (socket string, address *url.URL) {
	whole, err := url.Parse(text)
	if err != nil || whole.Scheme != "unix" || whole.Host != "" || whole.Path == "" {
		return "", nil
	}
	address, err = url.Parse(socketOrigin + "/" + strings.TrimPrefix(whole.EscapedFragment(), "/"))
	if err != nil {
		return "", nil
	}
	if whole.RawQuery != "" {
		address.RawQuery = whole.RawQuery
	}
	if hasDrive := len(whole.Path) > 2 && whole.Path[2] == ':'; hasDrive {
		return whole.Path[1:], address
	}
	return whole.Path, address
}

// Socket returns the path of the Unix socket on which a remote server listens, or "".
func (t Target) Socket() string {
	socket, _ := parseSocketURL(t.URL)
	return socket
}

// dialSocket makes base take socketOrigin to a socket, and nothing else.
func dialSocket(base *http.Transport, socket string) {
	base.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		var dialer net.Dialer
		if strings.EqualFold(address, "localhost:80") {
			return dialer.DialContext(ctx, "unix", socket)
		}
		return dialer.DialContext(ctx, network, address)
	}
}

// withSocketHints respells the advice for a server on a socket, which has no login and no http URL.
func (t Target) withSocketHints(err error) error {
	reply, isReply := errors.AsType[*transport.ReplyError](err)
	if t.Socket() == "" || !isReply {
		return err
	}
	explained := failure.Explain(err)
	start, _, _ := strings.Cut(secret.Shown.MaskText(t.URL), "#")
	switch reply.Status {
	case http.StatusUnauthorized:
		explained.Hints = []string{failure.HeaderHint}
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		explained.Hints = []string{"check the path after the #; most servers answer at " + start + "#/mcp"}
	default:
		return err
	}
	return explained
}
