package cmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

type promptsOptions struct {
	arguments argumentOptions
	output    outputOptions
	connect   connectOptions
}

func (a *app) newPrompts() *cobra.Command {
	var options promptsOptions
	command := &cobra.Command{
		Use:   "prompts [NAME] [flags] TARGET",
		Short: "List a server's prompts, or get one.",
		Example: `mcpcall prompts -- python server.py
mcpcall prompts review --arg language=go -- python server.py`,
		Args: a.positionals(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			names := options.connect.take(command, args)
			if len(names) == 0 && (command.Flags().Changed("arg") || command.Flags().Changed("args")) {
				return usagef("arguments need the name of a prompt")
			}
			return a.runPrompts(command.Context(), names, &options)
		},
	}
	flagGroup(command, "Prompt", options.arguments.register)
	a.registerOutput(command, &options.output, withNames|withSave)
	options.connect.register(command)
	return command
}

func (a *app) runPrompts(ctx context.Context, names []string, options *promptsOptions) error {
	args, err := a.readUntypedArguments(ctx, options.arguments, options.connect.maxMessage)
	if err != nil {
		return err
	}
	if err := options.output.prepareFor(len(names) > 0, "the name of a prompt"); err != nil {
		return err
	}
	return a.withSession(ctx, &options.connect, func(ctx context.Context, server *peer) error {
		if len(names) > 0 {
			return a.getPrompt(ctx, server.Session, names[0], args, options.output)
		}
		prompts, err := server.List(ctx, session.Prompts)
		if err != nil {
			return err
		}
		return a.printListing(server.Server(), prompts, "prompt", options.output, func(prompt session.Item) {
			a.printSignature(prompt.Name, promptParameters(prompt.Definition), "")
		})
	})
}

func promptParameters(prompt gjson.Result) []string {
	var parameters []string
	for _, argument := range prompt.Get("arguments").Array() {
		name := argument.Get("name").Str
		if !argument.Get("required").Bool() {
			name += "?"
		}
		parameters = append(parameters, name)
	}
	return parameters
}

func (a *app) getPrompt(ctx context.Context, server *session.Session, name, args string, options outputOptions) error {
	params := jsonrpc.Object{{Name: "name", Value: jsonrpc.Quote(name)}, {Name: "arguments", Value: args}}
	result, err := server.Request(ctx, "prompts/get", params.String())
	if err != nil {
		usage := ""
		err = adviseOnName(ctx, err, "prompt", name, func(ctx context.Context) (session.Listing, error) {
			prompts, err := server.List(ctx, session.Prompts)
			if prompt, found := prompts.Find(name); found {
				usage = "usage: " + name + "(" + strings.Join(promptParameters(prompt), ", ") + ")"
			}
			return prompts, err
		})
		return withHint(err, usage)
	}
	for _, message := range result.Get("messages").Array() {
		if !options.wantsJSON() {
			a.Println(a.Style.Bold(render.Line(message.Get("role").Str) + ":"))
		}
		for _, b := range parseBlocks(message.Get("content").Raw) {
			if b.kind == "text" && !options.wantsJSON() {
				a.printText(gjson.Parse(b.text).Str, escaped)
			} else {
				err = cmp.Or(err, a.printBlocks([]block{b}, name, options))
			}
		}
	}
	if options.wantsJSON() {
		return cmp.Or(a.printJSON(result.Raw, options, exact), err)
	}
	return err
}
