// Command mdkb is a read-only Markdown knowledge base for agents: an MCP server
// that speaks both protocol eras, written without an SDK.
//
// It serves the folder in KB_ROOT, or five built-in notes. Where MCP_API_KEY is
// set, every tool call needs a matching api_key argument.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"mcpcall/jsonrpc"
)

const maxRequestBytes = 1 << 20

func main() {
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "mdkb: unexpected argument %q; name the folder of notes in KB_ROOT\n", flag.Arg(0))
		os.Exit(2)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "mdkb:", err)
		os.Exit(1)
	}
}

func run() error {
	notes, err := openLibrary(os.Getenv("KB_ROOT"))
	if err != nil {
		return err
	}
	defer notes.close()
	s := server{notes: notes, apiKey: os.Getenv("MCP_API_KEY")}
	return s.serveStdio(os.Stdin, os.Stdout)
}

// serveStdio answers requests in order until the client closes its end.
func (s server) serveStdio(in io.Reader, out io.Writer) error {
	frames := jsonrpc.NewReader(in, maxRequestBytes)
	for {
		frame, err := frames.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("reading stdin: %w", err)
		}
		if reply, _ := answerFrame(frame, s.answer); reply != "" {
			if _, err := fmt.Fprintln(out, reply); err != nil {
				return err
			}
		}
	}
}
