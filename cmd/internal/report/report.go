// Package report writes the outcome of lock and check: for a terminal, for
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

// The statuses of check, and those that lock has in place of OK and Drift.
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

	Changes  []contract.Change
	Covered  []contract.Change // what lock now records, and an older approval did not
	Problems []string          // why it failed, line by line
	Warnings []string
	Exit     int // not 0 if it fails the run; drift need not

	Failure *failure.Error // the first reason why it failed; this alone is not masked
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
	return render.Count(len(servers), "server") + ": " + strings.Join(counts, ", ")
}

// cells returns the revision, tool count and time, or dashes for what is unknown.
func (s Server) cells() (revision, tools, took string) {
	revision, tools, took = "-", "-", "-"
	if s.Revision != "" {
		revision = s.Revision
		tools = render.Count(s.Tools, "tool")
	}
	if s.Took > 0 {
		took = render.Duration(s.Took)
	}
	return revision, tools, took
}

// findings returns the problems and the changes, a line each.
func (s Server) findings() []string {
	lines := slices.Clone(s.Problems)
	for _, change := range contract.Fold(s.Changes) {
		lines = append(lines, fmt.Sprintf("%s %s: %s", change.Severity, change.Path, change.Message))
	}
	return lines
}
