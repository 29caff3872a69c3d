// Package report writes the outcome of lock, check and diff: for a terminal, for
// machines and for pull requests. It also holds what audit and doctor share with
// them. Nothing that a server wrote can become markup.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
)

// Status is how a server fared.
type Status string

// The statuses of check, and those that lock and diff have in place of OK and Drift.
const (
	OK      Status = "ok"
	Drift   Status = "drift"
	Failed  Status = "failed"
	Skipped Status = "skipped"

	New       Status = "new"
	Changed   Status = "changed"
	Unchanged Status = "unchanged"
	Removed   Status = "removed"
)

// Server is one server's outcome. Its secrets are masked, but nothing is escaped.
type Server struct {
	Name   string
	Status Status
	File   string // where it is configured, if it is
	Line   int

	Revision string // "" unless it answered
	Tools    int
	Took     time.Duration
	Tokens   *Tokens // only diff has these, in place of a time

	Changes  []contract.Change
	Covered  []contract.Change  // what lock now records, and an older approval did not
	Text     []contract.Passage // all that a model will read of a server that is new to lock
	Problems []string           // why it failed, line by line
	Warnings []string
	Exit     int // not 0 if it fails the run; drift need not

	Failure *failure.Error // the first reason why it failed; this alone is not masked
}

// Tokens estimates what a server's tools take of a model's context, in two locks.
type Tokens struct {
	Old int `json:"old"`
	New int `json:"new"`
}

func (t Tokens) String() string {
	if t.Old == t.New {
		return "about " + render.Count(t.New, "token")
	}
	return fmt.Sprintf("about %s (%+d)", render.Count(t.New, "token"), t.New-t.Old)
}

// isOfDiff reports whether servers are the outcome of diff.
func isOfDiff(servers []Server) bool { return len(servers) > 0 && servers[0].Tokens != nil }

// title names the command whose outcome servers are.
func title(servers ...Server) string {
	if isOfDiff(servers) {
		return "mcpcall diff"
	}
	return "mcpcall check"
}

// FailOn makes the server fail the run if one of its changes reaches level.
func (s *Server) FailOn(level contract.Severity) {
	if slices.ContainsFunc(s.Changes, func(change contract.Change) bool { return change.Reaches(level) }) {
		s.Exit = failure.CombineExits(s.Exit, failure.ExitFindings)
	}
}

// Fail marks the server as failed, for one more reason.
func (s *Server) Fail(err error, secrets *secret.Masker) {
	explained := failure.Explain(err)
	s.Status = Failed
	s.Exit = failure.CombineExits(s.Exit, explained.Exit)
	s.Failure = cmp.Or(s.Failure, explained)
	s.Problems = append(s.Problems, explained.Lines(secrets, render.Palette{})...)
}

// Summary counts servers by status, as in "3 servers: 2 ok, 1 drift".
func Summary(servers []Server) string {
	var counts []string
	for _, status := range []Status{OK, Unchanged, New, Changed, Removed, Drift, Failed, Skipped} {
		count := 0
		for _, server := range servers {
			if server.Status == status {
				count++
			}
		}
		if count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, status))
		}
	}
	summary := render.Count(len(servers), "server") + ": " + strings.Join(counts, ", ")
	var total Tokens
	for _, server := range servers {
		if server.Tokens != nil {
			total.Old += server.Tokens.Old
			total.New += server.Tokens.New
		}
	}
	if total != (Tokens{}) {
		summary += "; their tools take " + total.String()
	}
	return summary
}

// cells returns the revision, tool count, and time or tokens, or dashes for what is unknown.
func (s Server) cells() (revision, tools, took string) {
	revision, tools, took = "-", "-", "-"
	if s.Revision != "" {
		revision = s.Revision
		tools = render.Count(s.Tools, "tool")
	}
	if s.Took > 0 {
		took = render.Duration(s.Took)
	}
	if s.Tokens != nil {
		took = s.Tokens.String()
	}
	return revision, tools, took
}

const nowCovered = "now covered"

// shownChanges returns the changes as a person reads them, with nowCovered as a severity.
func (s Server) shownChanges() []contract.Change {
	covered := contract.Fold(s.Covered)
	for i := range covered {
		covered[i].Severity = nowCovered
	}
	return append(contract.Fold(s.Changes), covered...)
}

// findings returns the problems, the changes and their new text, a line each.
func (s Server) findings() []string {
	lines := slices.Clone(s.Problems)
	for _, change := range s.shownChanges() {
		lines = append(lines, fmt.Sprintf("%s %s: %s", change.Severity, change.Path, change.Message))
		for _, line := range change.TextLines() {
			lines = append(lines, "  + "+line)
		}
	}
	return lines
}
