package held

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"mcpcall/jsonrpc"
	"mcpcall/session"
	"mcpcall/session/transport"
)

const (
	// holderWait bounds what a holder does by itself, with no server to wait for.
	holderWait = 10 * time.Second
	// abandonWait bounds the wait for a holder to give up a request, which its cancellation must follow.
	abandonWait = 500 * time.Millisecond
	// maxStderr is how many of the server's last lines a caller keeps.
	maxStderr = 500
)

var errClosed = errors.New("the connection is closed")

// Events are what a caller is told: as by any connection, and more. None may be nil,
// except that without Trace no trace is sent.
type Events struct {
	transport.Events
	Opening, Header func(outgoing bool, text string)
	Note            func(text string)
	Unplaced, Doubt func()
	Secrets         func(values ...string)
}

// Conn is a caller's connection to a held server. It is a transport.Conn that is open already.
type Conn struct {
	Greeting Greeting

	name     string
	link     io.ReadWriteCloser
	events   Events
	welcomed chan struct{}
	// life is cancelled by fail, with the reason, when no more frames can arrive.
	life context.Context
	fail context.CancelCauseFunc

	outgoing  chan Frame
	isWatched atomic.Bool

	mu      sync.Mutex // guards the fields below
	lastKey int
	waiting map[string]chan Frame
	stderr  []string

	numbering     sync.Mutex // guards the two below, also while more ids are fetched
	nextID, endID int
}

// Join attaches to the holder at the other end of link, and waits until its server is open.
func Join(ctx context.Context, name string, link io.ReadWriteCloser, events Events) (*Conn, error) {
	c := &Conn{
		name:     name,
		link:     link,
		events:   events,
		welcomed: make(chan struct{}),
		outgoing: make(chan Frame, 1),
		waiting:  map[string]chan Frame{},
	}
	c.life, c.fail = context.WithCancelCause(context.WithoutCancel(ctx))
	c.outgoing <- NewFrame(Attach, Version, Flag(events.Trace != nil))
	go c.write()
	go c.read()
	select {
	case <-c.welcomed:
		return c, nil
	case <-c.life.Done():
	case <-ctx.Done():
		c.fail(context.Cause(ctx))
	}
	c.Close()
	return nil, context.Cause(c.life)
}

// write has a goroutine of its own, so that a holder that does not read blocks no deadline.
func (c *Conn) write() {
	to := bufio.NewWriter(c.link)
	for {
		select {
		case frame := <-c.outgoing:
			frame.Write(to)
			_ = to.Flush() // read finds out why
		case <-c.life.Done():
			return
		}
	}
}

func (c *Conn) read() {
	from := bufio.NewReader(c.link)
	var resumes []func()
	for c.life.Err() == nil {
		frame, err := ReadFrame(from)
		switch {
		case err != nil:
			c.fail(lost(c.name))
		case frame.Kind == Pause && frame.Field(0) != "":
			resumes = append(resumes, c.events.Hold())
		case frame.Kind == Pause && len(resumes) > 0:
			resumes[0]()
			resumes = resumes[1:]
		default:
			c.receive(frame)
		}
	}
}

func (c *Conn) receive(frame Frame) {
	first, second := frame.Field(0), frame.Field(1)
	switch frame.Kind {
	case Welcome:
		if err := json.Unmarshal([]byte(first), &c.Greeting); err != nil {
			c.fail(err)
			return
		}
		c.setIDs(second)
		close(c.welcomed)
	case Secrets:
		c.events.Secrets(frame.Fields...)
	case Reply:
		c.mu.Lock()
		defer c.mu.Unlock()
		if waiter := c.waiting[first]; waiter != nil {
			delete(c.waiting, first)
			waiter <- frame.From(1)
		}
	case Ended:
		c.fail(Failure(first))
	case Message:
		c.events.Message(frame.Message())
	case Unplaced:
		c.events.Unplaced()
	case Doubt:
		c.events.Doubt()
	case Warning:
		c.events.Warning(transport.Warning{Topic: first, Message: second, Fault: frame.Field(2) != ""})
	case Stderr:
		c.mu.Lock()
		c.stderr = append(c.stderr[max(0, len(c.stderr)-maxStderr+1):], first)
		c.mu.Unlock()
		c.events.Stderr(first)
	case Trace:
		c.events.Trace(first != "", second)
	case Opening:
		c.events.Opening(first != "", second)
	case Header:
		c.events.Header(first != "", second)
	case Note:
		c.events.Note(first)
	}
}

