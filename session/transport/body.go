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
	"mcpcall/session/internal/body"
	"mcpcall/session/internal/topic"
)

// ErrCompression is an answer whose compression cannot be read. A server that heeds
// the header "Accept-Encoding: identity" would not have sent it.
var ErrCompression = body.ErrCompression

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
// The error names an encoding or a framing that cannot be read.
func sniff(response *http.Response) (bodyKind, error) {
	buffered := bufferedBody{bufio.NewReaderSize(response.Body, 32<<10), response.Body}
	response.Body = buffered
	for {
		first, _, err := buffered.ReadRune()
		if isMisframed(err) {
			return otherBody, err
		}
		if err != nil {
			return emptyBody, nil //nolint:nilerr // a body that breaks before it begins is empty
		}
		if strings.ContainsRune(" \t\r\n\ufeff", first) {
			continue
		}
		_ = buffered.UnreadRune() // cannot fail after ReadRune
		peeked, _ := buffered.Peek(min(buffered.Buffered(), framingSample))
		start := string(peeked)
		err = undeclaredFraming(start)
		switch {
		case err != nil:
			return otherBody, err
		case first == '{' || first == '[':
			return jsonBody, nil
		case first != '<' && (claimsEvents(response) || startsEventStream(start)):
			return eventBody, nil
		}
		return otherBody, nil
	}
}

func isMisframed(err error) bool {
	_, isNamed := errors.AsType[*body.Error](err)
	return isNamed
}

// undeclaredFraming names what the start of a body shows, and its headers have not said.
func undeclaredFraming(start string) error {
	if compression := compressionOf(start); compression != "" {
		problem := "the server's answer is " + compression + ", but its Content-Encoding does not say so"
		return &body.Error{Problem: problem, IsCompressed: true}
	}
	if encoding := wideEncodingOf(start); encoding != "" {
		return &body.Error{Problem: wideEncodingError(encoding)}
	}
	size, rest, _ := strings.Cut(start, "\r\n")
	if size != "" && strings.Trim(size, "0123456789abcdefABCDEF") == "" && strings.HasPrefix(rest, "{") {
		return &body.Error{Problem: "the server's answer is in chunks, but its Transfer-Encoding does not say so"}
	}
	return nil
}

// checkLength finds a message that its Content-Length has cut short.
func checkLength(response *http.Response, text string) error {
	isCut := response.ContentLength > 0 && strings.Contains(text, `"jsonrpc"`) && !strings.Contains(text, "\n{")
	// Counting is far quicker than parsing, and only a message that fails both is blamed.
	if !isCut || strings.Count(text, "{") <= strings.Count(text, "}") || jsonrpc.Validate(text) == nil {
		return nil
	}
	return shortLengthError(response)
}

func shortLengthError(response *http.Response) error {
	const format = "the server's answer ends in mid-message at its Content-Length of %d, " +
		"which must count bytes, not characters"
	return &body.Error{Problem: fmt.Sprintf(format, response.ContentLength)}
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
	case isMisframed(err) && !buffer.whole.Load():
		return "", err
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
		if _, tooLarge := errors.AsType[*jsonrpc.TooLargeError](err); tooLarge || errors.Is(err, ErrCompression) {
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
