package cmd

import (
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/arguments"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/elicit"
	"mcpcall/cmd/internal/failure"
	"mcpcall/session"
	"mcpcall/session/transport"
)

const defaultTimeout = 10 * time.Minute

// connectFlags are the flags of every command that talks to a server.
type connectFlags struct {
	set *pflag.FlagSet // all of the command's flags, which says which were given

	process processFlags
	http    httpFlags
	config  configFlags
	oauth   oauthFlags
	input   inputFlags
	log     logFlags
	as      asFlags

	session      string
	targetHelp   string // if the command takes no session
	sessionGroup flagGroup

	protocol   choice
	wait       duration
	timeout    duration
	linger     duration
	settle     duration
	maxMessage byteSize
	verbose    bool
	trace      bool
}

// newConnectFlags returns the values of a command line without flags.
func newConnectFlags() *connectFlags {
	protocols := append([]string{session.Auto, session.Legacy}, session.Revisions()...)
	return &connectFlags{
		set:        new(pflag.FlagSet),
		protocol:   choice{value: session.Auto, allowed: protocols},
		linger:     duration{mayBeZero: true},
		settle:     duration{mayBeZero: true},
		maxMessage: transport.DefaultMaxMessage,
	}
}

const connectionHeading = "Connection"

func addConnectFlags(command *cobra.Command) *connectFlags {
	f := newConnectFlags()
	f.set = command.Flags()
	f.process.add(command)
	f.http.add(command)
	f.config.add(command)
	f.addSession(command)
	f.oauth.add(command)
	f.input.add(command)
	addFlags(command, connectionHeading, func(set *pflag.FlagSet) {
		set.Var(&f.protocol, "protocol", "speak `REVISION`, or legacy for any handshake, instead of detecting it")
		set.Var(&f.wait, "wait", "longest `TIME` to wait for one answer; progress restarts it "+
			"(default 60s, or $MCPCALL_WAIT, or $MCP_ESPERA)")
		set.Var(&f.timeout, "timeout", "longest `TIME` for a server's whole run (default 10m, or --wait if longer)")
		set.Var(&f.linger, "linger", "stay connected for `TIME` after the answer, printing notifications")
		set.Var(&f.maxMessage, "max-message", "refuse a message larger than `SIZE`")
		set.BoolVarP(&f.verbose, "verbose", "v", false, "show the server's stderr and log messages as they come")
		set.BoolVar(&f.trace, "trace", false, "show every message on the wire")
	})
	return f
}

// addSettle defines --settle, for a command that reads a server's lists.
func (f *connectFlags) addSettle(command *cobra.Command) {
	addFlags(command, connectionHeading, func(set *pflag.FlagSet) {
		set.Var(&f.settle, "settle", "wait until the server's lists have not changed for `TIME`, and list again")
	})
}

// options checks the flags, and fills in what they leave to the environment. With
// these options nobody is prompted; see terminalPrompt.
func (f *connectFlags) options(a *app) (connect.Options, error) {
	wait, err := f.waitOrDefault()
	if err != nil {
		return connect.Options{}, err
	}
	log, err := f.log.options(f.set)
	if err != nil {
		return connect.Options{}, err
	}
	tls, err := f.http.tlsOptions(f.set)
	if err != nil {
		return connect.Options{}, err
	}
	oauth, err := f.oauth.options(f.namedServers())
	if err != nil {
		return connect.Options{}, err
	}
	input, err := f.input.options(f.argumentReader(a))
	if err != nil {
		return connect.Options{}, err
	}
	return connect.Options{
		ClientVersion: version,
		Protocol:      f.protocol.value,
		Wait:          wait,
		MaxMessage:    int(f.maxMessage),
		CleanEnv:      f.process.cleanEnv,
		TLS:           tls,
		OAuth:         oauth,
		Input:         input,
		Log:           log,
		Verbose:       f.verbose,
		Notifications: f.linger.Duration > 0,
		Trace:         f.trace,
	}, nil
}

func (f *connectFlags) namedServers() int { return len(givenValues(f.set, "server")) }

func (f *connectFlags) waitOrDefault() (time.Duration, error) {
	if f.wait.Duration > 0 {
		return f.wait.Duration, nil
	}
	for _, name := range []string{"MCPCALL_WAIT", "MCP_ESPERA"} {
		if text := os.Getenv(name); text != "" {
			var wait duration
			if err := wait.Set(text); err != nil {
				return 0, failure.Usagef("%s=%s: %v", name, text, err)
			}
			return wait.Duration, nil
		}
	}
	return session.DefaultWait, nil
}

// timeoutOrDefault returns the limit on one server's whole run.
func (f *connectFlags) timeoutOrDefault(wait time.Duration) time.Duration {
	if f.timeout.Duration > 0 {
		return f.timeout.Duration
	}
	const year = 365 * 24 * time.Hour // so that the product cannot overflow
	settling := (connect.SettleFactor + 1) * min(f.settle.Duration, year)
	return max(defaultTimeout, wait) + settling + f.linger.Duration
}

func (f *connectFlags) argumentReader(a *app) arguments.Reader {
	return arguments.Reader{Stdin: a.stdin, Limit: int(f.maxMessage), Secrets: &a.secrets}
}

// inputFlags answer a server's questions.
type inputFlags struct {
	group       flagGroup
	answers     []string
	rootDirs    []string
	sampleReply optionalText
}

func (f *inputFlags) add(command *cobra.Command) {
	f.group = addFlags(command, "The server's questions", func(set *pflag.FlagSet) {
		set.StringArrayVar(&f.answers, "answer", nil,
			"fill in a field that the server asks for, as `KEY=VALUE` (repeatable)")
		set.StringArrayVar(&f.rootDirs, "root", nil, "offer `DIR` as a root (repeatable)")
		set.Var(&f.sampleReply, "sample-reply", "offer sampling, and answer it with `TEXT`")
	})
}

func (f *inputFlags) options(reader arguments.Reader) (elicit.Options, error) {
	answers, err := reader.Assignments("--answer", f.answers)
	if err != nil {
		return elicit.Options{}, err
	}
	roots, err := elicit.Roots(f.rootDirs)
	return elicit.Options{Answers: answers, Roots: roots, SampleReply: f.sampleReply.text}, err
}
