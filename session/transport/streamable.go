package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/token"
	"mcpcall/session/internal/topic"
)

const (
	// defaultRetry is the pause before resuming a stream that names none.
	defaultRetry = 250 * time.Millisecond
	// maxIdleResumes bounds how often in a row a resumed stream may bring nothing.
	maxIdleResumes = 5
	// deleteWait bounds the DELETE that ends a session.
	deleteWait = 2 * time.Second
	// fallbackWait bounds the search for an HTTP+SSE server.
	fallbackWait = 5 * time.Second
)

// streamable is the Conn for Streamable HTTP. If the server turns out to speak
// HTTP+SSE, it delegates to an sseConn.
type streamable struct {
	client *httpClient
	inbox  *inbox

	fallback      atomic.Pointer[sseConn]
	revision      atomic.Pointer[string] // the last one sent, for GET and DELETE
	listening     atomic.Pointer[getStream]
	listenErr     atomic.Pointer[error] // set while the GET stream is down
	streamsLinger atomic.Bool           // the server keeps a stream open after the answer
	isWatched     atomic.Bool           // notifications are wanted
	answersAside  atomic.Bool           // a request has got 202
	closing       sync.Once
}

func (c *streamable) Kind() Kind {
	if c.fallback.Load() != nil {
		return SSE
	}
	return HTTP
}

// Life ends with the connection.
func (c *streamable) Life() context.Context {
	if sse := c.fallback.Load(); sse != nil {
		return sse.Life()
	}
	return c.inbox.life
}

func (c *streamable) RoundTrip(ctx context.Context, request Request) (jsonrpc.Message, error) {
	if sse := c.fallback.Load(); sse != nil {
		return sse.RoundTrip(ctx, request)
	}
	if request.Method != "initialize" {
		return c.roundTrip(ctx, request)
	}
	c.client.setSession(nil)
	if old := c.listening.Swap(nil); old != nil {
		old.stop(errSessionEnded)
	}
	response, err := c.roundTrip(ctx, request)
	if c.client.Kind != "" || !suggestsSSE(err) {
		return response, err
	}
	sse, sseErr := c.searchSSE(ctx)
	if isAccessProblem(sseErr) {
		return response, sseErr
	}
	if sseErr != nil {
		return response, err // there is no HTTP+SSE server, so the first error stands
	}
	c.fallback.Store(sse)
	return sse.RoundTrip(ctx, request)
}

// searchSSE gives up after fallbackWait, not counting the time that a login takes.
func (c *streamable) searchSSE(ctx context.Context) (*sseConn, error) {
	const ticks = 10
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		for tick := 0; tick < ticks && sleep(ctx, fallbackWait/ticks); tick++ {
			if source, ok := c.client.RoundTripper.(token.Source); ok {
				source.Wait()
			}
		}
	}()
	return dialSSE(ctx, c.client)
}

// suggestsSSE reports whether err is how an HTTP+SSE server answers a POST of initialize.
func suggestsSSE(err error) bool {
	if errors.Is(err, errEndpointEvent) {
		return true
	}
	statuses := []int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}
	reply, ok := errors.AsType[*ReplyError](err)
	return ok && slices.Contains(statuses, reply.Status)
}

// isAccessProblem reports whether err means that a server is there, but may not be used.
func isAccessProblem(err error) bool {
	reply, isReply := errors.AsType[*ReplyError](err)
	refused := isReply && reply.refusesAccess()
	_, noToken := errors.AsType[token.Failure](err)
	return refused || noToken || errors.Is(err, errForeignEndpoint)
}

