package cmd

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/check"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lock"
	"mcpcall/cmd/internal/lookup"
)

type checkFlags struct {
	surveyFlags
	verdictFlags
	noLock      bool
	strict      bool
	expectTools []string
	stepsFile   string
}

func newCheckCommand(a *app) *cobra.Command {
	var flags checkFlags
	command := &cobra.Command{
		Use:   "check [flags] [TARGET]",
		Short: "Verify that the project's servers answer, and match the lock.",
		Example: `mcpcall check
mcpcall check --fail-on breaking --junit report.xml --markdown "$GITHUB_STEP_SUMMARY"
mcpcall check --no-lock --expect-tool read_graph -- npx -y @modelcontextprotocol/server-memory`,
		Args: operandCount(a, 0, 0),
		RunE: func(command *cobra.Command, serverCommand []string) error {
			return runCheck(command, a, &flags, serverCommand)
		},
	}
	addFlags(command, "Check", func(set *pflag.FlagSet) {
		flags.define(set)
		set.BoolVar(&flags.noLock, "no-lock", false, "check only that the servers answer")
		flags.defineFailOn(set)
		set.BoolVar(&flags.strict, "strict", false, "fail on protocol faults, which are otherwise warnings")
		set.StringArrayVar(&flags.expectTools, "expect-tool", nil,
			"fail unless a server lists the tool `NAME`, or SERVER:NAME (repeatable)")
		set.StringVar(&flags.stepsFile, "steps", "", "run the steps in `FILE` as smoke tests")
	})
	flags.addReports(command, a)
	flags.addConnection(command)
	flags.connect.addSettle(command)
	flags.connect.log.add(command)
	return command
}

func runCheck(command *cobra.Command, a *app, flags *checkFlags, serverCommand []string) error {
	if err := cmp.Or(flags.validate(command), reserveStdout(a, flags.reportFiles()...)); err != nil {
		return err
	}
	locked, lockPath, err := flags.readLock()
	if err != nil {
		return err
	}
	s, servers, err := flags.newProjectSurvey(a, serverCommand, lookup.Project)
	if err != nil {
		return err
	}
	s.Lock = locked
	inputs := slices.Concat(servers.Files, []string{flags.stepsFile}, namedFiles(s.Resolver, servers.Entries...))
	reports := flags.reportFiles()
	if err := cmp.Or(flags.refuseOverwriting(inputs, reports...), flags.connect.log.refuseInputs(inputs)); err != nil {
		return err
	}
	return check.Run(command.Context(), s, check.Options{
		Servers:     servers,
		LockPath:    lockPath,
		FailOn:      contract.Severity(flags.failOn.value),
		Strict:      flags.strict,
		StepsFile:   flags.stepsFile,
		ExpectTools: flags.expectTools,
		Outputs:     flags.outputs(a),
	})
}

// readLock returns the lock, and its path or "" if there is none to compare with.
func (f *checkFlags) readLock() (contract.Lock, string, error) {
	isNamed := f.connect.set.Changed("lock")
	switch {
	case f.noLock && isNamed:
		return contract.Lock{}, "", failure.Usagef("--lock cannot go with --no-lock")
	case f.noLock:
		return contract.Lock{}, "", nil
	}
	locked, found, err := lock.Read(f.lockPath)
	switch {
	case found:
		return locked, f.lockPath, nil
	case err == nil && isNamed:
		err = lock.MissingError(f.lockPath)
	}
	return contract.Lock{}, "", err
}
