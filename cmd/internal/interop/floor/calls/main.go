//go:build interop

// Command calls is the least that a client can do to make the calls of a run:
// start the server, send the requests that mcpcall sends, one after the other,
// print each answer unread as it comes, and wait for the server's exit.
//
//	calls COUNT TOOL ARGS SERVER
package main

import (
	"bufio"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
)

const (
	meta = `"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"floor","version":"1"},` +
		`"io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{},"url":{}}}`
	call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"%s","arguments":%s,"_meta":{"progressToken":%[1]d,` + meta + "}}}\n"
)

func main() {
	count, countErr := strconv.Atoi(os.Args[1])
	server := exec.Command(os.Args[4])
	requests, stdinErr := server.StdinPipe()
	stdout, stdoutErr := server.StdoutPipe()
	err := cmp.Or(countErr, stdinErr, stdoutErr, server.Start())
	answers := bufio.NewReader(stdout)
	for id := 1; id <= count && err == nil; id++ {
		fmt.Fprintf(requests, call, id, os.Args[2], os.Args[3]) // if that fails, so does reading
		var answer []byte
		if answer, err = answers.ReadSlice('\n'); err == nil {
			_, err = os.Stdout.Write(answer)
		}
	}
	if err := cmp.Or(err, requests.Close(), server.Wait()); err != nil {
		log.Fatal(err)
	}
}
