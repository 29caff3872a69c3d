package holder

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/held"
	"mcpcall/jsonrpc"
	"mcpcall/session/transport"
)

const (
	// maxOpening bounds the messages that are kept of the opening.
	maxOpening = 100
	// noticeWait bounds the sending of what no caller waits for.
	noticeWait = 5 * time.Second
)

// mortalConn is what every transport's connection is.
type mortalConn interface {
	transport.Conn
	Life() context.Context
}

// call is a caller's request that has no answer yet.
type call struct {
	caller  *caller
	request transport.Request
	cancel  context.CancelFunc
	// isAbandoned is set if its caller has given it up, and so tells the server itself.
	isAbandoned bool
}

// relay wraps the dialer of the holder's own session, so that callers get what the server says.
func (h *holder) relay(dial transport.Dialer) transport.Dialer {
	return func(ctx context.Context, own transport.Events) (transport.Conn, error) {
		receive := func(inResponseTo string, message jsonrpc.Message) {
			if message.IsRequest() {
				h.ask(inResponseTo, message, own.Message)
			} else {
				h.notify(inResponseTo, message)
			}
		}
		conn, err := dial(ctx, transport.Events{
			Message:    func(message jsonrpc.Message) { receive("", message) },
			InResponse: receive,
			Shared:     true,
			Warning:    h.warn,
			Stderr:     func(line string) { h.tellAll(held.NewFrame(held.Stderr, line)) },
			Trace:      h.trace,
			Hold: func() func() {
				release := own.Hold()
				h.tellAll(held.NewFrame(held.Pause, held.Flag(true)))
				return func() {
					h.tellAll(held.NewFrame(held.Pause, held.Flag(false)))
					release()
				}
			},
		})
		h.conn, _ = conn.(mortalConn) // detecting the protocol version may take several, and the last one stays
		return conn, err
	}
}

func (h *holder) request(c *caller, key string, request transport.Request) {
	ctx, cancel := context.WithCancel(c.life)
	pending := &call{caller: c, request: request, cancel: cancel}
	h.noteSecrets(request.Params)
	token := gjson.Get(request.Params, "_meta.progressToken").Raw
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		return // the session's end is its answer
	}
	c.calls[key] = pending
	if token != "" && token != request.ID {
		h.claim(c, tokenClaim(token))
	}
	if strings.HasPrefix(request.Method, "tasks/") {
		task := taskClaim(gjson.Get(request.Params, "taskId").Str)
		if h.claims[task] == nil { // one that only looks in does not take a follower's place
			h.claim(c, task)
		}
	}
	h.header = request.Header
	h.relaying.Go(func() {
		defer cancel()
		response, err := h.conn.RoundTrip(ctx, request)
		h.mu.Lock()
		delete(c.calls, key)
		h.withdraw(pending, err == nil)
		isForsaken := err != nil && c.life.Err() != nil && !pending.isAbandoned
		h.mu.Unlock()
		if isForsaken {
			h.cancelForsaken(request)
		}
		h.reply(c, key, err, held.MessageFields(response)...)
	})
}

// reply leaves an error that ends the session to the session's end, which says more.
func (h *holder) reply(c *caller, key string, err error, fields ...string) {
	httpReply, isReply := errors.AsType[*transport.ReplyError](err)
	if isReply && httpReply.SessionExpired { // a new one would silently lack the old one's state
		h.end(endedBy(held.Died, "the server no longer knows it, and may have been restarted"))
	}
	if h.launch.Target.IsRemote() { // the request may have taken a new token
		h.tellSecrets(c)
	}
	switch {
	case err == nil:
		c.reply(key, "", fields...)
	case h.life.Err() == nil && h.conn.Life().Err() == nil:
		c.reply(key, held.FailureField(h.masked(err), err))
	}
}

func (h *holder) abandon(c *caller, key string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if pending := c.calls[key]; pending != nil {
		pending.isAbandoned = true
		pending.cancel()
	}
}

// cancelForsaken tells the server to stop working for a caller that was killed.
func (h *holder) cancelForsaken(request transport.Request) {
	if h.conn.Kind() == transport.HTTP && !request.Resumable {
		return // without a handshake, closing the stream has cancelled it
	}
	params := jsonrpc.Object{{Name: "requestId", Value: request.ID}, {Name: "reason", Value: `"the client has gone"`}}
	request.Message = jsonrpc.Message{Method: "notifications/cancelled", Params: params.String()}
	h.sendNotice(request)
}

// sendNotice sends what nobody waits for, and so reports no failure.
func (h *holder) sendNotice(notice transport.Request) {
	go func() {
		ctx, stop := context.WithTimeout(h.life, noticeWait)
		defer stop()
		_ = h.conn.Send(ctx, notice)
	}()
}

