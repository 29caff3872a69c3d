// Package format writes an audit's result: for a terminal, and as JSON,
// Markdown and SARIF. What was not checked shows in each of them.
package format

import (
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/render"
)

// Summary counts what an audit found, and what it could not tell.
func Summary(r audit.Result) string {
	parts := []string{
		render.Count(r.Count(audit.Error), "error"),
		render.Count(r.Count(audit.Warning), "warning"),
		render.Count(r.Count(audit.Note), "note"),
	}
	if r.Ignored > 0 {
		parts = append(parts, fmt.Sprintf("%d ignored", r.Ignored))
	}
	if len(r.Gaps) > 0 {
		parts = append(parts, fmt.Sprintf("%d not checked", len(r.Gaps)))
	}
	if len(r.Unread) > 0 {
		parts = append(parts, render.Count(len(r.Unread), "unreadable file"))
	}
	return render.Count(len(r.Rows), "server") + ": " + strings.Join(parts, ", ")
}

// place returns where a finding stands, in the form that editors jump to.
func place(f audit.Finding) string {
	switch {
	case f.File == "":
		return "the command line"
	case f.Line == 0:
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// gapGroup is the servers for which the same rules were not checked, for one reason.
type gapGroup struct {
	rules, reason string
	servers       []string
}

// A gapGroup names this many rules and servers at most. JSON has them all.
const maxRules, maxServers = 6, 12

// groupGaps sums up what was not checked, in the order in which it first occurs.
func groupGaps(r audit.Result) []gapGroup {
	// First join the rules that were not checked for one server, for one reason.
	var serverGaps []audit.Gap // with no Rule
	rulesOf := map[audit.Gap][]string{}
	for _, gap := range r.Gaps {
		key := gap
		key.Rule = ""
		if rulesOf[key] == nil {
			serverGaps = append(serverGaps, key)
		}
		rulesOf[key] = append(rulesOf[key], gap.Rule)
	}

	// Then join the servers that have those in common.
	type groupKey struct{ rules, reason string }
	var groups []gapGroup
	positions := map[groupKey]int{}
	for _, gap := range serverGaps {
		key := groupKey{rules: describeRules(rulesOf[gap]), reason: gap.Reason}
		at, known := positions[key]
		if !known {
			at = len(groups)
			positions[key] = at
			groups = append(groups, gapGroup{rules: key.rules, reason: key.reason})
		}
		groups[at].servers = append(groups[at].servers, gap.Server)
	}
	for _, fileErr := range r.Unread {
		groups = append(groups, gapGroup{reason: fileErr.Error()})
	}
	return groups
}

func describeRules(rules []string) string {
	if len(rules) > maxRules {
		return render.Count(len(rules), "rule")
	}
	return strings.Join(rules, ", ")
}

// subject says what was not checked.
func (g gapGroup) subject() string {
	if g.rules == "" {
		return "a file that cannot be read"
	}
	names := slices.Compact(slices.Sorted(slices.Values(g.servers)))
	text := g.rules + " for " + strings.Join(names[:min(len(names), maxServers)], ", ")
	if len(names) > maxServers {
		text += fmt.Sprintf(" and %d more", len(names)-maxServers)
	}
	return text
}

// withServer puts a finding's server, if it has one, before text.
func withServer(f audit.Finding, text string) string {
	if f.Server == "" {
		return text
	}
	return f.Server + ": " + text
}
