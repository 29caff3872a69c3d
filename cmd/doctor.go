package cmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/doctor"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/suggest"
)

type doctorFlags struct {
	surveyFlags
	as           []string
	name         string
	stepsFile    string
	maxTokens    int
	failOn       choice
	ignores      []string
	junitPath    string
	markdownPath string
	sarifPath    string
}

func newDoctorCommand(a *app) *cobra.Command {
	flags := doctorFlags{failOn: choice{
		value:   string(diagnosis.Error),
		allowed: []string{string(diagnosis.Error), string(diagnosis.Warning), string(diagnosis.Note)},
	}}
	command := &cobra.Command{
		Use:   "doctor [flags] [TARGET]",
		Short: "Find out whether a server will work in an agent, and if not, why.",
		Long: `Find out whether a server will work in an agent, and if not, why. Without a
TARGET it takes the project's servers, each for the clients whose files define
it. It calls no listed tool, unless --steps says so.`,
		Example: `mcpcall doctor -- npx -y @modelcontextprotocol/server-memory
mcpcall doctor --as codex --as openai-api --server notes
mcpcall doctor --max-tokens 20000 --sarif doctor.sarif`,
		Args: operandCount(a, 0, 0),
		RunE: func(command *cobra.Command, serverCommand []string) error {
			return runDoctor(command, a, &flags, serverCommand)
		},
	}
	addFlags(command, "Doctor", func(set *pflag.FlagSet) {
		set.StringArrayVar(&flags.as, "as", nil,
			"judge for `CLIENT` (repeatable): "+strings.Join(consumerIDs(), ", "))
		set.StringVar(&flags.name, "name", "", "the `NAME` that a client's config would give the TARGET")
		set.StringVar(&flags.stepsFile, "steps", "", "run the steps in `FILE`, and judge their results too")
		set.IntVar(&flags.maxTokens, "max-tokens", 0, "fail if a client's tools cost more than `N` tokens")
		set.Var(&flags.failOn, "fail-on", "the least `SEVERITY` that fails: error, warning or note")
		set.StringArrayVar(&flags.ignores, "ignore", nil, "leave out `RULE`, or RULE:SERVER (repeatable)")
		flags.defineSelection(set)
	})
	addFlags(command, "Reports", func(set *pflag.FlagSet) {
		set.BoolVar(&a.json, "json", false, "print the report as JSON")
		set.StringVar(&flags.junitPath, "junit", "", "also write a JUnit report to `FILE`")
		set.StringVar(&flags.markdownPath, "markdown", "", "also write a Markdown report to `FILE`")
		set.StringVar(&flags.sarifPath, "sarif", "", "also write the findings to `FILE`, in SARIF 2.1.0")
	})
	flags.addConnection(command)
	flags.connect.addSettle(command)
	command.Flags().Lookup("protocol").Hidden = true
	for name, values := range map[string][]string{"as": consumerIDs(), "ignore": doctor.RuleIDs()} {
		complete := cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
		_ = command.RegisterFlagCompletionFunc(name, complete) // it fails only for an unknown flag
	}
	return command
}

func runDoctor(command *cobra.Command, a *app, flags *doctorFlags, serverCommand []string) error {
	if err := cmp.Or(flags.validate(command), reserveStdout(a, flags.reports()...)); err != nil {
		return err
	}
	asked, err := findConsumers(flags.as)
	if err != nil {
		return err
	}
	ignores, err := report.ParseIgnores(flags.ignores, doctor.RuleIDs())
	if err != nil {
		return err
	}
	s, servers, err := flags.newProjectSurvey(a, serverCommand, lookup.Examined)
	if err != nil {
		return err
	}
	inputs := slices.Concat(servers.Files, namedFiles(s.Resolver, servers.Entries...))
	if err := flags.refuseOverwriting(inputs, flags.reports()...); err != nil {
		return err
	}
	return doctor.Run(command.Context(), s, doctor.Options{
		Servers:      servers,
		Consumers:    asked,
		Name:         flags.name,
		StepsFile:    flags.stepsFile,
		MaxTokens:    flags.maxTokens,
		FailOn:       diagnosis.Severity(flags.failOn.value),
		Ignores:      ignores,
		JSON:         a.json,
		JUnitPath:    flags.junitPath,
		MarkdownPath: flags.markdownPath,
		SARIFPath:    flags.sarifPath,
	})
}

func (f *doctorFlags) reports() []reportFile {
	return []reportFile{{"--junit", f.junitPath}, {"--markdown", f.markdownPath}, {"--sarif", f.sarifPath}}
}

func (f *doctorFlags) validate(command *cobra.Command) error {
	set := command.Flags()
	switch {
	case set.Changed("name") && f.name == "":
		return emptyNameError("name")
	case slices.Contains(f.as, ""):
		return emptyNameError("as")
	case f.name != "" && !f.givesServer():
		return failure.Usagef("--name is for a server that is given by -- or --url").
			WithHint("a configured server has its config's name; choose one with --server NAME")
	case set.Changed("protocol"):
		return failure.Usagef("doctor takes no --protocol, since it opens a server as each client does").
			WithHint("to check one protocol version, use mcpcall check --strict --protocol REVISION")
	case set.Changed("max-tokens") && f.maxTokens < 1:
		return failure.Usagef("--max-tokens must be 1 or more").WithHint("leave it out for no budget")
	}
	return f.surveyFlags.validate(command)
}

func consumerIDs() []string {
	var ids []string
	for _, consumer := range consumers.All() {
		ids = append(ids, consumer.ID)
	}
	return ids
}

// findConsumers reads the values of --as, and puts them in the order of reports.
func findConsumers(asked []string) ([]*consumers.Consumer, error) {
	ids := consumerIDs()
	for _, id := range asked {
		if !slices.Contains(ids, id) {
			return nil, failure.Usagef("--as: there is no client %q", id).
				WithHint(suggest.DidYouMean(id, ids), "doctor takes "+strings.Join(ids, ", "))
		}
	}
	isUnasked := func(c *consumers.Consumer) bool { return !slices.Contains(asked, c.ID) }
	return slices.DeleteFunc(consumers.All(), isUnasked), nil
}
