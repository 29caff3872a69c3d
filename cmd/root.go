package cmd

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// version is the release. Archives take their names from it.
const version = "0.1.0"

const onWindows = runtime.GOOS == "windows"

type rootOptions struct {
	tool      string
	arguments argumentOptions
	output    outputOptions
	connect   connectOptions
}

// dispatch runs the command that the arguments ask for.
func (a *app) dispatch(ctx context.Context) error {
	if len(a.args) > 0 && a.args[0] == "--" {
		// No flag can follow, so the server need not wait for fifty to be defined.
		options := rootOptions{arguments: argumentOptions{object: noArguments}, output: outputOptions{json: &a.json}}
		options.connect.reset(new(pflag.FlagSet))
		options.connect.command = a.args[1:]
		return a.runRoot(ctx, options.connect.flags, &options)
	}
	root := a.newRoot()
	root.SetArgs(append([]string{}, a.args...)) // given nil, cobra reads os.Args
	return root.ExecuteContext(ctx)
}

func (a *app) newRoot() *cobra.Command {
	cobra.MousetrapHelpText = "" // or Windows would sleep and exit behind our back
	var options rootOptions
	root := &cobra.Command{
		Use:   "mcpcall [--tool NAME] [flags] TARGET",
		Short: "List an MCP server's tools, or call one.",
		Example: `mcpcall -- npx -y @modelcontextprotocol/server-memory
mcpcall --tool search_nodes --arg query=tea -- npx -y @modelcontextprotocol/server-memory
mcpcall --tool add --args '{"a":1,"b":2}' --json --url http://127.0.0.1:8000/mcp`,
		Version:       version,
		Args:          a.positionals(0, 0),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, args []string) error {
			if len(a.args) == 0 {
				a.Print(primer)
				return nil
			}
			options.connect.take(command, args)
			return a.runRoot(command.Context(), command.Flags(), &options)
		},
	}
	flagGroup(root, "Call", func(flags *pflag.FlagSet) {
		flags.StringVar(&options.tool, "tool", "", "call the tool `NAME`, instead of listing")
		options.arguments.register(flags)
	})
	a.registerOutput(root, &options.output, withNames|withSave)
	options.connect.register(root)
	options.connect.registerLog(root)
	if slices.Contains(a.args, "--version") { // reading the build's record takes time
		root.Version = versionText()
	}
	root.Flags().Bool("version", false, "print the version")
	root.PersistentFlags().BoolP("help", "h", false, "print this help")
	root.PersistentFlags().Var(&choice{value: "auto", allowed: []string{"auto", "always", "never"}, onSet: a.SetColor},
		"color", "`WHEN` to colour: auto, always or never")
	root.SetOut(a.Out)
	root.SetHelpFunc(a.printHelp)
	root.SetFlagErrorFunc(a.flagError)
	a.addCommands(root)
	return root
}

// commands returns how to make each command, by its name.
func (a *app) commands() map[string]func() *cobra.Command {
	return map[string]func() *cobra.Command{
		"describe": a.newDescribe, "info": a.newInfo, "resources": a.newResources, "prompts": a.newPrompts,
		"raw": a.newRaw, "run": a.newRun,
		"servers": a.newServers, "lock": a.newLock, "check": a.newCheck, "audit": a.newAudit,
		"tap": a.newTap, "stats": a.newStats,
		"login": a.newLogin, "logout": a.newLogout,
	}
}

// addCommands makes only the commands that the command line may need, since a
// server would wait for the flags of the rest. Without "--" that is all of them.
func (a *app) addCommands(root *cobra.Command) {
	dash := slices.Index(a.args, "--")
	own := a.args[:max(dash, 0)]
	all := dash < 0 || slices.ContainsFunc(own, func(word string) bool {
		return slices.Contains([]string{"help", "--help", "-h", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd}, word)
	})
	for name, create := range a.commands() {
		if all || slices.Contains(own, name) {
			root.AddCommand(create())
		}
	}
	if all {
		a.addCompletion(root)
	}
}

func (a *app) runRoot(ctx context.Context, flags *pflag.FlagSet, options *rootOptions) error {
	calls := flags.Changed("tool")
	switch {
	case !calls && (flags.Changed("args") || flags.Changed("arg")):
		return withHint(usagef("--args and --arg need --tool"), "name the tool to call: --tool NAME")
	case calls && options.tool == "":
		return withHint(usagef("--tool needs a name"), "leave --tool out to list the tools")
	}
	arguments, err := a.readArguments(ctx, options.arguments, options.connect.maxMessage)
	if err != nil {
		return err
	}
	if err := options.output.prepareFor(calls, "--tool"); err != nil {
		return err
	}
	return a.withSession(ctx, &options.connect, func(ctx context.Context, server *peer) error {
		if calls {
			return a.callTool(ctx, server.Session, options.tool, arguments, options.output)
		}
		return a.listTools(ctx, server, options.output)
	})
}

// versionText adds the commit, where the build recorded one.
func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("%s (%.12s)", version, setting.Value)
			}
		}
	}
	return version
}
