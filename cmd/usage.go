package cmd

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/suggest"
)

// splitAtDash splits the words that are no flags into the command's own operands
// and the server's command.
func splitAtDash(command *cobra.Command, args []string) (operands, serverCommand []string) {
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// ownArgs returns the raw arguments before "--".
func ownArgs(args []string) (own []string, hasDash bool) {
	if dash := slices.Index(args, "--"); dash >= 0 {
		return args[:dash], true
	}
	return args, false
}

// operandCount checks how many operands a command has before "--".
func operandCount(a *app, least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		operands, _ := splitAtDash(command, args)
		hasDash := command.ArgsLenAtDash() >= 0
		usage := "usage: " + command.UseLine()
		switch {
		case len(operands) < least:
			return failure.Usagef("%s needs a %s", command.Name(), strings.Fields(command.Use)[1]).WithHint(usage)
		case len(operands) <= most && strings.HasSuffix(command.Use, " TARGET"):
			return bareServerName(a.args, command, hasDash) // it may have passed for an optional operand
		case len(operands) <= most:
			return nil
		}
		if err := strayArguments(a.args, command, most); err != nil {
			return err
		}
		if err := misplacedWord(a.args, command, hasDash); err != nil {
			return err
		}
		unexpected := failure.Usagef("unexpected argument %q", secret.Shown.MaskWords(operands)[most])
		if givesArguments(command.Flags()) {
			return unexpected.WithHint("if the shell split a value at a space, put the value in single quotes")
		}
		return unexpected.WithHint(usage)
	}
}

// flagError explains a flag that cobra could not take.
func flagError(a *app, command *cobra.Command, err error) error {
	const maxQuotedValue = 200 // a longer one would push the reason off the line
	own, hasDash := ownArgs(a.args)
	a.json = a.json || slices.Contains(own, "--json") // parsing may have stopped before it
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && len(invalid.GetValue()) > maxQuotedValue {
		return failure.Usagef("--%s: %v", invalid.GetFlag().Name, invalid.Unwrap())
	}
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return failure.Usagef("%v", err)
	}
	if misplaced := misplacedWord(a.args, command, hasDash); misplaced != nil {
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
	if name == "--log" { // which is no slip for --login
		return failure.Usagef("%s takes no --log", command.Name()).
			WithHint("a listing, a call, run, check and tap do")
	}
	return failure.Usagef("unknown flag %s", name).
		WithHint(suggest.DidYouMean(name, names), "see "+command.CommandPath()+" --help")
}

// misplacedWord explains a word that is a mistyped command, or a server that lacks
// its "--" or --url. It returns nil if there is no such word.
func misplacedWord(args []string, command *cobra.Command, hasDash bool) error {
	indexes := operandIndexes(args, command)
	if len(indexes) == 0 {
		return nil
	}
	if err := bareServerName(args, command, hasDash); err != nil {
		return err
	}
	set := command.Flags()
	if !command.HasParent() {
		first := args[indexes[0]]
		names := append(slices.Collect(maps.Keys(commands())), "help", "completion")
		meant := suggest.Typo(first, names)
		if first == "version" {
			meant = "--version"
		}
		if meant != "" {
			return failure.Usagef("unknown command %q", first).WithHint("did you mean " + meant + "?")
		}
		if hasDash && !givesArguments(set) {
			return failure.Usagef("unknown command %q", secret.Shown.MaskText(first)).
				WithHint("to list tools give only the target; to call one add --tool NAME --arg KEY=VALUE",
					"see mcpcall --help")
		}
	}
	takesServer := strings.Contains(command.Use, "TARGET") || strings.Contains(command.Use, "COMMAND")
	// Of a command's own operands, only the required ones can be told from a program.
	required := requiredOperands(command)
	if command.Name() == "describe" && len(indexes) > 1 {
		required = 1 // it is mostly given its NAME
	}
	if !takesServer || hasTarget(set, hasDash) || len(indexes) <= required {
		return nil
	}
	at := indexes[required]
	try := func(missing string) string { return tryHint(slices.Insert(slices.Clone(args), at, missing)) }
	if strings.HasPrefix(args[at], "http://") || strings.HasPrefix(args[at], "https://") {
		return failure.Usagef("a server's URL must follow --url").WithHint(try("--url"))
	}
	return failure.Usagef("the server's command must follow --").WithHint(try("--"))
}

