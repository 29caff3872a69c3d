package config

import (
	"fmt"
	"strings"

	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/wordlist"
)

func (e *Entry) readRemote(server, address node, transport string) {
	e.URL, e.URLLine = strings.TrimSpace(e.scalar(address, address.name)), address.line
	c := e.client
	if c.has(refusesURL) {
		e.note(address.line, e.Client+" starts only commands, and refuses a URL here", "add it as a connector, or start it through mcp-remote")
	} else if transport == "" && c.has(refusesBareURL) {
		e.note(address.line, e.Client+` refuses a URL without a "type"`, fmt.Sprintf(`add "type": %q`, c.httpType()))
	}
	switch {
	case address.name == "httpUrl", transport == "" && c.has(bareURLIsHTTP):
		e.Transport = HTTP
	case transport == "" && c.has(bareURLIsSSE), transport == SSE:
		e.Transport = SSE
	default:
		e.Transport = HTTP
		e.Detect = transport == "" || c.has(httpFallsBack) || server.get("type").text == "remote"
		if path, _, _ := strings.Cut(e.URL, "?"); e.Detect && strings.HasSuffix(strings.TrimSuffix(path, "/"), "/sse") {
			e.Transport = SSE
		}
	}
	e.Headers, _ = e.settings(e.field(server, "headers", "http_headers"))
	e.noteVariables(e.URL, e.URLLine, inValue)
	for _, header := range e.Headers {
		e.noteVariables(header.Value, header.Line, inValue)
	}
	// Codex names variables in fields of their own. It leaves out such a header
	// if its variable is unset, as Launch does with an empty one.
	fromEnvironment, _ := e.settings(e.field(server, "env_http_headers"))
	for _, header := range fromEnvironment {
		e.Headers = append(e.Headers, Setting{header.Name, "${env:" + e.variableName(header.Value, header.Line) + ":-}", header.Line})
	}
	if token := e.textField(server, "bearer_token_env_var"); token.text != "" {
		e.Headers = append(e.Headers, Setting{"Authorization", "Bearer ${env:" + e.variableName(token.text, token.line) + "}", token.line})
	}
	e.HeadersHelper = server.get("headersHelper").isSet()
}

// httpType returns the client's word for Streamable HTTP.
func (c client) httpType() string {
	for word := range strings.FieldsSeq(c.types) {
		if transport, _ := transportOf(word); transport == HTTP {
			return word
		}
	}
	return HTTP
}

// variableName checks a field that names a variable, where people paste the secret itself.
func (e *Entry) variableName(name string, line int) string {
	if !wordlist.IsVariable(name) || secret.IsToken(name) {
		e.fail(line, "this field takes the name of a variable, not its value", "put the value in a variable, and name that")
		return secret.Mask
	}
	return name
}
