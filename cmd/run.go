package cmd

import (
	"context"
	"os"
	"runtime"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/probe"
	"mcpcall/cmd/internal/steps"
)

func newRunCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "run FILE [flags] TARGET",
		Short: "Run a file of steps over one connection, and check their results.",
		Long: `Run a file of steps over one connection, and check their results.
FILE has one JSON object on each line; - reads stdin, answering line by line:

  {"tool":"open_cart","save":{"cart":"structuredContent.handle"}}
  {"tool":"add","args":{"cart":{"$saved":"cart"}},"expect":{"contains":"added"}}
  {"method":"resources/read","params":{"uri":"note://a"}}`,
		Example: `mcpcall run checks.jsonl -- python server.py
echo '{"tool":"read_graph"}' | mcpcall run - --json -- npx -y @modelcontextprotocol/server-memory`,
		Args: operandCount(a, 1, 1),
	}
	var keepGoing bool
	addFlags(command, "Steps", func(set *pflag.FlagSet) {
		set.BoolVar(&keepGoing, "keep-going", false, "go on after a step has failed")
		set.BoolVar(&a.json, "json", false, "print one line of JSON for each step")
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
		ctx := command.Context()
		operands, serverCommand := splitAtDash(command, args)
		file := operands[0]
		all, err := readStepsAhead(ctx, file, a.streams.In, flags.config.server)
		if err != nil {
			return err
		}
		options := steps.Options{Steps: all, Server: flags.config.server, KeepGoing: keepGoing, JSON: a.json}
		request := probeRequest{flags: flags, serverCommand: serverCommand, stdinIsTaken: file == "-"}
		return runProbe(ctx, a, request, func(ctx context.Context, p *probe.Probe) error {
			return steps.NewPerformer(p.Client, &a.secrets).Run(ctx, a.streams, options)
		})
	}
	return command
}

// readStepsAhead checks a whole file before the server starts, also one behind
// "<". It returns nil for a pipe or a terminal, which is answered line by line.
func readStepsAhead(ctx context.Context, file string, stdin *os.File, server string) ([]steps.Step, error) {
	if file == "-" && !isRegularFile(stdin) {
		return nil, nil
	}
	all, err := steps.Read(ctx, file, stdin)
	if err != nil {
		return nil, err
	}
	return steps.ForServer(all, file, server)
}

func isRegularFile(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}
