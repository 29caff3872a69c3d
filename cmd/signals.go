package cmd

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"mcpcall/cmd/internal/failure"
)

// stuckAfter is how long a command may take to notice a signal. One that is
// blocked on a full pipe or a silent stdin never does.
const stuckAfter = 1500 * time.Millisecond

// signalRouter lets a signal cancel the command, unless the command has asked to
// get the signals itself.
type signalRouter struct {
	catching sync.WaitGroup // until signals are caught
	receiver atomic.Pointer[chan os.Signal]
}

// run returns the exit code of command. If that is stuck after a signal, run calls
// stopServers in its place, which may take as long as storing a token does.
func (r *signalRouter) run(command func(context.Context) int, stopServers func()) int {
	signals := make(chan os.Signal, 4)
	// Catching starts new threads. Doing it beside the command saves a listing 0.35 ms.
	r.catching.Go(func() { catchSignals(signals) })
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	finished := make(chan int, 1)
	go func() { finished <- command(ctx) }()
	for {
		select {
		case exit := <-finished:
			return exit
		case received := <-signals:
			if r.forward(received) {
				continue
			}
			cause := &failure.SignalError{Signal: received}
			cancel(cause)
			awaitCancelled(finished, stopServers)
			return failure.Explain(cause).Exit
		}
	}
}

// awaitCatching returns once no signal can kill mcpcall. That must be so before a
// server gets work, and before a stream, which may be closed, is written to.
func (r *signalRouter) awaitCatching() { r.catching.Wait() }

func catchSignals(signals chan<- os.Signal) {
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A closed pipe must be a write error, not a death that leaves the server
	// running. Ignoring the signal instead would be inherited by the server.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}

// awaitCancelled gives a command time to stop its servers and say so.
func awaitCancelled(finished <-chan int, stopServers func()) {
	for _, wait := range []time.Duration{stuckAfter, stuckAfter / 3} {
		select {
		case <-finished:
			return
		case <-time.After(wait):
			stopServers()
		}
	}
}

// takeOver hands every signal to the command from now on, in place of cancelling it.
func (r *signalRouter) takeOver() <-chan os.Signal {
	r.awaitCatching()
	signals := make(chan os.Signal, 8)
	notifyUserSignals(signals)
	r.receiver.Store(&signals)
	return signals
}

// forward reports whether the command has taken the signals over.
func (r *signalRouter) forward(received os.Signal) bool {
	receiver := r.receiver.Load()
	if receiver == nil {
		return false
	}
	select {
	case *receiver <- received:
	default: // it has stopped listening, and is about to finish
	}
	return true
}
