package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/probe"
	"mcpcall/session"
)

func newPromptsCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "prompts [NAME] [flags] TARGET",
		Short: "List a server's prompts, or get one.",
		Example: `mcpcall prompts -- python server.py
mcpcall prompts review --arg language=go -- python server.py`,
		Args: operandCount(a, 0, 1),
	}
	var given argumentFlags
	var output outputFlags
	addFlags(command, "Prompt", given.define)
	output.add(command, a, withNames|withSave|withGrep|withBrief)
	flags := addConnectFlags(command)
	flags.addSettle(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		names, serverCommand := splitAtDash(command, args)
		if len(names) == 0 && givesArguments(command.Flags()) {
			return failure.Usagef("arguments need the name of a prompt")
		}
		promptArgs, err := flags.argumentReader(a).Read(given.object, given.pairs)
		if err != nil {
			return err
		}
		request := probeRequest{
			flags:         flags,
			serverCommand: serverCommand,
			output:        output.options(a),
			catalog:       session.Prompts,
		}
		if err := prepareOutput(request.output, len(names) > 0, "the name of a prompt"); err != nil {
			return err
		}
		return runProbe(command.Context(), a, request, func(ctx context.Context, p *probe.Probe) error {
			if len(names) == 0 {
				return p.ListPrompts(ctx)
			}
			object, err := p.PromptArguments(ctx, names[0], promptArgs)
			if err != nil {
				return err
			}
			return p.GetPrompt(ctx, names[0], object)
		})
	}
	return command
}
