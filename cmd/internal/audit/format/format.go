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
	parts := []string{render.Count(r.Count(audit.Error), "error"), render.Count(r.Count(audit.Warning), "warning"), render.Count(r.Count(audit.Note), "note")}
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

// omission is the servers for which the same rules were not checked, for one reason.
type omission struct {
	rules, reason string
	servers       []string
}

func omissions(r audit.Result) []omission {
	type subject struct {
		server, file, reason string
		line                 int
	}
	var subjects []subject
	rules := map[subject][]string{}
	for _, gap := range r.Gaps {
		key := subject{gap.Server, gap.File, gap.Reason, gap.Line}
		if rules[key] == nil {
			subjects = append(subjects, key)
		}
		rules[key] = append(rules[key], gap.Rule)
	}
	var all []omission
	positions := map[[2]string]int{}
	for _, each := range subjects {
		key := [2]string{strings.Join(rules[each], ", "), each.reason}
		if len(rules[each]) > mostRules {
			key[0] = render.Count(len(rules[each]), "rule")
		}
		at, known := positions[key]
		if !known {
			at, positions[key], all = len(all), len(all), append(all, omission{rules: key[0], reason: each.reason})
		}
		all[at].servers = append(all[at].servers, each.server)
	}
	for _, fault := range r.Unread {
		all = append(all, omission{reason: fault.Error()})
	}
	return all
}

// An omission names this many rules and servers at most. JSON has them all.
const mostRules, mostServers = 6, 12

// subject says what was not checked.
func (o omission) subject() string {
	if o.rules == "" {
		return "a file that cannot be read"
	}
	names := slices.Compact(slices.Sorted(slices.Values(o.servers)))
	text := o.rules + " for " + strings.Join(names[:min(len(names), mostServers)], ", ")
	if len(names) > mostServers {
		text += fmt.Sprintf(" and %d more", len(names)-mostServers)
	}
	return text
}

// about names a finding's server, if it has one, before text.
func about(f audit.Finding, text string) string {
	if f.Server == "" {
		return text
	}
	return f.Server + ": " + text
}
