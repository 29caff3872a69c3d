package cmd

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/audit/auditor"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/report"
)

const (
	defaultMaxAge = 90 * 24 * time.Hour
	// defaultProbeWait is how long a local server gets for one answer, unless --wait says.
	defaultProbeWait = 5 * time.Second
)

type auditFlags struct {
	surveyFlags
	offline      bool
	live         bool
	maxAge       duration
	failOn       choice
	ignores      []string
	markdownPath string
	sarifPath    string
}

func newAuditCommand(a *app) *cobra.Command {
	flags := auditFlags{failOn: choice{
		value:   string(audit.Warning),
		allowed: []string{string(audit.Error), string(audit.Warning), string(audit.Note)},
	}}
	command := &cobra.Command{
		Use:   "audit [flags] [TARGET]",
		Short: "Find servers that are exposed, unpinned, or past their date.",
		Long: `Find servers that are exposed, unpinned, or past their date, in this folder's
config files and in your own. Unless --live is given, it starts nothing, and
contacts only the loopback URLs that they name.`,
		Example: `mcpcall audit
mcpcall audit --offline --config .mcp.json --sarif audit.sarif
mcpcall audit --url http://localhost:8000/mcp`,
		Args: operandCount(a, 0, 0),
		RunE: func(command *cobra.Command, serverCommand []string) error {
			return runAudit(command, a, &flags, serverCommand)
		},
	}
	addFlags(command, "Audit", func(set *pflag.FlagSet) {
		set.BoolVar(&flags.offline, "offline", false, "connect to nothing")
		set.BoolVar(&flags.live, "live", false,
			"also start the servers and contact remote ones, to learn their transport, revision and drift")
		set.Var(&flags.maxAge, "max-age", "an approval is stale after `TIME`, such as 30d (default 90d)")
		set.Var(&flags.failOn, "fail-on", "the least `SEVERITY` that fails: error, warning or note")
		set.StringArrayVar(&flags.ignores, "ignore", nil, "leave out `RULE`, or RULE:SERVER (repeatable)")
		flags.define(set)
	})
	addFlags(command, "Reports", func(set *pflag.FlagSet) {
		set.BoolVar(&a.json, "json", false, "print the report as JSON")
		set.StringVar(&flags.markdownPath, "markdown", "", "also write the four answers to `FILE`, in Markdown")
		set.StringVar(&flags.sarifPath, "sarif", "", "also write the findings to `FILE`, in SARIF 2.1.0")
	})
	flags.addConnection(command)
	completeRule := cobra.FixedCompletions(ruleIDs(), cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc("ignore", completeRule) // it fails only for an unknown flag
	return command
}

func runAudit(command *cobra.Command, a *app, flags *auditFlags, serverCommand []string) error {
	if err := cmp.Or(flags.validate(command), reserveStdout(a, flags.reports()...)); err != nil {
		return err
	}
	ignores, err := report.ParseIgnores(flags.ignores, ruleIDs())
	if err != nil {
		return err
	}
	s, entries, err := flags.newSurvey(a, serverCommand)
	if err != nil {
		return err
	}
	var configs lookup.Configs
	if entries == nil {
		configs = flags.connect.config.readAll()
		entries, err = flags.definitions(configs)
		if err != nil {
			configs.Warnings(a.streams.Warn) // which may say why there is no server
			return err
		}
	}
	if flags.markdownPath != "" || flags.sarifPath != "" {
		if err := flags.refuseOverwriting(namedFiles(s.Resolver, entries...), flags.reports()...); err != nil {
			return err
		}
	}
	return auditor.Run(command.Context(), s, auditor.Options{
		Entries:      entries,
		Configs:      configs,
		Filter:       flags.filter(),
		NamedFiles:   len(flags.connect.config.files) > 0,
		LockPath:     flags.lockPath,
		NamedLock:    command.Flags().Changed("lock"),
		Offline:      flags.offline,
		Live:         flags.live,
		ProbeWait:    cmp.Or(flags.connect.wait.Duration, min(defaultProbeWait, s.Connector.Options.Wait)),
		MaxAge:       cmp.Or(flags.maxAge.Duration, defaultMaxAge),
		FailOn:       audit.Severity(flags.failOn.value),
		Ignores:      ignores,
		JSON:         a.json,
		MarkdownPath: flags.markdownPath,
		SARIFPath:    flags.sarifPath,
	})
}

func (f *auditFlags) reports() []reportFile {
	return []reportFile{{"--markdown", f.markdownPath}, {"--sarif", f.sarifPath}}
}

func (f *auditFlags) validate(command *cobra.Command) error {
	switch {
	case f.maxAge.Duration > 0 && f.maxAge.Duration < 24*time.Hour:
		return failure.Usagef("--max-age must be a day or more, since a lock holds only dates").
			WithHint("a bare number is seconds; for 30 days write 30d")
	case f.offline && f.live:
		return failure.Usagef("--offline cannot go with --live")
	}
	inputs := lookup.Paths(f.connect.config.files).All()
	return cmp.Or(
		f.refuseOverwriting(inputs, f.reports()...),
		f.surveyFlags.validate(command),
	)
}

// definitions returns the entries to audit, unless the flags would hand one
// server's credential to the others.
func (f *auditFlags) definitions(configs lookup.Configs) ([]config.Entry, error) {
	entries, err := configs.Definitions(f.filter())
	forOne := f.connect.oauth.forOneServer(f.connect.namedServers())
	if len(f.connect.http.headers) > 0 {
		forOne = "-H"
	}
	if forOne != "" && lookup.CountRemote(entries) > 1 {
		return nil, failure.Usagef("%s belongs to one server, and there are several at URLs", forOne).
			WithHint("choose one with --server NAME, and its file with --config FILE")
	}
	return entries, err
}

func ruleIDs() []string {
	var ids []string
	for _, rule := range audit.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}