func (c *streamable) roundTrip(ctx context.Context, request Request) (jsonrpc.Message, error) {
	if err := context.Cause(c.inbox.life); err != nil {
		return jsonrpc.Message{}, err // it would run, and its answer be lost
	}
	answer := c.inbox.expect(request.Message)
	defer c.inbox.forget(request.Message)
	stream, closeStream := context.WithCancel(ctx)
	defer closeStream()
	if request.Method != "initialize" {
		c.awaitStream(ctx)
	}
	sentAt := time.Now()
	ended := make(chan error, 1)
	go func() { ended <- c.exchange(stream, request) }()
	select {
	case response := <-answer:
		// Only a stream that has ended frees its connection for the next request.
		if !c.streamsLinger.Load() {
			select {
			case err := <-ended: // with the answer in hand, it is no failure
				c.noteAccepted(err, request)
			case <-time.After(pipeGrace):
				c.streamsLinger.Store(true)
			}
		}
		return response, c.inbox.takeFailure(request.ID)
	case err := <-ended:
		if len(answer) > 0 {
			c.noteAccepted(err, request)
			return <-answer, c.inbox.takeFailure(request.ID)
		}
		if errors.Is(err, errAccepted) {
			return c.awaitAside(ctx, request, answer, sentAt)
		}
		return jsonrpc.Message{}, cmp.Or(context.Cause(ctx), err)
	case <-ctx.Done():
		return jsonrpc.Message{}, context.Cause(ctx)
	case <-c.inbox.life.Done():
		return jsonrpc.Message{}, context.Cause(c.inbox.life)
	}
}

