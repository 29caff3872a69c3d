package cmd

import (
	"cmp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/diff"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lock"
)

type diffFlags struct {
	verdictFlags
	base     string
	lockPath string
}

func newDiffCommand(a *app) *cobra.Command {
	var flags diffFlags
	command := &cobra.Command{
		Use:   "diff [flags] [OLD NEW]",
		Short: "Show what changed between two locks. It starts no server.",
		Example: `mcpcall diff --base main
mcpcall diff --base origin/main --fail-on text --markdown summary.md
mcpcall diff old.lock.json mcp.lock.json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, paths []string) error { return runDiff(command, a, &flags, paths) },
	}
	addFlags(command, "Diff", func(set *pflag.FlagSet) {
		set.StringVar(&flags.base, "base", "", "compare the lock with the one in the commit `GITREF`")
		set.StringVar(&flags.lockPath, "lock", lock.DefaultPath, "the lock `FILE`, with --base")
		flags.defineFailOn(set)
	})
	flags.addReports(command, a)
	track(command.Flags(), "base", "lock")
	return command
}

func runDiff(command *cobra.Command, a *app, flags *diffFlags, paths []string) error {
	if err := cmp.Or(flags.validate(command.Flags(), paths), reserveStdout(a, flags.reportFiles()...)); err != nil {
		return err
	}
	if flags.base != "" {
		paths = []string{flags.lockPath}
	}
	if err := refuseOverwriting(paths, flags.reportFiles()...); err != nil {
		return err
	}
	var sides []diff.Side
	for _, path := range paths {
		locked, found, err := lock.Read(path)
		if !found && err == nil && flags.base == "" {
			return failure.Usagef("%s: no such file", path).WithHint("to compare with a commit, write --base GITREF")
		}
		if !found {
			return cmp.Or(err, lock.MissingError(path))
		}
		sides = append(sides, diff.Side{Name: path, Lock: locked})
	}
	options := diff.Options{
		Old:     sides[0],
		New:     sides[len(sides)-1],
		FailOn:  contract.Severity(flags.failOn.value),
		Outputs: flags.outputs(a),
	}
	if flags.base != "" {
		var err error
		options.Old, err = diff.ReadBase(command.Context(), flags.base, flags.lockPath)
		if err != nil {
			return err
		}
	}
	return diff.Run(a.streams, &a.secrets, options)
}

func (f *diffFlags) validate(set *pflag.FlagSet, paths []string) error {
	const usage = "usage: mcpcall diff OLD NEW, or mcpcall diff --base GITREF [--lock FILE]"
	switch {
	case set.Changed("base") && f.base == "":
		return emptyNameError("base")
	case f.lockPath == "":
		return emptyNameError("lock")
	case f.base != "" && len(paths) > 0:
		return failure.Usagef("with --base, the lock is named by --lock").WithHint(usage)
	case f.base == "" && (len(paths) != 2 || paths[0] == "" || paths[1] == ""):
		return failure.Usagef("diff needs two lock files, or --base").WithHint(usage)
	case f.base == "" && set.Changed("lock"):
		return failure.Usagef("--lock goes only with --base").WithHint(usage)
	}
	return cmp.Or(
		refuseRepeated(set, "base", "run diff once for each commit"),
		refuseRepeated(set, "lock", "run diff once for each lock"),
	)
}
