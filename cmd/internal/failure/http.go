package failure

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session/transport"
)

// HeaderHint is the advice for a server that wants a credential, and offers no login.
const HeaderHint = `send a credential with -H "Authorization: Bearer TOKEN", or set MCPCALL_TOKEN`

const certificateHint = "give a client certificate with --cert FILE, and its key with --key FILE"

const shownCertificateHint = "check that --cert has not expired, has its whole chain, " +
	"and is from an authority that the server trusts"

const proxyLoginHint = "the proxy wants a credential; " +
	"give it in HTTPS_PROXY or HTTP_PROXY, as http://USER:PASSWORD@HOST:PORT"

func explainConnect(e *transport.ConnectError) *Error {
	if operation, ok := errors.AsType[*net.OpError](e); ok && operation.Net == "unix" {
		cause := strings.TrimPrefix(operation.Err.Error(), "connect: ")
		message := "cannot connect to the socket " + operation.Addr.String() + ": " + cause
		return &Error{Exit: ExitBroken, Kind: Connect, Message: message, Hints: []string{socketHint(operation)}}
	}
	cause, hint := networkCause(e)
	return &Error{
		Exit:    ExitBroken,
		Kind:    Connect,
		Message: "cannot connect to " + e.Host + ": " + cause,
		Hints:   []string{hint},
	}
}

func socketHint(e *net.OpError) string {
	const maxPath = 103 // on macOS; other systems take a few bytes more
	switch {
	case errors.Is(e, fs.ErrPermission):
		return "check the permissions of the socket and of its folder"
	case len(e.Addr.String()) > maxPath:
		return "a socket's path may have only about 100 bytes; reach it through a shorter link"
	}
	return "check that the server is running, and listens at that path"
}

// RefusedCertificate is for a host that asked for a client certificate, and then ended the connection.
func RefusedCertificate(host string, wasShown bool, cause error) *Error {
	problem := "it asks for a client certificate, and got none"
	hint := certificateHint
	if wasShown {
		problem = "it ended the connection when it was shown the client certificate"
		hint = shownCertificateHint
	}
	if alert, ok := errors.AsType[*net.OpError](cause); !ok || alert.Op != "remote error" {
		hint = "it gave no reason, and may have failed for another; if not, " + hint
	}
	message := "cannot connect to " + host + ": " + problem + " (" + cause.Error() + ")"
	return &Error{Exit: ExitBroken, Kind: Connect, Message: message, Hints: []string{hint}}
}

// networkCause puts a network error into plain words.
func networkCause(e *transport.ConnectError) (cause, hint string) {
	if operation, ok := errors.AsType[*net.OpError](e); ok && operation.Op == "proxyconnect" {
		return "the proxy cannot be reached (" + operation.Err.Error() + ")",
			"check HTTPS_PROXY and HTTP_PROXY, or name this host in NO_PROXY"
	}
	// The status text is all that net/http keeps of a refused CONNECT.
	if e.Err.Error() == http.StatusText(http.StatusProxyAuthRequired) {
		return "the proxy answered HTTP 407 " + e.Err.Error(), proxyLoginHint
	}
	if lookup, ok := errors.AsType[*net.DNSError](e); ok {
		return "DNS cannot resolve the name " + lookup.Name, "check its spelling, and your network or VPN"
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](e); ok {
		return "its certificate is signed by an authority that this machine does not trust",
			"trust that authority with --ca-file FILE, or skip the check with --insecure"
	}
	if verification, ok := errors.AsType[*tls.CertificateVerificationError](e); ok {
		return "its certificate is not valid (" + strings.TrimPrefix(verification.Err.Error(), "x509: ") + ")",
			"check the host's name and this machine's clock; --insecure skips the check"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](e); ok {
		return "it does not speak TLS", "try http:// in place of https://"
	}
	// The text is matched because the error's number differs on Windows.
	if strings.Contains(e.Err.Error(), "refused") {
		return "connection refused", "nothing listens there; check that the server is running, and its port"
	}
	return e.Err.Error(), "check the URL, the network and any proxy"
}

// explainReply says what an HTTP response without an answer is likely to mean.
func explainReply(e *transport.ReplyError) *Error {
	if e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden {
		return explainUnauthorized(e)
	}
	return &Error{Exit: ExitBroken, Kind: HTTP, Message: e.Error(), RPC: e.RPC, Hints: []string{replyHint(e)}}
}

