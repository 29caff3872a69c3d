package cmd

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/tap"
)

func newTapCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "tap [--log FILE] [flags] -- COMMAND [ARG...]",
		Short: "Stand between a client and a stdio server, and log each request.",
		Long: `Stand between a client and a stdio server, and log each request.
Put it in the client's config in place of the server's command:

  "command": "mcpcall", "args": ["tap", "--log", "~/calls.jsonl", "--", "python", "server.py"]`,
		Example: `mcpcall tap --log calls.jsonl -- python server.py
mcpcall stats calls.jsonl`,
		Args: operandCount(a, 0, 0),
	}
	var log logFlags
	var name string
	log.add(command)
	addFlags(command, logHeading, func(set *pflag.FlagSet) {
		set.StringVar(&name, "name", "", "the server's `NAME` in the log, in place of its own")
	})
	command.RunE = func(command *cobra.Command, serverCommand []string) error {
		if len(serverCommand) == 0 || serverCommand[0] == "" {
			return failure.Usagef("no server given").WithHint("usage: mcpcall tap --log FILE -- COMMAND [ARG...]")
		}
		logOptions, err := log.options(command.Flags())
		if err != nil {
			return err
		}
		client := tap.Client{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Signals: a.signals.takeOver()}
		a.cleanup.AdoptOrphans()
		return tap.Run(tap.Options{Command: serverCommand, Name: name, Log: logOptions}, client, &a.secrets)
	}
	return command
}
