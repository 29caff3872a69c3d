//go:build interop

// Command calls is the least that a client can do to make the calls of a run:
// start the server, send the requests that mcpcall sends, one after the other,
// print each answer unread as it comes, and wait for the server's exit.
//
//	calls COUNT TOOL ARGS SERVER
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
)

const (
	meta = `"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientInfo":{"name":"floor","version":"1"},` +
		`"io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{},"url":{}}}`
	call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call",` +
		`"params":{"name":"%s","arguments":%s,"_meta":{"progressToken":%[1]d,` + meta + "}}}\n"
)

func main() {
	count, err := strconv.Atoi(os.Args[1])
	check(err)
	server := exec.Command(os.Args[4])
	requests, err := server.StdinPipe()
	check(err)
	stdout, err := server.StdoutPipe()
	check(err)
	check(server.Start())
	answers := bufio.NewReader(stdout)
	for id := 1; id <= count; id++ {
		fmt.Fprintf(requests, call, id, os.Args[2], os.Args[3]) // if that fails, so does reading
		answer, err := answers.ReadSlice('\n')
		check(err)
		_, err = os.Stdout.Write(answer)
		check(err)
	}
	check(requests.Close())
	check(server.Wait())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
