package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/origin"
	"mcpcall/session/internal/topic"
)

var errForeignEndpoint = errors.New("refused the server's HTTP+SSE endpoint, which is on another origin")

// sseConn is the Conn for the deprecated HTTP+SSE transport: one stream brings
// everything, and its first event says where to post.
type sseConn struct {
	client  *httpClient
	inbox   *inbox
	postsTo *url.URL
}

func dialSSE(ctx context.Context, client *httpClient) (*sseConn, error) {
	c := &sseConn{client: client, inbox: newInbox(client.events)}
	// The stream outlives ctx, which bounds only the wait for its first event.
	detach := context.AfterFunc(ctx, func() { c.inbox.fail(context.Cause(ctx)) })
	defer detach()
	if err := c.open(); err != nil {
		c.Close()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	client.events.warn(topic.DeprecatedSSE,
		"the server uses the HTTP+SSE transport, which is deprecated; it should move to Streamable HTTP")
	return c, nil
}

func (c *sseConn) open() error {
	header := http.Header{"Accept": {"text/event-stream"}}
	response, err := c.client.do(c.inbox.life, httpRequest{method: http.MethodGet, header: header})
	if err != nil {
		return err
	}
	context.AfterFunc(c.inbox.life, func() { _ = response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		return newReplyError(response, "")
	}
	kind, err := sniff(response)
	if err != nil {
		return err
	}
	if kind != eventBody {
		return newReplyError(response, "the server sends no event stream")
	}
	stream := newEventStream(response.Body, c.client.MaxMessage)
	var first event
	for first.kind != "endpoint" {
		first, err = stream.next()
		if err != nil {
			return fmt.Errorf("the server's stream ended without an endpoint event: %w", err)
		}
	}
	c.postsTo, err = response.Request.URL.Parse(first.data)
	if err != nil {
		return fmt.Errorf("the server's endpoint event holds no URL: %s", sample(first.data))
	}
	if origin.Of(c.postsTo) != origin.Of(response.Request.URL) {
		return fmt.Errorf("%w: %s", errForeignEndpoint, origin.Of(c.postsTo))
	}
	go func() {
		err := c.inbox.deliverEvents(stream, "")
		c.inbox.fail(cmp.Or(err, errors.New("the server's stream ended before it answered")))
	}()
	return nil
}

func (c *sseConn) Kind() Kind { return SSE }
func (c *sseConn) Listen()    {}
func (c *sseConn) Close()     { c.inbox.fail(errClosed) }

// Life ends with the connection.
func (c *sseConn) Life() context.Context { return c.inbox.life }

func (c *sseConn) RoundTrip(ctx context.Context, request Request) (jsonrpc.Message, error) {
	return c.inbox.roundTrip(ctx, request, c.Send)
}

func (c *sseConn) Send(ctx context.Context, message Request) error {
	post := newPost(message, c.inbox.events)
	post.address = c.postsTo
	if !message.IsResponse() && !message.HasID() {
		c.inbox.setNotified(true)
	}
	response, err := c.client.do(ctx, post) //nolint:bodyclose // both ways below close it
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return newReplyError(response, "")
	}
	discard(response)
	return nil
}
