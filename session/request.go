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

// maxBlocks bounds a result's content blocks. Each takes far more memory
// than its text, so the limit on a message's size is not enough.
const maxBlocks = 1_000_000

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
// *jsonrpc.Error. A tools/call is followed as by Call, unless params has "task".
func (s *Session) Do(ctx context.Context, method, params string) (Result, error) {
	object, err := parseParams(params)
	switch {
	case err != nil:
		return Result{}, err
	case method == "tools/call":
		return s.callTool(ctx, object)
	}
	return s.request(ctx, method, object)
}

// Raw is Do that neither asks for a task nor follows one.
func (s *Session) Raw(ctx context.Context, method, params string) (Result, error) {
	object, err := parseParams(params)
	if err != nil {
		return Result{}, err
	}
	if method == "tools/call" {
		object = s.withoutTasks(object)
	}
	return s.request(ctx, method, object)
}

func parseParams(params string) (jsonrpc.Object, error) {
	object := jsonrpc.ParseObject(params)
	if params != "" && (object == nil || jsonrpc.Validate(params) != nil) {
		return nil, errors.New("params must be a JSON object")
	}
	return object, nil
}

func callParams(name, args string) (jsonrpc.Object, error) {
	if err := jsonrpc.Validate(args); err != nil {
		return nil, fmt.Errorf("the arguments are %w", err)
	}
	return jsonrpc.Object{{Name: "name", Value: jsonrpc.Quote(name)}, {Name: "arguments", Value: args}}, nil
}

// Call calls a tool with args, a JSON object, and returns its result, in
// which isError may be set. A call that may have run is never repeated. One that
// becomes a task is followed to its end, and cancelled if ctx ends first.
func (s *Session) Call(ctx context.Context, name, args string) (Result, error) {
	params, err := callParams(name, args)
	if err != nil {
		return Result{}, err
	}
	result, err := s.callTool(ctx, params)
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
// its result is complete or is a task.
func (s *Session) request(ctx context.Context, method string, params jsonrpc.Object) (Result, error) {
	_, v := s.current()
	s.listenFor(method)
	header, err := s.paramHeaders(ctx, method, params)
	if err != nil {
		return Result{}, err
	}
	next := call{method: method, params: params, header: header}
	rounds := inputRounds{method: method, wait: s.options.Wait}
	for {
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
		kind := result.Get("resultType").String()
		switch {
		case kind == "", kind == "complete", kind == "task" && method == "tools/call":
			return result, nil
		case kind == "input_required":
			if err := rounds.admit(result.Result); err != nil {
				return Result{}, err
			}
			next.params, err = s.withInput(ctx, slices.Clone(params), result.Result)
			if err != nil {
				return Result{}, err
			}
			sleep(ctx, rounds.pause)
		default:
			return Result{}, badResult("unknown resultType %q", kind)
		}
	}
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
	if conn, v := s.current(); !v.modern && (isInvocation(method) || method == "tasks/result") {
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
