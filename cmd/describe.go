package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"mcpcall/cmd/internal/probe"
)

func newDescribeCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "describe NAME [flags] TARGET",
		Short: "Show one tool in full, with a call ready to paste.",
		Example: `mcpcall describe create_entities -- npx -y @modelcontextprotocol/server-memory
mcpcall describe add --get inputSchema -- python server.py`,
		Args: operandCount(a, 1, 1),
	}
	var output outputFlags
	output.add(command, a, 0)
	flags := addConnectFlags(command)
	flags.as.add(command)
	flags.addSettle(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		operands, serverCommand := splitAtDash(command, args)
		request := probeRequest{flags: flags, serverCommand: serverCommand, output: output.options(a)}
		words := append(flags.as.group.words(), flags.targetWords(serverCommand)...)
		if flags.settle.Duration > 0 { // without it, the example might come before its tool
			words = append([]string{"--settle", flags.settle.String()}, words...)
		}
		return runProbe(command.Context(), a, request, func(ctx context.Context, p *probe.Probe) error {
			return p.Describe(ctx, operands[0], words)
		})
	}
	return command
}
