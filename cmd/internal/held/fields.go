package held

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// Greeting is what a caller learns in place of opening the server itself.
type Greeting struct {
	Server      session.Server
	Startup     time.Duration
	Roots       []session.Root
	SampleReply *string
	Extensions  []string
}

// messageFields is how many fields a message takes.
const messageFields = 8

// MessageFields spells a message. They are not its JSON text, which would have to be parsed again.
func MessageFields(m jsonrpc.Message) []string {
	fields := []string{m.ID, m.Method, m.Params, m.Result, m.Original, "", "", ""}
	if m.Error != nil {
		copy(fields[5:], []string{strconv.FormatInt(m.Error.Code, 10), m.Error.Message, m.Error.Data})
	}
	return fields
}

// Message reads what MessageFields has spelt.
func (f Frame) Message() jsonrpc.Message {
	m := jsonrpc.Message{ID: f.Field(0), Method: f.Field(1), Params: f.Field(2), Result: f.Field(3), Original: f.Field(4)}
	if code, err := strconv.ParseInt(f.Field(5), 10, 64); err == nil {
		m.Error = &jsonrpc.Error{Code: code, Message: f.Field(6), Data: f.Field(7)}
	}
	return m
}

func requestFields(request transport.Request) []string {
	fields := append(MessageFields(request.Message), Flag(request.Resumable))
	for name, values := range request.Header {
		for _, value := range values {
			fields = append(fields, name, value)
		}
	}
	return fields
}

// Request reads an outgoing message, with what HTTP needs to know about it.
func (f Frame) Request() transport.Request {
	request := transport.Request{Message: f.Message(), Resumable: f.Field(messageFields) != "", Header: http.Header{}}
	for i := messageFields + 1; i < len(f.Fields); i += 2 {
		request.Header.Add(f.Field(i), f.Field(i+1))
	}
	return request
}

// failureJSON is an error as the user gets it, with what package session must know of its cause.
type failureJSON struct {
	Explained     *failure.Error
	Status        int // of an HTTP response that held no answer
	IsUnreachable bool
}

// FailureField spells an error. cause is that error before it was masked, or nil.
func FailureField(err, cause error) string {
	spelt := failureJSON{Explained: failure.Explain(err)}
	if reply, isReply := errors.AsType[*transport.ReplyError](cause); isReply {
		spelt.Status = reply.Status
	}
	_, spelt.IsUnreachable = errors.AsType[*transport.ConnectError](cause)
	return jsontext.Marshal(spelt)
}

// Failure reads what FailureField has spelt. "" is no error.
func Failure(field string) error {
	if field == "" {
		return nil
	}
	var read failureJSON
	if err := json.Unmarshal([]byte(field), &read); err != nil || read.Explained == nil {
		return errors.New("the session's holder cannot be understood")
	}
	switch {
	case read.Status != 0:
		return causedError{read.Explained, &transport.ReplyError{Status: read.Status}}
	case read.IsUnreachable:
		return causedError{read.Explained, new(transport.ConnectError)}
	case read.Explained.Kind == failure.Exited:
		return causedError{read.Explained, new(transport.ExitError)}
	}
	return read.Explained
}

// causedError lets package session tell whether it may go on. Its cause is only a type, and never shown.
type causedError struct {
	explained *failure.Error
	cause     error
}

func (e causedError) Error() string   { return e.explained.Message }
func (e causedError) Unwrap() []error { return []error{e.explained, e.cause} }
