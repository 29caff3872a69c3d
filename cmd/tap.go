package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/calllog"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
	"mcpcall/session/transport"
)

// How long a tapped server has to leave by itself. A tap is more patient than a
// probe, since the server may be saving an agent's work.
const (
	tapEOFGrace    = 5 * time.Second  // after the client has hung up
	tapAnswerGrace = 30 * time.Second // the same, while it still owes answers
	// After INT, TERM or QUIT. The official SDKs kill us after two seconds, and
	// by then the tree must be gone and the log complete.
	tapSignalGrace = 1500 * time.Millisecond
)

type tapOptions struct {
	log  logOptions
	name string
}

func (a *app) newTap() *cobra.Command {
	var options tapOptions
	command := &cobra.Command{
		Use:   "tap --log FILE [flags] -- COMMAND [ARG...]",
		Short: "Stand between a client and a stdio server, and log each request.",
		Long: `Stand between a client and a stdio server, and log each request.
Put it in the client's config in place of the server's command:

  "command": "mcpcall", "args": ["tap", "--log", "~/calls.jsonl", "--", "python", "server.py"]`,
		Example: `mcpcall tap --log calls.jsonl -- python server.py
mcpcall stats calls.jsonl`,
		Args: a.positionals(0, 0),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] == "" {
				return withHint(usagef("no server given"), "usage: mcpcall tap --log FILE -- COMMAND [ARG...]")
			}
			return a.runTap(args, options)
		},
	}
	flagGroup(command, groupLog, func(flags *pflag.FlagSet) {
		options.log.register(flags)
		flags.StringVar(&options.name, "name", "", "the server's `NAME` in the log, in place of its own")
	})
	return command
}

func (a *app) runTap(command []string, options tapOptions) error {
	a.secrets.AddWords(command)
	log := calllog.Open(options.log.path, warnOfTap)
	defer log.Close()
	recorder := a.newRecorder(target{name: cmp.Or(options.name, defaultName), command: command}, options.log, log.Write)
	defer recorder.Close()
	var skipped sync.Once
	recorder.Name, recorder.Skipped = options.name, func(cause error) {
		reason := cause.Error()
		if large, ok := errors.AsType[*jsonrpc.TooLargeError](cause); ok {
			reason = "larger than " + render.Size(large.Limit)
		}
		skipped.Do(func() { warnOfTap("passed on a message without inspecting it (" + reason + ")") })
	}

	signals, started := a.takeSignals(), time.Now()
	client := &tapClient{hungUp: make(chan struct{})}
	client.hangUp = sync.OnceFunc(func() { close(client.hungUp) })
	a.adoptOrphans()
	server, err := transport.Command{Name: command[0], Args: command[1:]}.Start(func(stdout io.Reader) {
		recorder.RelayAnswers(tapOutput{client, os.Stdout}, stdout)
		_ = os.Stdout.Close()
	}, func(stderr io.Reader) {
		_, _ = io.Copy(tapOutput{client, os.Stderr}, stderr)
	})
	if err != nil {
		log.Write(connectRecord(cmp.Or(recorder.Name, recorder.Fallback), started, err))
		return err
	}
	go func() {
		recorder.RelayRequests(server.Stdin, os.Stdin)
		client.hangUp()
	}()
	if superviseTap(server, recorder, client, signals); server.Status() != exitOK {
		return &failure{exit: server.Status()} // the server has said all there is to say
	}
	return nil
}

// warnOfTap writes to a stderr that the server shares, and may have filled. No
// call waits long for that.
func warnOfTap(message string) {
	written := make(chan struct{})
	go func() {
		fmt.Fprintln(os.Stderr, "warning: mcpcall tap:", render.Line(message))
		close(written)
	}()
	select {
	case <-written:
	case <-time.After(time.Second):
	}
}

// tapClient is what a tap knows of its client.
type tapClient struct {
	hungUp  chan struct{} // closed by hangUp
	hangUp  func()
	writing atomic.Int32 // the writes that wait for it to read
}

// tapOutput is stdout or stderr. Writing to it never fails, since a server that
// is blocked on its output would not see stdin close.
type tapOutput struct {
	client *tapClient
	file   *os.File
}

func (o tapOutput) Write(piece []byte) (int, error) {
	o.client.writing.Add(1)
	defer o.client.writing.Add(-1)
	if _, err := o.file.Write(piece); err != nil && o.file == os.Stdout {
		o.client.hangUp()
	}
	return len(piece), nil
}

// superviseTap passes signals and the client's hang-up on until the server has ended.
func superviseTap(server *transport.Child, recorder *calllog.Recorder, client *tapClient, signals <-chan os.Signal) {
	const tick = 100 * time.Millisecond
	var ticks, kill, giveUp <-chan time.Time
	var overstayed time.Duration
	stopped := make(chan struct{})
	stop := sync.OnceFunc(func() {
		go func() {
			server.Stop(time.Second)
			close(stopped)
		}()
	})
	for exited, hungUp := server.Exited(), client.hungUp; ; {
		select {
		case <-stopped:
			return
		case <-exited:
			exited = nil
			stop() // its descendants, and its output that the client has yet to read
		case <-hungUp:
			_ = server.Stdin.Close()
			hungUp, ticks = nil, time.Tick(tick)
		case <-ticks:
			if client.writing.Load() == 0 { // a slow client is not the server's fault
				overstayed += tick
			}
			if overstayed >= tapAnswerGrace || overstayed >= tapEOFGrace && recorder.Waiting() == 0 {
				stop()
			}
		case received := <-signals:
			server.Signal(received)
			if kill == nil && (received == os.Interrupt || received == syscall.SIGTERM || received == syscall.SIGQUIT) {
				kill = time.After(tapSignalGrace)
			}
		case <-kill:
			server.Signal(os.Kill)
			giveUp = time.After(tapSignalGrace)
		case <-giveUp: // the client does not read what is left
			return
		}
	}
}
