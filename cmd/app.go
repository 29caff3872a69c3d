// Package cmd is mcpcall's command line.
package cmd

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"mcpcall/cmd/internal/calllog"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/transport"
)

// app is what every command shares.
type app struct {
	*render.Streams
	args        []string
	secrets     secret.Masker
	json        bool                           // --json, which also decides how a failure is printed
	catching    sync.WaitGroup                 // until signals are caught
	signalTaker atomic.Pointer[chan os.Signal] // see takeSignals

	mu          sync.Mutex // guards the fields below
	conns       []transport.Conn
	log         *calllog.Log
	browserOpen bool
	stopOrphans func() // set once a server has been started
}

// Main runs the command line args, and returns the exit code once nothing that
// it started is left. It takes over the process's signals.
func Main(args []string) int {
	a := &app{Streams: render.NewStreams(os.Stdin, os.Stdout, os.Stderr), args: args}
	defer a.cleanUp()
	// Catching takes new threads, so it runs while the command line is read.
	signals := make(chan os.Signal, 4)
	a.catching.Go(func() { catchSignals(signals) })
	ctx, interrupt := context.WithCancelCause(context.Background())
	defer interrupt(nil)
	finished := make(chan int, 1)
	go func() { finished <- a.execute(ctx) }()
	for {
		select {
		case code := <-finished:
			return code
		case received := <-signals:
			if taker := a.signalTaker.Load(); taker != nil {
				select {
				case *taker <- received:
				default: // it has stopped listening, and is about to finish
				}
				continue
			}
			cause := &signalError{received}
			interrupt(cause)
			a.awaitInterrupted(finished)
			return explain(cause).exit
		}
	}
}

func (a *app) execute(ctx context.Context) int {
	err := a.dispatch(ctx)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if flushErr := a.flush(); err == nil && !errors.Is(flushErr, errReaderLeft) {
		err = flushErr
	}
	if err == nil {
		return exitOK
	}
	return a.report(err)
}

// errReaderLeft is a closed stdout, as after "| head". Where the work is done,
// that is no failure.
var errReaderLeft = errors.New("stdout was closed")

// flush writes out what has been printed.
func (a *app) flush() error {
	a.catching.Wait() // or a closed pipe would kill us
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	err := a.Out.Flush()
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.EPIPE), onWindows && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData)):
		return errReaderLeft
	}
	return textfile.SystemError("stdout", err)
}

// track wraps a dialer so that closeConns knows its connections.
func (a *app) track(dial transport.Dialer) transport.Dialer {
	return func(ctx context.Context, events transport.Events) (transport.Conn, error) {
		conn, err := dial(ctx, events)
		a.catching.Wait() // no server gets work that a signal could abandon
		if err == nil {
			a.mu.Lock()
			a.conns = append(a.conns, conn)
			a.mu.Unlock()
		}
		return conn, err
	}
}

// adoptOrphans must be called before a server is started.
func (a *app) adoptOrphans() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stopOrphans == nil {
		a.stopOrphans = transport.AdoptOrphans()
	}
}

// closeConns has work only where a command is stuck.
func (a *app) closeConns() {
	a.mu.Lock()
	conns := slices.Clone(a.conns)
	a.mu.Unlock()
	var closing sync.WaitGroup
	for _, conn := range conns {
		closing.Go(conn.Close)
	}
	closing.Wait()
}

// cleanUp ends what outlives a command: its log, and descendants that left a
// server's process group.
func (a *app) cleanUp() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.log != nil {
		a.log.Close()
	}
	if a.stopOrphans != nil && !a.browserOpen { // it could not be told from an orphan
		a.stopOrphans()
	}
}

// interruptibly runs a read that may block for ever, until ctx ends.
func interruptibly(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}
