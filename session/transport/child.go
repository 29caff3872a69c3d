package transport

import (
	"io"
	"os"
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
	var ours, theirs [3]*os.File // the two ends of stdin, stdout and stderr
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

// stop is Stop, and reports whether the process itself needed a signal.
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

// pollUntil reports whether done came true before the deadline. It is for
// processes that cannot be waited for, and does not sleep if done holds at once.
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
