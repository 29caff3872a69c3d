package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"mcpcall/cmd/internal/probe"
	"mcpcall/cmd/internal/secret"
)

func newDescribeCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "describe [NAME] [flags] TARGET",
		Short: "Show one tool in full, or all, with a call ready to paste.",
		Example: `mcpcall describe create_entities -- npx -y @modelcontextprotocol/server-memory
mcpcall describe --grep 'file|folder' -- python server.py
mcpcall describe add --get inputSchema -- python server.py`,
		Args: operandCount(a, 0, 1),
	}
	var output outputFlags
	output.add(command, a, withGrep)
	flags := addConnectFlags(command)
	flags.as.add(command)
	flags.addSettle(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		operands, serverCommand := splitAtDash(command, args)
		request := probeRequest{flags: flags, serverCommand: serverCommand, output: output.options(a)}
		if err := prepareOutput(request.output, len(operands) > 0, "the name of a tool"); err != nil {
			return err
		}
		// A server may offer a tool only to a client with roots or sampling.
		input := secret.Shown.MaskWords(flags.input.group.words())
		words := slices.Concat(flags.as.group.words(), input, flags.targetWords(serverCommand))
		if flags.settle.Duration > 0 { // without it, the example might come before its tool
			words = append([]string{"--settle", flags.settle.String()}, words...)
		}
		return runProbe(command.Context(), a, request, func(ctx context.Context, p *probe.Probe) error {
			return p.Describe(ctx, operands, words)
		})
	}
	return command
}