func hasTarget(set *pflag.FlagSet, hasDash bool) bool {
	return hasDash || set.Changed("url") || set.Changed("server") || set.Changed("session")
}

func tryHint(args []string) string {
	return "try: mcpcall " + render.ShellLine(secret.Shown.MaskWords(args))
}

// bareServerName explains a last operand that is the name of a server in a config file.
// It returns nil if it is not, or if a server is given.
func bareServerName(args []string, command *cobra.Command, hasDash bool) error {
	set := command.Flags()
	if set.Lookup("server") == nil || hasTarget(set, hasDash) {
		return nil
	}
	indexes := operandIndexes(args, command)
	extra := len(indexes) - requiredOperands(command)
	mayHaveOperand := strings.Contains(command.Use, " [NAME]") || strings.Contains(command.Use, " [URI]")
	if extra != 1 && (extra != 2 || !mayHaveOperand) {
		return nil // after a program, as in "npx memory", the word is that program's
	}
	at := indexes[len(indexes)-1]
	var files []string
	if flag := set.Lookup("config"); flag != nil {
		files = flag.Value.(pflag.SliceValue).GetSlice() // GetStringArray would link in encoding/csv
	}
	isNamed := func(entry config.Entry) bool { return entry.Name == args[at] }
	if !slices.ContainsFunc(lookup.Paths(files).Read().Entries(), isNamed) {
		return nil
	}
	return failure.Usagef("a server's name must follow --server").
		WithHint(tryHint(slices.Insert(slices.Clone(args), at, "--server")))
}

// strayArguments explains the KEY=VALUE words that follow a command's own operands. It
// returns nil if there are none.
func strayArguments(args []string, command *cobra.Command, own int) error {
	set := command.Flags()
	indexes := operandIndexes(args, command)
	isPair := func(at int) bool {
		key, _, assigns := strings.Cut(args[at], "=")
		return assigns && key != "" && !strings.ContainsAny(key, "/ ")
	}
	lacksTool := !command.HasParent() && !set.Changed("tool")
	if lacksTool {
		own = 1 // which may be the tool's name
	}
	if set.Lookup("arg") == nil || len(indexes) <= own || !isPair(indexes[own]) {
		return nil
	}
	if lacksTool && (isPair(indexes[0]) || !hasTarget(set, command.ArgsLenAtDash() >= 0)) {
		return nil // a command such as "env A=1 server"
	}
	pairs := indexes[own:]
	if end := slices.IndexFunc(pairs, func(at int) bool { return !isPair(at) }); end >= 0 {
		pairs = pairs[:end]
	}
	corrected := slices.Clone(args)
	for _, at := range slices.Backward(pairs) {
		corrected = slices.Insert(corrected, at, "--arg")
	}
	if lacksTool {
		corrected = slices.Insert(corrected, indexes[0], "--tool")
	}
	return failure.Usagef("each KEY=VALUE must follow --arg").WithHint(tryHint(corrected))
}

// requiredOperands reads a usage line such as "raw METHOD [flags] TARGET".
func requiredOperands(command *cobra.Command) int {
	words := strings.Fields(command.Use)
	if !command.HasParent() || len(words) < 2 || words[1] == "TARGET" || strings.ContainsAny(words[1][:1], "[-") {
		return 0
	}
	return 1
}

// operandIndexes finds command's operands in the raw arguments, as far as the
// first flag that is not its own.
func operandIndexes(args []string, command *cobra.Command) []int {
	var indexes []int
	names := strings.Fields(command.CommandPath())[1:]
	for i := 0; i < len(args); i++ {
		word := args[i]
		switch {
		case len(names) > 0 && word == names[0]:
			names = names[1:]
		case len(word) < 2 || word[0] != '-':
			indexes = append(indexes, i)
		default:
			name, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
			flag := command.Flags().Lookup(name)
			if word[1] != '-' {
				flag = command.Flags().ShorthandLookup(word[1:2])
				hasValue = len(word) > 2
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
