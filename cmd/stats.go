package cmd

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/dashboard"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/stats"
	"mcpcall/cmd/internal/textfile"
)

type statsFlags struct {
	since  pointInTime
	before []string
	csv    string
	html   string
	output outputFlags
}

func newStatsCommand(a *app) *cobra.Command {
	var flags statsFlags
	command := &cobra.Command{
		Use:   "stats FILE... [flags]",
		Short: "Sum up call logs: what is called, how long it takes, what fails.",
		Long: `Sum up call logs: what is called, how long it takes, what fails.
A FILE is written by mcpcall tap, or by --log; - reads stdin.`,
		Example: `mcpcall stats calls.jsonl
mcpcall stats calls.jsonl --since 7d --html calls.html
mcpcall stats after.jsonl --compare before.jsonl`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return failure.Usagef("stats needs a FILE").
					WithHint("usage: mcpcall stats FILE... [flags]", stats.WriteALogHint)
			}
			for _, name := range []string{"csv", "html"} {
				if flag := command.Flag(name); flag.Changed && flag.Value.String() == "" {
					return failure.Usagef("--%s needs a file name", name)
				}
			}
			return runStats(command.Context(), a, &flags, paths)
		},
	}
	addFlags(command, "Records", func(set *pflag.FlagSet) {
		set.Var(&flags.since, "since", "count from `WHEN`: a time ago (7d, 2h), a date or a timestamp")
		set.StringArrayVar(&flags.before, "compare", nil, "show the log `FILE` as before, beside after (repeatable)")
	})
	flags.output.add(command, a, 0)
	addFlags(command, outputHeading, func(set *pflag.FlagSet) {
		set.StringVar(&flags.csv, "csv", "", "write a row for each tool to `FILE`; - is stdout")
		set.StringVar(&flags.html, "html", "", "write a dashboard to `FILE`; - is stdout")
	})
	return command
}

func runStats(ctx context.Context, a *app, flags *statsFlags, paths []string) error {
	logs, err := stats.FindLogs(a.streams, paths, flags.before)
	if err != nil {
		return err
	}
	output := flags.output.options(a)
	exportsToStdout := flags.csv == "-" || flags.html == "-"
	if exportsToStdout && output.WantsJSON() {
		return failure.Usagef("stdout cannot take both JSON and a file").
			WithHint("give --csv or --html a file name in place of -")
	}
	exports := flags.exports()
	if err := checkExports(exports, logs); err != nil {
		return err
	}
	report, err := textfile.Interruptibly(ctx, func() (*stats.Report, error) { return logs.Report(flags.since.Time) })
	if err != nil {
		return err
	}
	for _, file := range exports {
		if file.path == "-" {
			a.streams.Print(file.text(report))
		} else if err := textfile.Write(file.path, file.text(report)); err != nil {
			return err
		}
	}
	if output.WantsJSON() {
		return present.New(a.streams, output).JSON(report.JSON(), present.Escaped)
	}
	if !exportsToStdout {
		report.Print(a.streams)
	}
	return nil
}

// export is a file that --csv or --html asks for.
type export struct {
	format string
	path   string
	text   func(*stats.Report) string
}

func (f *statsFlags) exports() []export {
	var exports []export
	if f.csv != "" {
		exports = append(exports, export{format: "csv", path: f.csv, text: (*stats.Report).CSV})
	}
	if f.html != "" {
		exports = append(exports, export{format: "html", path: f.html, text: dashboard.Page})
	}
	return exports
}

// checkExports refuses to write one export over the other, or over a log.
func checkExports(exports []export, logs *stats.Logs) error {
	if len(exports) == 2 && (exports[0].path == exports[1].path || textfile.IsSame(exports[0].path, exports[1].path)) {
		return failure.Usagef("--csv and --html cannot both write to %s", exports[0].path)
	}
	for _, file := range exports {
		if file.path != "-" && logs.IsLog(file.path) {
			return failure.Usagef("--%s %s would overwrite a call log", file.format, file.path).
				WithHint("name the file to write: --" + file.format + " calls." + file.format)
		}
	}
	return nil
}
