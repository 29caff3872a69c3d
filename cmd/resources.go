package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"mcpcall/cmd/internal/probe"
	"mcpcall/session"
)

func newResourcesCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "resources [URI] [flags] TARGET",
		Short: "List a server's resources and templates, or read one.",
		Example: `mcpcall resources -- python server.py
mcpcall resources note://today -- python server.py
mcpcall resources image://logo --save out --url http://127.0.0.1:8000/mcp`,
		Args: operandCount(a, 0, 1),
	}
	var output outputFlags
	output.add(command, a, withNames|withSave|withGrep|withBrief)
	flags := addConnectFlags(command)
	flags.addSettle(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		uris, serverCommand := splitAtDash(command, args)
		request := probeRequest{
			flags:         flags,
			serverCommand: serverCommand,
			output:        output.options(a),
			subscribe:     uris,
			catalog:       session.Resources,
		}
		if err := prepareOutput(request.output, len(uris) > 0, "a URI"); err != nil {
			return err
		}
		return runProbe(command.Context(), a, request, func(ctx context.Context, p *probe.Probe) error {
			if len(uris) == 0 {
				return p.ListResources(ctx)
			}
			return p.ReadResource(ctx, uris[0])
		})
	}
	return command
}
