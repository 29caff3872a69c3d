package config

import (
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/variable"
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
	if e.Format().Expands&clients.SecretsSyntax != 0 {
		e.readRequestOptions(server)
	}
	if e.Format().RemoteExpands != 0 {
		e.readOwnVariables(server)
	}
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
		e.noteRefusal(e.URLLine, message, "add it as a connector, or start it through mcp-remote")
	case transport == "" && format.URLWithoutType == clients.RequiresType:
		fix := fmt.Sprintf(`add "type": %q`, typeFor(format, HTTP))
		e.noteRefusal(e.URLLine, e.Client+` refuses a URL without a "type"`, fix)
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

// readRequestOptions reads the headers as Continue spells them.
func (e *Entry) readRequestOptions(server node) {
	headers, _ := e.settings(server.get("requestOptions").get("headers"))
	e.Headers = append(e.Headers, headers...)
	if key := server.get("apiKey"); key.isSet() {
		isReplaced := func(header Setting) bool { return strings.EqualFold(header.Name, "Authorization") }
		bearer := Setting{Name: "Authorization", Value: "Bearer " + e.scalar(key, key.name), Line: key.line}
		e.Headers = append(slices.DeleteFunc(e.Headers, isReplaced), bearer)
	}
}

// readOwnVariables reads those with which goose fills in a remote entry.
func (e *Entry) readOwnVariables(server node) {
	format := *e.Format()
	format.Expands |= format.RemoteExpands
	e.format = &format
	e.Env, _ = e.settings(e.field(server, "envs", "env"))
	e.readForwarded(server)
	for _, setting := range append([]Setting{{Value: e.URL, Line: e.URLLine}}, e.Headers...) {
		for found := range variable.References(setting.Value) {
			isOwn := slices.Contains(slices.Concat(Names(e.Env), e.forwarded), found.Name)
			if !isOwn && found.Syntax.In(format.RemoteExpands) && !found.IsAccidental(setting.Value) {
				message := "goose leaves " + found.Name + " unexpanded, since the entry does not name it"
				e.note(setting.Line, message, "add it to env_keys")
			}
		}
	}
	if socket := server.get("socket"); socket.isSet() {
		e.Unsupported = e.Err == nil
		e.fail(socket.line, "mcpcall does not read its socket", "give --url 'unix:///PATH#/mcp' instead")
	}
}

// typeFor returns a client's word for a transport, or else for Streamable HTTP.
func typeFor(format *clients.Format, wanted string) string {
	for _, word := range format.Types {
		if transport, _ := transportOf(word); transport == wanted || transport == HTTP && wanted != Stdio {
			return word
		}
	}
	return wanted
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
