package session

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"mcpcall/session/transport"
)

// TimeoutError reports an answer that did not come in time.
type TimeoutError struct {
	Awaited string        // a method, or "the connection"
	Wait    time.Duration // 0 where the context's deadline came first
	Stderr  []string      // a child process's last lines
}

func (e *TimeoutError) Error() string {
	if e.Wait == 0 {
		return "time ran out while waiting for " + e.Awaited
	}
	return fmt.Sprintf("no answer to %s within %s", e.Awaited, e.Wait)
}

// explainTimeout turns either kind of timeout into a TimeoutError with what
// the server last said, and leaves other errors alone.
func explainTimeout(err error, awaited string, conn transport.Conn) error {
	var timeout *TimeoutError
	//nolint:errorlint // errors.Is would also match network timeouts, whose own text says more
	if err == context.DeadlineExceeded {
		timeout = &TimeoutError{Awaited: awaited}
	} else if !errors.As(err, &timeout) {
		return err
	}
	if child, ok := conn.(interface{ Stderr() []string }); ok {
		timeout.Stderr = child.Stderr()
	}
	return timeout
}

// waitClock enforces Options.Wait on every pending request. Progress restarts
// it, and it is held while a person answers a question or logs in.
type waitClock struct {
	limit time.Duration

	mu        sync.Mutex // guards the fields below
	timers    map[*time.Timer]bool
	holds     int
	restarted time.Time
}

// start returns a context that ends with a TimeoutError when the wait is over.
func (c *waitClock) start(ctx context.Context, awaited string) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	timer := time.AfterFunc(c.limit, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		// It may have fired just before it was reset, and will then fire again.
		if c.holds == 0 && time.Since(c.restarted) >= c.limit {
			cancel(&TimeoutError{Awaited: awaited, Wait: c.limit})
		}
	})
	if c.timers == nil {
		c.timers = map[*time.Timer]bool{}
	}
	c.timers[timer] = true
	return ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		timer.Stop()
		delete(c.timers, timer)
		cancel(nil)
	}
}

func (c *waitClock) restart() { c.adjust(0) }

func (c *waitClock) hold() (release func()) {
	c.adjust(1)
	return func() { c.adjust(-1) }
}

// adjust adds to the number of holds, and gives each timer its whole limit again.
func (c *waitClock) adjust(holds int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holds += holds
	c.restarted = time.Now()
	for timer := range c.timers {
		timer.Reset(c.limit)
	}
}
