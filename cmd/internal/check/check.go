// Package check does the work of the check command: it verifies that servers
// answer, match the lock, and pass their smoke tests.
package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lock"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/survey"
)

// Options are what the check command is given.
type Options struct {
	Servers  lookup.Selection
	LockPath string // of the survey's lock; "" if there is none to compare with
	FailOn   contract.Severity
	Strict   bool // protocol faults fail, and are not just warnings

	StepsFile   string
	ExpectTools []string // NAME or SERVER:NAME

	Outputs report.Outputs
}

// Run checks the servers, and writes the reports.
func Run(ctx context.Context, s *survey.Survey, options Options) error {
	out := s.Connector.Streams
	secrets := s.Connector.Secrets
	smoke, err := planSmokeTests(ctx, out, secrets, options)
	if err != nil {
		return err
	}
	printHeading(out, options)
	unconfigured := lock.Unconfigured(s.Lock, options.Servers)
	table := report.NewTable(out, append(options.Servers.Names(), unconfigured...), options.Outputs.JSON)

	inspect := func(ctx context.Context, client *connect.Client, visit *survey.Visit) error {
		if options.LockPath != "" {
			if err := survey.ReadContract(ctx, client, visit); err != nil {
				return err
			}
			explainChanges(visit)
		}
		visit.AddToolFaults()
		smoke.run(ctx, client, visit)
		return nil
	}
	var visits []*survey.Visit
	checking := *s
	checking.ChecksSpec = true
	err = checking.VisitAll(ctx, options.Servers.Entries, inspect, func(visit *survey.Visit) {
		visit.AddSpecFaults()
		if options.Strict && visit.Faults() > 0 {
			message := render.Count(visit.Faults(), "protocol fault") + " under --strict; see the warnings"
			visit.Fail(&failure.Error{Exit: failure.ExitBroken, Kind: failure.Protocol, Message: message}, secrets)
		}
		visits = append(visits, visit)
		table.Add(judgeDrift(visit.Server, options.FailOn))
	})
	if err != nil {
		return err
	}
	for _, name := range unconfigured {
		changes := contract.ServerChange("in the lock, but no longer in the config", nil)
		table.Add(judgeDrift(report.Server{Name: name, File: options.LockPath, Changes: changes}, options.FailOn))
	}
	for _, row := range smoke.missingEverywhere(visits) {
		table.Add(row)
	}
	table.Finish(options.Servers.Files, options.LockPath, secrets)
	noteVersion1(out, s.Lock, options)
	return cmp.Or(options.Outputs.Write(out, table.Servers), verdict(table))
}

func printHeading(out *render.Streams, options Options) {
	subject := "the server"
	if files := options.Servers.Files; len(files) > 0 {
		subject = "the servers of " + strings.Join(files, ", ")
	}
	switch {
	case options.Outputs.JSON:
	case options.LockPath == "":
		out.Println("Checking ", render.Line(subject), " without a lock: only for an answer\n")
	default:
		out.Println("Checking ", render.Line(subject+" against "+options.LockPath), "\n")
	}
}

func explainChanges(visit *survey.Visit) {
	approval := visit.Approval
	switch {
	case approval == nil:
		visit.Changes = contract.ServerChange("not in the lock, so never approved", visit.Contract.Text())
	case len(visit.Changes) > 0 && !approval.IsVersion1 &&
		!slices.Equal(approval.ClientCapabilities, visit.ClientCapabilities):
		visit.AddWarning("it was locked without this --root or --sample-reply, which may be why it offers something else")
	}
}

// noteVersion1 says what the lock's older approvals could not check.
func noteVersion1(out *render.Streams, locked contract.Lock, options Options) {
	count := 0
	for _, entry := range options.Servers.Enabled() {
		if locked.Servers[entry.Name].IsVersion1 {
			count++
		}
	}
	if count == 0 {
		return
	}
	_ = out.Flush() // so that the note comes last
	out.Note("note: " + render.Line(options.LockPath) + " has " + render.Count(count, "approval") +
		" of version 1. mcpcall lock keeps the dates, and adds env and header values, an entry's other fields, " +
		"capabilities, installed packages and tools that arrive late.\n")
}

// judgeDrift gives a server the status and exit code that its changes call for.
func judgeDrift(server report.Server, failOn contract.Severity) report.Server {
	if len(server.Changes) > 0 && server.Status != report.Failed {
		server.Status = report.Drift
	}
	server.FailOn(failOn)
	return server
}

func verdict(table *report.Table) error {
	if table.Exit() == failure.ExitOK {
		return nil
	}
	failed := &failure.Error{Exit: table.Exit(), Message: "the check failed", Answered: true}
	if slices.ContainsFunc(table.Servers, func(server report.Server) bool { return len(server.Changes) > 0 }) {
		return failed.WithHint("if the changes are wanted, approve them with mcpcall lock, and commit the lock")
	}
	return failed
}
