// Package transport carries JSON-RPC messages to an MCP server and back.
// A transport offers one round trip per request, and reports whatever else
// arrives through Events.
package transport

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
)

// DefaultMaxMessage is the size limit, in bytes, where none is given.
const DefaultMaxMessage = 256 << 20

// Kind names a transport.
type Kind string

// The transports.
const (
	Stdio Kind = "stdio" // a child process
	HTTP  Kind = "http"  // Streamable HTTP
	SSE   Kind = "sse"   // the deprecated HTTP+SSE
)

// Conn is a connection to one server. Its methods may be called concurrently.
type Conn interface {
	Kind() Kind
	// RoundTrip sends a request and returns its response, which may hold a
	// JSON-RPC error. When ctx ends it returns the context's cause.
	RoundTrip(ctx context.Context, request Request) (jsonrpc.Message, error)
	// Send sends a notification or a response.
	Send(ctx context.Context, message Request) error
	// Listen makes sure that messages which belong to no request can arrive.
	Listen()
	// Close unblocks every call, and returns once nothing is left running.
	Close()
}

// Dialer opens a connection. Detecting the protocol version may take more than one.
type Dialer func(ctx context.Context, events Events) (Conn, error)

// Request is an outgoing message, with what only HTTP needs to know about it.
type Request struct {
	jsonrpc.Message
	Header    http.Header
	Resumable bool // a stream that breaks off may be resumed with Last-Event-ID
}

// Events are the callbacks of a connection. Any may be nil. They are called
// from several goroutines, and reading stalls until they return.
type Events struct {
	// Message receives the server's requests and notifications.
	Message func(jsonrpc.Message)
	// InResponse, if set, receives in place of Message what comes within the HTTP
	// response to the request with that id.
	InResponse func(id string, message jsonrpc.Message)
	Warning    func(Warning)
	// Stderr receives each line that a child process writes there.
	Stderr func(line string)
	// Trace receives each message on the wire.
	Trace func(outgoing bool, text string)
	// Hold stops the wait for answers until release is called. It is for a
	// dialer whose requests may have to wait for a person, as in a login.
	Hold func() (release func())
	// Shared says that the requests come from several callers. One caller's broken answer,
	// or its giving up on a message that the server does not read, then leaves the
	// connection to the others, and no answer is given to a request by a guess among several.
	Shared bool
}

// Warning is something that was worked around.
type Warning struct {
	Topic   string // the same for every warning of one sort, so that it can be shown once
	Message string
	Fault   bool // the server broke the protocol
}

func (e Events) warn(about topic.Topic, message string) {
	e.report(Warning{Topic: string(about), Message: message})
}

// fault warns that the server broke the protocol.
func (e Events) fault(about topic.Topic, message string) {
	e.report(Warning{Topic: string(about), Message: message, Fault: true})
}

func (e Events) report(warning Warning) {
	if e.Warning != nil {
		e.Warning(warning)
	}
}

func (e Events) trace(outgoing bool, text string) {
	if e.Trace != nil {
		e.Trace(outgoing, text)
	}
}

// sample shortens a server's text for a message. It cuts between words, since
// half of a secret would no longer be recognised and masked.
func sample(text string) string {
	const maxLength = 160
	if len(text) <= maxLength {
		return text
	}
	cut := strings.LastIndexAny(text[:maxLength], " \t\n,\"")
	if cut <= 0 {
		return fmt.Sprintf("(%d bytes)", len(text))
	}
	return text[:cut] + "…"
}

// IsHeaderName reports whether name is a token, as HTTP wants of a field name.
func IsHeaderName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}
