// Command mcpcall shows what an agent would see from a Model Context Protocol
// server.
package main

import (
	"os"
	"os/signal"
	"syscall"

	"mcpcall/cmd"
)

func main() {
	signals := make(chan os.Signal, 4)
	for _, each := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if each != syscall.SIGHUP || !signal.Ignored(each) { // nohup means it
			signal.Notify(signals, each)
		}
	}
	// A closed pipe must be a write error, not a death that leaves the server
	// running. Ignoring the signal instead would be inherited by the server.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(cmd.Main(os.Args[1:], signals))
}
