package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/audit/format"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/textfile"
)

const defaultMaxAge = 90 * 24 * time.Hour

type auditOptions struct {
	surveyOptions
	offline, live bool
	maxAge        duration
	failOn        choice
	ignores       []string
	markdownPath  string
	sarifPath     string
}

func (a *app) newAudit() *cobra.Command {
	options := auditOptions{failOn: choice{value: string(audit.Warning), allowed: []string{string(audit.Error), string(audit.Warning), string(audit.Note)}}}
	command := &cobra.Command{
		Use:   "audit [flags] [TARGET]",
		Short: "Find servers that are exposed, unpinned, or past their date.",
		Long: `Find servers that are exposed, unpinned, or past their date, in this folder's
config files and in your own. Unless --live is given, it starts nothing, and
contacts only the loopback URLs that they name.`,
		Example: `mcpcall audit
mcpcall audit --offline --config .mcp.json --sarif audit.sarif
mcpcall audit --url http://localhost:8000/mcp`,
		Args: a.positionals(0, 0),
		RunE: func(command *cobra.Command, args []string) error {
			options.connect.take(command, args)
			return a.runAudit(command.Context(), &options)
		},
	}
	flagGroup(command, "Audit", func(flags *pflag.FlagSet) {
		flags.BoolVar(&options.offline, "offline", false, "connect to nothing")
		flags.BoolVar(&options.live, "live", false, "also start the servers and contact remote ones, to learn their transport, revision and drift")
		flags.Var(&options.maxAge, "max-age", "an approval is stale after `TIME`, such as 30d (default 90d)")
		flags.Var(&options.failOn, "fail-on", "the least `SEVERITY` that fails: error, warning or note")
		flags.StringArrayVar(&options.ignores, "ignore", nil, "leave out `RULE`, or RULE:SERVER (repeatable)")
		options.register(flags)
	})
	flagGroup(command, "Reports", func(flags *pflag.FlagSet) {
		flags.BoolVar(&a.json, "json", false, "print the report as JSON")
		flags.StringVar(&options.markdownPath, "markdown", "", "also write the four answers to `FILE`, in Markdown")
		flags.StringVar(&options.sarifPath, "sarif", "", "also write the findings to `FILE`, in SARIF 2.1.0")
	})
	options.registerConnection(command)
	_ = command.RegisterFlagCompletionFunc("ignore", cobra.FixedCompletions(ruleIDs(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return command
}

func (o *auditOptions) validate() error {
	switch o.maxAge.Duration = cmp.Or(o.maxAge.Duration, defaultMaxAge); {
	case o.maxAge.Duration < 24*time.Hour:
		return withHint(usagef("--max-age must be a day or more, since a lock holds only dates"), "a bare number is seconds; for 30 days write 30d")
	case o.offline && o.live:
		return usagef("--offline cannot go with --live")
	}
	return cmp.Or(
		o.refuseOverwriting(o.connect.config.allPaths(), reportFile{"--markdown", o.markdownPath}, reportFile{"--sarif", o.sarifPath}),
		o.surveyOptions.validate(),
	)
}

func ruleIDs() []string {
	var ids []string
	for _, rule := range audit.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// ignored returns what --ignore names.
func (o *auditOptions) ignored() ([]audit.Ignore, error) {
	ids := ruleIDs()
	var ignores []audit.Ignore
	for _, text := range o.ignores {
		rule, server, hasServer := strings.Cut(text, ":")
		if !slices.Contains(ids, rule) {
			return nil, withHint(usagef("--ignore: there is no rule %q", rule), cmp.Or(didYouMean(rule, ids), "the rules are "+strings.Join(ids, ", ")))
		} else if hasServer && server == "" { // an unset variable must not widen it to every server
			return nil, usagef("--ignore %s needs a server's name after the colon", text)
		}
		ignores = append(ignores, audit.Ignore{Rule: rule, Server: server})
	}
	return ignores, nil
}

func (a *app) runAudit(ctx context.Context, options *auditOptions) error {
	ignores, err := options.ignored()
	if err = cmp.Or(options.validate(), err); err != nil {
		return err
	}
	facts, liveExit, err := a.gatherFacts(ctx, options)
	if err != nil {
		return err
	}
	result := audit.Judge(facts, ignores)
	if a.json {
		a.PrintJSON(format.JSON(result))
	} else {
		format.Text(a.Streams, result)
	}
	_ = a.flush() // so that stderr comes last; Main reports a failure
	for _, ignore := range ignores {
		if ignore.Server != "" && !slices.ContainsFunc(result.Rows, func(row audit.Row) bool { return row.Name == ignore.Server }) {
			a.Warn("--ignore " + ignore.Rule + ":" + ignore.Server + " names no server that was audited")
		}
	}
	if options.markdownPath != "" {
		err = textfile.Write(options.markdownPath, format.Markdown(result))
	}
	if options.sarifPath != "" {
		err = cmp.Or(err, textfile.Write(options.sarifPath, format.SARIF(result, version)))
	}
	return afterAnswer(cmp.Or(err, auditVerdict(result, audit.Severity(options.failOn.value), liveExit)))
}

// auditVerdict returns the failure with the smallest exit code.
func auditVerdict(result audit.Result, failOn audit.Severity, liveExit int) error {
	failing := 0
	for _, finding := range result.Findings {
		if finding.Severity.AtLeast(failOn) {
			failing++
		}
	}
	switch {
	case len(result.Unread) > 0 && liveExit != exitRefused:
		return withHint(usagef("the audit is not whole: %v", result.Unread[0]), result.Unread[0].Fix)
	case liveExit != exitOK:
		return &failure{exit: liveExit, message: "the audit is not whole: not every server answered", hints: []string{"mcpcall --server NAME shows why one does not"}}
	case failing > 0:
		return &failure{exit: exitFindings, message: "the audit failed, on " + render.Count(failing, "finding")}
	}
	return nil
}
