package cmd

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/lock"
	"mcpcall/cmd/internal/lookup"
)

func newLockCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "lock [flags] [TARGET]",
		Short: "Approve what the project's servers offer, in " + lock.DefaultPath + ".",
		Example: `mcpcall lock
mcpcall lock --server memory
mcpcall lock -- npx -y @modelcontextprotocol/server-memory@2026.8.31`,
		Args: operandCount(a, 0, 0),
	}
	var flags surveyFlags
	var renew bool
	addFlags(command, "Lock", func(set *pflag.FlagSet) {
		set.BoolVar(&renew, "renew", false, "date the approval today, even where nothing changed")
		flags.define(set)
		set.BoolVar(&a.json, "json", false, "print the report as JSON")
	})
	flags.addConnection(command)
	flags.connect.addSettle(command)
	command.RunE = func(command *cobra.Command, serverCommand []string) error {
		if err := flags.validate(command); err != nil {
			return err
		}
		old, _, err := lock.Read(flags.lockPath)
		if err != nil {
			return err
		}
		s, servers, err := flags.newProjectSurvey(a, serverCommand, lookup.Project)
		if err != nil {
			return err
		}
		for _, entry := range servers.Entries {
			if entry.Disabled && entry.OffForUser {
				a.streams.Warn("server " + entry.Name + " is switched off only in your own settings, so CI checks it; " +
					"approve it with --server")
			}
		}
		s.Lock = old
		s.Options.Approves = true
		options := lock.Options{Servers: servers, Path: flags.lockPath, Renew: renew, JSON: a.json}
		return lock.Run(command.Context(), s, options)
	}
	return command
}
