// Package lock does the work of the lock command: it records what servers offer,
// as approved. Package contract has the file's format.
package lock

import (
	"context"
	"slices"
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
	Path    string // of the survey's lock
	Renew   bool   // date every approval today, even where nothing changed
	JSON    bool
}

// Run approves the servers. It writes the lock only if every one has answered.
func Run(ctx context.Context, s *survey.Survey, options Options) error {
	out := s.Connector.Streams
	if files := options.Servers.Files; !options.JSON && len(files) > 0 {
		out.Println("Locking the servers of ", render.Line(strings.Join(files, ", ")), "\n")
	}
	removed := Unconfigured(s.Lock, options.Servers)
	table := report.NewTable(out, append(options.Servers.Names(), removed...), options.JSON)
	approved := map[string]contract.Approval{} // where that is a change to the file
	upgrades := false

	err := s.VisitAll(ctx, options.Servers.Entries, survey.ReadContract, func(visit *survey.Visit) {
		if visit.Status == report.OK {
			if approval, isNew := approve(visit, options.Renew); isNew {
				approved[visit.Name] = approval
			}
			upgrades = upgrades || s.Lock.Servers[visit.Name].IsVersion1
		}
		if visit.Status == report.New && options.JSON {
			visit.Text = visit.Contract.Text()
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
		table.Add(report.Server{Name: name, Status: report.Removed})
	}

	exit := table.Exit()
	verdict := options.Path + " is up to date"
	if len(approved)+len(removed) > 0 && exit == failure.ExitOK {
		if err := update(ctx, options.Path, approved, removed); err != nil {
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
	if upgrades {
		_ = out.Flush() // so that the note comes last
		out.Note("note: " + upgradeNote + "\n")
	}
	return nil
}

// approve gives a visit its status, and returns the approval that the lock should hold.
// isNew is false if it holds that already.
func approve(visit *survey.Visit, renew bool) (approval contract.Approval, isNew bool) {
	visit.AddToolFaults()
	approval = contract.Approval{
		Approved:           time.Now().UTC().Format(time.DateOnly),
		ClientCapabilities: visit.ClientCapabilities,
		Settle:             visit.Settle,
		Contract:           visit.Contract,
	}
	earlier := visit.Approval
	if earlier == nil {
		visit.Status = report.New
		return approval, true
	}
	visit.Covered = contract.Diff(visit.Comparable, visit.Contract)
	if len(visit.Changes) > 0 {
		visit.Status = report.Changed
		return approval, true
	}
	visit.Status = report.Unchanged
	if !renew {
		approval.Approved = earlier.Approved
	}
	isSame := !earlier.IsVersion1 &&
		len(visit.Covered) == 0 &&
		(earlier.Skills == nil) == (approval.Skills == nil) &&
		earlier.Approved == approval.Approved &&
		earlier.Settle == approval.Settle &&
		slices.Equal(earlier.ClientCapabilities, approval.ClientCapabilities)
	return approval, !isSame
}

// upgradeNote follows the upgrade of an approval from version 1.
const upgradeNote = "Version 1 of the lock could hold secrets from commands, URLs and descriptions. " +
	"Read the old file in version control, and revoke any that it has."
