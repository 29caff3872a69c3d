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

// child is a process, its descendants and its three pipes.
type child struct {
	tree           tree
	stdin          *os.File
	stdout, stderr *outputPipe
	exited         chan struct{}    // closed when the process itself has ended
	state          *os.ProcessState // set before exited is closed
}

func (c Command) start() (*child, error) {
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
	process := &child{
		tree:   started,
		stdin:  ours[0],
		stdout: &outputPipe{file: ours[1], done: make(chan struct{})},
		stderr: &outputPipe{file: ours[2], done: make(chan struct{})},
		exited: make(chan struct{}),
	}
	go func() {
		process.state, _ = started.leader.Wait() // status copes with a nil state
		close(process.exited)
	}()
	return process, nil
}

func closeAll(files *[3]*os.File) {
	for _, file := range files {
		_ = file.Close() // safe on nil
	}
}

// stop closes stdin, gives the tree grace to leave, and then makes it. It
// reports whether the process itself needed a signal.
func (c *child) stop(grace time.Duration) (forced bool) {
	_ = c.stdin.Close()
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

func (c *child) goneWithin(limit time.Duration) bool {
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
func (c *child) status() (code int, signal string) {
	if !isClosed(c.exited) || c.state == nil {
		return -1, "unknown"
	}
	if wait, ok := c.state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), wait.Signal().String()
	}
	return c.state.ExitCode(), ""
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

// finish lets the consumer read what the pipe still holds, and closes it.
func (p *outputPipe) finish() {
	for deadline := time.Now().Add(termGrace); !isClosed(p.done) && time.Now().Before(deadline); {
		before := p.turns.Load()
		select {
		case <-p.done:
		case <-time.After(pipeGrace):
			if before%2 == 1 && p.turns.Load() == before {
				deadline = time.Time{} // blocked all along: the pipe is empty
			}
		}
	}
	_ = p.file.Close()
	<-p.done
}
