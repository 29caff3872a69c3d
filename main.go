// A probe gains nothing from reading its container's CPU limit, which takes time.
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0

// Command mcpcall shows what an agent would see from a Model Context Protocol
// server.
package main

import (
	"os"
	"os/signal"
	"syscall"

	"mcpcall/cmd"
)

func main() { os.Exit(cmd.Main(os.Args[1:], catch)) }

func catch(signals chan<- os.Signal) {
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // nohup means it
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A closed pipe must be a write error, not a death that leaves the server
	// running. Ignoring the signal instead would be inherited by the server.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}
