// Package doctor does the work of the doctor command: it starts each server as its
// clients would, has the rules judge what it offers, and reports the findings.
package doctor

import (
	"cmp"
	"context"
	"slices"

	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/steps"
	"mcpcall/cmd/internal/survey"
)

// Options are what the doctor command is given.
type Options struct {
	Servers   lookup.Selection
	Consumers []*consumers.Consumer // by --as; with none, each server has its own
	Name      string                // of a server on the command line
	StepsFile string
	MaxTokens int // 0 for no budget
	FailOn    diagnosis.Severity
	Ignores   report.Ignores

	JSON                               bool
	JUnitPath, MarkdownPath, SARIFPath string
}

// Run examines the servers, and writes the reports.
func Run(ctx context.Context, s *survey.Survey, options Options) error {
	out := s.Connector.Streams
	secrets := s.Connector.Secrets
	assigned, err := readSteps(ctx, out, options)
	if err != nil {
		return err
	}
	servers, err := examineAll(ctx, s, options, assigned)
	if err != nil {
		return err
	}
	r := newResult(servers, options, secrets)
	// A server on the command line that does not start fails as in any other command.
	isLost := len(options.Servers.Files) == 0 && servers[0].Failure != nil
	switch {
	case options.JSON:
		out.PrintJSON(r.json(secrets))
	case !isLost:
		r.print(out)
	case len(servers[0].login) > 0:
		r.printLoginOnly(out)
	}
	_ = out.Flush() // so that stderr comes last
	for _, stray := range options.Ignores.Strays(r.names()) {
		out.Warn(stray + " names no server that was examined")
	}
	writeErr := r.writeFiles(out, options, s.Connector.Options.ClientVersion)
	if isLost {
		return failure.AfterAnswer(cmp.Or(writeErr, error(servers[0].Failure)))
	}
	return failure.AfterAnswer(cmp.Or(writeErr, r.exitError()))
}

// Errors examines one of a selection's servers, and returns the findings that are errors.
func Errors(
	ctx context.Context, s *survey.Survey, selection lookup.Selection, entry config.Entry,
) ([]diagnosis.Finding, error) {
	selection.Entries = []config.Entry{entry}
	options := Options{Servers: selection}
	servers, err := examineAll(ctx, s, options, nil)
	if err != nil {
		return nil, err
	}
	if servers[0].Failure != nil {
		return nil, servers[0].Failure
	}
	isMilder := func(f finding) bool { return f.Severity != diagnosis.Error }
	return slices.DeleteFunc(newResult(servers, options, s.Connector.Secrets).findings, isMilder), nil
}

func examineAll(
	ctx context.Context, s *survey.Survey, options Options, assigned map[string][]steps.Step,
) ([]*server, error) {
	examine := func(entry config.Entry) *server {
		e := examination{
			survey:    s,
			selection: options.Servers,
			givenName: options.Name,
			steps:     assigned[entry.Name],
			server: &server{
				Server:    report.Server{Name: cmp.Or(options.Name, entry.Name), File: entry.File, Line: entry.Line},
				consumers: options.consumersOf(entry),
			},
			hasChosenClients: len(options.Consumers) > 0,
		}
		return e.run(ctx, entry)
	}
	var servers []*server
	err := survey.Each(ctx, s, options.Servers.Entries, examine, func(done *server) { servers = append(servers, done) })
	return servers, err
}

func readSteps(ctx context.Context, out *render.Streams, options Options) (map[string][]steps.Step, error) {
	if options.StepsFile == "" {
		return nil, nil
	}
	all, err := steps.Read(ctx, options.StepsFile, out)
	if err != nil {
		return nil, err
	}
	return steps.Assign(all, options.StepsFile, options.Servers)
}

// consumersOf returns those that a server is judged for, each agent as its own config tunes it.
func (o Options) consumersOf(entry config.Entry) []*consumers.Consumer {
	var tuned []*consumers.Consumer
	for _, chosen := range o.chosenFor(entry) {
		c := *chosen
		if c.Agent != nil {
			own, _ := o.Servers.EntryOf(entry.Name, c.Client.Name)
			c.Agent = c.Agent.Tuned(own.Tuning)
		}
		tuned = append(tuned, &c)
	}
	return tuned
}

// chosenFor lets the observed agents stand in for a client of which nothing is known.
func (o Options) chosenFor(entry config.Entry) []*consumers.Consumer {
	if len(o.Consumers) > 0 {
		return o.Consumers
	}
	names := o.Servers.ClientsOf(entry.Name)
	isUnknown := func(name string) bool { return consumers.OfClient(name) == nil }
	takesAgents := len(names) == 0 || slices.ContainsFunc(names, isUnknown)
	return slices.DeleteFunc(consumers.All(), func(c *consumers.Consumer) bool {
		defines := c.Client != nil && slices.Contains(names, c.Client.Name)
		standsIn := takesAgents && c.Agent != nil
		return !defines && !standsIn
	})
}

func (r *result) writeFiles(out *render.Streams, options Options, version string) error {
	var junitErr, markdownErr, sarifErr error
	if options.JUnitPath != "" {
		junitErr = report.WriteFile(out, options.JUnitPath, r.junit())
	}
	if options.MarkdownPath != "" {
		markdownErr = report.WriteFile(out, options.MarkdownPath, r.markdown())
	}
	if options.SARIFPath != "" {
		sarifErr = report.WriteFile(out, options.SARIFPath, r.sarif(version))
	}
	return cmp.Or(junitErr, markdownErr, sarifErr)
}

// exitError returns the failure with the smallest exit code.
func (r *result) exitError() error {
	exit := failure.ExitOK
	for _, s := range r.servers {
		exit = failure.CombineExits(exit, s.Exit)
	}
	if exit != failure.ExitOK {
		return &failure.Error{Exit: exit, Message: "not every server answered"}
	}
	failing := 0
	for _, g := range groupsOf(r.findings) {
		if r.fails(g.Severity) {
			failing++
		}
	}
	if failing == 0 {
		return nil
	}
	message := "the examination failed, on " + render.Count(failing, "finding")
	return &failure.Error{Exit: failure.ExitFindings, Message: message}
}
