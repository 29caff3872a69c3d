package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
)

// maxQuestions bounds one input round.
const maxQuestions = 100

// Input answers a server's questions, in both eras. Only what is set here is
// declared to the server as a capability.
type Input struct {
	// Elicit gets the params of elicitation/create, and returns its result as
	// JSON. The wait for the server stands still meanwhile.
	Elicit func(ctx context.Context, params gjson.Result) (string, error)
	Roots  []Root // an empty list is declared too, unless it is nil
	// SampleReply is the answer to every sampling request.
	SampleReply *string
	// OnUnsupported is called when a server's request is refused because its field
	// above is not set. The client's own request goes on, and may fail without saying why.
	OnUnsupported func(method string)
}

// Root is a folder that the server may work in.
type Root struct {
	URI, Name string
}

func (r Root) json() string {
	return `{"uri":` + jsonrpc.Quote(r.URI) + `,"name":` + jsonrpc.Quote(r.Name) + "}"
}

// UnsupportedInputError reports a question that Input has no answer for.
type UnsupportedInputError struct {
	Method  string
	Feature string // where the method was offered, the part of it that was not
}

func (e *UnsupportedInputError) Error() string {
	asked := strings.TrimSpace(e.Method + " " + e.Feature)
	return fmt.Sprintf("the server asks for %s, which was not offered to it", asked)
}

func (s *Session) capabilities() jsonrpc.Object {
	in := s.options.Input
	declared := jsonrpc.ParseObject(s.options.Identity.Capabilities)
	declare := func(name, value string) {
		if declared.Get(name) == "" {
			declared.Set(name, value)
		}
	}
	if in.Elicit != nil {
		declare("elicitation", `{"form":{},"url":{}}`)
	}
	if in.Roots != nil {
		declare("roots", "{}")
	}
	if in.SampleReply != nil {
		declare("sampling", "{}")
	}
	for _, name := range s.options.Extensions {
		declareExtension(&declared, name)
	}
	return declared
}

func declareExtension(capabilities *jsonrpc.Object, name string) {
	extensions := jsonrpc.ParseObject(capabilities.Get("extensions"))
	extensions.Set(name, "{}")
	capabilities.Set("extensions", extensions.String())
}

// answer returns the result for a server's request, in either era.
func (s *Session) answer(ctx context.Context, method string, params gjson.Result) (string, error) {
	in := s.options.Input
	switch {
	case method == "ping":
		return "{}", nil
	case method == "elicitation/create" && in.Elicit != nil:
		if mode := params.Get("mode").Str; mode != "" && mode != "form" && mode != "url" {
			return "", &UnsupportedInputError{method, "in mode " + mode}
		}
		release := s.clock.hold()
		defer release()
		return in.Elicit(ctx, params)
	case method == "roots/list" && in.Roots != nil:
		return `{"roots":` + jsonArray(in.Roots, Root.json) + "}", nil
	case method == "sampling/createMessage" && in.SampleReply != nil:
		if params.Get("tools").Type != gjson.Null || params.Get("toolChoice").Type != gjson.Null {
			return "", &UnsupportedInputError{method, "with tools"}
		}
		return `{"role":"assistant","content":{"type":"text","text":` + jsonrpc.Quote(*in.SampleReply) +
			`},"model":"mcpcall-fixed-reply","stopReason":"endTurn"}`, nil
	}
	return "", &UnsupportedInputError{Method: method}
}

// serve answers a request from the server, as legacy servers send them. It
// answers in the background, so that reading goes on while a person thinks.
func (s *Session) serve(request jsonrpc.Message, dialed <-chan struct{}) {
	if _, v := s.current(); v.modern {
		// It is answered all the same, or the server would wait for ever.
		const format = "the server sends requests of its own; in %s it must ask through an input_required result"
		s.fault(topic.ServerRequest, fmt.Sprintf(format, CurrentRevision))
	}
	select {
	case s.answering <- struct{}{}:
	case <-s.life.Done():
		return
	}
	go func() {
		defer func() { <-s.answering }()
		<-dialed
		params := gjson.Parse(request.Params)
		result, err := s.answer(s.life, request.Method, params)
		response := jsonrpc.Message{ID: request.ID, Result: withRelatedTask(result, params)}
		if err != nil {
			response.Error = s.refuse(err)
		}
		if conn, v := s.current(); conn != nil {
			// If this fails, so does the request that is waiting on it.
			_ = conn.Send(s.life, v.withHeaders(conn, response, nil))
		}
	}()
}

// refuse returns the JSON-RPC error for a server's request that has no result.
func (s *Session) refuse(cause error) *jsonrpc.Error {
	unsupported, ok := errors.AsType[*UnsupportedInputError](cause)
	switch {
	case !ok:
		return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: cause.Error()}
	case unsupported.Feature != "":
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: cause.Error()}
	case s.options.Input.OnUnsupported != nil:
		s.options.Input.OnUnsupported(unsupported.Method)
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Method not found"}
}

// withInput adds to params the answers that an input_required result asks for.
func (s *Session) withInput(ctx context.Context, params jsonrpc.Object, result gjson.Result) (jsonrpc.Object, error) {
	questions := jsonrpc.ParseObject(result.Get("inputRequests").Raw)
	state := result.Get("requestState")
	if len(questions) == 0 && state.Type == gjson.Null {
		return nil, badResult("it requires input, but asks for none")
	}
	answers, err := s.answerAll(ctx, questions)
	if err != nil {
		return nil, err
	}
	if answers != nil {
		params.Set("inputResponses", answers.String())
	}
	if state.Type != gjson.Null {
		params.Set("requestState", state.Raw)
	}
	return params, nil
}

// answerAll returns the inputResponses for the members of inputRequests.
func (s *Session) answerAll(ctx context.Context, questions jsonrpc.Object) (jsonrpc.Object, error) {
	if len(questions) > maxQuestions {
		return nil, fmt.Errorf("the server asks more than %d questions at once, which is the limit", maxQuestions)
	}
	var answers jsonrpc.Object
	for _, question := range questions {
		request := gjson.Parse(question.Value)
		answer, err := s.answer(ctx, request.Get("method").Str, request.Get("params"))
		if err != nil {
			return nil, err
		}
		answers.Set(question.Name, answer)
	}
	return answers, nil
}

func jsonArray[T any](values []T, encode func(T) string) string {
	encoded := make([]string, len(values))
	for i, value := range values {
		encoded[i] = encode(value)
	}
	return "[" + strings.Join(encoded, ",") + "]"
}
