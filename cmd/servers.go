package cmd

import (
	"github.com/spf13/cobra"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/present"
)

func newServersCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "servers [flags]",
		Short: "List the servers in your clients' config files.",
		Long:  "List the servers in this folder's config files and in your own. It starts nothing.",
		Example: `mcpcall servers
mcpcall servers --config .vscode/mcp.json --names`,
		Args: operandCount(a, 0, 0),
	}
	var flags configFlags
	var output outputFlags
	addFlags(command, "Files", flags.defineFiles)
	output.add(command, a, withNames)
	command.RunE = func(_ *cobra.Command, serverCommand []string) error {
		if len(serverCommand) > 0 {
			return failure.Usagef("servers takes no command after --")
		}
		if err := prepareOutput(output.options(a), false, ""); err != nil {
			return err
		}
		return listServers(a, flags.readAll(), output.options(a))
	}
	return command
}

// listServers prints what could be read, and then fails if a file could not.
func listServers(a *app, configs lookup.Configs, output present.Options) error {
	if len(configs.Files) == 0 && len(configs.Errs) == 1 {
		return configs.Errs[0]
	}
	printErr := present.New(a.streams, output).Servers(configs.Files, configs.Errs)
	_ = a.streams.Flush() // so that the warnings come last
	configs.Warnings(a.streams.Warn)
	if len(configs.Errs) == 0 {
		return printErr
	}
	for _, err := range configs.Errs {
		failure.Explain(err).Print(a.streams, &a.secrets)
	}
	return &failure.Error{Exit: failure.ExitUsage, Kind: failure.Usage, Answered: true}
}
