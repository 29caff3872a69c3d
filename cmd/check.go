package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/textfile"
)

type checkOptions struct {
	surveyOptions
	noLock       bool
	failOn       choice
	strict       bool
	expectTools  []string
	stepsFile    string
	junitPath    string
	markdownPath string
}

func (a *app) newCheck() *cobra.Command {
	options := checkOptions{failOn: choice{
		value:   string(contract.Compatible),
		allowed: []string{string(contract.Breaking), string(contract.Review), string(contract.Compatible)},
	}}
	command := &cobra.Command{
		Use:   "check [flags] [TARGET]",
		Short: "Verify that the project's servers answer, and match the lock.",
		Example: `mcpcall check
mcpcall check --fail-on breaking --junit report.xml --markdown "$GITHUB_STEP_SUMMARY"
mcpcall check --no-lock --expect-tool read_graph -- npx -y @modelcontextprotocol/server-memory`,
		Args: a.positionals(0, 0),
		RunE: func(command *cobra.Command, args []string) error {
			options.connect.take(command, args)
			return a.runCheck(command.Context(), &options)
		},
	}
	flagGroup(command, "Check", func(flags *pflag.FlagSet) {
		options.register(flags)
		flags.BoolVar(&options.noLock, "no-lock", false, "check only that the servers answer")
		flags.Var(&options.failOn, "fail-on", "the least `SEVERITY` of change that fails: breaking, review or compatible")
		flags.BoolVar(&options.strict, "strict", false, "fail on protocol faults, which are otherwise warnings")
		flags.StringArrayVar(&options.expectTools, "expect-tool", nil, "fail unless a server lists the tool `NAME`, or SERVER:NAME (repeatable)")
		flags.StringVar(&options.stepsFile, "steps", "", "run the steps in `FILE` as smoke tests")
	})
	flagGroup(command, "Reports", func(flags *pflag.FlagSet) {
		flags.BoolVar(&a.json, "json", false, "print the report as JSON")
		flags.StringVar(&options.junitPath, "junit", "", "also write a JUnit report to `FILE`")
		flags.StringVar(&options.markdownPath, "markdown", "", "also write a Markdown report to `FILE`")
	})
	options.registerConnection(command)
	options.connect.registerLog(command)
	return command
}

// lockToCheck returns the lock, and its path or "" if there is none to compare with.
func (o *checkOptions) lockToCheck() (contract.Lock, string, error) {
	named := o.connect.flags.Changed("lock")
	switch {
	case o.noLock && named:
		return contract.Lock{}, "", usagef("--lock cannot go with --no-lock")
	case o.noLock:
		return contract.Lock{}, "", nil
	}
	lock, found, err := readLock(o.lockPath)
	switch {
	case found:
		return lock, o.lockPath, nil
	case err == nil && named:
		err = noSuchLock(o.lockPath)
	}
	return lock, "", err
}

func (a *app) runCheck(ctx context.Context, options *checkOptions) error {
	if err := options.validate(); err != nil {
		return err
	}
	lock, lockPath, err := options.lockToCheck()
	if err != nil {
		return err
	}
	s, err := a.newSurvey(&options.surveyOptions)
	if err != nil {
		return err
	}
	inputs := slices.Concat(s.files, []string{options.stepsFile})
	if err := options.refuseOverwriting(inputs, reportFile{"--junit", options.junitPath}, reportFile{"--markdown", options.markdownPath}); err != nil {
		return err
	}
	smoke, err := s.planSmokeTests(ctx, options.stepsFile, options.expectTools)
	if err != nil {
		return err
	}
	a.printCheckHeading(s.files, lockPath)
	shown := s.newOutcomes(lock)
	err = s.visitAll(ctx, func(ctx context.Context, server *peer, v *visit) error {
		if lockPath != "" {
			if err := a.readContract(ctx, server, v); err != nil {
				return err
			}
			v.Changes = changesSince(lock, v)
		}
		a.addFaults(v)
		smoke.run(ctx, server, v)
		return nil
	}, func(v *visit) { shown.add(a.judgeVisit(v, options)) })
	if err != nil {
		return err
	}
	for _, name := range s.unconfigured(lock) {
		gone := contract.Change{Severity: contract.Review, Path: "server", Message: "in the lock, but no longer in the config"}
		shown.add(a.judgeVisit(&visit{Server: report.Server{Name: name, File: lockPath, Changes: []contract.Change{gone}}}, options))
	}
	for _, v := range smoke.unmetAnywhere(shown.visits) {
		shown.add(v)
	}
	shown.finish(s.files, lockPath)
	return cmp.Or(a.writeReports(shown.servers(), options), checkVerdict(shown))
}

func (a *app) printCheckHeading(files []string, lockPath string) {
	subject := "the server"
	if len(files) > 0 {
		subject = "the servers of " + strings.Join(files, ", ")
	}
	switch {
	case a.json:
	case lockPath == "":
		a.Println("Checking ", render.Line(subject), " without a lock: only for an answer\n")
	default:
		a.Println("Checking ", render.Line(subject+" against "+lockPath), "\n")
	}
}

func changesSince(lock contract.Lock, v *visit) []contract.Change {
	approval, known := lock.Servers[v.Name]
	if !known {
		return []contract.Change{{Severity: contract.Review, Path: "server", Message: "not in the lock, so never approved"}}
	}
	return contract.Diff(approval.Contract, v.live)
}

// judgeVisit settles a visit's status and exit code.
func (a *app) judgeVisit(v *visit, options *checkOptions) *visit {
	if options.strict && v.faults > 0 {
		a.fail(v, &failure{exit: exitBroken, kind: "protocol", message: render.Count(v.faults, "protocol fault") + " under --strict; see the warnings"})
	}
	if len(v.Changes) > 0 && v.Status != report.Failed {
		v.Status = report.Drift
	}
	least := contract.Severity(options.failOn.value)
	if slices.ContainsFunc(v.Changes, func(change contract.Change) bool { return change.Severity.AtLeast(least) }) {
		v.Exit = leastExit(v.Exit, exitFindings)
	}
	return v
}

func (a *app) writeReports(servers []report.Server, options *checkOptions) error {
	if render.UnderGitHub() {
		for _, server := range servers {
			for _, command := range report.Annotations(server) {
				if a.json {
					a.Note(command + "\n") // the runner reads both streams
				} else {
					a.Println(command)
				}
			}
		}
	}
	_ = a.flush() // a report may go to /dev/stdout; Main reports a failure
	var err error
	if options.junitPath != "" {
		err = textfile.Write(options.junitPath, report.JUnit(servers))
	}
	if options.markdownPath != "" {
		err = cmp.Or(err, textfile.Write(options.markdownPath, report.Markdown(servers)))
	}
	return afterAnswer(err)
}

func checkVerdict(shown *outcomes) error {
	exit := shown.exit()
	if exit == exitOK {
		return nil
	}
	verdict := &failure{exit: exit, answered: true, message: "the check failed"}
	if slices.ContainsFunc(shown.visits, func(v *visit) bool { return len(v.Changes) > 0 }) {
		verdict.hints = []string{"if the changes are wanted, approve them with mcpcall lock, and commit the lock"}
	}
	return verdict
}
