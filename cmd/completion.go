package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
)

// addCompletion adds the completion command, and says what each flag and operand
// completes to. It starts no server.
func addCompletion(a *app, root *cobra.Command) {
	// These fail only for an unknown flag.
	_ = root.RegisterFlagCompletionFunc("tool", completeTool(a))
	_ = root.RegisterFlagCompletionFunc("arg", completeArgument(a))
	all := []*cobra.Command{root}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Commands()...)
	}
	for _, command := range all {
		command.Flags().VisitAll(func(flag *pflag.Flag) { completeFlag(command, flag) })
		command.PersistentFlags().VisitAll(func(flag *pflag.Flag) { completeFlag(command, flag) })
		operands, _, _ := strings.Cut(command.Use, " [flags]")
		switch {
		case command.ValidArgsFunction != nil:
		case command.Name() == "describe" && !slices.Contains(a.args, "--"):
			command.ValidArgsFunction = firstOperand(completeTool(a))
		case !strings.Contains(operands, " FILE") && !slices.Contains(a.args, "--"):
			command.ValidArgsFunction = cobra.NoFileCompletions
		}
	}
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "mcpcall help check"
		case "completion":
			adaptCompletionCommand(a, command)
		}
	}
}

// adaptCompletionCommand gives cobra's command the help and errors that ours have.
func adaptCompletionCommand(a *app, command *cobra.Command) {
	loadLines := map[string]string{
		"bash":       "source <(mcpcall completion bash)",
		"zsh":        "source <(mcpcall completion zsh)",
		"fish":       "mcpcall completion fish | source",
		"powershell": "mcpcall completion powershell | Out-String | Invoke-Expression",
	}
	command.Use = "completion SHELL"
	command.Short = "Print the script that completes mcpcall in a shell."
	command.Long = ""
	command.Args = cobra.ArbitraryArgs
	command.RunE = func(*cobra.Command, []string) error {
		return failure.Usagef("completion needs a shell: bash, zsh, fish or powershell")
	}
	var examples []string
	for _, shell := range command.Commands() {
		shell.Example = loadLines[shell.Name()]
		shell.Args = operandCount(a, 0, 0)
		examples = append(examples, shell.Example)
	}
	command.Example = strings.Join(examples, "\n")
}

// completeFlag goes by the name that a flag's help gives its value.
func completeFlag(command *cobra.Command, flag *pflag.Flag) {
	complete := cobra.NoFileCompletions
	options, isChoice := flag.Value.(*choice)
	valueName, _ := pflag.UnquoteUsage(flag)
	switch {
	case isChoice:
		complete = cobra.FixedCompletions(options.allowed, cobra.ShellCompDirectiveNoFileComp)
	case valueName == "DIR":
		complete = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case valueName == "FILE" || valueName == "":
		return
	}
	_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // a flag that has its own keeps it
}

func (f *configFlags) completeServer(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, entry := range config.Merge(f.readAll().Entries()) {
		names = append(names, entry.Name)
	}
	return offerable(names, typed), cobra.ShellCompDirectiveNoFileComp
}

// offerable returns the names that start with what was typed. Completion scripts hand
// names to the shell, so only plain ones are offered.
func offerable(names []string, typed string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, typed) || render.ShellWords([]string{name}) != name
	})
}
