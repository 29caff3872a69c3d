package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"mcpcall/cmd/internal/probe"
)

func newInfoCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "info [flags] TARGET",
		Short: "Show a server's identity, revision, capabilities and cost in tokens.",
		Example: `mcpcall info -- npx -y @modelcontextprotocol/server-memory
mcpcall info --get revision --url http://127.0.0.1:8000/mcp`,
		Args: operandCount(a, 0, 0),
	}
	var output outputFlags
	output.add(command, a, 0)
	flags := addConnectFlags(command)
	flags.as.add(command)
	flags.addSettle(command)
	command.RunE = func(command *cobra.Command, serverCommand []string) error {
		request := probeRequest{flags: flags, serverCommand: serverCommand, output: output.options(a)}
		return runProbe(command.Context(), a, request, func(ctx context.Context, p *probe.Probe) error {
			return p.Info(ctx)
		})
	}
	return command
}
