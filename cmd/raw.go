package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/probe"
)

func newRawCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "raw METHOD [flags] TARGET",
		Short: "Send any request, and print its result as JSON.",
		Example: `mcpcall raw tools/list -- python server.py
mcpcall raw resources/read --args '{"uri":"note://today"}' -- python server.py`,
		Args: operandCount(a, 1, 1),
	}
	var given argumentFlags
	var output outputFlags
	addFlags(command, "Request", func(set *pflag.FlagSet) {
		given.define(set)
		set.Lookup("args").Usage = "the params as a `JSON` object, or @FILE, or - for stdin"
		set.Lookup("arg").Usage = "one param: `KEY=VALUE` for a string, KEY:=JSON or KEY=@FILE (repeatable)"
	})
	output.add(command, a, 0)
	flags := addConnectFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		operands, serverCommand := splitAtDash(command, args)
		method := operands[0]
		if method == "" || strings.HasPrefix(method, "notifications/") {
			return failure.Usagef("raw sends a request, so it needs a method that gets an answer")
		}
		params, err := flags.argumentReader(a).ReadUntyped(given.object, given.pairs)
		if err != nil {
			return err
		}
		request := probeRequest{flags: flags, serverCommand: serverCommand, output: output.options(a)}
		return runProbe(command.Context(), a, request, func(ctx context.Context, p *probe.Probe) error {
			return p.Raw(ctx, method, params)
		})
	}
	return command
}
