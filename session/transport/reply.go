package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
)

// errorBodyWait bounds reading the explanation that comes with a bad status.
const errorBodyWait = time.Second

// ReplyError reports an HTTP response that holds no answer.
type ReplyError struct {
	Status int
	URL    *url.URL
	Header http.Header
	Body   string // a sample; of a web page, its title
	HTML   bool
	RPC    *jsonrpc.Error // the JSON-RPC error in the body, if any
	// SessionExpired says that the server no longer knows the session, and
	// therefore did not act on the request.
	SessionExpired bool

	problem  string          // what is wrong with it, where the status does not say
	response jsonrpc.Message // the one in the body, if any
}

func (e *ReplyError) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, http.StatusText(e.Status)))
	text := "the server answered " + status
	switch {
	case e.problem != "":
		text = e.problem + " (" + status + ")"
	case e.HTML:
		text += " with a web page, not JSON"
	}
	switch {
	case e.RPC != nil:
		return text + ": " + e.RPC.Error()
	case e.Body != "":
		return text + ": " + e.Body
	}
	return text
}

// newReplyError reads and closes the response's body.
func newReplyError(response *http.Response, problem string) *ReplyError {
	e := &ReplyError{Status: response.StatusCode, URL: response.Request.URL, Header: response.Header, problem: problem}
	body := strings.TrimSpace(strings.TrimPrefix(readBriefly(response.Body, errorBodyWait), "\ufeff"))
	if response.StatusCode/100 == 3 && problem != "" {
		return e
	}
	if basic, sent := strings.CutPrefix(response.Request.Header.Get("Authorization"), "Basic "); sent && e.refusesAccess() {
		body = strings.ReplaceAll(body, basic, "***") // a caller knows a URL's password, but not this form of it
	}
	if startsEventStream(body) {
		if event, err := newEventStream(strings.NewReader(body), len(body)).next(); err == nil {
			body = event.data
		}
	}
	if messages, err := jsonrpc.Parse(body); err == nil && messages[0].IsResponse() {
		e.response, e.RPC = messages[0], messages[0].Error
	}
	if e.HTML = strings.HasPrefix(body, "<"); e.HTML {
		body = pageTitle(body)
	}
	e.Body = sample(strings.Join(strings.Fields(body), " "))
	return e
}

func pageTitle(page string) string {
	for tag := range strings.SplitSeq(page, "<") {
		if len(tag) > len("title") && strings.EqualFold(tag[:len("title")], "title") {
			_, title, _ := strings.Cut(tag, ">")
			return title
		}
	}
	return ""
}

func (e *ReplyError) refusesAccess() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden
}

// answers reports whether the body is the answer to request, despite the status.
func (e *ReplyError) answers(request jsonrpc.Message) bool {
	const firstModernCode, lastModernCode = -32020, -32099
	switch {
	case e.refusesAccess() || e.SessionExpired || e.Status == http.StatusTooManyRequests:
		return false
	case e.RPC != nil && e.RPC.Code <= firstModernCode && e.RPC.Code >= lastModernCode:
		return true
	}
	return e.response.HasID() && jsonrpc.IDKey(e.response.ID) == jsonrpc.IDKey(request.ID)
}

// meansExpiry reports whether this is how servers refuse a session that they
// have forgotten. A bare 400 proves too little to risk repeating a call on.
func (e *ReplyError) meansExpiry(request jsonrpc.Message) bool {
	if e.Status != http.StatusNotFound && e.Status != http.StatusBadRequest {
		return false
	}
	if e.answers(request) { // a tool may well complain of some session of its own
		return e.RPC != nil && e.RPC.Code != jsonrpc.CodeInvalidParams && e.RPC.Code != jsonrpc.CodeInternalError && e.blamesSession()
	}
	return e.Status == http.StatusNotFound || isRepeatable(request.Method) || e.blamesSession()
}

// blamesSession looks for the words in which servers refuse a session id. The
// bare word is too little: browsers and databases have sessions too.
func (e *ReplyError) blamesSession() bool {
	text := strings.NewReplacer("-", " ", "_", " ", `"`, ": ").Replace(strings.ToLower(e.Error()))
	return slices.ContainsFunc([]string{
		"session id", "sessionid", "valid session", "unknown session", "expired session", "no such session",
		": session not found", ": session expired", ": session has expired",
	}, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func isRepeatable(method string) bool {
	return method == "initialize" || method == "server/discover" || strings.HasSuffix(method, "/list")
}

func startsEventStream(text string) bool {
	for _, prefix := range []string{"data:", "event:", "id:", "retry:", ":"} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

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
		switch start, _ := body.Peek(body.Buffered()); {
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

// answerBuffer collects a body, and hangs up once that holds a whole answer and
// no more comes: hand-written servers give neither a length nor an end.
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
	// Looking costs a copy, so it waits for what could be the end.
	if end := bytes.TrimSpace(piece); len(end) == 0 || end[len(end)-1] == '}' || end[len(end)-1] == ']' {
		b.quiet = time.AfterFunc(pipeGrace, b.hangUpIfWhole)
	}
	return b.text.Write(piece)
}

func (b *answerBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func (b *answerBuffer) hangUpIfWhole() {
	if messages, err := jsonrpc.Parse(b.String()); err == nil && slices.ContainsFunc(messages, jsonrpc.Message.IsResponse) {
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
	var failure error
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			failure = cmp.Or(failure, in.deliver(line, source{owner: from.owner}))
		}
	}
	return failure
}

var errEndpointEvent = errors.New("the server announces an HTTP+SSE endpoint")

// deliverEvents hands over a stream's messages until it ends.
func (in *inbox) deliverEvents(stream *eventStream, owner string) error {
	for {
		event, err := stream.next()
		if _, tooLarge := errors.AsType[*jsonrpc.TooLargeError](err); tooLarge {
			return err
		} else if err != nil {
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
		if event.unended {
			in.events.fault(topic.UnendedEvent, "the server does not end its events with a blank line")
		}
		if err := in.deliverBody(event.data, source{owner: owner}); err != nil {
			return err
		}
	}
}
