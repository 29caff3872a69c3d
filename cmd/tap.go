package cmd

import (
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/calllog"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session/transport"
)

// How long a tapped server has to leave by itself. A tap is more patient than a
// probe, since the server may be saving an agent's work.
const (
	tapEOFGrace    = 5 * time.Second  // after the client has hung up
	tapAnswerGrace = 30 * time.Second // the same, while it still owes answers
	tapSignalGrace = 2 * time.Second  // after INT, TERM or QUIT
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
			if len(args) == 0 {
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
	warn := func(message string) { a.Warn("mcpcall tap: " + message) } // it shares stderr with the server
	log := calllog.Open(options.log.path, warn)
	defer log.Close()
	recorder := a.newRecorder(options.log, log.Write)
	recorder.Name, recorder.Fallback = options.name, secret.MaskURL(filepath.Base(command[0]))
	defer recorder.Close()
	tooLarge := sync.OnceFunc(func() {
		warn("passed on a message of more than " + render.Size(calllog.MaxInspected) + " without inspecting it")
	})

	signals := a.takeSignals()
	hungUp := make(chan struct{}, 2)
	a.adoptOrphans()
	server, err := transport.Command{Name: command[0], Args: command[1:]}.Start(func(stdout io.Reader) {
		if recorder.RelayAnswers(os.Stdout, stdout, tooLarge) != nil {
			hungUp <- struct{}{}
			_, _ = io.Copy(io.Discard, stdout) // a blocked server would not see stdin close
		}
		_ = os.Stdout.Close()
	}, func(stderr io.Reader) {
		_, _ = io.Copy(os.Stderr, stderr)
		_, _ = io.Copy(io.Discard, stderr) // should the client not take it
	})
	if err != nil {
		return err
	}
	go func() {
		if recorder.RelayRequests(server.Stdin, os.Stdin, tooLarge) == nil {
			hungUp <- struct{}{}
		}
	}()
	if status := superviseTap(server, recorder, hungUp, signals); status != exitOK {
		return &failure{exit: status} // the server has said all there is to say
	}
	return nil
}

// superviseTap passes signals and the client's hang-up on until the server has
// ended, and returns its exit status.
func superviseTap(server *transport.Child, recorder *calllog.Recorder, hungUp <-chan struct{}, signals <-chan os.Signal) int {
	var patience, kill, giveUp <-chan time.Time
	var lastChance time.Time
	status := make(chan int, 1)
	stop := sync.OnceFunc(func() { go func() { status <- server.Stop(time.Second) }() })
	for exited := server.Exited(); ; {
		select {
		case code := <-status:
			return code
		case <-exited:
			exited = nil
			stop() // its descendants, and its output that the client has yet to read
		case <-hungUp:
			_ = server.Stdin.Close()
			patience, lastChance = time.After(tapEOFGrace), time.Now().Add(tapAnswerGrace)
		case <-patience:
			if recorder.Waiting() == 0 || time.Now().After(lastChance) {
				stop()
			} else {
				patience = time.After(tapEOFGrace)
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
			return exitSignal + int(syscall.SIGKILL)
		}
	}
}