func (c *Conn) post(ctx context.Context, frame Frame) error {
	select {
	case c.outgoing <- frame:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-c.life.Done():
		return context.Cause(c.life)
	}
}

// ask sends a frame that gets a reply, and returns the reply's own fields.
func (c *Conn) ask(ctx context.Context, kind Kind, fields ...string) (Frame, error) {
	replied := make(chan Frame, 1)
	c.mu.Lock()
	c.lastKey++
	key := strconv.Itoa(c.lastKey)
	c.waiting[key] = replied
	c.mu.Unlock()
	if err := c.post(ctx, Frame{kind, slices.Insert(fields, 0, key)}); err != nil {
		return Frame{}, err
	}
	reply, err := c.await(ctx, replied)
	if kind == Request && ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		grace, stop := context.WithTimeout(c.life, abandonWait)
		defer stop()
		if c.post(grace, NewFrame(Abandon, key)) == nil {
			_, _ = c.await(grace, replied) // the request has failed either way
		}
	}
	return reply, err
}

func (c *Conn) await(ctx context.Context, replied <-chan Frame) (Frame, error) {
	select {
	case reply := <-replied:
		return reply.From(1), Failure(reply.Field(0))
	case <-ctx.Done():
		return Frame{}, context.Cause(ctx)
	case <-c.life.Done():
		if len(replied) > 0 { // the server answered, then left
			reply := <-replied
			return reply.From(1), Failure(reply.Field(0))
		}
		return Frame{}, context.Cause(c.life)
	}
}

// askHolder is ask for what needs no server. A holder that does not reply is of no more use.
func (c *Conn) askHolder(kind Kind, fields ...string) (Frame, error) {
	ctx, stop := context.WithTimeoutCause(c.life, holderWait, stuck(c.name))
	defer stop()
	reply, err := c.ask(ctx, kind, fields...)
	if err != nil {
		c.fail(err)
	}
	return reply, err
}

func (c *Conn) setIDs(first string) {
	c.nextID, _ = strconv.Atoi(first) // without one, the connection has failed
	c.endID = c.nextID + IDBlock
}

// NextID returns a request id that no other caller has.
func (c *Conn) NextID() int {
	c.numbering.Lock()
	defer c.numbering.Unlock()
	if c.nextID == c.endID {
		reply, _ := c.askHolder(MoreIDs) // the request then fails for the same reason
		c.setIDs(reply.Field(0))
	}
	c.nextID++
	return c.nextID - 1
}

// Opened returns what the server said to its holder, and the answers that were declared to it.
func (c *Conn) Opened() (session.Server, session.Input) {
	return c.Greeting.Server, session.Input{Roots: c.Greeting.Roots, SampleReply: c.Greeting.SampleReply}
}

// Extensions returns those that the holder has declared.
func (c *Conn) Extensions() []string { return c.Greeting.Extensions }

// Kind returns the transport between the holder and the server.
func (c *Conn) Kind() transport.Kind { return c.Greeting.Server.Transport }

// RoundTrip implements transport.Conn.
func (c *Conn) RoundTrip(ctx context.Context, request transport.Request) (jsonrpc.Message, error) {
	if err := context.Cause(c.life); err != nil {
		return jsonrpc.Message{}, err
	}
	reply, err := c.ask(ctx, Request, requestFields(request)...)
	return reply.Message(), err
}

// Send implements transport.Conn.
func (c *Conn) Send(ctx context.Context, message transport.Request) error {
	_, err := c.ask(ctx, Send, requestFields(message)...)
	return err
}

// Watch makes the next Listen one for notifications.
func (c *Conn) Watch() { c.isWatched.Store(true) }

// Listen implements transport.Conn.
func (c *Conn) Listen() {
	if c.Kind() == transport.HTTP {
		_, _ = c.askHolder(Listen, Flag(c.isWatched.Swap(false))) // the next request reports a failure
	}
}

// Keep lets a session that this caller has started outlive it.
func (c *Conn) Keep() error {
	_, err := c.askHolder(Keep)
	return err
}

// Life ends with the connection.
func (c *Conn) Life() context.Context { return c.life }

// Stderr returns the last lines that the server has written there since this caller came.
func (c *Conn) Stderr() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.stderr)
}

// Close leaves the session, which goes on.
func (c *Conn) Close() {
	c.fail(errClosed)
	_ = c.link.Close() // nothing that is still unsent is wanted
}
