package transport

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"time"

	"mcpcall/session/internal/topic"
)

const (
	// listenLead is the head start that the GET stream gets on the next request.
	listenLead = 50 * time.Millisecond
	// maxListenRetries bounds how often in a row a GET stream that fails is opened again.
	maxListenRetries = 2
)

// Watch says that notifications are wanted. From now on Listen opens the GET stream
// even without a session, and losing that stream is a warning.
func (c *streamable) Watch() {
	c.isWatched.Store(true)
	if c.gaveUpListening.Swap(false) { // so that this watcher too gets a stream, or a warning
		c.stopListening.Store(nil)
	}
}

// Listen opens the optional GET stream. A server may withhold its headers
// until it has something to say, so those are never waited for.
func (c *streamable) Listen() {
	// Without a session, no answer to a server's request could find its way back.
	isUseful := c.client.hasSession() || c.isWatched.Load()
	if c.fallback.Load() != nil || !isUseful || c.stopListening.Load() != nil {
		return
	}
	ctx, stop := context.WithCancel(c.inbox.life)
	c.stopListening.Store(&stop)
	opening, opened := context.WithTimeout(ctx, listenLead)
	defer opened()
	go func() {
		defer opened()
		err := c.keepListening(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotFirstResponseByte: opened}))
		c.gaveUpListening.Store(ctx.Err() == nil)
		if ctx.Err() == nil {
			c.warnOfNoStream(err)
		}
	}()
	<-opening.Done()
}

func (c *streamable) warnOfNoStream(cause error) {
	if c.isWatched.Load() {
		c.inbox.events.warn(topic.SubscriptionEnded, "there is no GET stream, so changes go unreported: "+cause.Error())
	}
}

// keepListening opens the GET stream again whenever it ends, and returns why it gave up.
func (c *streamable) keepListening(ctx context.Context) error {
	stream := &eventStream{limit: c.client.MaxMessage}
	retries := 0
	for {
		err := c.readStream(ctx, stream, "")
		pause := cmp.Or(stream.retry, time.Second)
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
