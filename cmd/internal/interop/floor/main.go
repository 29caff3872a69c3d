//go:build interop

// Command floor is the least that a client can do to list a server's tools: start
// it, shake hands, ask, print the answer unread, and wait for its exit. The
// benchmark measures mcpcall against it.
package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
)

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{},"clientInfo":{"name":"floor","version":"1"}}}` + "\n"
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n"
	listTools   = `{"jsonrpc":"2.0","id":2,"method":"tools/list"}` + "\n"
)

func main() {
	server := exec.Command(os.Args[1], os.Args[2:]...)
	requests := must(server.StdinPipe())
	answers := bufio.NewReader(must(server.StdoutPipe()))
	check(server.Start())
	must(io.WriteString(requests, initialize))
	must(answers.ReadBytes('\n'))
	must(io.WriteString(requests, initialized+listTools))
	must(os.Stdout.Write(must(answers.ReadBytes('\n'))))
	check(requests.Close())
	check(server.Wait())
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
