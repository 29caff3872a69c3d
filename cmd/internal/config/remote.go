package config

import (
	"fmt"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/wordlist"
)

// readRemote reads an entry that has a URL, and names the members that it used.
// transport is what its type names, or "".
func (e *Entry) readRemote(server, address node, transport string) (used []string) {
	e.URL = strings.TrimSpace(e.scalar(address, address.name))
	e.URLLine = address.line
	e.noteRefusedURL(transport)
	e.chooseTransport(server, address, transport)
	headers := e.field(server, "headers", "http_headers")
	e.Headers, _ = e.settings(headers)
	e.noteVariables(e.URL, e.URLLine, inValue)
	for _, header := range e.Headers {
		e.noteVariables(header.Value, header.Line, inValue)
	}
	e.readHeadersFromVariables(server)
	e.readOAuth(server)
	e.HeadersHelper = server.get("headersHelper").isSet()
	return []string{address.name, headers.name, "env_http_headers", "bearer_token_env_var"}
}

func (e *Entry) noteRefusedURL(transport string) {
	format := e.Format()
	switch {
	case format.RefusesURL:
		message := e.Client + " starts only commands, and refuses a URL here"
		e.note(e.URLLine, message, "add it as a connector, or start it through mcp-remote")
	case transport == "" && format.URLWithoutType == clients.RequiresType:
		fix := fmt.Sprintf(`add "type": %q`, httpType(format))
		e.note(e.URLLine, e.Client+` refuses a URL without a "type"`, fix)
	}
}

func (e *Entry) chooseTransport(server, address node, transport string) {
	format := e.Format()
	hasNoType := transport == ""
	switch {
	case address.name == "httpUrl", hasNoType && format.URLWithoutType == clients.AssumesHTTP:
		e.Transport = HTTP
	case transport == SSE, hasNoType && format.URLWithoutType == clients.AssumesSSE:
		e.Transport = SSE
	default:
		e.Transport = HTTP
		e.Detect = hasNoType || format.FallsBackToSSE || server.get("type").text == "remote"
		if e.Detect && LooksLikeSSE(e.URL) {
			e.Transport = SSE
		}
	}
}

// LooksLikeSSE reports whether a URL's path ends in /sse, as most HTTP+SSE endpoints do.
func LooksLikeSSE(url string) bool {
	path, _, _ := strings.Cut(url, "?")
	return strings.HasSuffix(strings.TrimSuffix(path, "/"), "/sse")
}

// readHeadersFromVariables reads the fields in which Codex names the variable that
// holds a header's value.
func (e *Entry) readHeadersFromVariables(server node) {
	headers, _ := e.settings(e.field(server, "env_http_headers"))
	for _, header := range headers {
		// Codex leaves the header out if its variable is unset, as Launch does an empty one.
		header.Value = "${env:" + e.variableName(header.Value, header.Line) + ":-}"
		e.Headers = append(e.Headers, header)
	}
	if token := e.textField(server, "bearer_token_env_var"); token.text != "" {
		value := "Bearer ${env:" + e.variableName(token.text, token.line) + "}"
		e.Headers = append(e.Headers, Setting{Name: "Authorization", Value: value, Line: token.line})
	}
}

// httpType returns a client's word for Streamable HTTP.
func httpType(format *clients.Format) string {
	for _, word := range format.Types {
		if transport, _ := transportOf(word); transport == HTTP {
			return word
		}
	}
	return HTTP
}

// variableName checks a field that names a variable, where people paste the secret itself.
func (e *Entry) variableName(name string, line int) string {
	if !wordlist.IsVariable(name) || secret.IsToken(name) {
		const cause = "this field takes the name of a variable, not its value"
		e.fail(line, cause, "put the value in a variable, and name that")
		return secret.Mask
	}
	return name
}