// exchange posts a request and delivers what comes back. Its error counts only
// if no answer was among that.
func (c *streamable) exchange(ctx context.Context, request Request) error {
	hadSession := c.client.hasSession()
	response, err := c.post(ctx, request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	if response.StatusCode/100 != 2 {
		reply := newReplyError(response, "")
		reply.SessionExpired = hadSession && reply.meansExpiry(request.Message)
		return c.deliverDespiteStatus(reply, request)
	}
	if request.Method == "initialize" {
		c.client.setSession(response)
	}
	kind, err := sniff(response)
	// Only a legacy revision has a GET stream.
	mayAnswerAside := response.StatusCode == http.StatusAccepted && request.Resumable
	switch {
	case err != nil:
		return err
	case mayAnswerAside && (kind == emptyBody || kind == otherBody):
		return errAccepted
	case kind == emptyBody:
		return newReplyError(response, "the reply to "+request.Method+" is empty")
	case kind == otherBody:
		reply := newReplyError(response, "")
		if !reply.HTML {
			reply.problem = "the reply to " + request.Method + " is not JSON"
		}
		return reply
	case kind == eventBody:
		return c.follow(ctx, response, request)
	}
	text, err := readJSON(response, c.client.MaxMessage)
	if err != nil {
		return err
	}
	if err := checkLength(response, text); err != nil {
		return err
	}
	err = c.inbox.deliverBody(text, source{owner: request.ID, whole: true})
	if err != nil || !c.inbox.awaits(request.ID) {
		return err
	}
	if mayAnswerAside {
		return errAccepted
	}
	reply := newReplyError(response, "the reply to "+request.Method+" holds no JSON-RPC answer")
	reply.Body = sample(text)
	return reply
}

// deliverDespiteStatus delivers the answer that came with an error status. If
// there is none, it returns reply.
func (c *streamable) deliverDespiteStatus(reply *ReplyError, request Request) error {
	frame := cmp.Or(reply.response.Original, reply.response.String())
	if !reply.answers(request.Message) {
		if reply.RPC != nil {
			c.inbox.events.trace(false, frame)
		}
		return reply
	}
	if reply.RPC == nil {
		message := fmt.Sprintf("the server sends results with HTTP status %d", reply.Status)
		c.inbox.events.fault(topic.ResultStatus, message)
	}
	return c.inbox.deliver(frame, source{owner: request.ID, whole: true})
}

// follow reads a request's stream until the answer, resuming it where it can.
func (c *streamable) follow(ctx context.Context, response *http.Response, request Request) error {
	stream := newEventStream(response.Body, c.client.MaxMessage)
	if err := c.inbox.deliverEvents(stream, request.ID); err != nil {
		return err
	}
	if stream.isCut && response.ContentLength > 0 && stream.lastID == "" {
		return shortLengthError(response)
	}
	lost := fmt.Errorf("the server's stream ended before the answer to %s", request.Method)
	shouldResume := func() bool {
		return c.inbox.awaits(request.ID) && request.Resumable && stream.lastID != ""
	}
	idleResumes := 0
	for idleResumes < maxIdleResumes && shouldResume() {
		slept := sleep(ctx, cmp.Or(stream.retry, defaultRetry))
		if !slept || !shouldResume() {
			break
		}
		before := stream.lastID
		if err := c.readStream(ctx, stream, request.ID); err != nil {
			// Not wrapped: whatever the cause, the request may have run.
			return fmt.Errorf("%w, and resuming it failed: %s", lost, err.Error())
		}
		idleResumes++
		if stream.lastID != before {
			idleResumes = 0
		}
	}
	if request.Resumable && stream.lastID == "" {
		return fmt.Errorf("%w, and gave no event id to resume it from", lost)
	}
	return lost
}

// readStream GETs a stream from where it left off, and reads it to its end.
func (c *streamable) readStream(ctx context.Context, stream *eventStream, owner string) error {
	header := c.sessionHeaders()
	header.Set("Accept", "text/event-stream")
	if stream.lastID != "" {
		header.Set("Last-Event-ID", stream.lastID)
	}
	response, err := c.client.do(ctx, httpRequest{method: http.MethodGet, header: header})
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	if response.StatusCode != http.StatusOK {
		return newReplyError(response, "")
	}
	kind, err := sniff(response)
	if err != nil {
		return err
	}
	isEmptyStream := kind == emptyBody && claimsEvents(response)
	if kind != eventBody && !isEmptyStream {
		return newReplyError(response, "the server sends no event stream")
	}
	if owner == "" {
		c.listenErr.Store(nil)
	}
	stream.reset(response.Body)
	return c.inbox.deliverEvents(stream, owner)
}

func (c *streamable) sessionHeaders() http.Header {
	header := http.Header{}
	if revision := c.revision.Load(); revision != nil {
		header.Set("MCP-Protocol-Version", *revision)
	}
	return header
}

func (c *streamable) post(ctx context.Context, message Request) (*http.Response, error) {
	if revision := message.Header.Get("MCP-Protocol-Version"); revision != "" {
		c.revision.Store(&revision)
	}
	return c.client.do(ctx, newPost(message, c.inbox.events))
}

func newPost(message Request, events Events) httpRequest {
	header := http.Header{
		"Content-Type": {"application/json"},
		"Accept":       {"application/json, text/event-stream"},
	}
	maps.Copy(header, message.Header)
	body := message.String()
	events.trace(true, body)
	return httpRequest{
		method:     http.MethodPost,
		header:     header,
		body:       body,
		repeatable: isRepeatable(message.Method),
	}
}

func (c *streamable) Send(ctx context.Context, message Request) error {
	if sse := c.fallback.Load(); sse != nil {
		return sse.Send(ctx, message)
	}
	response, err := c.post(ctx, message) //nolint:bodyclose // both ways below close it
	if err != nil {
		return err
	}
	if response.StatusCode/100 == 2 {
		discard(response)
		return nil
	}
	reply := newReplyError(response, "")
	if reply.refusesAccess() {
		return reply
	}
	// Whether it matters shows with the next request.
	sent := cmp.Or(message.Method, "an answer")
	c.inbox.events.fault(topic.NotAccepted, fmt.Sprintf("%s was not accepted: %v", sent, reply))
	return nil
}

func (c *streamable) Close() {
	c.closing.Do(func() {
		if err := c.listenErr.Load(); err != nil {
			c.warnOfNoStream(*err)
		}
		c.inbox.fail(errClosed)
		if sse := c.fallback.Load(); sse != nil {
			sse.Close()
		}
		if !c.client.hasSession() {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), deleteWait)
		defer cancel()
		// The server may refuse this, and lets the session expire anyway.
		request := httpRequest{method: http.MethodDelete, header: c.sessionHeaders()}
		response, err := c.client.do(ctx, request) //nolint:bodyclose // discard closes it
		if err == nil {
			discard(response)
		}
	})
}
