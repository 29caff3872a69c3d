//go:build interop && linux

// Command observer stands on both sides of a real agent: as its model, and as its
// MCP server. Each leaves what it was sent in a folder. For a login, model also plays a server
// with OAuth, and the user.
//
//	observer model DIR AGENT [ARG...]   in a network namespace of its own
//	observer server DIR
package main

import (
	"fmt"
	"os"
)

func main() {
	var err error
	switch {
	case len(os.Args) > 3 && os.Args[1] == "model":
		err = runModel(os.Args[2], os.Args[3:])
	case len(os.Args) == 3 && os.Args[1] == "server":
		err = runServer(os.Args[2])
	default:
		err = fmt.Errorf("unknown arguments %q", os.Args[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "observer:", err)
		os.Exit(1)
	}
}
