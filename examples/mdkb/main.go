// Command mdkb is a read-only Markdown knowledge base for agents: an MCP server
// that speaks both protocol eras, written without an SDK.
//
// It serves the folder in KB_ROOT, or five built-in notes. Where MCP_API_KEY is
// set, every tool call needs a matching api_key argument. It talks over stdio,
// or with --http over Streamable HTTP.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"mcpcall/jsonrpc"
)

const maxRequestBytes = 1 << 20

func main() {
	const httpUsage = "serve Streamable HTTP at MCP_HTTP_HOST:MCP_HTTP_PORT/mcp " +
		"(default 127.0.0.1:8000) instead of stdio"
	overHTTP := flag.Bool("http", false, httpUsage)
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "mdkb: unexpected argument %q; name the folder of notes in KB_ROOT\n", flag.Arg(0))
		os.Exit(2)
	}
	if err := run(*overHTTP); err != nil {
		fmt.Fprintln(os.Stderr, "mdkb:", err)
		os.Exit(1)
	}
}

func run(overHTTP bool) error {
	notes, err := openLibrary(os.Getenv("KB_ROOT"))
	if err != nil {
		return err
	}
	defer notes.close()
	s := server{notes: notes, apiKey: os.Getenv("MCP_API_KEY")}
	if overHTTP {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return s.listen(ctx, httpAddress(), os.Stderr)
	}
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
