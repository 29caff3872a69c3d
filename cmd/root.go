package cmd

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/arguments"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/probe"
)

// version is the release. Archives take their names from it.
const version = "0.2.0"

// commands returns how to make each command, by its name.
func commands() map[string]func(*app) *cobra.Command {
	return map[string]func(*app) *cobra.Command{
		"audit":     newAuditCommand,
		"check":     newCheckCommand,
		"describe":  newDescribeCommand,
		"diff":      newDiffCommand,
		"doctor":    newDoctorCommand,
		"info":      newInfoCommand,
		"lock":      newLockCommand,
		"login":     newLoginCommand,
		"logout":    newLogoutCommand,
		"prompts":   newPromptsCommand,
		"raw":       newRawCommand,
		"resources": newResourcesCommand,
		"run":       newRunCommand,
		"servers":   newServersCommand,
		"session":   newSessionCommand,
		"stats":     newStatsCommand,
		"tap":       newTapCommand,
		"upgrade":   newUpgradeCommand,
	}
}

// dispatch runs the command that the arguments ask for.
func dispatch(ctx context.Context, a *app) error {
	a.stdin = arguments.NewStdin(ctx, a.streams.In)
	if len(a.args) > 0 && a.args[0] == "--" {
		// Skip cobra: no flag can follow, and defining them delays the server's start by 0.25 ms.
		flags := rootFlags{
			arguments: argumentFlags{object: arguments.None},
			connect:   newConnectFlags(),
		}
		return runRoot(ctx, a, &flags, a.args[1:])
	}
	root := newRootCommand(a)
	root.SetArgs(append([]string{}, a.args...)) // given nil, cobra reads os.Args
	return root.ExecuteContext(ctx)
}

type rootFlags struct {
	tool      string
	detach    bool
	arguments argumentFlags
	output    outputFlags
	connect   *connectFlags
}

func newRootCommand(a *app) *cobra.Command {
	cobra.MousetrapHelpText = "" // or on Windows cobra would sleep and exit by itself
	var flags rootFlags
	root := &cobra.Command{
		Use:   "mcpcall [--tool NAME] [flags] TARGET",
		Short: "List an MCP server's tools, or call one.",
		Example: `mcpcall -- npx -y @modelcontextprotocol/server-memory
mcpcall --brief --grep relation -- npx -y @modelcontextprotocol/server-memory
mcpcall --as codex -- npx -y @modelcontextprotocol/server-memory
mcpcall --tool search_nodes --arg query=tea -- npx -y @modelcontextprotocol/server-memory
mcpcall --tool add --args '{"a":1,"b":2}' --json --url http://127.0.0.1:8000/mcp
mcpcall doctor -- npx -y @modelcontextprotocol/server-memory
mcpcall check`,
		Version:       version,
		Args:          operandCount(a, 0, 0),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, args []string) error {
			if len(a.args) == 0 {
				a.streams.Print(primer)
				return nil
			}
			_, serverCommand := splitAtDash(command, args)
			return runRoot(command.Context(), a, &flags, serverCommand)
		},
	}
	addFlags(root, "Call", func(set *pflag.FlagSet) {
		set.StringVar(&flags.tool, "tool", "", "call the tool `NAME`, instead of listing")
		flags.arguments.define(set)
		set.BoolVar(&flags.detach, "detach", false, "print the id of the call's task, and leave it running")
	})
	flags.output.add(root, a, withNames|withSave|withGrep|withBrief)
	flags.connect = addConnectFlags(root)
	flags.connect.as.add(root)
	flags.connect.addSettle(root)
	flags.connect.log.add(root)
	root.Version = versionText()
	root.Flags().Bool("version", false, "print the version")
	root.PersistentFlags().BoolP("help", "h", false, "print this help")
	root.PersistentFlags().BoolFunc(helpAll, "print this help, with the rare flags described too", func(string) error {
		return root.PersistentFlags().Set("help", "true")
	})
	color := &choice{value: "auto", allowed: []string{"auto", "always", "never"}, onSet: a.streams.SetColor}
	root.PersistentFlags().Var(color, "color", "`WHEN` to colour: auto, always or never")
	root.SetOut(a.streams.Out)
	root.SetHelpFunc(func(command *cobra.Command, _ []string) { printHelp(a.streams, command) })
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error { return flagError(a, command, err) })
	addCommands(a, root)
	return root
}

// addCommands makes only the commands that the command line may need, which saves
// a call 1.3 ms. Without "--" or --session that is all of them.
func addCommands(a *app, root *cobra.Command) {
	own, hasDash := ownArgs(a.args)
	helpWords := []string{
		"help", "--help", "-h", "--" + helpAll, cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd,
	}
	hasTarget := hasDash || slices.Contains(own, "--session")
	needsAll := !hasTarget || slices.ContainsFunc(own, func(word string) bool { return slices.Contains(helpWords, word) })
	for name, newCommand := range commands() {
		if needsAll || slices.Contains(own, name) {
			root.AddCommand(newCommand(a))
		}
	}
	if needsAll {
		addCompletion(a, root)
	}
}

func runRoot(ctx context.Context, a *app, flags *rootFlags, serverCommand []string) error {
	set := flags.connect.set
	calls := set.Changed("tool")
	switch {
	case !calls && givesArguments(set):
		return failure.Usagef("--args and --arg need --tool").WithHint("name the tool to call: --tool NAME")
	case flags.detach && (!calls || set.Changed("as")):
		return failure.Usagef("--detach needs --tool, and does not go with --as")
	case calls && flags.tool == "":
		return failure.Usagef("--tool needs a name").WithHint("leave --tool out to list the tools")
	}
	given, err := flags.connect.argumentReader(a).Read(flags.arguments.object, flags.arguments.pairs)
	if err != nil {
		return err
	}
	output := flags.output.options(a)
	if err := prepareOutput(output, calls, "--tool"); err != nil {
		return err
	}
	request := probeRequest{flags: flags.connect, serverCommand: serverCommand, output: output}
	return runProbe(ctx, a, request, func(ctx context.Context, p *probe.Probe) error {
		if flags.detach {
			return p.DetachTool(ctx, flags.tool, given)
		}
		if calls {
			return p.CallTool(ctx, flags.tool, given)
		}
		return p.ListTools(ctx)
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
