package cmd

import (
	"cmp"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lock"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/upgrade"
	"mcpcall/cmd/internal/versions"
)

type upgradeFlags struct {
	surveyFlags
	packages   []string
	to         string
	minAge     duration
	try, write bool
}

func newUpgradeCommand(a *app) *cobra.Command {
	flags := upgradeFlags{minAge: duration{mayBeZero: true}}
	command := &cobra.Command{
		Use:   "upgrade [flags]",
		Short: "Find newer versions of the project's servers, try them, and pin them.",
		Long: `Find newer versions of the project's servers, try them, and pin them. It starts
no server without --try, changes no file without --write, and approves nothing.`,
		Example: `mcpcall upgrade
mcpcall upgrade --try --min-age 7d
mcpcall upgrade --write --server memory --to 2026.8.31`,
		Args: operandCount(a, 0, 0),
		RunE: func(command *cobra.Command, _ []string) error { return runUpgrade(command, a, &flags) },
	}
	addFlags(command, "Upgrade", func(set *pflag.FlagSet) {
		set.BoolVar(&flags.try, "try", false, "start each candidate, and show how it differs from the lock")
		set.BoolVar(&flags.write, "write", false, "set the versions in the config files")
		set.StringVar(&flags.to, "to", "", "take this `VERSION` of one package, instead of the newest")
		set.Var(&flags.minAge, "min-age", "pass over releases younger than `TIME`, such as 7d")
		set.StringArrayVar(&flags.packages, "package", nil, "only the package called `NAME` (repeatable)")
		flags.define(set)
		set.BoolVar(&a.json, "json", false, "print the report as JSON")
	})
	flags.addConnection(command)
	flags.connect.addSettle(command)
	track(command.Flags(), "to")
	for _, flag := range flags.forURLs() {
		flag.Hidden = true
	}
	return command
}

// forURLs returns the shared flags that mean nothing for a package.
func (f *upgradeFlags) forURLs() flagGroup {
	return slices.Concat(f.connect.http.group, f.connect.oauth.group)
}

func runUpgrade(command *cobra.Command, a *app, flags *upgradeFlags) error {
	if err := flags.validate(command); err != nil {
		return err
	}
	s, servers, err := flags.newProjectSurvey(a, nil, lookup.Project)
	if err != nil {
		return err
	}
	if flags.try {
		locked, found, err := lock.Read(flags.lockPath)
		if err == nil && !found && command.Flags().Changed("lock") {
			err = lock.MissingError(flags.lockPath)
		}
		if err != nil {
			return err
		}
		s.Lock = locked
	}
	return upgrade.Run(command.Context(), s, upgrade.Options{
		Servers:     servers,
		NamedFiles:  len(flags.connect.config.files) > 0,
		Packages:    flags.packages,
		To:          flags.to,
		MinAge:      flags.minAge.Duration,
		Try:         flags.try,
		Write:       flags.write,
		JSON:        a.json,
		LockCommand: flags.lockCommand(),
	})
}

func (f *upgradeFlags) validate(command *cobra.Command) error {
	set := command.Flags()
	switch {
	case f.givesServer() || len(f.forURLs().words()) > 0:
		return failure.Usagef("upgrade takes the servers of config files, and no command or URL").
			WithHint("choose among them with --server NAME or --config FILE")
	case set.Changed("to") && !versions.IsRelease(f.to):
		return failure.Usagef("--to needs one exact version, such as 1.2.3").WithHint("leave it out for the newest")
	case set.Changed("to") && set.Changed("min-age"):
		return failure.Usagef("--min-age cannot go with --to, which chooses the version itself")
	case f.minAge.Duration > 0 && f.minAge.Duration < time.Hour: // a bare 7 is seconds
		return failure.Usagef("--min-age must be an hour or more").WithHint("for days, write a time such as 7d")
	case slices.Contains(f.packages, ""):
		return emptyNameError("package")
	}
	return cmp.Or(refuseRepeated(set, "to", "run upgrade once for each package"), f.surveyFlags.validate(command))
}

// lockCommand returns the command that approves the same servers.
func (f *upgradeFlags) lockCommand() string {
	words := []string{"mcpcall", "lock"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			words = append(words, flag, value)
		}
	}
	add("--config", f.connect.config.files...)
	add("--server", f.filter().Named...)
	add("--skip", f.skipped...)
	if f.lockPath != lock.DefaultPath {
		add("--lock", f.lockPath)
	}
	return render.ShellLine(words)
}
