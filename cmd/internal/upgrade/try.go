package upgrade

import (
	"context"
	"slices"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/doctor"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/survey"
)

// trial is how a server fared with its candidates.
type trial struct {
	report.Server
	newErrors []diagnosis.Finding
}

// tryAll starts each server that has a candidate, and prints how it differs from the lock.
func (r *result) tryAll(ctx context.Context, s *survey.Survey) error {
	var candidates []config.Entry
	var names []string
	for _, server := range r.options.Servers.Enabled() {
		hasCandidate := func(row *row) bool { return row.Server == server.Name && row.Candidate != "" }
		if slices.ContainsFunc(r.rows, hasCandidate) {
			candidates = append(candidates, r.candidateOf(server.Name))
			names = append(names, server.Name)
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	r.println("\nTrying ", render.Count(len(candidates), "candidate"), " against the lock\n")
	err := s.VisitAll(ctx, candidates, survey.ReadContract, func(visit *survey.Visit) {
		switch {
		case visit.Status == report.Failed:
		case visit.Approval == nil:
			visit.Status = report.New
			visit.AddWarning("it is not in the lock, so there is nothing to compare it with")
		case len(visit.Changes) > 0:
			visit.Status = report.Changed
		default:
			visit.Status = report.Unchanged
		}
		r.trials = append(r.trials, trial{Server: visit.Server})
	})
	if err != nil {
		return err
	}
	table := report.NewTable(r.out, names, r.options.JSON)
	for i := range r.trials {
		t := &r.trials[i]
		if t.Status != report.Failed {
			r.examine(ctx, s, t, candidates[i])
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		table.Add(t.Server)
		r.printNewErrors(t)
	}
	return nil
}

// candidateOf returns a server as it would be after --write.
func (r *result) candidateOf(server string) config.Entry {
	definitions := r.options.Servers.DefinitionsOf(server)
	for i := range definitions {
		entry := &definitions[i]
		for nth, p := range launcher.Packages(entry.Command) {
			row := r.rowOf(server, p)
			if row == nil {
				continue
			}
			if command, isExact := launcher.WithVersion(entry.Command, nth, row.Candidate); isExact {
				entry.Command = command
			} else {
				entry.Err = failure.Usagef("%s: the package is written with escapes or quotes inside, "+
					"so the version cannot be set exactly", entry.Place())
			}
		}
	}
	candidate := config.Merge(definitions)[0]
	candidate.Disabled = false // --server may have named one that is off
	return candidate
}

// examine finds the errors of doctor's that the candidate has, and the configured server has not.
func (r *result) examine(ctx context.Context, s *survey.Survey, t *trial, candidate config.Entry) {
	found, err := doctor.Errors(ctx, s, r.options.Servers, candidate)
	if err != nil {
		t.Fail(err, r.secrets)
	}
	if len(found) == 0 {
		return
	}
	configured := r.options.Servers.DefinitionsOf(candidate.Name)[0]
	configured.Disabled = false
	known, err := doctor.Errors(ctx, s, r.options.Servers, configured)
	if err != nil {
		t.Warnings = append(t.Warnings, "doctor cannot examine the configured version, so all errors count as new")
	}
	t.newErrors = slices.DeleteFunc(found, func(f diagnosis.Finding) bool {
		return slices.ContainsFunc(known, func(old diagnosis.Finding) bool {
			isSamePlace := old.Tool == f.Tool && old.Path == f.Path
			return old.Rule == f.Rule && isSamePlace && slices.Equal(old.Clients, f.Clients)
		})
	})
	if len(t.newErrors) > 0 {
		t.Exit = failure.ExitFindings
	}
}
