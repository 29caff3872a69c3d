package cmd

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
)

// operands returns the words before "--" that are no flags.
func operands(command *cobra.Command, args []string) []string {
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		return args[:dash]
	}
	return args
}

// positionals checks how many operands a command has.
func (a *app) positionals(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		given := operands(command, args)
		switch {
		case len(given) < least:
			return withHint(usagef("%s needs a %s", command.Name(), strings.Fields(command.Use)[1]), "usage: "+command.UseLine())
		case len(given) <= most:
			return nil
		}
		if err := a.misplacedWords(command, command.ArgsLenAtDash() >= 0); err != nil {
			return err
		}
		shown := secret.MaskWords(given)[most]
		if command.Flags().Changed("args") || command.Flags().Changed("arg") {
			return withHint(usagef("unexpected argument %q", shown), "if the shell split a value at a space, put the value in single quotes")
		}
		return withHint(usagef("unexpected argument %q", shown), "usage: "+command.UseLine())
	}
}

// flagError explains a flag that cobra could not take.
func (a *app) flagError(command *cobra.Command, err error) error {
	own := a.args
	if dash := slices.Index(own, "--"); dash >= 0 {
		own = own[:dash]
	}
	a.json = a.json || slices.Contains(own, "--json") // parsing stopped before it
	const longestQuoted = 200                         // or the reason would be cut off
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && len(invalid.GetValue()) > longestQuoted {
		return usagef("--%s: %v", invalid.GetFlag().Name, invalid.Unwrap())
	}
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return usagef("%v", err)
	}
	if misplaced := a.misplacedWords(command, len(own) < len(a.args)); misplaced != nil {
		return misplaced
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, "--"+flag.Name)
		}
	})
	// pflag's own text may quote the flag's value, which may be a secret.
	name := "--" + unknown.GetSpecifiedName()
	if unknown.GetSpecifiedShortnames() != "" {
		name = name[1:]
	}
	return withHint(usagef("unknown flag %s", name), didYouMean(name, names), "see "+command.CommandPath()+" --help")
}

// misplacedWords explains a word that is a mistyped command, or a server's
// command that lacks its "--". It returns nil if there is no such word.
func (a *app) misplacedWords(command *cobra.Command, hasDash bool) error {
	words := a.operandIndexes(command)
	if len(words) == 0 {
		return nil
	}
	first := a.args[words[0]]
	if !command.HasParent() {
		names := append(slices.Collect(maps.Keys(a.commands())), "help", "completion")
		if near := nearest(first, names); len(near) > 0 && editDistance(first, near[0]) <= len(near[0])/3 {
			return withHint(usagef("unknown command %q", first), "did you mean "+near[0]+"?")
		}
		if hasDash && !command.Flags().Changed("args") && !command.Flags().Changed("arg") {
			return withHint(usagef("unknown command %q", secret.MaskURL(first)), "to list tools give only the target; to call one add --tool NAME", "see mcpcall --help")
		}
	}
	// Of a command's own operands, only the required ones can be told from a program.
	own := 0
	if fields := strings.Fields(command.Use); command.HasParent() && len(fields) > 1 && !strings.ContainsAny(fields[1][:1], "[-") && fields[1] != "TARGET" {
		own = 1
	}
	if hasDash || command.Flags().Changed("url") || command.Flags().Changed("server") || len(words) <= own || !strings.Contains(command.Use, "TARGET") && !strings.Contains(command.Use, "COMMAND") {
		return nil
	}
	if word := a.args[words[own]]; strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://") {
		corrected := slices.Insert(slices.Clone(a.args), words[own], "--url")
		return withHint(usagef("a server's URL must follow --url"), "try: mcpcall "+render.ShellWords(secret.MaskWords(corrected)))
	}
	corrected := slices.Insert(slices.Clone(a.args), words[own], "--")
	return withHint(usagef("the server's command must follow --"), "try: mcpcall "+render.ShellWords(secret.MaskWords(corrected)))
}

// operandIndexes finds command's operands in the raw arguments, as far as the
// first flag that is not its own.
func (a *app) operandIndexes(command *cobra.Command) []int {
	var indexes []int
	needsName := command.HasParent()
	for i := 0; i < len(a.args); i++ {
		word := a.args[i]
		switch {
		case needsName && word == command.Name():
			needsName = false
		case len(word) < 2 || word[0] != '-':
			indexes = append(indexes, i)
		default:
			name, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
			flag := command.Flags().Lookup(name)
			if word[1] != '-' {
				flag, hasValue = command.Flags().ShorthandLookup(word[1:2]), len(word) > 2
			}
			if flag == nil {
				return indexes
			}
			if !hasValue && flag.NoOptDefVal == "" {
				i++
			}
		}
	}
	return indexes
}
