// Package lock does the work of the lock command: it records what servers offer,
// as approved. Package contract has the file's format.
package lock

import (
	"context"
	"maps"
	"strings"
	"time"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/survey"
)

// Options are what the lock command is given.
type Options struct {
	Servers lookup.Selection
	Path    string
	Old     contract.Lock // what Path holds now
	Renew   bool          // date every approval today, even where nothing changed
	JSON    bool
}

// Run approves the servers. It writes the lock only if every one has answered.
func Run(ctx context.Context, s *survey.Survey, options Options) error {
	out := s.Connector.Streams
	if files := options.Servers.Files; !options.JSON && len(files) > 0 {
		out.Println("Locking the servers of ", render.Line(strings.Join(files, ", ")), "\n")
	}
	removed := Unconfigured(options.Old, options.Servers)
	table := report.NewTable(out, append(options.Servers.Names(), removed...), options.JSON)
	updated := contract.Lock{Servers: map[string]contract.Approval{}}
	maps.Copy(updated.Servers, options.Old.Servers) // a server that is switched off keeps its approval
	changed := len(removed) > 0

	err := s.VisitAll(ctx, options.Servers.Entries, survey.ReadContract, func(visit *survey.Visit) {
		if visit.Status == report.OK {
			changed = approve(visit, updated, options.Renew) || changed
		}
		table.Add(visit.Server)
		if visit.Status == report.New && !options.JSON {
			present.New(out, present.Options{}).Contract(visit.Contract)
		}
	})
	if err != nil {
		return err
	}
	for _, name := range removed {
		delete(updated.Servers, name)
		table.Add(report.Server{Name: name, Status: report.Removed})
	}

	exit := table.Exit()
	verdict := options.Path + " is up to date"
	if changed && exit == failure.ExitOK {
		if err := write(options.Path, updated); err != nil {
			return err
		}
		verdict = "Wrote " + options.Path + "; review it and commit it"
	}
	table.Finish(options.Servers.Files, options.Path, s.Connector.Secrets)
	if exit != failure.ExitOK {
		return &failure.Error{
			Exit:     exit,
			Message:  options.Path + " was not written, because not every server answered",
			Hints:    []string{"to approve the others one by one, use --server NAME"},
			Answered: true,
		}
	}
	if !options.JSON {
		out.Println(render.Line(verdict))
	}
	return nil
}

// approve enters a visit in lock, and reports whether that changed it.
func approve(visit *survey.Visit, lock contract.Lock, renew bool) bool {
	earlier, known := lock.Servers[visit.Name]
	if known {
		visit.Changes = contract.Diff(earlier.Contract, visit.Contract)
	}
	switch {
	case !known:
		visit.Status = report.New
	case len(visit.Changes) > 0:
		visit.Status = report.Changed
	default:
		visit.Status = report.Unchanged
	}
	visit.AddToolFaults()
	today := time.Now().UTC().Format(time.DateOnly)
	if visit.Status == report.Unchanged && (!renew || earlier.Approved == today) {
		return false
	}
	lock.Servers[visit.Name] = contract.Approval{Approved: today, Contract: visit.Contract}
	return true
}
