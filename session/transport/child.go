package transport

import (
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	exitGrace = time.Second            // from closing stdin to TERM
	termGrace = 2 * time.Second        // from TERM to KILL
	pipeGrace = 100 * time.Millisecond // how long an idle pipe is waited for
)

// Child is a running command and its descendants, with no protocol spoken to
// it. Its methods may be called concurrently, but Stop only once.
type Child struct {
	Stdin *os.File

	tree           tree
	stdout, stderr *outputPipe
	exited         chan struct{}      // closed when the process itself has ended
	state          syscall.WaitStatus // these two are set before exited is closed
	waitErr        error
}

// Start starts the command. stdout and stderr each run in a goroutine of their
// own, and should read to the end.
func (c Command) Start(stdout, stderr func(io.Reader)) (*Child, error) {
	return c.start(func(pipe *outputPipe) { stdout(pipe) }, stderr)
}

func (c Command) start(stdout func(*outputPipe), stderr func(io.Reader)) (*Child, error) {
	var ours, theirs [3]*os.File
	defer closeAll(&theirs)
	for i := range ours {
		reader, writer, err := os.Pipe()
		if err != nil {
			closeAll(&ours)
			return nil, &StartError{c.Name, err}
		}
		ours[i], theirs[i] = reader, writer
		if i == 0 {
			ours[i], theirs[i] = writer, reader
		}
	}
	path, err := c.resolve()
	var started tree
	if err == nil {
		started, err = startTree(path, c, theirs[:])
	}
	if err != nil {
		closeAll(&ours)
		return nil, &StartError{c.Name, err}
	}
	process := &Child{
		tree:   started,
		Stdin:  ours[0],
		stdout: &outputPipe{file: ours[1], done: make(chan struct{})},
		stderr: &outputPipe{file: ours[2], done: make(chan struct{})},
		exited: make(chan struct{}),
	}
	process.stdout.consume(stdout)
	process.stderr.consume(func(pipe *outputPipe) { stderr(pipe) })
	go func() {
		process.state, process.waitErr = started.wait()
		close(process.exited)
	}()
	return process, nil
}

func closeAll(files *[3]*os.File) {
	for _, file := range files {
		_ = file.Close() // safe on nil
	}
}

// Exited is closed when the command's own process has ended.
func (c *Child) Exited() <-chan struct{} { return c.exited }

// Signal sends a signal to the whole tree. On Windows, any signal ends it.
func (c *Child) Signal(signal os.Signal) {
	if number, ok := signal.(syscall.Signal); ok {
		c.tree.signal(number)
	}
}

// Stop closes stdin, sends the tree TERM if it has not left within grace, and
// KILL two seconds later. It returns once the output has been read.
func (c *Child) Stop(grace time.Duration) { c.stop(grace) }

// Status returns the exit status as a shell gives it, or -1 before the exit.
func (c *Child) Status() int {
	status, _ := c.status()
	return status
}

// stop closes stdin, gives the tree grace to leave, and then makes it. It
// reports whether the process itself needed a signal.
func (c *Child) stop(grace time.Duration) (forced bool) {
	_ = c.Stdin.Close()
	if !c.goneWithin(grace) {
		forced = !isClosed(c.exited)
		c.tree.signal(syscall.SIGTERM)
		if !c.goneWithin(termGrace) {
			c.tree.signal(syscall.SIGKILL)
			c.goneWithin(exitGrace)
		}
	}
	c.tree.release()
	c.stdout.finish()
	c.stderr.finish()
	return forced
}

func (c *Child) goneWithin(limit time.Duration) bool {
	deadline := time.Now().Add(limit)
	if !isClosed(c.exited) {
		select {
		case <-c.exited:
		case <-time.After(limit):
			return false
		}
	}
	return pollUntil(deadline, c.tree.isEmpty)
}

// pollUntil is for processes that are not ours to wait for. Where done holds
// at once, as it does for a server that leaves nothing behind, it never sleeps.
func pollUntil(deadline time.Time, done func() bool) bool {
	for pause := time.Millisecond; !done(); pause = min(2*pause, 20*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// status returns the exit status as a shell would, and the signal's name.
func (c *Child) status() (code int, signal string) {
	if !isClosed(c.exited) || c.waitErr != nil {
		return -1, "unknown"
	}
	if c.state.Signaled() {
		return 128 + int(c.state.Signal()), c.state.Signal().String()
	}
	return c.state.ExitStatus(), ""
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// outputPipe is a child's stdout or stderr. A process that left the tree may
// hold it open for ever, so its end is never waited for.
type outputPipe struct {
	file  *os.File
	turns atomic.Int64 // odd while a Read is under way
	ended bool         // a Read has failed; only for the consumer
	done  chan struct{}

	reading sync.Mutex // held across a read and its counting
	taken   atomic.Int64
}

func (p *outputPipe) consume(read func(*outputPipe)) {
	go func() {
		defer close(p.done)
		read(p)
	}()
}

func (p *outputPipe) Read(buffer []byte) (int, error) {
	p.turns.Add(1)
	defer p.turns.Add(1)
	n, err := p.readAndCount(buffer)
	for errors.Is(err, os.ErrDeadlineExceeded) { // position wants the lock
		runtime.Gosched()
		n, err = p.readAndCount(buffer)
	}
	if p.ended = err != nil; errors.Is(err, os.ErrClosed) {
		err = io.EOF
	}
	return n, err
}

func (p *outputPipe) readAndCount(buffer []byte) (int, error) {
	p.reading.Lock()
	defer p.reading.Unlock()
	n, err := p.file.Read(buffer)
	p.taken.Add(int64(n))
	return n, err
}

// position returns how many bytes the child has written; outside Linux, at
// least that many. It interrupts the read under way, or bytes that had left the
// pipe and were not yet counted would be missed.
func (p *outputPipe) position() int {
	if p.file.SetReadDeadline(time.Now()) == nil {
		p.reading.Lock()
		defer p.reading.Unlock()
		_ = p.file.SetReadDeadline(time.Time{}) // fails only once the pipe is closed
	}
	unread, _ := unreadBytes(p.file)
	return int(p.taken.Load()) + unread
}

// finish lets the consumer read what the pipe still holds, however slow it is,
// and closes the pipe.
func (p *outputPipe) finish() {
	for patience := termGrace; patience > 0 && !isClosed(p.done); {
		before := p.turns.Load()
		select {
		case <-p.done:
		case <-time.After(pipeGrace):
			if p.turns.Load() != before {
				patience -= pipeGrace // something outside the tree may write for ever
			} else if unread, _ := unreadBytes(p.file); before%2 == 1 && unread == 0 {
				patience = 0 // blocked all along, and not just kept from running
			}
		}
	}
	_ = p.file.Close()
	<-p.done
}
