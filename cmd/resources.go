package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

func (a *app) newResources() *cobra.Command {
	var output outputOptions
	var connect connectOptions
	command := &cobra.Command{
		Use:   "resources [URI] [flags] TARGET",
		Short: "List a server's resources and templates, or read one.",
		Example: `mcpcall resources -- python server.py
mcpcall resources note://today -- python server.py
mcpcall resources image://logo --save out --url http://127.0.0.1:8000/mcp`,
		Args: a.positionals(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			connect.watched = connect.take(command, args)
			if err := output.prepareFor(len(connect.watched) > 0, "a URI"); err != nil {
				return err
			}
			return a.withSession(command.Context(), &connect, func(ctx context.Context, server *peer) error {
				if len(connect.watched) == 0 {
					return a.listResources(ctx, server.Session, output)
				}
				return a.readResource(ctx, server.Session, connect.watched[0], output)
			})
		},
	}
	a.registerOutput(command, &output, withNames|withSave)
	connect.register(command)
	return command
}

// allResources lists resources and templates as one catalog.
func allResources(ctx context.Context, server *session.Session) (session.Listing, error) {
	resources, err := server.List(ctx, session.Resources)
	if err != nil {
		return session.Listing{}, err
	}
	templates, err := server.List(ctx, session.ResourceTemplates)
	if err != nil {
		return session.Listing{}, err
	}
	const member = string(session.ResourceTemplates)
	merged := jsonrpc.ParseObject(resources.Result)
	merged.Set(member, cmp.Or(jsonrpc.ParseObject(templates.Result).Get(member), "[]"))
	return session.Listing{Items: slices.Concat(resources.Items, templates.Items), Result: merged.String()}, nil
}

func (a *app) listResources(ctx context.Context, server *session.Session, options outputOptions) error {
	listing, err := allResources(ctx, server)
	if err != nil {
		return err
	}
	return a.printListing(server.Server(), listing, "resource", options, func(item session.Item) {
		facts := []string{item.Definition.Get("name").Str, item.Definition.Get("mimeType").Str}
		if size := item.Definition.Get("size").Int(); size > 0 {
			facts = append(facts, render.Size(int(size)))
		}
		mark := ""
		if item.Definition.Get("uriTemplate").Exists() {
			mark = "  [template]"
		}
		facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
		a.Println(a.Style.Bold(render.Line(item.Name)), "  ", a.Style.Cyan(render.Line(strings.Join(facts, ", "))), a.Style.Yellow(mark))
	})
}

func (a *app) readResource(ctx context.Context, server *session.Session, uri string, options outputOptions) error {
	result, err := server.Request(ctx, "resources/read", jsonrpc.Object{{Name: "uri", Value: jsonrpc.Quote(uri)}}.String())
	if err != nil {
		return adviseOnName(ctx, err, "resource", uri, func(ctx context.Context) (session.Listing, error) { return allResources(ctx, server) })
	}
	blocks := parseBlocks(jsonrpc.ParseObject(result.Raw).Get("contents"))
	if len(blocks) == 0 {
		a.Warn("the resource has no contents")
	}
	if options.saveDir == "" && !options.wantsJSON() && !a.Terminal && len(blocks) == 1 && blocks[0].kind == "text" {
		a.printUnquoted(blocks[0].text) // a file: not even a newline is added
		return nil
	}
	for i := range blocks {
		if options.saveDir != "" {
			blocks[i].kind = "resource" // so that text is saved too
		}
	}
	err = a.printBlocks(blocks, "resource", options)
	if options.wantsJSON() {
		return cmp.Or(a.printJSON(result.Raw, options, exact), err)
	}
	return err
}
