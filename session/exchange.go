package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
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

// exchange sends one request and waits for its answer. A JSON-RPC error comes
// back as a *jsonrpc.Error.
func (s *Session) exchange(ctx context.Context, speech dialect, method string, params jsonrpc.Object, header http.Header) (gjson.Result, error) {
	conn, request := s.prepare(speech, method, params, header)
	if ctx.Err() != nil { // what was never sent must not be cancelled
		return gjson.Result{}, explainTimeout(context.Cause(ctx), method, conn)
	}
	ctx, stop := s.clock.start(ctx, method)
	defer stop()
	response, err := conn.RoundTrip(ctx, request)
	switch {
	case err != nil:
		if ctx.Err() != nil {
			s.cancel(conn, speech, request.Message, err)
		}
		return gjson.Result{}, explainTimeout(err, method, conn)
	case response.Error != nil:
		return gjson.Result{}, response.Error
	case response.Result == "":
		return gjson.Result{}, fmt.Errorf("%w: its answer to %s has neither result nor error", errBadResult, method)
	}
	return gjson.Parse(response.Result), nil
}

// prepare gives a request its id, and what its revision wants in _meta and headers.
func (s *Session) prepare(speech dialect, method string, params jsonrpc.Object, header http.Header) (transport.Conn, transport.Request) {
	s.mu.Lock()
	s.lastID++
	conn, id := s.conn, strconv.Itoa(s.lastID)
	s.mu.Unlock()

	meta := jsonrpc.ParseObject(params.Get("_meta"))
	offer := func(name, value string) { // what the caller wrote wins
		if meta.Get(name) == "" {
			meta.Set(name, value)
		}
	}
	if doesWork(method) {
		offer("progressToken", id)
	}
	if speech.modern {
		offer(metaPrefix+"protocolVersion", jsonrpc.Quote(speech.revision))
		offer(metaPrefix+"clientInfo", s.clientInfo())
		offer(metaPrefix+"clientCapabilities", s.options.Input.capabilities())
		if s.options.Logs {
			offer(metaPrefix+"logLevel", `"debug"`)
		}
	}
	message := jsonrpc.Message{ID: id, Method: method}
	if len(meta) > 0 {
		params = append(make(jsonrpc.Object, 0, len(params)+1), params...)
		params.Set("_meta", meta.String())
	}
	if params != nil {
		message.Params = params.String()
	}
	return conn, dress(conn, speech, message, header)
}

// doesWork reports whether a method may take long, or need input on the way.
func doesWork(method string) bool {
	return method == "tools/call" || method == "resources/read" || method == "prompts/get"
}

func (s *Session) notify(ctx context.Context, method, params string) error {
	conn, speech := s.current()
	ctx, stop := s.clock.start(ctx, method)
	defer stop()
	err := conn.Send(ctx, dress(conn, speech, jsonrpc.Message{Method: method, Params: params}, nil))
	return explainTimeout(err, method, conn)
}

// cancel tells the server to stop working on request.
func (s *Session) cancel(conn transport.Conn, speech dialect, request jsonrpc.Message, cause error) {
	// initialize must not be cancelled, and the probe's server may not know how.
	// On modern HTTP, closing the stream was the message.
	if request.Method == "initialize" || request.Method == "server/discover" || speech.modern && conn.Kind() == transport.HTTP {
		return
	}
	ctx, stop := context.WithTimeout(context.Background(), cancelGrace)
	defer stop()
	params := jsonrpc.Object{{Name: "requestId", Value: request.ID}, {Name: "reason", Value: jsonrpc.Quote(cause.Error())}}
	notice := jsonrpc.Message{Method: "notifications/cancelled", Params: params.String()}
	_ = conn.Send(ctx, dress(conn, speech, notice, nil)) // the request has failed either way
}

// try makes a request that the session can do without.
func (s *Session) try(ctx context.Context, method string, params jsonrpc.Object) error {
	_, speech := s.current()
	_, err := s.exchange(ctx, speech, method, params, nil)
	if isReply(err) {
		s.warn(topic.Refused(method), fmt.Sprintf("the server refused %s: %v", method, err))
		return nil
	}
	return err
}
