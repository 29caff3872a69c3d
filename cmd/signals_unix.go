//go:build unix

package cmd

import (
	"os"
	"os/signal"
	"syscall"
)

// notifyUserSignals catches the signals that mean nothing to us, but may to a server.
func notifyUserSignals(signals chan<- os.Signal) {
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGUSR2)
}