func (h *holder) send(c *caller, key string, message transport.Request) {
	if message.IsResponse() {
		h.noteSecrets(message.Result)
		h.mu.Lock()
		delete(c.questions, message.ID)
		h.mu.Unlock()
	}
	h.reply(c, key, h.conn.Send(h.life, message))
}

func (h *holder) listen(forNotifications bool) {
	h.listening.Lock()
	defer h.listening.Unlock()
	if stream, ok := h.conn.(interface{ Watch() }); ok && forNotifications {
		stream.Watch()
	}
	h.conn.Listen()
}

func blockClaim(block int) string    { return "block " + strconv.Itoa(block) }
func tokenClaim(token string) string { return "token " + jsonrpc.IDKey(token) }
func taskClaim(id string) string     { return "task " + id }

// claim needs h.mu.
func (h *holder) claim(c *caller, what string) {
	if c.life.Err() == nil {
		h.claims[what] = c
	}
}

// ownerOf returns whose a request id is, and nil if that caller has left. isKnown is
// false for an id that no caller was given. It needs h.mu.
func (h *holder) ownerOf(id string) (owner *caller, isKnown bool) {
	number, _ := strconv.Atoi(jsonrpc.IDKey(id))
	block := number / held.IDBlock
	return h.claims[blockClaim(block)], 0 < block && block <= h.lastBlock
}

// recipient is ownerOf for a message that says which request it is about. It needs h.mu.
func (h *holder) recipient(message jsonrpc.Message, outgoing bool) (owner *caller, isKnown bool) {
	switch {
	case message.IsResponse() && !outgoing, message.IsRequest() && outgoing:
		return h.ownerOf(message.ID)
	case message.Method == "notifications/cancelled" && outgoing:
		return h.ownerOf(gjson.Get(message.Params, "requestId").Raw)
	case message.Method == "notifications/tasks/status":
		follower := h.claims[taskClaim(gjson.Get(message.Params, "taskId").Str)]
		return follower, follower != nil
	case message.Method == "notifications/progress":
		token := gjson.Get(message.Params, "progressToken").Raw
		if chooser := h.claims[tokenClaim(token)]; chooser != nil {
			return chooser, true
		}
		return h.ownerOf(token)
	}
	return h.ownerOf(gjson.Get(message.Params, `_meta.io\.modelcontextprotocol/subscriptionId`).Raw)
}

// notify hands a notification to its caller, or to all if it is nobody's in particular.
func (h *holder) notify(inResponseTo string, message jsonrpc.Message) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if message.Method == "notifications/cancelled" {
		h.dropQuestion(gjson.Get(message.Params, "requestId").Raw)
	}
	owner, isKnown := h.recipient(message, false)
	if !isKnown && message.Method == "notifications/message" {
		owner, isKnown = h.ownerOf(inResponseTo)
	}
	for c := range h.callers {
		if c == owner || !isKnown {
			c.mention(held.NewFrame(held.Message, held.MessageFields(message)...))
		}
	}
}

// trace shows a caller what is on the wire, less what is another's.
func (h *holder) trace(outgoing bool, text string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.keepOfOpening(held.NewFrame(held.Opening, held.Flag(outgoing), text))
	var owner *caller
	isKnown, isParsed := false, false
	for c := range h.callers {
		if c.traces && !isParsed {
			isParsed = true
			if messages, _ := jsonrpc.Parse(text); len(messages) == 1 {
				owner, isKnown = h.recipient(messages[0], outgoing)
			}
		}
		frame := held.NewFrame(held.Trace, held.Flag(outgoing), text)
		switch {
		case c.traces && c == owner:
			c.tell(frame) // a call log is made of these
		case c.traces && !isKnown:
			c.mention(frame)
		}
	}
}

func (h *holder) warn(warning transport.Warning) {
	frame := held.NewFrame(held.Warning, warning.Topic, warning.Message, held.Flag(warning.Fault))
	h.mu.Lock()
	h.keepOfOpening(frame)
	h.mu.Unlock()
	h.tellAll(frame)
}

// keepOfOpening keeps a frame for later callers, which would have seen it without a session. It needs h.mu.
func (h *holder) keepOfOpening(frame held.Frame) {
	if !isClosed(h.opened) && len(h.opening) < maxOpening {
		h.opening = append(h.opening, frame)
	}
}

func (h *holder) tellAll(frame held.Frame) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for c := range h.callers {
		c.mention(frame)
	}
}

func (h *holder) traceHeader(outgoing bool, line string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for c := range h.callers {
		if c.traces {
			c.mention(held.NewFrame(held.Header, held.Flag(outgoing), line))
		}
	}
}
