package cmd

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/held"
	"mcpcall/cmd/internal/lock"
	"mcpcall/cmd/internal/present"
	"mcpcall/session"
)

// completionWait is how long a key press may wait for a session's server.
const completionWait = 2 * time.Second

func completeSession(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	folders, _ := held.All() // the command itself would say what is wrong
	var names []string
	for _, folder := range folders {
		if state := folder.Record().State; state != "" && state != held.Stopped {
			names = append(names, folder.Name)
		}
	}
	return offerable(names, typed), cobra.ShellCompDirectiveNoFileComp
}

// firstOperand completes a command's only operand.
func firstOperand(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(command, args, typed)
	}
}

func completeTool(a *app) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return offerable(slices.Sorted(maps.Keys(knownTools(a, command))), typed), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeArgument offers the keys of --tool's parameters that have not been given.
func completeArgument(a *app) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		if strings.Contains(typed, "=") {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		tool := knownTools(a, command)[command.Flag("tool").Value.String()]
		given, _ := command.Flags().GetStringArray("arg") // it is one
		var keys []string
		for _, property := range present.InputSchema(tool).Properties() {
			key := property.Name + "="
			if !slices.ContainsFunc(given, func(pair string) bool { return strings.HasPrefix(pair, key) }) {
				keys = append(keys, key)
			}
		}
		return offerable(keys, typed), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
}

// knownTools returns by name the tools of --session, or else those in the lock: of
// --server, or of every server. It starts nothing, and a failure only offers less.
func knownTools(a *app, command *cobra.Command) map[string]gjson.Result {
	tools := map[string]gjson.Result{}
	if name := command.Flag("session").Value.String(); name != "" {
		for _, item := range heldTools(command.Context(), a, name) {
			tools[item.Name] = item.Definition
		}
		return tools
	}
	approved, _, _ := lock.Read(lock.DefaultPath)
	server := command.Flag("server").Value.String()
	for _, name := range slices.Sorted(maps.Keys(approved.Servers)) {
		if server == "" || server == name {
			for _, text := range approved.Servers[name].Tools {
				tool := gjson.Parse(text)
				tools[tool.Get("name").Str] = tool
			}
		}
	}
	return tools
}

func heldTools(ctx context.Context, a *app, name string) []session.Item {
	ctx, cancel := context.WithTimeout(ctx, completionWait)
	defer cancel()
	quiet := connect.Watch{OnWarning: func(connect.Warning) {}}
	client, err := newConnector(a, connect.Options{ClientVersion: version}).Open(ctx, connect.InSession(name, nil), quiet)
	if err != nil {
		return nil
	}
	defer client.Close()
	listing, _ := client.List(ctx, session.Tools)
	return listing.Items
}
