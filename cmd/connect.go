package cmd

import (
	"context"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/session"
	"mcpcall/session/oauth"
	"mcpcall/session/transport"
)

const defaultTimeout = 10 * time.Minute

// Headings of the flags that say how to reach a server.
const (
	groupProcess    = "Server process"
	groupHTTP       = "Server at a URL"
	groupConfig     = "Server in a config file"
	groupInput      = "The server's questions"
	groupConnection = "Connection"
)

// connectOptions are the flags of every command that talks to a server.
type connectOptions struct {
	flags   *pflag.FlagSet
	watched []string // the resources whose changes --linger reports

	command  []string // what follows "--"
	env      []string
	envFiles []string
	cleanEnv bool
	dir      string
	http     httpOptions
	config   configOptions
	auth     authOptions
	log      logOptions
	input    inputOptions

	protocol   choice
	wait       duration
	timeout    duration
	linger     duration
	maxMessage byteSize
	verbose    bool
	trace      bool
}

// reset gives every option its default. flags will say which were given.
func (o *connectOptions) reset(flags *pflag.FlagSet) {
	o.protocol = choice{value: session.Auto, allowed: append([]string{session.Auto, session.Legacy}, session.Revisions()...)}
	o.maxMessage = transport.DefaultMaxMessage
	o.linger.mayBeZero = true
	o.flags = flags
}

func (o *connectOptions) register(command *cobra.Command) {
	o.reset(command.Flags())
	flagGroup(command, groupProcess, func(flags *pflag.FlagSet) {
		flags.StringArrayVar(&o.env, "env", nil, "set `NAME=VALUE` for the server (repeatable)")
		flags.StringArrayVar(&o.envFiles, "env-file", nil, "set the variables of a .env `FILE` (repeatable)")
		flags.BoolVar(&o.cleanEnv, "clean-env", false, "inherit only HOME, PATH and a few more, as strict clients do")
		flags.StringVar(&o.dir, "cwd", "", "start the server in `DIR`")
	})
	flagGroup(command, groupHTTP, o.http.register)
	o.config.register(command)
	flagGroup(command, groupAuth, o.auth.register)
	flagGroup(command, groupInput, o.input.register)
	flagGroup(command, groupConnection, func(flags *pflag.FlagSet) {
		flags.Var(&o.protocol, "protocol", "speak `REVISION`, or legacy for any handshake, instead of detecting it")
		flags.Var(&o.wait, "wait", "longest `TIME` to wait for one answer; progress restarts it (default 60s, or $MCPCALL_WAIT, or $MCP_ESPERA)")
		flags.Var(&o.timeout, "timeout", "longest `TIME` for a server's whole run (default 10m, or --wait if longer)")
		flags.Var(&o.linger, "linger", "stay connected for `TIME` after the answer, printing notifications")
		flags.Var(&o.maxMessage, "max-message", "refuse a message larger than `SIZE`")
		flags.BoolVarP(&o.verbose, "verbose", "v", false, "show the server's stderr and log messages as they come")
		flags.BoolVar(&o.trace, "trace", false, "show every message on the wire")
	})
}

// take keeps the server's command from a command's arguments, and returns the rest.
func (o *connectOptions) take(command *cobra.Command, args []string) []string {
	own := operands(command, args)
	o.command = args[len(own):]
	return own
}

// settle fills in what the flags left to the environment and the defaults.
func (a *app) settle(o *connectOptions) error {
	for _, name := range []string{"MCPCALL_WAIT", "MCP_ESPERA"} {
		if text := os.Getenv(name); text != "" && o.wait.Duration == 0 {
			if err := o.wait.Set(text); err != nil {
				return usagef("%s=%s: %v", name, text, err)
			}
		}
	}
	if o.log.withArgs && o.log.path == "" {
		return usagef("--log-args needs --log")
	}
	if o.wait.Duration == 0 {
		o.wait.Duration = session.DefaultWait
	}
	if o.timeout.Duration == 0 {
		o.timeout.Duration = max(defaultTimeout, o.wait.Duration) + o.linger.Duration
	}
	if o.flags.Changed("wait") {
		o.auth.loginWait = o.wait.Duration
	}
	if err := o.auth.settle(); err != nil {
		return err
	}
	return a.settleInput(&o.input, o.maxMessage)
}

// peer is a server with which a session is open.
type peer struct {
	*session.Session
	questions *questions
	auth      *oauth.Transport // nil for a process
	startup   time.Duration
	lingers   bool
}

// dismiss lets the server leave while its answer is being printed.
func (p *peer) dismiss() {
	if !p.lingers {
		go p.Close()      // connect waits for it
		runtime.Gosched() // or it would wait for the printing
	}
}

// work is what a command does with a server.
type work func(ctx context.Context, server *peer) error

// withSession does work on the server that the command line names.
func (a *app) withSession(ctx context.Context, options *connectOptions, do work) error {
	if err := a.settle(options); err != nil {
		return err
	}
	t, err := a.resolveTarget(options)
	if err != nil {
		return err
	}
	if t.url == "" {
		a.BeginStatus("starting " + t.label())
	} else {
		a.BeginStatus("connecting to " + t.label())
	}
	defer a.EndStatus()
	return a.connect(ctx, t, options, a.newObserver(options), func(ctx context.Context, server *peer) error {
		a.BeginStatus("waiting for " + t.label())
		if options.linger.Duration > 0 {
			if err := server.Subscribe(ctx, options.watched...); err != nil {
				return err
			}
		}
		err := server.questions.judge(do(ctx, server))
		if hints := server.questions.takeHints(); err != nil && hints != nil {
			err = withHint(err, hints...)
		}
		a.EndStatus()
		// The answer need not wait for the server to exit. Main reports a failure.
		if a.flush() == nil && options.linger.Duration > 0 && (err == nil || explain(err).exit == exitRefused) {
			select {
			case <-ctx.Done():
			case <-time.After(options.linger.Duration):
			}
		}
		return err
	})
}

// connect is the one way to reach a server. It returns when the server is gone.
func (a *app) connect(ctx context.Context, t target, options *connectOptions, watch *observer, do work) error {
	ctx, cancel := context.WithTimeout(ctx, options.timeout.Duration)
	defer cancel()
	way, err := a.routeTo(t, options, watch)
	if err != nil {
		return err
	}
	defer way.release()
	asked := &questions{app: a, options: &options.input, asker: t.label()}
	settings := session.Options{Protocol: options.protocol.value, Wait: options.wait.Duration, ClientVersion: version, Input: asked.input()}
	watch.attach(&settings)
	finishLog := a.logSession(t, options.log, &settings)
	started := time.Now()
	server, err := session.Open(ctx, a.track(way.dial), settings)
	defer finishLog(err)
	if err != nil {
		return err
	}
	defer server.Close()
	return do(ctx, &peer{server, asked, way.auth, time.Since(started), options.linger.Duration > 0})
}