func explainUnauthorized(e *transport.ReplyError) *Error {
	explained := &Error{Exit: ExitUnauthorized, Kind: Auth, Message: e.Error(), RPC: e.RPC}
	for _, challenge := range e.Header.Values("WWW-Authenticate") {
		explained.Message += "\nit asks for: " + challenge
	}
	challenges := strings.ToLower(explained.Message)
	if hint := certificateHintFor(e); hint != "" {
		explained = explained.WithHint(hint)
	}
	switch {
	case len(explained.Hints) > 0 && e.Header.Get("WWW-Authenticate") == "":
		return explained
	case strings.Contains(challenges, "insufficient_scope"):
		return explained.WithHint(
			"the token lacks a scope; --login on this command asks for it, and it must be yours to grant",
			"if the server does not name it, log in again with --scope SCOPE")
	case e.Status == http.StatusForbidden:
		words := strings.FieldsFunc(strings.ToLower(e.Body), func(r rune) bool { return !unicode.IsLetter(r) })
		if slices.Contains(words, "origin") {
			explained = explained.WithHint("the server may refuse the Origin header; check what -H or a proxy sends")
		}
		return explained.WithHint(
			"check that the credential is right for this server, and has the rights that it needs")
	case strings.Contains(challenges, "bearer") || strings.Contains(challenges, "dpop") ||
		e.Header.Get("WWW-Authenticate") == "":
		address := render.ShellLine([]string{secret.Shown.MaskText(e.URL.String())})
		return explained.WithHint(
			"log in with: mcpcall login --url "+address,
			"or "+HeaderHint+"; either wins over a login")
	}
	return explained.WithHint(HeaderHint)
}

func replyHint(e *transport.ReplyError) string {
	retryAfter := e.Header.Get("Retry-After")
	switch {
	case e.Status == http.StatusProxyAuthRequired:
		return proxyLoginHint
	case e.Status == http.StatusBadRequest && e.URL.Scheme == "http" && strings.Contains(e.Body, " HTTPS "):
		return "try https:// in place of http://"
	case e.SessionExpired:
		return "the server forgets its sessions; behind a load balancer, each must stay with one instance"
	case e.Status/100 == 4 && certificateHintFor(e) != "":
		return certificateHintFor(e)
	case e.Status/100 == 3 && encryptedLocation(e) != "":
		return "the server may not know that a proxy before it speaks https; give the URL as " + encryptedLocation(e)
	case e.Status/100 == 3:
		return "if that address is the MCP server, give it as the URL; " +
			"if it is a login page, the server needs a credential"
	case e.Status == http.StatusTooManyRequests && strings.ContainsAny(retryAfter, "0123456789"):
		return "the server says Retry-After: " + retryAfter + ", which is past --wait; raise that, or try again later"
	case e.Status == http.StatusTooManyRequests:
		return "the server is limiting requests; try again later"
	case e.Status >= http.StatusInternalServerError:
		return "the server, or a gateway before it, is failing; its own log should say why"
	case e.Status == http.StatusNotFound, e.Status == http.StatusMethodNotAllowed, e.HTML:
		return pathHint(e.URL)
	}
	return "--trace shows every request and reply"
}

// certificateHintFor recognises a gateway that ends TLS, and refuses in HTTP. It returns "" for any other reply.
func certificateHintFor(e *transport.ReplyError) string {
	body := strings.ToLower(e.Body)
	switch {
	case strings.Contains(body, "ssl certificate error"): // nginx was shown one
		return shownCertificateHint
	case strings.Contains(body, "ssl certificate"), strings.Contains(body, "client cert"):
		return certificateHint
	}
	return ""
}

// encryptedLocation returns the https address that a redirect to http on the same host
// is likely to mean. It is "" for any other redirect, and for one that would lead back.
func encryptedLocation(e *transport.ReplyError) string {
	next, err := e.URL.Parse(e.Header.Get("Location"))
	if err != nil || e.URL.Scheme != "https" || next.Scheme != "http" || next.Path == e.URL.Path {
		return ""
	}
	meant := *e.URL
	meant.Path = next.Path
	meant.RawPath = next.RawPath
	switch {
	case strings.TrimSuffix(next.Path, "/") == strings.TrimSuffix(e.URL.Path, "/"): // whichever inner host it names
	case strings.EqualFold(next.Hostname(), e.URL.Hostname()):
		meant.RawQuery = next.RawQuery
	default:
		return ""
	}
	return render.ShellLine([]string{secret.Shown.MaskText(meant.String())})
}

func pathHint(address *url.URL) string {
	if strings.TrimSuffix(address.Path, "/") == "/mcp" {
		return "check the URL's host, port and path against the server's documentation; old servers answer at /sse"
	}
	usual := address.Scheme + "://" + address.Host + "/mcp"
	return "check the URL's path; most servers answer at /mcp, as in " + usual + ", and old ones at /sse"
}
