package holder

import (
	"bufio"
	"context"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"mcpcall/cmd/internal/held"
)

// maxBacklog is how many bytes may wait for a caller before it misses what is no answer.
const maxBacklog = 16 << 20

// caller is a command that uses the session. Nothing that is sent to it blocks, so
// one that is suspended holds up no other.
type caller struct {
	// life is cancelled when it has left.
	life  context.Context
	leave context.CancelFunc

	// The holder's mu guards these.
	traces    bool
	calls     map[string]*call // by their keys
	questions map[string]bool  // the ids of those that it has not answered

	wake    chan struct{}
	written chan struct{} // closed when nothing more will be

	mu        sync.Mutex // guards the fields below
	queue     []held.Frame
	backlog   int
	hasMissed bool
}

func (h *holder) newCaller(out io.Writer) *caller {
	c := &caller{
		calls:     map[string]*call{},
		questions: map[string]bool{},
		wake:      make(chan struct{}, 1),
		written:   make(chan struct{}),
	}
	c.life, c.leave = context.WithCancel(context.WithoutCancel(h.life))
	go c.write(bufio.NewWriter(out))
	return c
}

func (c *caller) write(to *bufio.Writer) {
	defer close(c.written)
	for {
		select {
		case <-c.wake:
		case <-c.life.Done():
			return
		}
		c.mu.Lock()
		frames := c.queue
		c.queue = nil
		c.backlog = 0
		c.mu.Unlock()
		for _, frame := range frames {
			frame.Write(to)
		}
		isLast := func(frame held.Frame) bool { return frame.Kind == held.Ended }
		if to.Flush() != nil || slices.ContainsFunc(frames, isLast) {
			return
		}
	}
}

// tell queues a frame that must arrive.
func (c *caller) tell(frame held.Frame) {
	const overhead = 200 // of a frame in memory, so that a flood of empty lines counts too
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = append(c.queue, frame)
	c.backlog += overhead
	for _, field := range frame.Fields {
		c.backlog += len(field)
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// mention is tell for a frame that a caller can do without.
func (c *caller) mention(frame held.Frame) {
	c.mu.Lock()
	isBehind := c.backlog > maxBacklog
	isNews := isBehind && !c.hasMissed
	c.hasMissed = c.hasMissed || isBehind
	c.mu.Unlock()
	switch {
	case isNews:
		c.tell(held.NewFrame(held.Warning, "behind", "the server says more than is read; some logs and traces are left out"))
	case !isBehind:
		c.tell(frame)
	}
}

func (c *caller) reply(key, failure string, fields ...string) {
	c.tell(held.NewFrame(held.Reply, append([]string{key, failure}, fields...)...))
}

// serve does what a caller asks, until it has left.
func (h *holder) serve(c *caller, from *bufio.Reader) {
	defer h.detach(c)
	for {
		frame, err := held.ReadFrame(from)
		if err != nil {
			return
		}
		key := frame.Field(0)
		switch frame.Kind {
		case held.Attach:
			h.attach(c, frame)
		case held.Stop:
			h.end(endedBy(held.Stopped, "it was stopped"))
		case held.Recall:
			env := strings.Join(os.Environ(), "\x00")
			c.reply(key, "", append([]string{h.launch.Record.Dir, env}, h.args...)...)
		default:
			if isClosed(h.opened) {
				h.serveOpen(c, frame)
			}
		}
	}
}

// serveOpen is for the frames that only a caller who was welcomed sends.
func (h *holder) serveOpen(c *caller, frame held.Frame) {
	key := frame.Field(0)
	switch frame.Kind {
	case held.Request:
		h.request(c, key, frame.From(1).Request())
	case held.Abandon:
		h.abandon(c, key)
	case held.Send:
		go h.send(c, key, frame.From(1).Request())
	case held.Listen:
		h.listen(frame.Field(1) != "")
		c.reply(key, "")
	case held.MoreIDs:
		c.reply(key, "", h.giveIDs(c))
	case held.Keep:
		h.mu.Lock()
		h.isKept = true
		h.mu.Unlock()
		c.reply(key, "")
	}
}

func (h *holder) attach(c *caller, frame held.Frame) {
	if frame.Field(0) != held.Version {
		other := held.Because("session " + h.launch.Name + " was started by another version of mcpcall").
			WithHint("start it afresh with: mcpcall session restart " + h.launch.Name)
		c.tell(held.NewFrame(held.Ended, held.FailureField(other, nil)))
		return
	}
	h.tellSecrets(c)
	h.mu.Lock()
	h.callers[c] = true
	c.traces = frame.Field(1) != ""
	if h.idle != nil {
		h.idle.Stop()
	}
	for _, frame := range h.opening {
		if c.traces || frame.Kind == held.Warning {
			c.tell(frame)
		}
	}
	h.mu.Unlock()
	go func() {
		select {
		case <-h.opened:
			c.tell(held.NewFrame(held.Welcome, h.greeting, h.giveIDs(c)))
		case <-c.life.Done():
		}
	}()
}

func (h *holder) tellSecrets(c *caller) {
	c.tell(held.NewFrame(held.Secrets, h.secrets.Values()...))
}

// giveIDs returns the first of a block of request ids that is now the caller's.
func (h *holder) giveIDs(c *caller) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastBlock++
	h.claim(c, blockClaim(h.lastBlock))
	return strconv.Itoa(h.lastBlock * held.IDBlock)
}

// detach forgets a caller, whose requests are then cancelled and whose questions are refused.
func (h *holder) detach(c *caller) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c.leave()
	if !h.callers[c] { // it only looked whether the session runs
		return
	}
	delete(h.callers, c)
	for claim, owner := range h.claims {
		if owner == c {
			delete(h.claims, claim)
		}
	}
	for id := range c.questions {
		h.refuse(id, "the command that was asked has ended")
	}
	if len(h.callers) == 0 {
		idle := h.launch.Record.Idle
		h.idle = time.AfterFunc(idle, func() { h.end(endedBy(held.Idle, "it was idle for "+plain(idle))) })
	}
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
