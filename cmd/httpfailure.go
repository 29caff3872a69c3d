package cmd

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session/oauth"
	"mcpcall/session/transport"
)

const proxyLoginHint = "the proxy wants a credential; give it in HTTPS_PROXY or HTTP_PROXY, as http://USER:PASSWORD@HOST:PORT"

// explainConnect puts a network error into plain words.
func explainConnect(e *transport.ConnectError) failure {
	say := func(cause, hint string) failure {
		return failure{exit: exitBroken, kind: "connect", message: "cannot connect to " + e.Host + ": " + cause, hints: []string{hint}}
	}
	if operation, ok := errors.AsType[*net.OpError](e); ok && operation.Op == "proxyconnect" {
		return say("the proxy cannot be reached ("+operation.Err.Error()+")", "check HTTPS_PROXY and HTTP_PROXY, or name this host in NO_PROXY")
	}
	if e.Err.Error() == http.StatusText(http.StatusProxyAuthRequired) { // all that net/http keeps of a refused CONNECT
		return say("the proxy answered HTTP 407 "+e.Err.Error(), proxyLoginHint)
	}
	if lookup, ok := errors.AsType[*net.DNSError](e); ok {
		return say("DNS cannot resolve the name "+lookup.Name, "check its spelling, and your network or VPN")
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](e); ok {
		return say("its certificate is signed by an authority that this machine does not trust", "trust that authority with --ca-file FILE, or skip the check with --insecure")
	}
	if verification, ok := errors.AsType[*tls.CertificateVerificationError](e); ok {
		return say("its certificate is not valid ("+strings.TrimPrefix(verification.Err.Error(), "x509: ")+")", "check the host's name and this machine's clock; --insecure skips the check")
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](e); ok {
		return say("it does not speak TLS", "try http:// in place of https://")
	}
	if strings.Contains(e.Err.Error(), "refused") { // the error's number differs on Windows
		return say("connection refused", "nothing listens there; check that the server is running, and its port")
	}
	return say(e.Err.Error(), "check the URL, the network and any proxy")
}

// explainReply says what an HTTP response without an answer is likely to mean.
func explainReply(e *transport.ReplyError) failure {
	f := failure{exit: exitBroken, kind: "http", message: e.Error(), rpc: e.RPC}
	endpoint := e.URL.Scheme + "://" + e.URL.Host + "/mcp"
	pathHint := "check the URL's path; most servers answer at /mcp, as in " + endpoint + ", and old ones at /sse"
	if strings.TrimSuffix(e.URL.Path, "/") == "/mcp" {
		pathHint = "check the URL's host, port and path against the server's documentation; old servers answer at /sse"
	}
	hint := "--trace shows every request and reply"
	switch {
	case e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden:
		f.exit, f.kind = exitUnauthorized, "auth"
		for _, challenge := range e.Header.Values("WWW-Authenticate") {
			f.message += "\nit asks for: " + challenge
		}
		hint = `send a credential with -H "Authorization: Bearer TOKEN", or set MCPCALL_TOKEN`
		switch challenges := strings.ToLower(f.message); {
		case strings.Contains(challenges, "insufficient_scope"):
			hint = "the token lacks a scope; --login on this command asks for it, and it must be yours to grant"
		case e.Status == http.StatusForbidden:
			hint = "check that the credential is right for this server, and has the rights that it needs"
		case strings.Contains(challenges, "bearer") || e.Header.Get("WWW-Authenticate") == "":
			f.hints = []string{"log in with: mcpcall login --url " + render.ShellWords([]string{secret.MaskURL(e.URL.String())})}
			hint = "or " + hint + "; either wins over a login"
		}
	case e.Status == http.StatusProxyAuthRequired:
		hint = proxyLoginHint
	case e.Status == http.StatusBadRequest && e.URL.Scheme == "http" && strings.Contains(e.Body, " HTTPS "):
		hint = "try https:// in place of http://"
	case e.SessionExpired:
		hint = "the server forgets its sessions; behind a load balancer, each must stay with one instance"
	case e.Status/100 == 3:
		hint = "if that address is the MCP server, give it as the URL; if it is a login page, the server needs a credential"
	case e.Status == http.StatusTooManyRequests:
		if hint = "the server is limiting requests; try again later"; strings.ContainsAny(e.Header.Get("Retry-After"), "0123456789") {
			hint = fmt.Sprintf("the server says Retry-After: %s, which is past --wait; raise that, or try again later", e.Header.Get("Retry-After"))
		}
	case e.Status >= http.StatusInternalServerError:
		hint = "the server, or a gateway before it, is failing; its own log should say why"
	case e.Status == http.StatusNotFound, e.Status == http.StatusMethodNotAllowed, e.HTML:
		hint = pathHint
	}
	f.hints = append(f.hints, hint)
	return f
}

func explainAuth(e *oauth.Error) failure {
	f := failure{exit: exitUnauthorized, kind: "auth", message: e.Error(), hints: []string{"--trace shows each request of the flow"}}
	switch {
	case errors.Is(e, oauth.ErrNoMetadata):
		f.hints = []string{`the server may want a fixed credential instead: -H "Authorization: Bearer TOKEN", or MCPCALL_TOKEN`}
	case errors.Is(e, oauth.ErrNoClient):
		f.hints = []string{"register a client with it yourself, and give --client-id, with MCPCALL_CLIENT_SECRET if it has one"}
	case errors.Is(e, oauth.ErrNoKey):
		f.hints = []string{"give this command the --client-id and --client-key of that login"}
	case errors.Is(e, oauth.ErrCallback):
		f.hints = []string{"end the program that has that port, or choose another --callback-port; for several servers, add --jobs 1"}
	case errors.Is(e, oauth.ErrRenewal):
		f.hints = []string{"the login is kept, so try again later; if this lasts, mcpcall login replaces it"}
	}
	return f
}
