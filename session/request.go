package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
	"mcpcall/session/transport"
)

const (
	// maxInputRounds bounds how often a server may answer one request with questions.
	maxInputRounds = 20
	// maxBlocks bounds a result's content blocks. Each takes far more memory
	// than its text, so the limit on a message's size is not enough.
	maxBlocks = 1_000_000
)

// Result is a result in two forms. The embedded one is for reading: in it, a
// repeated key has only its last value.
type Result struct {
	gjson.Result
	Original string // the server's own bytes; the same text as Raw unless a key is repeated
}

// Request is Do for a caller that only reads the result.
func (s *Session) Request(ctx context.Context, method, params string) (gjson.Result, error) {
	result, err := s.Do(ctx, method, params)
	return result.Result, err
}

// CallTool is Call for a caller that only reads the result.
func (s *Session) CallTool(ctx context.Context, name, args string) (gjson.Result, error) {
	result, err := s.Call(ctx, name, args)
	return result.Result, err
}

// Do sends any request, answers the server's questions on the way, and returns
// the result. params is a JSON object, or "". A JSON-RPC error comes back as a
// *jsonrpc.Error.
func (s *Session) Do(ctx context.Context, method, params string) (Result, error) {
	object := jsonrpc.ParseObject(params)
	if params != "" && (object == nil || jsonrpc.Validate(params) != nil) {
		return Result{}, errors.New("params must be a JSON object")
	}
	return s.request(ctx, method, object)
}

// Call calls a tool with args, a JSON object, and returns its result, in
// which isError may be set. A call that may have run is never repeated.
func (s *Session) Call(ctx context.Context, name, args string) (Result, error) {
	if err := jsonrpc.Validate(args); err != nil {
		return Result{}, fmt.Errorf("the arguments are %w", err)
	}
	params := jsonrpc.Object{
		{Name: "name", Value: jsonrpc.Quote(name)},
		{Name: "arguments", Value: args},
	}
	result, err := s.request(ctx, "tools/call", params)
	if err != nil {
		return result, err
	}
	if !result.IsObject() && result.Type != gjson.Null {
		return Result{}, badResult("the result of tools/call is not an object")
	}
	if !result.Get("content").IsArray() {
		s.fault(topic.NoContent, "the tool's result has no content array")
	}
	return result, nil
}

// request repeats a request with the answers to the server's questions, until
// its result is complete.
func (s *Session) request(ctx context.Context, method string, params jsonrpc.Object) (Result, error) {
	_, v := s.current()
	s.listenFor(method)
	header, err := s.paramHeaders(ctx, method, params)
	if err != nil {
		return Result{}, err
	}
	next := call{method: method, params: params, header: header}
	for range maxInputRounds + 1 {
		result, err := s.exchangeWithRetry(ctx, next)
		if err == nil && isInvocation(method) {
			err = checkInvocationResult(v, method, result.Result)
		}
		if err != nil {
			return Result{}, err
		}
		if !v.modern {
			return result, nil
		}
		switch kind := result.Get("resultType").String(); kind {
		case "", "complete":
			return result, nil
		case "input_required":
			next.params, err = s.withInput(ctx, slices.Clone(params), result.Result)
			if err != nil {
				return Result{}, err
			}
		default:
			return Result{}, badResult("unknown resultType %q", kind)
		}
	}
	const format = "the server still asks for input after %d rounds, which is the limit"
	return Result{}, fmt.Errorf(format, maxInputRounds)
}

func checkInvocationResult(v version, method string, result gjson.Result) error {
	if !v.modern && asksForInput(result) {
		const format = "%s did not finish, and its result asks for input, which takes revision %s, not %s"
		return badResult(format, method, CurrentRevision, v.revision)
	}
	if hasTooManyBlocks(result) {
		return fmt.Errorf("the result of %s is past the limit of %d blocks", method, maxBlocks)
	}
	return nil
}

func hasTooManyBlocks(result gjson.Result) bool {
	if strings.Count(result.Raw, ",") < maxBlocks { // far quicker than parsing
		return false
	}
	return slices.ContainsFunc([]string{"content", "contents", "messages"}, func(list string) bool {
		return result.Get(list+".#").Int() > maxBlocks
	})
}

// asksForInput spots an input round in the legacy era, where it would pass for
// an empty success. The Go SDK sends them there without their resultType.
func asksForInput(result gjson.Result) bool {
	members := jsonrpc.ParseObject(result.Raw)
	if members.Get("resultType") == `"input_required"` {
		return true
	}
	return len(jsonrpc.ParseObject(members.Get("inputRequests"))) > 0
}

// listenFor opens the stream for a legacy server's own requests, which may
// arrive outside the response to ours.
func (s *Session) listenFor(method string) {
	if conn, v := s.current(); !v.modern && isInvocation(method) {
		conn.Listen()
	}
}

// exchangeWithRetry is exchange with one retry after an expired session or stale
// Mcp-Param-* headers. Both errors prove that the request did not run.
func (s *Session) exchangeWithRetry(ctx context.Context, c call) (Result, error) {
	_, v := s.current()
	result, err := s.exchange(ctx, v, c)
	if reply, ok := errors.AsType[*transport.ReplyError](err); ok && reply.SessionExpired {
		if err := s.reinitialize(ctx, v.revision); err != nil {
			return Result{}, err
		}
		s.listenFor(c.method)
		_, v = s.current()
		return s.exchange(ctx, v, c)
	}
	if hasCode(err, codeHeaderMismatch) {
		s.cachedTools.Store(nil)
		fresh, listErr := s.paramHeaders(ctx, c.method, c.params)
		if listErr == nil && !maps.EqualFunc(fresh, c.header, slices.Equal) {
			c.header = fresh
			return s.exchange(ctx, v, c)
		}
	}
	return result, err
}

// reinitialize replaces an HTTP session that has expired.
func (s *Session) reinitialize(ctx context.Context, revision string) error {
	const message = "the server's session expired; opening a new one, without the old one's state"
	s.warn(topic.SessionExpired, message)
	s.cachedTools.Store(nil)
	return s.beginLegacy(ctx, s.initialize(ctx, revision), s.server.Reason)
}
