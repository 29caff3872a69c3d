package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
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
	// maxBlocks bounds a result's content, since a block takes far more memory than its shortest text.
	maxBlocks = 1_000_000
)

// Request sends any request, answers the server's questions on the way, and
// returns the result as the server wrote it. params is a JSON object, or "".
// A JSON-RPC error comes back as a *jsonrpc.Error.
func (s *Session) Request(ctx context.Context, method, params string) (gjson.Result, error) {
	object := jsonrpc.ParseObject(params)
	if params != "" && (object == nil || jsonrpc.Validate(params) != nil) {
		return gjson.Result{}, errors.New("params must be a JSON object")
	}
	return s.request(ctx, method, object)
}

// CallTool calls a tool with args, a JSON object, and returns its result, in
// which isError may be set. A call that may have run is never repeated.
func (s *Session) CallTool(ctx context.Context, name, args string) (gjson.Result, error) {
	if err := jsonrpc.Validate(args); err != nil {
		return gjson.Result{}, fmt.Errorf("the arguments are %w", err)
	}
	result, err := s.request(ctx, "tools/call", jsonrpc.Object{{Name: "name", Value: jsonrpc.Quote(name)}, {Name: "arguments", Value: args}})
	if err != nil {
		return result, err
	}
	if !result.IsObject() && result.Type != gjson.Null {
		return gjson.Result{}, fmt.Errorf("%w: the result of tools/call is not an object", errBadResult)
	}
	if !result.Get("content").IsArray() {
		s.fault(topic.NoContent, "the tool's result has no content array")
	}
	return result, nil
}

func (s *Session) request(ctx context.Context, method string, params jsonrpc.Object) (gjson.Result, error) {
	_, speech := s.current()
	s.listenFor(method)
	header, err := s.paramHeaders(ctx, method, params)
	if err != nil {
		return gjson.Result{}, err
	}
	sent := params
	for range maxInputRounds + 1 {
		result, err := s.deliver(ctx, method, sent, header)
		if err == nil && !speech.modern && doesWork(method) && asksForInput(result) {
			return gjson.Result{}, fmt.Errorf("%w: %s did not finish, and its result asks for input, which takes revision %s, not %s",
				errBadResult, method, CurrentRevision, speech.revision)
		}
		if err == nil && doesWork(method) && hasTooManyBlocks(result) {
			return gjson.Result{}, fmt.Errorf("the result of %s is past the limit of %d blocks", method, maxBlocks)
		}
		if err != nil || !speech.modern {
			return result, err
		}
		switch kind := result.Get("resultType").String(); kind {
		case "", "complete":
			return result, nil
		case "input_required":
			if sent, err = s.withInput(ctx, slices.Clone(params), result); err != nil {
				return gjson.Result{}, err
			}
		default:
			return gjson.Result{}, fmt.Errorf("%w: unknown resultType %q", errBadResult, kind)
		}
	}
	return gjson.Result{}, fmt.Errorf("the server still asks for input after %d rounds, which is the limit", maxInputRounds)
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
	return members.Get("resultType") == `"input_required"` || len(jsonrpc.ParseObject(members.Get("inputRequests"))) > 0
}

// listenFor makes way for a legacy server's questions, which may come outside
// the request's own stream.
func (s *Session) listenFor(method string) {
	if conn, speech := s.current(); !speech.modern && doesWork(method) {
		conn.Listen()
	}
}

// deliver is exchange with one more try after the refusals which prove that
// the request did not run, and which the client can mend.
func (s *Session) deliver(ctx context.Context, method string, params jsonrpc.Object, header http.Header) (gjson.Result, error) {
	_, speech := s.current()
	result, err := s.exchange(ctx, speech, method, params, header)
	if reply, ok := errors.AsType[*transport.ReplyError](err); ok && reply.SessionExpired {
		s.warn(topic.SessionExpired, "the server's session expired; opening a new one, without the old one's state")
		s.lastTools.Store(nil)
		if err := s.beginLegacy(ctx, s.initialize(ctx, speech.revision), s.server.Reason); err != nil {
			return gjson.Result{}, err
		}
		s.listenFor(method)
		_, speech = s.current()
		return s.exchange(ctx, speech, method, params, header)
	}
	if (outcome{err: err}).refusedWith(codeHeaderMismatch) {
		s.lastTools.Store(nil)
		if fresh, listErr := s.paramHeaders(ctx, method, params); listErr == nil && !maps.EqualFunc(fresh, header, slices.Equal) {
			return s.exchange(ctx, speech, method, params, fresh)
		}
	}
	return result, err
}

// Subscribe asks the server to send its notifications of change until the
// session closes: for its lists, and for the resources at uris.
func (s *Session) Subscribe(ctx context.Context, uris ...string) error {
	conn, speech := s.current()
	if !s.offers("resources.subscribe") {
		uris = nil
	}
	if !speech.modern {
		conn.Listen()
		for _, uri := range uris {
			if err := s.try(ctx, "resources/subscribe", jsonrpc.Object{{Name: "uri", Value: jsonrpc.Quote(uri)}}); err != nil {
				return err
			}
		}
		return nil
	}
	var filter jsonrpc.Object
	for _, list := range []string{"tools", "prompts", "resources"} {
		if s.offers(list + ".listChanged") {
			filter.Set(list+"ListChanged", "true")
		}
	}
	if len(uris) > 0 {
		filter.Set("resourceSubscriptions", jsonArray(uris, jsonrpc.Quote))
	}
	if filter != nil {
		s.listen(ctx, speech, filter)
	}
	return nil
}

// listen opens the modern era's long-lived request, and returns when the
// server has taken it up, so that what the next request changes is reported.
func (s *Session) listen(ctx context.Context, speech dialect, filter jsonrpc.Object) {
	conn, request := s.prepare(speech, "subscriptions/listen", jsonrpc.Object{{Name: "notifications", Value: filter.String()}}, nil)
	ctx, ready := context.WithTimeout(ctx, probeSilence)
	defer ready()
	s.subscribed.Store(&ready)
	s.background.Go(func() {
		defer ready()
		response, err := conn.RoundTrip(s.life, request)
		if s.life.Err() != nil {
			s.cancel(conn, speech, request.Message, errors.New("the client is leaving"))
		} else if err == nil && response.Error != nil {
			s.warn(topic.Refused(request.Method), "the server refused subscriptions/listen: "+response.Error.Error())
		}
	})
	<-ctx.Done()
}
