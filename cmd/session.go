package cmd

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/held"
	"mcpcall/cmd/internal/holder"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/suggest"
	"mcpcall/cmd/internal/textfile"
)

const defaultIdle = 30 * time.Minute

func newSessionCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "session start|list|stop|restart",
		Short: "Keep a server running between commands, under a name.",
		Example: `mcpcall session start web -- npx -y @playwright/mcp
mcpcall --session web --tool browser_navigate --arg url=http://127.0.0.1:3000
mcpcall --session web --tool browser_snapshot
mcpcall session stop web`,
		Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			missing := failure.Usagef("session needs one of start, list, stop and restart")
			if len(args) > 0 {
				missing = missing.WithHint(suggest.DidYouMean(args[0], []string{"start", "list", "stop", "restart"}))
			}
			return missing.WithHint("see mcpcall session --help")
		},
	}
	start := newStartCommand(a)
	command.AddCommand(start.command, newListCommand(a), newStopCommand(a), newRestartCommand(a, start), &cobra.Command{
		Use:    holder.Command,
		Hidden: true,
		RunE: func(command *cobra.Command, _ []string) error {
			return holder.Hold(command.Context(), os.Stdin, os.Stdout, &a.secrets, &a.cleanup)
		},
	})
	return command
}

// startCommand is session start, which session restart runs again.
type startCommand struct {
	command *cobra.Command
	flags   *connectFlags
	idle    duration
}

func newStartCommand(a *app) *startCommand {
	s := &startCommand{idle: duration{Duration: defaultIdle}}
	s.command = &cobra.Command{
		Use:   "start NAME [flags] TARGET",
		Short: "Start a server, and hold it under a name for later commands.",
		Example: `mcpcall session start web -- npx -y @playwright/mcp
mcpcall session start notes --idle 5m --server notes`,
		Args: operandCount(a, 1, 1),
		RunE: func(command *cobra.Command, _ []string) error {
			return s.run(command.Context(), a, a.args, func() error { return nil })
		},
	}
	addFlags(s.command, "Session", func(set *pflag.FlagSet) {
		set.Var(&s.idle, "idle", "end the session when no command has used it for `TIME`")
		set.BoolVar(&a.json, "json", false, "print the session as JSON")
	})
	s.flags = addConnectFlags(s.command)
	s.flags.withoutSession(s.command)
	for _, name := range []string{"linger", "answer"} {
		s.command.Flag(name).Hidden = true
	}
	return s
}

// run starts the session that args, which have been parsed, describe. It calls makeRoom
// once they are known to be sound.
func (s *startCommand) run(ctx context.Context, a *app, args []string, makeRoom func() error) error {
	flags := s.flags
	operands, serverCommand := splitAtDash(s.command, flags.set.Args())
	perCommand := flagGroup{s.command.Flag("linger"), s.command.Flag("answer")}
	if err := flags.refuse(perCommand, "a command that uses the session"); err != nil {
		return err
	}
	options, err := flags.options(a)
	if err != nil {
		return err
	}
	target, _, err := flags.target(a, serverCommand)
	if err == nil {
		err = makeRoom()
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, flags.timeoutOrDefault(options.Wait))
	defer cancel()
	return holder.Start(ctx, newConnector(a, options), target, holder.Options{
		Name:      operands[0],
		Idle:      s.idle.Duration,
		KeyFile:   flags.oauth.keyFile,
		Args:      args,
		HasSecret: len(flags.http.headers) > 0 || len(flags.config.vars) > 0,
		JSON:      a.json,
	})
}

func newRestartCommand(a *app, start *startCommand) *cobra.Command {
	var verbose, trace bool
	command := &cobra.Command{
		Use:               "restart NAME [flags]",
		Short:             "Start a session afresh, as it was started before.",
		Example:           "mcpcall session restart dev",
		Args:              operandCount(a, 1, 1),
		ValidArgsFunction: firstOperand(completeSession),
	}
	addFlags(command, "Session", func(set *pflag.FlagSet) {
		set.BoolVar(&a.json, "json", false, "print the session as JSON")
		set.BoolVarP(&verbose, "verbose", "v", false, "show the server's stderr while it starts")
		set.BoolVar(&trace, "trace", false, "show every message of its start")
	})
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		origin, err := holder.Recall(ctx, args[0])
		if err != nil {
			return err
		}
		asJSON := a.json
		_, rest, _ := command.Root().Find(origin.Args) // they have led there before
		if err := start.command.ParseFlags(rest); err != nil {
			return failure.Usagef("the command that started session %s no longer works", args[0]).
				WithHint("stop it, and start it again")
		}
		a.json = asJSON
		start.flags.verbose = verbose
		start.flags.trace = trace
		if err := returnTo(origin); err != nil {
			return err
		}
		isStopped := false
		err = start.run(ctx, a, origin.Args, func() error {
			_, err := holder.Stop(ctx, args[0])
			isStopped = err == nil
			return err
		})
		if err != nil && isStopped && origin.Env != nil {
			return failure.Explain(err).WithHint("the session has ended, so the next restart has your shell's variables")
		}
		return err
	}
	return command
}

// returnTo gives this process the folder, and if that is known the environment, of a session's start.
func returnTo(origin holder.Origin) error {
	if origin.Env != nil {
		os.Clearenv()
		for _, assignment := range origin.Env {
			name, value, _ := strings.Cut(assignment, "=")
			_ = os.Setenv(name, value) // it fails only for an entry without a name
		}
	}
	if origin.Dir == "" {
		return nil
	}
	if err := os.Chdir(origin.Dir); err != nil {
		return textfile.SystemError(origin.Dir, err)
	}
	return os.Setenv("PWD", origin.Dir)
}

func newStopCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "stop NAME",
		Short:             "End a session, with every process of its server.",
		Example:           "mcpcall session stop web",
		Args:              operandCount(a, 1, 1),
		ValidArgsFunction: firstOperand(completeSession),
		RunE: func(command *cobra.Command, args []string) error {
			before, err := holder.Stop(command.Context(), args[0])
			switch {
			case err != nil:
			case before.State == held.Running:
				a.streams.Println("Stopped session ", args[0])
			default:
				a.streams.Println("Session ", args[0], " had ended already: ", render.Prose(before.Reason.Message))
			}
			return err
		},
	}
}

func newListCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "list [flags]",
		Short:   "List the sessions that run, and those that have ended by themselves.",
		Example: "mcpcall session list\nmcpcall session list --json",
		Args:    operandCount(a, 0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return holder.List(command.Context(), a.streams, a.json)
		},
	}
	addFlags(command, "Output", func(set *pflag.FlagSet) {
		set.BoolVar(&a.json, "json", false, "print them as JSON")
	})
	return command
}
