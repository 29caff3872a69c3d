package cmd

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/dashboard"
	"mcpcall/cmd/internal/stats"
	"mcpcall/cmd/internal/textfile"
)

type statsOptions struct {
	since     moment
	before    []string
	csv, html string
	output    outputOptions
}

func (a *app) newStats() *cobra.Command {
	var options statsOptions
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
				return withHint(usagef("stats needs a FILE"), "usage: mcpcall stats FILE... [flags]", writeALogHint)
			}
			for _, name := range []string{"csv", "html"} {
				if flag := command.Flag(name); flag.Changed && flag.Value.String() == "" {
					return usagef("--%s needs a file name", name)
				}
			}
			return a.runStats(command.Context(), paths, options)
		},
	}
	flagGroup(command, "Records", func(flags *pflag.FlagSet) {
		flags.Var(&options.since, "since", "count from `WHEN`: a time ago (7d, 2h), a date or a timestamp")
		flags.StringArrayVar(&options.before, "compare", nil, "show the log `FILE` as before, beside after (repeatable)")
	})
	a.registerOutput(command, &options.output, 0)
	flagGroup(command, "Output", func(flags *pflag.FlagSet) {
		flags.StringVar(&options.csv, "csv", "", "write a row for each tool to `FILE`; - is stdout")
		flags.StringVar(&options.html, "html", "", "write a dashboard to `FILE`; - is stdout")
	})
	return command
}

// export is a file that a flag asks for.
type export struct {
	flag, path string
	text       func(*stats.Report) string
}

func (o statsOptions) exports() []export {
	var exports []export
	for _, each := range []export{{"--csv", o.csv, (*stats.Report).CSV}, {"--html", o.html, dashboard.Page}} {
		if each.path != "" {
			exports = append(exports, each)
		}
	}
	return exports
}

func (a *app) runStats(ctx context.Context, paths []string, options statsOptions) error {
	logs, err := a.findLogs(paths, options.before)
	if err != nil {
		return err
	}
	toStdout := options.csv == "-" || options.html == "-"
	if toStdout && options.output.wantsJSON() {
		return withHint(usagef("stdout cannot take both JSON and a file"), "give --csv or --html a file name in place of -")
	}
	if err := checkExports(options.exports(), logs); err != nil {
		return err
	}
	var report *stats.Report
	if _, err := interruptibly(ctx, func() (_ string, err error) {
		report, err = a.readLogs(logs, options.since.Time)
		return "", err
	}); err != nil {
		return err
	}
	for _, file := range options.exports() {
		if file.path == "-" {
			a.Print(file.text(report))
		} else if err := textfile.Write(file.path, file.text(report)); err != nil {
			return err
		}
	}
	if options.output.wantsJSON() {
		return a.printJSON(report.JSON(), options.output, escaped)
	}
	if !toStdout {
		a.printStats(report)
	}
	return nil
}
