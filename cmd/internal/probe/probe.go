// Package probe does the work of the commands that talk to one server: listing,
// calling, describing, reading and logging in.
package probe

import (
	"context"
	"time"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session"
)

// Options say what happens around a command's requests.
type Options struct {
	Output present.Options
	// Linger is how long to stay connected after the answer, for notifications.
	Linger time.Duration
	// Subscribe has the resources whose changes are reported while lingering.
	Subscribe []string
	// Settle is how long the server's lists must stay unchanged before the work starts.
	Settle time.Duration
	// Catalog is the list that the work is about, which Settle needs.
	Catalog session.Catalog
	// ServerName is what the target's agent calls a server that is in no config.
	ServerName string
	// Watch is for a caller that judges the server's messages.
	Watch connect.Watch
}

// Probe is an open connection, and the place where its answers are printed.
type Probe struct {
	Client *connect.Client

	options    Options
	target     connect.Target
	connection connect.Options
	printer    *present.Printer
	streams    *render.Streams
	secrets    *secret.Masker
	detaches   bool // a call that becomes a task is not followed
}

// Work is what a command does with its server.
type Work func(ctx context.Context, p *Probe) error

// Run connects to a server, does work with a status line on the terminal, and
// returns when the server is gone.
func Run(ctx context.Context, connector *connect.Connector, target connect.Target, options Options, work Work) error {
	streams := connector.Streams
	if target.IsRemote() {
		streams.BeginStatus("connecting to " + target.Label())
	} else {
		streams.BeginStatus("starting " + target.Label())
	}
	defer streams.EndStatus()
	client, err := connector.Open(ctx, target, options.Watch)
	if err != nil {
		return adviseAsAgent(err, target, connector.Options)
	}
	defer client.Close()

	streams.BeginStatus("waiting for " + target.Label())
	if options.Linger > 0 || options.Settle > 0 {
		if err := client.Subscribe(ctx, options.Subscribe...); err != nil {
			return err
		}
	}
	if options.Settle > 0 {
		if err := settle(ctx, client, options.Catalog, options.Settle); err != nil {
			return adviseAsAgent(err, target, connector.Options)
		}
	}
	p := &Probe{
		Client:     client,
		options:    options,
		target:     target,
		connection: connector.Options,
		printer:    present.New(streams, options.Output),
		streams:    streams,
		secrets:    connector.Secrets,
	}
	err = work(ctx, p)
	err = adviseAsAgent(client.Questions.FinishRequest(err), target, connector.Options)
	if hints := client.Questions.TakeHints(); err != nil && hints != nil {
		err = failure.Explain(err).WithHint(hints...)
	}
	streams.EndStatus()

	// Flush now, so that the answer does not wait for the server to exit.
	flushErr := streams.Flush()
	isServerWell := err == nil || failure.Explain(err).Exit == failure.ExitRefused
	if options.Linger > 0 && isServerWell && flushErr == nil {
		p.linger(ctx)
	}
	return err
}

// letServerExit is for work that has made its last request.
func (p *Probe) letServerExit() {
	if p.options.Linger == 0 {
		p.Client.StartClosing()
	}
}

// warn prints a warning that may quote the server.
func (p *Probe) warn(message string) { p.streams.Warn(p.secrets.Redact(message)) }
