package cmd

import (
	"context"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lock"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/probe"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/steps"
	"mcpcall/cmd/internal/textfile"
)

func newRunCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "run FILE [FILE]... [flags] TARGET",
		Short: "Run a file of steps over one connection, and check their results.",
		Long: `Run a file of steps over one connection, and check their results.
FILE has a JSON object for each step; - reads stdin, answering step by step:

  {"version":2}
  {"tool":"open_cart","args":{"user":"${USER}"},"save":{"cart":{"regex":"cart (\\w+)"}}}
  {"tool":"add","args":{"cart":"{{cart}}"},"expect":{"contains":"added","maxMs":500}}
  {"method":"resources/read","params":{"uri":"cart://{{cart}}"},"poll":"10s"}`,
		Example: `mcpcall run checks.jsonl -- python server.py
mcpcall run tests/*.jsonl --strict --junit report.xml -- python server.py
echo '{"tool":"read_graph"}' | mcpcall run - --json -- npx -y @modelcontextprotocol/server-memory`,
		Args: func(command *cobra.Command, args []string) error {
			// Without a server, what follows the first file is more likely its command.
			if err := misplacedWord(a.args, command, command.ArgsLenAtDash() >= 0); err != nil {
				return err
			}
			return operandCount(a, 1, math.MaxInt)(command, args)
		},
	}
	var options steps.Options
	addFlags(command, "Steps", func(set *pflag.FlagSet) {
		set.BoolVar(&options.KeepGoing, "keep-going", false, "go on in a file after a step has failed")
		set.BoolVar(&options.Strict, "strict", false, "fail on protocol faults, as check --strict does")
		set.BoolVar(&a.json, "json", false, "print one line of JSON for each step")
		set.StringVar(&options.JUnitPath, "junit", "", "also write a JUnit report to `FILE`")
	})
	flags := addConnectFlags(command)
	flags.log.add(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		// One step follows another, so a second thread would only add its wake-up to each:
		// 30 to 150 ms over 10,000 calls to mdkb.
		runtime.GOMAXPROCS(1)
		if err := flags.refuseSeveralServers(); err != nil {
			return err
		}
		if err := reserveStdout(a, reportFile{"--junit", options.JUnitPath}); err != nil {
			return err
		}
		paths, serverCommand := splitAtDash(command, args)
		stdin := slices.Index(paths, "-")
		if slices.Contains(paths[stdin+1:], "-") {
			return failure.Usagef("- stands twice, and stdin can be read only once")
		}
		files, err := steps.ReadFiles(command.Context(), paths, a.streams, flags.config.server)
		if err != nil {
			return err
		}
		options.Files = files
		options.NamesFiles = len(paths) > 1
		options.Server = flags.config.server
		options.JSON = a.json
		request := probeRequest{flags: flags, serverCommand: serverCommand, stdinIsTaken: stdin >= 0}
		run := func(ctx context.Context, c *connect.Connector, target connect.Target, around probe.Options) error {
			if err := checkJUnitPath(flags, target, options.JUnitPath); err != nil {
				return err
			}
			options.Target = target
			options.Probe = around
			return steps.Run(ctx, c, options)
		}
		return withTarget(command.Context(), a, request, run)
	}
	return command
}

// checkJUnitPath keeps the report of run from taking the place of a file that mcpcall reads.
func checkJUnitPath(flags *connectFlags, target connect.Target, path string) error {
	if path == "" || path == report.Stdout {
		return nil
	}
	vars, _ := flags.config.inputs() // finding the target has checked them
	inputs := slices.Concat([]string{"/dev/stdin"}, lookup.Paths(nil).All(), target.Entry.NamedFiles(vars))
	inputs = append(inputs, flags.ownFiles(lock.DefaultPath)...)
	if err := refuseOverwriting(inputs, reportFile{"--junit", path}); err != nil {
		return err
	}
	// After "--junit *.jsonl", the first file of steps would be lost.
	old, _ := textfile.ReadRegular(path, steps.MaxFile) // a file that is not there cannot be lost
	isReport := strings.TrimSpace(old) == "" || strings.HasPrefix(strings.TrimSpace(old), "<")
	if !isReport || strings.HasPrefix(filepath.Ext(path), ".json") {
		return failure.Usagef("--junit writes XML, and %s looks like a file of steps", path).
			WithHint("name the report first, as in --junit report.xml")
	}
	return nil
}
