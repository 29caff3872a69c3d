// Package tap stands between a client and a stdio server. It passes bytes and
// signals on unchanged, and writes a call log on the side.
package tap

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"mcpcall/cmd/internal/calllog"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/jsonrpc"
	"mcpcall/session/transport"
)

// Options say what to start, and what to log.
type Options struct {
	Command []string
	Name    string // of the server in the log; if "", its own
	Log     connect.LogOptions
}

// Client is the program that started the tap in place of its server.
type Client struct {
	Stdin          io.Reader
	Stdout, Stderr io.WriteCloser
	Signals        <-chan os.Signal
}

// Run returns when the server has ended, and fails with its exit status.
func Run(options Options, client Client, secrets *secret.Masker) error {
	secrets.AddWords(options.Command)
	log := calllog.Open(options.Log.Path, client.warn)
	defer log.Close()
	recorder := options.Log.NewRecorder(secrets, log.Write)
	defer recorder.Close()
	recorder.Name = options.Name
	recorder.Fallback = connect.ProgramName(options.Command)
	var skipped sync.Once
	recorder.Skipped = func(cause error) {
		skipped.Do(func() { client.warn("passed on a message without inspecting it (" + skipReason(cause) + ")") })
	}

	started := time.Now()
	link := newClientLink()
	relayStdout := func(stdout io.Reader) {
		recorder.RelayAnswers(link.writer(client.Stdout, link.hangUp), stdout)
		_ = client.Stdout.Close()
	}
	relayStderr := func(stderr io.Reader) {
		_, _ = io.Copy(link.writer(client.Stderr, func() {}), stderr)
	}
	command := transport.Command{Name: options.Command[0], Args: options.Command[1:]}
	server, err := command.Start(relayStdout, relayStderr)
	if err != nil {
		log.Write(connect.FailureRecord(recorder, started, err))
		return err
	}
	go func() {
		recorder.RelayRequests(server.Stdin, client.Stdin)
		link.hangUp()
	}()
	supervise(server, recorder, link, client.Signals)
	if status := server.Status(); status != failure.ExitOK {
		return &failure.Error{Exit: status} // with no message, since the server's stderr has it
	}
	return nil
}

func skipReason(cause error) string {
	if large, ok := errors.AsType[*jsonrpc.TooLargeError](cause); ok {
		return "larger than " + render.Size(large.Limit)
	}
	return cause.Error()
}

// warn writes to a stderr that the server shares, and may have filled. It gives up
// after a second, so that no call waits for it.
func (c Client) warn(message string) {
	written := make(chan struct{})
	go func() {
		fmt.Fprintln(c.Stderr, "warning: mcpcall tap:", render.Line(message))
		close(written)
	}()
	select {
	case <-written:
	case <-time.After(time.Second):
	}
}
