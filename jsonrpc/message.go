// Package jsonrpc reads and writes JSON-RPC 2.0 messages without re-encoding
// them. Ids, params and results stay JSON text, so key order, unknown fields
// and big numbers survive. A key that is repeated means its last value. The
// package knows nothing of MCP.
package jsonrpc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Error codes that JSON-RPC itself defines.
const (
	CodeParseError     = -32700
	CodeInvalidRequest = -32600
	CodeMethodNotFound = -32601
	CodeInvalidParams  = -32602
	CodeInternalError  = -32603
)

// ErrNotMessage is what Parse returns for JSON that is no JSON-RPC message,
// such as a structured log line.
var ErrNotMessage = errors.New("not a JSON-RPC message")

// Message is a request, a notification or a response. ID, Params and Result
// are JSON text, and empty where the member is absent.
type Message struct {
	ID     string
	Method string
	Params string
	Result string
	Error  *Error
	// Original is the whole message as it came, if Parse had to drop a repeated
	// key from it. Otherwise it is empty.
	Original string
}

// Error is the error member of a response. Data is JSON text, or empty.
type Error struct {
	Code    int64
	Message string
	Data    string
}

func (e *Error) Error() string {
	return fmt.Sprintf("error %d: %s", e.Code, e.Message)
}

func (e *Error) json() string {
	object := Object{{"code", strconv.FormatInt(e.Code, 10)}, {"message", Quote(e.Message)}}
	if e.Data != "" {
		object.Set("data", e.Data)
	}
	return object.String()
}

// IsResponse reports whether m answers a request.
func (m Message) IsResponse() bool { return m.Method == "" }

// IsRequest reports whether m expects an answer.
func (m Message) IsRequest() bool { return m.Method != "" && m.HasID() }

// HasID reports whether m has an id that is not null.
func (m Message) HasID() bool { return m.ID != "" && m.ID != "null" }

// OriginalResult returns Result as it came, repeated keys included.
func (m Message) OriginalResult() string {
	if m.Original == "" || m.Result == "" {
		return m.Result
	}
	return ParseObject(m.Original).Get("result")
}

// String returns m as JSON, without a final newline.
func (m Message) String() string {
	object := append(make(Object, 0, 4), Member{"jsonrpc", `"2.0"`})
	if m.ID != "" {
		object.Set("id", m.ID)
	}
	switch {
	case m.Method != "":
		object.Set("method", Quote(m.Method))
		if m.Params != "" {
			object.Set("params", m.Params)
		}
	case m.Error != nil:
		object.Set("error", m.Error.json())
	default:
		object.Set("result", m.Result)
	}
	return object.String()
}

// Parse returns the message in text, or the messages of a batch. They share
// text's memory, unless one needs DropRepeatedKeys. It tolerates what leaves the
// meaning plain: no "jsonrpc" member, "error":null beside a result, an error
// that is only a string.
func Parse(text string) ([]Message, error) {
	if err := Validate(text); err != nil {
		return nil, err
	}
	text = strings.TrimSpace(text)
	if text[0] != '[' {
		message, err := parseOne(text)
		if err != nil {
			return nil, err
		}
		return []Message{message}, nil
	}
	var batch []Message
	for element := range gjson.Parse(text).Values() {
		message, err := parseOne(element.Raw)
		if err != nil {
			return nil, err
		}
		batch = append(batch, message)
	}
	if len(batch) == 0 {
		return nil, ErrNotMessage
	}
	return batch, nil
}

func parseOne(original string) (Message, error) {
	text := DropRepeatedKeys(original)
	object := ParseObject(text)
	message := Message{
		ID:     object.Get("id"),
		Method: gjson.Parse(object.Get("method")).Str,
		Params: object.Get("params"),
		Result: object.Get("result"),
	}
	if len(text) < len(original) {
		message.Original = original
	}
	if errorText := object.Get("error"); errorText != "" && errorText != "null" {
		message.Error = parseError(gjson.Parse(errorText))
		message.Result = ""
	}
	hasVersion := object.Get("jsonrpc") != ""
	hasOutcome := message.Result != "" || message.Error != nil
	hasIDAndParams := message.ID != "" && message.Params != ""
	switch {
	case !hasVersion && slices.ContainsFunc(object, isUnknownMember):
		return Message{}, ErrNotMessage // a log line may have an id and a result too
	case hasOutcome && (hasVersion || message.ID != ""):
		message.Method = "" // some peers repeat the method in their response
	case message.Method != "" && (hasVersion || hasIDAndParams):
		// A request or a notification.
	case hasVersion && message.HasID():
		// A response with neither result nor error: the caller decides what that means.
	default:
		return Message{}, ErrNotMessage
	}
	return message, nil
}

func isUnknownMember(member Member) bool {
	return !slices.Contains([]string{"id", "method", "params", "result", "error"}, member.Name)
}

func parseError(value gjson.Result) *Error {
	if !value.IsObject() {
		return &Error{Message: value.String()}
	}
	parsed := &Error{
		Code:    value.Get("code").Int(),
		Message: value.Get("message").String(),
		Data:    value.Get("data").Raw,
	}
	if parsed.Message == "" && parsed.Data == "" {
		parsed.Data = value.Raw // whatever it holds is all there is to show
	}
	return parsed
}

// IDKey returns a key under which the spellings of one id are equal: peers
// that pass ids through a string or a float answer 1 with "1" or 1.0.
func IDKey(id string) string {
	if strings.HasPrefix(id, `"`) {
		return gjson.Parse(id).Str
	}
	if whole, fraction, found := strings.Cut(id, "."); found && strings.Trim(fraction, "0") == "" {
		return whole
	}
	return id
}
