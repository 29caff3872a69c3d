package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
)

const (
	// listenLead is the head start that the GET stream gets on the next request.
	listenLead = 50 * time.Millisecond
	// maxListenRetries bounds how often in a row a GET stream that fails is opened again.
	maxListenRetries = 2
	// lostAnswerWait is how long a new GET stream has to bring an answer that was due before it opened.
	lostAnswerWait = time.Second
)

// errAccepted is a request's 202, after which its answer may come on the GET stream.
var errAccepted = errors.New("accepted")

// errSessionEnded stops the GET stream of a session that a new handshake replaces.
var errSessionEnded = errors.New("the session has ended")

// getStream is the optional GET stream. Its life ends with the reason why it was given up.
type getStream struct {
	life     context.Context
	stop     context.CancelCauseFunc
	openedAt atomic.Pointer[time.Time] // nil unless the server is known to hold it open
}

// isOpenSince reports whether nothing that the server has sent since a moment can have been missed.
func (s *getStream) isOpenSince(moment time.Time) bool {
	openedAt := s.openedAt.Load()
	return openedAt != nil && !openedAt.After(moment)
}

// Watch says that notifications are wanted. From now on Listen opens the GET stream
// even without a session, and losing that stream is a warning.
func (c *streamable) Watch() {
	c.isWatched.Store(true)
	c.forgetLostStream() // so that this watcher too gets a stream, or a warning
}

// forgetLostStream lets listen try again after a GET stream was given up.
func (c *streamable) forgetLostStream() {
	if old := c.listening.Load(); old != nil && old.life.Err() != nil {
		c.listening.CompareAndSwap(old, nil)
	}
}

// Listen opens the optional GET stream.
func (c *streamable) Listen() {
	// Without a session, no answer to a server's request could find its way back.
	isUseful := c.client.hasSession() || c.isWatched.Load()
	if c.fallback.Load() == nil && isUseful {
		c.listen()
	}
}

// listen returns the GET stream, and opens it if there is none. A server may withhold its
// headers until it has something to say, so those are never waited for.
func (c *streamable) listen() *getStream {
	if open := c.listening.Load(); open != nil {
		return open
	}
	stream := &getStream{}
	stream.life, stream.stop = context.WithCancelCause(c.inbox.life)
	if !c.listening.CompareAndSwap(nil, stream) {
		stream.stop(nil)
		return c.listen()
	}
	opening, opened := context.WithTimeout(stream.life, listenLead)
	defer opened()
	go func() {
		defer opened()
		onOpen := func() {
			stream.openedAt.Store(new(time.Now()))
			opened()
		}
		traced := httptrace.WithClientTrace(stream.life, &httptrace.ClientTrace{GotFirstResponseByte: onOpen})
		err := c.keepListening(traced, stream)
		if stream.life.Err() == nil {
			c.warnOfNoStream(err)
		}
		stream.stop(err)
	}()
	<-opening.Done()
	return stream
}

// awaitStream holds a request back until the GET stream is open, if its answer is likely to come there.
func (c *streamable) awaitStream(ctx context.Context) {
	const tick = 10 * time.Millisecond
	if !c.answersAside.Load() {
		return
	}
	c.forgetLostStream()
	stream := c.listen()
	for range lostAnswerWait / tick {
		if stream.openedAt.Load() != nil || stream.life.Err() != nil || !sleep(ctx, tick) {
			return
		}
	}
}

// awaitAside waits on the GET stream for the answer to a request that got 202. If that stream
// was not open then, the answer may be lost, and a request that does no harm is sent again.
func (c *streamable) awaitAside(
	ctx context.Context, request Request, answer <-chan jsonrpc.Message, sentAt time.Time,
) (jsonrpc.Message, error) {
	earlier := c.listening.Load()
	c.forgetLostStream()
	stream := c.listen()
	if stream.life.Err() == nil {
		c.noteAccepted(errAccepted, request)
	}
	var overdue <-chan time.Time
	if !stream.isOpenSince(sentAt) {
		overdue = time.After(lostAnswerWait)
	}
	for {
		select {
		case response := <-answer:
			return response, c.inbox.takeFailure(request.ID)
		case <-overdue:
			if !isRepeatable(request.Method) || request.Method == "initialize" {
				const format = "no GET stream was known to be open when %s was sent, " +
					"so it may have run and its answer be lost"
				c.inbox.events.warn(topic.AnswerLost, fmt.Sprintf(format, request.Method))
				continue
			}
			c.inbox.abandon(request.ID) // for the second answer, if the first was only slow
			err := c.exchange(ctx, request)
			if len(answer) == 0 && !errors.Is(err, errAccepted) {
				return jsonrpc.Message{}, cmp.Or(context.Cause(ctx), err)
			}
		case <-ctx.Done():
			return jsonrpc.Message{}, context.Cause(ctx)
		case <-stream.life.Done():
			if len(answer) > 0 {
				return <-answer, c.inbox.takeFailure(request.ID)
			}
			cause := context.Cause(stream.life)
			// A stream from before the 202 is opened again, whether it was given up before that or after.
			if stream == earlier && c.inbox.life.Err() == nil && !errors.Is(cause, errSessionEnded) {
				return c.awaitAside(ctx, request, answer, sentAt)
			}
			// Not wrapped: whatever the cause, the request may have run.
			const format = "the reply to %s is empty (HTTP 202 Accepted), and no GET stream brings its answer: %s"
			lost := fmt.Errorf(format, request.Method, cause.Error())
			return jsonrpc.Message{}, cmp.Or(context.Cause(c.inbox.life), lost)
		}
	}
}

// noteAccepted takes how a request's own exchange has ended.
func (c *streamable) noteAccepted(ending error, request Request) {
	if errors.Is(ending, errAccepted) {
		c.answersAside.Store(true)
		const format = "the server answers %s with HTTP 202, and leaves its result to the GET stream; " +
			"it belongs in the response to the POST"
		c.inbox.events.fault(topic.AnswerAside, fmt.Sprintf(format, request.Method))
	}
}

func (c *streamable) warnOfNoStream(cause error) {
	if c.isWatched.Load() {
		c.inbox.events.warn(topic.SubscriptionEnded, "there is no GET stream, so changes go unreported: "+cause.Error())
	}
}

// keepListening opens the GET stream again whenever it ends, and returns why it gave up.
func (c *streamable) keepListening(ctx context.Context, get *getStream) error {
	stream := &eventStream{limit: c.client.MaxMessage}
	retries := 0
	for {
		err := c.readStream(ctx, stream, "")
		get.openedAt.Store(nil)
		pause := stream.retry
		if pause == 0 && !c.answersAside.Load() {
			pause = time.Second
		}
		reply, isReply := errors.AsType[*ReplyError](err)
		switch {
		case err == nil:
			retries = 0
		case retries == maxListenRetries, isReply && reply.Status < http.StatusInternalServerError:
			return err
		default:
			c.listenErr.Store(&err)
			pause = defaultRetry << retries
			retries++
		}
		if !sleep(ctx, max(pause, minRetry)) {
			return context.Cause(ctx)
		}
	}
}
