package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
)

// bufferedBody is a response body whose first bytes can be looked at.
type bufferedBody struct {
	*bufio.Reader
	io.Closer
}

type bodyKind int

const (
	emptyBody bodyKind = iota
	jsonBody
	eventBody
	otherBody
)

// sniff tells a body's kind from its first byte, since Content-Type is often wrong.
func sniff(response *http.Response) bodyKind {
	body := bufferedBody{bufio.NewReaderSize(response.Body, 32<<10), response.Body}
	response.Body = body
	for {
		first, _, err := body.ReadRune()
		if err != nil {
			return emptyBody
		}
		if strings.ContainsRune(" \t\r\n\ufeff", first) {
			continue
		}
		_ = body.UnreadRune() // cannot fail after ReadRune
		start, _ := body.Peek(body.Buffered())
		switch {
		case first == '{' || first == '[':
			return jsonBody
		case first != '<' && (claimsEvents(response) || startsEventStream(string(start))):
			return eventBody
		}
		return otherBody
	}
}

func claimsEvents(response *http.Response) bool {
	return strings.Contains(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
}

// answerBuffer collects a body, and closes it once it holds a whole answer and
// no more comes. Hand-written servers may neither give a length nor end the body.
type answerBuffer struct {
	body  io.Closer
	quiet *time.Timer
	whole atomic.Bool

	mu   sync.Mutex // guards text, which the timer reads too
	text jsonrpc.Buffer
}

func (b *answerBuffer) Write(piece []byte) (int, error) {
	b.stop()
	b.mu.Lock()
	defer b.mu.Unlock()
	if mayEndJSON(piece) { // checking costs a copy, so it is not done after every piece
		b.quiet = time.AfterFunc(pipeGrace, b.closeIfWhole)
	}
	return b.text.Write(piece)
}

func mayEndJSON(piece []byte) bool {
	text := bytes.TrimSpace(piece)
	return len(text) == 0 || text[len(text)-1] == '}' || text[len(text)-1] == ']'
}

func (b *answerBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func (b *answerBuffer) closeIfWhole() {
	messages, err := jsonrpc.Parse(b.String())
	if err == nil && slices.ContainsFunc(messages, jsonrpc.Message.IsResponse) {
		b.whole.Store(true)
		_ = b.body.Close()
	}
}

func (b *answerBuffer) stop() {
	if b.quiet != nil {
		b.quiet.Stop()
	}
}

// readJSON returns a whole body, within limit.
func readJSON(response *http.Response, limit int) (string, error) {
	if response.ContentLength > int64(limit) {
		return "", &jsonrpc.TooLargeError{Limit: limit}
	}
	buffer := answerBuffer{body: response.Body}
	size, err := io.Copy(&buffer, io.LimitReader(response.Body, int64(limit)+1))
	buffer.stop()
	switch {
	case size > int64(limit):
		return "", &jsonrpc.TooLargeError{Limit: limit}
	case err != nil && !buffer.whole.Load():
		return "", fmt.Errorf("the server's answer broke off: %w", err)
	}
	return strings.TrimSpace(buffer.String()), nil
}

// deliverBody hands over one message, or several on lines of their own.
func (in *inbox) deliverBody(text string, from source) error {
	first, _, several := strings.Cut(text, "\n")
	if !several || jsonrpc.Validate(first) != nil {
		return in.deliver(text, from)
	}
	var firstErr error
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			firstErr = cmp.Or(firstErr, in.deliver(line, source{owner: from.owner}))
		}
	}
	return firstErr
}

var errEndpointEvent = errors.New("the server announces an HTTP+SSE endpoint")

// deliverEvents hands over a stream's messages until it ends.
func (in *inbox) deliverEvents(stream *eventStream, owner string) error {
	for {
		event, err := stream.next()
		if _, tooLarge := errors.AsType[*jsonrpc.TooLargeError](err); tooLarge {
			return err
		}
		if err != nil {
			return nil //nolint:nilerr // a stream that breaks has ended, and may be resumed
		}
		if event.kind == "endpoint" && owner != "" {
			return errEndpointEvent
		}
		if event.kind != "message" && !strings.Contains(event.data, `"jsonrpc"`) {
			if event.kind == "error" { // how a gateway says why it ends the stream
				in.events.warn(topic.ErrorEvent, "the server's stream reports an error: "+sample(event.data))
			}
			continue
		}
		if event.unterminated {
			in.events.fault(topic.UnendedEvent, "the server does not end its events with a blank line")
		}
		if err := in.deliverBody(event.data, source{owner: owner}); err != nil {
			return err
		}
	}
}
