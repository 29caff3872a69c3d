//go:build interop && linux

// Command peak runs a command, and writes its peak resident memory in KiB to stderr.
//
// Linux counts in that figure what the parent had when it started the command, so
// a benchmark's own large process cannot ask for it. It also gives the peak of a
// child that the command waited for, if that is higher, so the server must be small.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
)

func main() {
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		log.Fatal(err)
	}
	fmt.Fprint(os.Stderr, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}
