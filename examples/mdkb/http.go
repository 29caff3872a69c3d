package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"mcpcall/jsonrpc"
)

const codeHeaderMismatch = -32020

func httpAddress() string {
	host := cmp.Or(os.Getenv("MCP_HTTP_HOST"), "127.0.0.1")
	port := cmp.Or(os.Getenv("MCP_HTTP_PORT"), "8000")
	return net.JoinHostPort(host, port)
}

// listen serves Streamable HTTP until ctx ends, then lets running calls finish.
func (s server) listen(ctx context.Context, address string, log io.Writer) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; check MCP_HTTP_HOST and MCP_HTTP_PORT (0 picks a free port)", err)
	}
	fmt.Fprintf(log, "mdkb: listening on http://%s/mcp\n", listener.Addr())
	web := &http.Server{Handler: s, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_ = web.Shutdown(grace) // Close drops whoever is still there
	return web.Close()
}

func (s server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, reply := s.exchange(w, r)
	if reply != "" {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	fmt.Fprint(w, reply)
}

func (s server) exchange(w http.ResponseWriter, r *http.Request) (status int, reply string) {
	switch {
	case isForeign(r.Header.Get("Origin")):
		return http.StatusForbidden, refusal(jsonrpc.CodeInvalidRequest, "Origin not allowed")
	case r.URL.Path != "/mcp":
		return http.StatusNotFound, ""
	case r.Method != http.MethodPost: // there is no stream to open and no session to end
		w.Header().Set("Allow", http.MethodPost)
		return http.StatusMethodNotAllowed, ""
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		message := fmt.Sprintf("the body is larger than %d bytes", maxRequestBytes)
		return http.StatusRequestEntityTooLarge, refusal(jsonrpc.CodeInvalidRequest, message)
	}
	if err != nil {
		return http.StatusBadRequest, refusal(jsonrpc.CodeInvalidRequest, "the body did not arrive whole")
	}
	version := r.Header.Get("MCP-Protocol-Version")
	status = http.StatusOK
	reply, wellFormed := answerFrame(string(body), func(call request) jsonrpc.Message {
		call.modern = call.modern || version == modernRevision
		if err := checkHeaders(r.Header, call); err != nil {
			status = http.StatusBadRequest
			return jsonrpc.Message{ID: call.id, Error: err}
		}
		response := s.answer(call)
		// Only when modern: to a legacy client, 404 means that its session expired.
		if call.modern && response.Error != nil && response.Error.Code == jsonrpc.CodeMethodNotFound {
			status = http.StatusNotFound
		}
		return response
	})
	switch {
	case !wellFormed:
		return http.StatusBadRequest, reply
	case reply != "":
		return status, reply
	case version != "" && !slices.Contains(revisions, version):
		return http.StatusBadRequest, jsonrpc.Message{Error: unsupportedVersion(version)}.String()
	}
	return http.StatusAccepted, ""
}

// isForeign reports whether a page from another machine sent the request. The
// Host header is no guide, because DNS rebinding makes it match the origin.
func isForeign(origin string) bool {
	if origin == "" {
		return false
	}
	page, err := url.Parse(origin)
	if err != nil {
		return true
	}
	return page.Hostname() != "localhost" && !net.ParseIP(page.Hostname()).IsLoopback()
}

// checkHeaders refuses a request whose headers and body disagree, because a
// gateway may have let it through on the headers alone.
func checkHeaders(header http.Header, r request) *jsonrpc.Error {
	if !r.modern {
		version := header.Get("MCP-Protocol-Version")
		if version != "" && !slices.Contains(revisions, version) {
			return unsupportedVersion(version)
		}
		return nil
	}
	version := stringOf(r.meta.Get(metaVersion))
	if version == "" {
		return checkMeta(r)
	}
	// A mirror is a header that repeats a value of the body.
	type mirror struct{ name, want string }
	mirrors := []mirror{{"MCP-Protocol-Version", version}, {"Mcp-Method", r.method}}
	if r.method == "tools/call" {
		mirrors = append(mirrors, mirror{"Mcp-Name", stringOf(r.params.Get("name"))})
	}
	for _, m := range mirrors {
		sent := strings.Join(header.Values(m.name), ",") // a repeated header cannot match
		if m.name == "Mcp-Name" {
			sent = decodeHeader(sent)
		}
		if sent == "" || sent != m.want {
			const format = "Header mismatch: %s is %q, but the body says %q"
			message := fmt.Sprintf(format, m.name, label(sent), label(m.want))
			return &jsonrpc.Error{Code: codeHeaderMismatch, Message: message}
		}
	}
	return checkMeta(r)
}

// decodeHeader undoes the =?base64?...?= form. A malformed value gives "".
func decodeHeader(value string) string {
	encoded, opened := strings.CutPrefix(value, "=?base64?")
	encoded, closed := strings.CutSuffix(encoded, "?=")
	if opened && closed {
		if decoded, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			return string(decoded)
		}
		return ""
	}
	if strings.ContainsFunc(value, func(r rune) bool { return r > '~' }) {
		return ""
	}
	return value
}
