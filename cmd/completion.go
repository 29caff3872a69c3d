package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addCompletion adds the completion command, and says what each flag and operand
// completes to. Nothing that it offers comes from a server, so none is started.
func (a *app) addCompletion(root *cobra.Command) {
	for _, command := range append(root.Commands(), root) {
		command.Flags().VisitAll(func(flag *pflag.Flag) { completeFlag(command, flag) })
		command.PersistentFlags().VisitAll(func(flag *pflag.Flag) { completeFlag(command, flag) })
		if !strings.Contains(strings.Split(command.Use, " [flags]")[0], " FILE") && !slices.Contains(a.args, "--") {
			command.ValidArgsFunction = cobra.NoFileCompletions
		}
	}
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	loadLines := map[string]string{
		"bash":       "source <(mcpcall completion bash)",
		"zsh":        "source <(mcpcall completion zsh)",
		"fish":       "mcpcall completion fish | source",
		"powershell": "mcpcall completion powershell | Out-String | Invoke-Expression",
	}
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "mcpcall help check"
		case "completion":
			command.Use, command.Short, command.Long = "completion SHELL", "Print the script that completes mcpcall in a shell.", ""
			command.Args = a.positionals(0, 0)
			command.RunE = func(*cobra.Command, []string) error {
				return usagef("completion needs a shell: bash, zsh, fish or powershell")
			}
			var examples []string
			for _, shell := range command.Commands() {
				shell.Example, shell.Args = loadLines[shell.Name()], a.positionals(0, 0)
				examples = append(examples, shell.Example)
			}
			command.Example = strings.Join(examples, "\n")
		}
	}
}

// completeFlag goes by the name that a flag's help gives its value.
func completeFlag(command *cobra.Command, flag *pflag.Flag) {
	complete := cobra.NoFileCompletions
	options, isChoice := flag.Value.(*choice)
	switch value, _ := pflag.UnquoteUsage(flag); {
	case isChoice:
		complete = cobra.FixedCompletions(options.allowed, cobra.ShellCompDirectiveNoFileComp)
	case value == "DIR":
		complete = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case value == "FILE" || value == "":
		return
	}
	_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // a flag that has its own keeps it
}
