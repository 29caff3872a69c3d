package cmd

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// stuckAfter is how long a command may take to notice a signal. One that is
// blocked on a full pipe or a silent stdin never does.
const stuckAfter = 1500 * time.Millisecond

func catchSignals(signals chan<- os.Signal) {
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // nohup means it
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A closed pipe must be a write error, not a death that leaves the server
	// running. Ignoring the signal instead would be inherited by the server.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}

// awaitInterrupted gives a command time to stop its servers and say so. If it
// is stuck, that is done for it.
func (a *app) awaitInterrupted(finished <-chan int) {
	for _, patience := range []time.Duration{stuckAfter, stuckAfter / 3} {
		select {
		case <-finished:
			return
		case <-time.After(patience):
			a.closeConns()
		}
	}
}

// takeSignals hands every signal to the command from now on, in place of
// interrupting it.
func (a *app) takeSignals() <-chan os.Signal {
	a.catching.Wait()
	signals := make(chan os.Signal, 8)
	notifyUserSignals(signals)
	a.signalTaker.Store(&signals)
	return signals
}
