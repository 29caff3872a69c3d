package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
)

var errStdinClosed = errors.New("the server closed its stdin")

// ExitError reports a server process that ended while it was needed.
type ExitError struct {
	Status       int      // the exit status; 128 plus its number after a signal
	Signal       string   // the signal that ended it, if any
	ClosedOutput bool     // it closed stdout but stayed, and had to be stopped
	NeverRead    bool     // it is certain that it read nothing from stdin
	Stderr       []string // its last lines
}

func (e *ExitError) Error() string {
	switch {
	case e.ClosedOutput:
		return "the server closed its stdout before it answered"
	case e.Signal != "":
		return fmt.Sprintf("the server was ended by a signal (%s) before it answered", e.Signal)
	}
	return fmt.Sprintf("the server exited with status %d before it answered", e.Status)
}

// Process is the Conn to a server that runs as a child process.
type Process struct {
	child  *Child
	inbox  *inbox
	stderr *stderrLog

	writing    sync.Mutex // keeps messages whole
	written    atomic.Int64
	requestEnd atomic.Int64 // how much had been written at the end of the latest request
	closing    chan struct{}
	once       sync.Once
	done       chan struct{} // closed when the tree is gone and its output is read
}

// Dial starts the command. It is a Dialer, and its Conn is a *Process.
func (c Command) Dial(_ context.Context, events Events) (Conn, error) {
	p := &Process{
		inbox:   newInbox(events),
		stderr:  &stderrLog{onLine: events.Stderr},
		closing: make(chan struct{}),
		done:    make(chan struct{}),
	}
	limit := cmp.Or(c.MaxMessage, DefaultMaxMessage)
	var err error
	p.child, err = c.start(func(stdout *outputPipe) { p.read(stdout, limit) }, p.stderr.read)
	if err != nil {
		return nil, err
	}
	go p.supervise(c)
	go p.watchStdin()
	return p, nil
}

// Kind returns Stdio.
func (p *Process) Kind() Kind { return Stdio }

// Listen does nothing: everything arrives on stdout.
func (p *Process) Listen() {}

// Life ends with the connection. After the server's exit, its cause is an *ExitError.
func (p *Process) Life() context.Context { return p.inbox.life }

// RoundTrip implements Conn.
func (p *Process) RoundTrip(ctx context.Context, request Request) (jsonrpc.Message, error) {
	return p.inbox.roundTrip(ctx, request, p.Send)
}

// Send implements Conn.
func (p *Process) Send(ctx context.Context, message Request) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	text := escapeNonASCII(message.String())
	p.inbox.events.trace(true, text)
	if !message.IsResponse() && !message.HasID() {
		p.inbox.setNotified(true)
	}
	// Only closing the pipe frees a write that the server does not read. The
	// delay spares one that is merely finishing, so that it can be cancelled.
	var finished atomic.Bool
	stop := context.AfterFunc(ctx, func() {
		time.Sleep(pipeGrace)
		if !finished.Load() && !p.inbox.events.Shared {
			_ = p.child.Stdin.Close()
		}
	})
	defer stop()
	p.writing.Lock()
	n, err := io.WriteString(p.child.Stdin, text+"\n")
	end := p.written.Add(int64(n))
	if message.IsRequest() {
		p.requestEnd.Store(end)
	}
	p.writing.Unlock()
	finished.Store(true)
	if err == nil {
		return nil
	}
	// The pipe broke, so the server is on its way out: report how it ended.
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.inbox.life.Done():
		return context.Cause(p.inbox.life)
	case <-time.After(exitGrace + termGrace + time.Second):
		return errStdinClosed
	}
}

// Close ends the server: it closes stdin, after one second sends TERM to the
// whole process tree, and after two more KILL.
func (p *Process) Close() {
	p.once.Do(func() { close(p.closing) })
	<-p.done
}

