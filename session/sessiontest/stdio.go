package sessiontest

import (
	"bufio"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"mcpcall/jsonrpc"
)

// ServeStdio follows script on the standard streams, until stdin ends. A script
// may end the process, so this is for a main function. A malformed step panics.
func ServeStdio(script string) error {
	s, err := newServer(script)
	if err != nil {
		return err
	}
	streams := &stdio{server: s}
	s.event("start", streams)
	// Lines, not a jsonrpc.Reader: that would forgive a client's bad framing.
	lines := bufio.NewReader(os.Stdin)
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			s.event("end", streams)
			return nil //nolint:nilerr // however stdin ends, the client is gone
		}
		if err := jsonrpc.Validate(line); err != nil {
			return fmt.Errorf("a line from the client: %w", err)
		}
		if answer := s.receive(strings.TrimSuffix(line, "\n"), streams); answer != nil {
			go answer()
		}
	}
}

type stdio struct {
	server  *server
	writing sync.Mutex
}

func (p *stdio) send(message string) { p.perform("write", message+"\n") }

func (p *stdio) hasEnded() bool { return false } // the process ends with its client

func (p *stdio) perform(action, text string) {
	switch action {
	case "write":
		p.writing.Lock()
		_, _ = os.Stdout.WriteString(text) // a client may leave
		p.writing.Unlock()
	case "stderr":
		fmt.Fprint(os.Stderr, text)
	case "close-stdout":
		_ = os.Stdout.Close()
	case "exit":
		if text == "kill" {
			_ = must(os.FindProcess(os.Getpid())).Kill()
		}
		os.Exit(must(strconv.Atoi(text)))
	case "ignore-term":
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGTERM)
		go func() {
			for range signals {
				fmt.Fprintln(p.server.log, "TERM")
			}
		}()
	}
}
