package cmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func (a *app) newRaw() *cobra.Command {
	var params argumentOptions
	var output outputOptions
	var connect connectOptions
	command := &cobra.Command{
		Use:   "raw METHOD [flags] TARGET",
		Short: "Send any request, and print its result as JSON.",
		Example: `mcpcall raw tools/list -- python server.py
mcpcall raw resources/read --args '{"uri":"note://today"}' -- python server.py`,
		Args: a.positionals(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			method := connect.take(command, args)[0]
			if method == "" || strings.HasPrefix(method, "notifications/") {
				return usagef("raw sends a request, so it needs a method that gets an answer")
			}
			text, err := a.readUntypedArguments(command.Context(), params, connect.maxMessage)
			if err != nil {
				return err
			}
			return a.withSession(command.Context(), &connect, func(ctx context.Context, server *peer) error {
				result, err := server.Request(ctx, method, text)
				if err != nil {
					return err
				}
				if err = a.printJSON(result.Raw, output, exact); !result.Get("isError").Bool() {
					return err
				}
				return cmp.Or(err, error(&failure{exit: exitRefused, kind: "tool", message: "the result has isError set", answered: true}))
			})
		},
	}
	flagGroup(command, "Request", func(flags *pflag.FlagSet) {
		params.register(flags)
		flags.Lookup("args").Usage = "the params as a `JSON` object, or @FILE, or - for stdin"
		flags.Lookup("arg").Usage = "one param: `KEY=VALUE` for a string, KEY:=JSON or KEY=@FILE (repeatable)"
	})
	a.registerOutput(command, &output, 0)
	connect.register(command)
	return command
}
