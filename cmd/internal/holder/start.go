// Package holder keeps one server running between commands. It has the process that
// holds a session, and the commands that start, list and stop one.
package holder

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/held"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session"
)

// Command is the hidden word after "session" that makes mcpcall a holder.
const Command = "hold"

// Options are what a session is started with.
type Options struct {
	Name    string
	Idle    time.Duration
	KeyFile string // of --client-key, which the holder reads for itself
	// Args are the command line, by which the session is restarted. HasSecret says that
	// they may have a secret that does not look like one.
	Args      []string
	HasSecret bool
	JSON      bool
}

// launch is all that a holder is told. It has secrets, so it travels through a pipe.
type launch struct {
	Name        string
	KeyFile     string
	Record      held.Record
	Target      connect.Target
	Connection  connect.Options
	Roots       []session.Root
	SampleReply *string
}

// Start returns once the server has listed its tools. If it fails, nothing is left running.
func Start(ctx context.Context, connector *connect.Connector, target connect.Target, options Options) error {
	folder, err := held.Find(options.Name)
	if err != nil {
		return err
	}
	if !utf8.ValidString(strings.Join(slices.Concat(target.Command, target.Env, []string{target.Dir}), " ")) {
		return failure.Usagef("a session's command, variables and folder must be UTF-8").
			WithHint("start the server from a script that has them")
	}
	out := connector.Streams
	out.BeginStatus("starting " + target.Label())
	defer out.EndStatus()
	plan := launch{
		Name:        options.Name,
		KeyFile:     options.KeyFile,
		Record:      newRecord(target, options, connector.Secrets),
		Target:      target,
		Connection:  connector.Options,
		Roots:       connector.Options.Input.Roots,
		SampleReply: connector.Options.Input.SampleReply,
	}
	fields := append([]string{jsontext.Marshal(plan)}, options.Args...)
	child, err := spawn(options.Name, held.NewFrame(held.Launch, fields...))
	if err != nil {
		return fmt.Errorf("cannot start the process that holds the session: %w", err)
	}
	defer child.Close() //nolint:errcheck // it has none
	client, err := connector.Open(ctx, connect.InSession(options.Name, child), connect.Watch{})
	if err != nil {
		return err
	}
	defer client.Close()
	tools, err := client.List(ctx, session.Tools)
	if err == nil {
		err = client.Keep()
	}
	if err != nil {
		return err
	}
	child.isKept.Store(true)
	if options.JSON {
		out.PrintJSON(jsontext.Marshal(newSessionJSON(options.Name, folder.Record())))
		return nil
	}
	out.Println("Started session ", options.Name, ": ", present.ServerName(client.Server()), ", with ",
		render.Count(len(tools.Items), "tool"), "; it ends when idle for ", plain(options.Idle))
	return nil
}

// newRecord keeps the command line only if it is safe to.
func newRecord(target connect.Target, options Options, secrets *secret.Masker) held.Record {
	masked := func(words []string) []string { return secrets.Words(secret.Shown.MaskWords(words)) }
	words := target.Command
	switch {
	case !target.Entry.OnCommandLine():
		words = []string{"--server", target.Entry.Name}
	case target.IsRemote():
		words = []string{target.URL}
	}
	record := held.Record{Mark: rand.Text(), Target: render.ShellWords(masked(words)), Idle: options.Idle}
	record.Dir, _ = os.Getwd() // without one, a restart stays where it is
	isText := utf8.ValidString(strings.Join(options.Args, " "))
	if isText && !options.HasSecret && slices.Equal(masked(options.Args), options.Args) {
		record.Args = options.Args
	}
	return record
}

// child is the starter's link to a new holder, over that one's stdin and stdout.
type child struct {
	process  *os.Process
	to, from *os.File
	isKept   atomic.Bool
	closing  sync.Once
}

func spawn(name string, first held.Frame) (*child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	stdin, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	from, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	command := exec.Command(self, "session", Command, name)
	command.Stdin = stdin
	command.Stdout = stdout
	command.SysProcAttr = detached()
	err = command.Start()
	_ = stdin.Close() // these two are the holder's now
	_ = stdout.Close()
	if err != nil {
		return nil, err
	}
	buffer := bufio.NewWriter(to)
	first.Write(buffer)
	return &child{process: command.Process, to: to, from: from}, buffer.Flush()
}

func (c *child) Read(p []byte) (int, error)  { return c.from.Read(p) }
func (c *child) Write(p []byte) (int, error) { return c.to.Write(p) }

// Close ends a holder that was not told to keep its session, and waits until it is gone.
func (c *child) Close() error {
	c.closing.Do(func() {
		_ = c.to.Close()
		if !c.isKept.Load() {
			defer time.AfterFunc(stopWait, func() { _ = c.process.Kill() }).Stop()
			_, _ = c.process.Wait() // it has said why already, if it could
		}
	})
	return nil
}
