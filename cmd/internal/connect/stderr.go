package connect

import (
	"context"
	"sync"
	"time"

	"mcpcall/session"
)

const (
	maxCallStderrLines = 500
	// stderr is a pipe of its own, so a line may trail the answer. It is waited for until
	// none has come for stderrQuiet, and at most stderrWaits times that.
	stderrQuiet = 50 * time.Millisecond
	stderrWaits = 5
)

// CallStderr keeps what a server writes to stderr during one call.
type CallStderr struct {
	mu        sync.Mutex // guards the fields below
	recording bool
	lines     []string
	count     int // of all lines since Start
}

// recordStderr returns a CallStderr that sees each line before settings.OnStderr does.
func recordStderr(settings *session.Options) *CallStderr {
	c := new(CallStderr)
	next := settings.OnStderr
	settings.OnStderr = func(line string) {
		c.add(line)
		next(line)
	}
	return c
}

func (c *CallStderr) add(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recording {
		c.lines = append(c.lines[max(0, len(c.lines)-maxCallStderrLines+1):], line)
		c.count++
	}
}

// Start says that the call is about to be sent.
func (c *CallStderr) Start() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recording = true
}

// Lines returns the last lines since Start, neither masked nor escaped.
func (c *CallStderr) Lines(ctx context.Context) []string {
	lines, count := c.snapshot()
	for range stderrWaits {
		select {
		case <-ctx.Done():
		case <-time.After(stderrQuiet):
		}
		before := count
		lines, count = c.snapshot()
		if count == before {
			break
		}
	}
	return lines
}

func (c *CallStderr) snapshot() (lines []string, count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lines, c.count // add only appends, so these stay as they are
}
