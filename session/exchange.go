package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
	"mcpcall/session/transport"
)

const (
	metaPrefix = "io.modelcontextprotocol/"
	// cancelGrace bounds the attempt to tell a server that we gave up.
	cancelGrace = time.Second
)

var errBadResult = errors.New("the server broke the protocol")

// badResult returns errBadResult with an explanation.
func badResult(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errBadResult, fmt.Sprintf(format, args...))
}

// call is a request before it gets its id and what its protocol version adds.
type call struct {
	method string
	params jsonrpc.Object
	header http.Header // the Mcp-Param-* headers, if any
}

// exchange sends one request and waits for its answer. A JSON-RPC error comes
// back as a *jsonrpc.Error.
func (s *Session) exchange(ctx context.Context, v version, c call) (Result, error) {
	conn, request := s.prepare(v, c)
	if ctx.Err() != nil { // what was never sent must not be cancelled
		return Result{}, explainTimeout(context.Cause(ctx), c.method, conn)
	}
	ctx, stop := s.clock.start(ctx, c.method)
	defer stop()
	response, err := conn.RoundTrip(ctx, request)
	switch {
	case err != nil:
		if ctx.Err() != nil {
			sendCancellation(conn, v, request.Message, err)
		}
		return Result{}, explainTimeout(err, c.method, conn)
	case response.Error != nil:
		return Result{}, response.Error
	case response.Result == "":
		return Result{}, badResult("its answer to %s has neither result nor error", c.method)
	}
	return Result{gjson.Parse(response.Result), response.OriginalResult()}, nil
}

// prepare gives a call its id, and the _meta and headers that its version requires.
func (s *Session) prepare(v version, c call) (transport.Conn, transport.Request) {
	conn, _ := s.current()
	id := s.nextID(conn)
	params := c.params
	meta := jsonrpc.ParseObject(params.Get("_meta"))
	setDefault := func(name, value string) { // what the caller wrote wins
		if meta.Get(name) == "" {
			meta.Set(name, value)
		}
	}
	if isInvocation(c.method) {
		setDefault("progressToken", id)
	}
	if v.modern {
		setDefault(metaPrefix+"protocolVersion", jsonrpc.Quote(v.revision))
		setDefault(metaPrefix+"clientInfo", s.clientInfo())
		setDefault(metaPrefix+"clientCapabilities", s.capabilitiesFor(c.method).String())
		if s.options.Logs {
			setDefault(metaPrefix+"logLevel", `"debug"`)
		}
	}
	if len(meta) > 0 {
		params = append(make(jsonrpc.Object, 0, len(params)+1), params...) // the caller keeps its own
		params.Set("_meta", meta.String())
	}
	message := jsonrpc.Message{ID: id, Method: c.method}
	if params != nil {
		message.Params = params.String()
	}
	return conn, v.withHeaders(conn, message, c.header)
}

// isInvocation reports whether a method uses a tool, resource or prompt. Only
// those may report progress or ask for input.
func isInvocation(method string) bool {
	return method == "tools/call" || method == "resources/read" || method == "prompts/get"
}

func (s *Session) notify(ctx context.Context, method string) error {
	conn, v := s.current()
	ctx, stop := s.clock.start(ctx, method)
	defer stop()
	err := conn.Send(ctx, v.withHeaders(conn, jsonrpc.Message{Method: method}, nil))
	return explainTimeout(err, method, conn)
}

// sendCancellation tells the server to stop working on request.
func sendCancellation(conn transport.Conn, v version, request jsonrpc.Message, cause error) {
	switch {
	case request.Method == "initialize":
		return // the specification forbids cancelling it
	case request.Method == "server/discover":
		return // the server's version is not known yet
	case v.modern && conn.Kind() == transport.HTTP:
		return // closing the stream has cancelled it
	}
	ctx, stop := context.WithTimeout(context.Background(), cancelGrace)
	defer stop()
	params := jsonrpc.Object{
		{Name: "requestId", Value: request.ID},
		{Name: "reason", Value: jsonrpc.Quote(cause.Error())},
	}
	notice := jsonrpc.Message{Method: "notifications/cancelled", Params: params.String()}
	_ = conn.Send(ctx, v.withHeaders(conn, notice, nil)) // the request has failed either way
}

// requestOptional makes a request whose refusal is only a warning.
func (s *Session) requestOptional(ctx context.Context, method string, params jsonrpc.Object) error {
	_, v := s.current()
	_, err := s.exchange(ctx, v, call{method: method, params: params})
	if isReply(err) {
		s.warn(topic.Refused(method), fmt.Sprintf("the server refused %s: %v", method, err))
		return nil
	}
	return err
}
