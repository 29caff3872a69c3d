// A probe gains nothing from reading its container's CPU limit, which takes time.
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0

// Command mcpcall shows what an agent would see from a Model Context Protocol
// server.
package main

import (
	"os"

	"mcpcall/cmd"
)

func main() { os.Exit(cmd.Main(os.Args[1:])) }