// Unread returns how many bytes wait in the server's stdin. Only Linux can
// tell; elsewhere known is false.
func (p *Process) Unread() (count int, known bool) { return unreadBytes(p.child.Stdin) }

// Stderr returns the last lines that the server wrote there.
func (p *Process) Stderr() []string { return p.stderr.lines() }

// DisownStderr leaves out of Stderr what the server has written so far, from
// the first line that holds one of words. It is for complaints that the client
// provoked, which must not crowd out the cause of a later failure.
func (p *Process) DisownStderr(words ...string) {
	p.stderr.disown(p.child.stderr.position(), words)
}

func (p *Process) read(stdout *outputPipe, limit int) {
	frames := jsonrpc.NewReader(&framingWatch{source: stdout, inbox: p.inbox}, limit)
	for {
		frame, err := frames.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		if err == nil {
			err = p.inbox.deliver(frame, source{})
			if err != nil && p.inbox.events.Shared && !stdout.ended {
				p.inbox.failRequest(gjson.Get(frame, "id").Raw, err)
				continue
			}
		}
		if err != nil && stdout.ended { // supervise reports the exit, which says more
			p.inbox.events.fault(topic.Truncated, "the server's output ends in the middle of a message")
			return
		}
		if err != nil {
			p.inbox.fail(err)
			_, _ = io.Copy(io.Discard, stdout) // a blocked server would not see stdin close
			return
		}
	}
}

// supervise waits for Close, the process's exit or the end of its stdout, and
// then stops the whole process tree.
func (p *Process) supervise(command Command) {
	defer close(p.done)
	exit := &ExitError{}
	grace := exitGrace
	select {
	case <-p.closing:
		p.inbox.fail(errClosed)
	case <-p.child.exited:
		grace = 0
	case <-p.child.stdout.done:
		select {
		case <-p.child.exited:
		case <-p.closing:
		case <-time.After(exitGrace):
			exit.ClosedOutput = true
		}
		grace = 0
	}
	unread, known := p.Unread()
	forced := p.child.stop(grace)
	if known {
		// The server may have read what Send has yet to count. No write blocks, since stdin is closed.
		p.writing.Lock()
		exit.NeverRead = int64(unread) >= p.written.Load()
		p.writing.Unlock()
	}
	exit.Status, exit.Signal = p.child.status()
	exit.Stderr = p.Stderr()
	if forced && exit.Signal != "" && command.runsContainer() {
		const format = "%s had to be killed, so its container may still run; look with `%[1]s ps`"
		p.inbox.events.warn(topic.Container, fmt.Sprintf(format, command.program()))
	}
	p.inbox.fail(exit)
}

// watchStdin fails the connection once a request lies in a pipe that nobody can
// read any more. It checks twice, since an exit in between explains more.
func (p *Process) watchStdin() {
	wasLost := false
	for sleep(p.inbox.life, exitGrace) {
		isLost := p.hasUnreadRequest() && hasNoReader(p.child.Stdin)
		if isLost && wasLost {
			p.inbox.fail(errStdinClosed)
		}
		wasLost = isLost
	}
}

func (p *Process) hasUnreadRequest() bool {
	written := p.written.Load()
	unread, known := p.Unread()
	return known && unread > 0 && written-int64(unread) < p.requestEnd.Load()
}

// escapeNonASCII respells JSON text in ASCII. It means the same, and survives
// a server that reads stdin in a legacy code page, as many do on Windows.
func escapeNonASCII(text string) string {
	first := strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
	if first < 0 {
		return text
	}
	const hex = "0123456789abcdef"
	escaped := append(make([]byte, 0, 2*len(text)), text[:first]...)
	var units [2]uint16
	for _, r := range text[first:] {
		if r < utf8.RuneSelf {
			escaped = append(escaped, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(units[:0], r) {
			escaped = append(escaped, '\\', 'u')
			escaped = append(escaped, hex[unit>>12], hex[unit>>8&15], hex[unit>>4&15], hex[unit&15])
		}
	}
	return string(escaped)
}
