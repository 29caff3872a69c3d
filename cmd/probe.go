package cmd

import (
	"cmp"
	"context"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/elicit"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/probe"
	"mcpcall/session"
)

func newConnector(a *app, options connect.Options) *connect.Connector {
	return &connect.Connector{Options: options, Streams: a.streams, Secrets: &a.secrets, Cleanup: &a.cleanup}
}

// terminalPrompt returns how to ask the user a server's question, or nil if
// nobody is there.
func terminalPrompt(a *app) elicit.LineReader {
	if !a.streams.Interactive() {
		return nil
	}
	return elicit.Lines(a.streams.In)
}

// probeRequest is the command line of a command that talks to one server.
type probeRequest struct {
	flags         *connectFlags
	serverCommand []string // what follows "--"
	output        present.Options
	subscribe     []string
	catalog       session.Catalog // the list that the command is about; "" means the tools
	stdinIsTaken  bool            // so no question can be asked
}

// targetWork opens its own connections to a server.
type targetWork func(context.Context, *connect.Connector, connect.Target, probe.Options) error

// runProbe is withTarget for work that needs one connection.
func runProbe(ctx context.Context, a *app, request probeRequest, work probe.Work) error {
	run := func(ctx context.Context, c *connect.Connector, target connect.Target, around probe.Options) error {
		return probe.Run(ctx, c, target, around, work)
	}
	return withTarget(ctx, a, request, run)
}

// withTarget does work on the server that the command line names, within --timeout.
func withTarget(ctx context.Context, a *app, request probeRequest, work targetWork) error {
	flags := request.flags
	if request.stdinIsTaken {
		a.stdin.Reserve("run")
	}
	options, err := flags.options(a)
	if err != nil {
		return err
	}
	if !request.stdinIsTaken {
		options.Input.ReadLine = terminalPrompt(a)
	}
	agent, err := flags.as.agent(flags.set)
	if err != nil {
		return err
	}
	target, err := flags.anyTarget(a, request.serverCommand)
	if err != nil {
		return err
	}
	if agent != nil {
		target.As = agent.Tuned(target.Entry.TuningIn(agent.Client.Name))
	}
	if flags.as.name != "" && !target.Entry.OnCommandLine() {
		a.streams.Warn("--name has no effect, since the config calls the server " + target.Entry.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, flags.timeoutOrDefault(options.Wait))
	defer cancel()
	around := probe.Options{
		Output:     request.output,
		Linger:     flags.linger.Duration,
		Subscribe:  request.subscribe,
		Settle:     flags.settle.Duration,
		ServerName: string(flags.as.name),
		Catalog:    cmp.Or(request.catalog, session.Tools),
	}
	return work(ctx, newConnector(a, options), target, around)
}
