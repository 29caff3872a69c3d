package audit

import (
	"cmp"
	"slices"
	"strings"

	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/cmd/internal/textfile"
)

// Finding is one thing that is wrong. Its texts hold no secret, but nothing in
// them is escaped.
type Finding struct {
	Rule     string
	Severity Severity
	Server   string // "" if it is about a whole file
	File     string // "" for a server on the command line
	Line     int
	Message  string
	Why      string
	Fix      string
	// Replacement is the text to paste, where all of it is known. Fix quotes it.
	Replacement string

	effort effort
	label  string // in place of the rule's
}

// Gap is something that a rule could not determine. It is never a pass.
type Gap struct {
	Rule, Server, File string
	Line               int
	Reason             string
}

// Status is how a server fares on one question.
type Status string

// The statuses.
const (
	OK            Status = "ok"
	Found         Status = "finding"
	NotChecked    Status = "not-checked"
	Ignored       Status = "ignored"
	NotApplicable Status = "not-applicable"
)

// Answer is one server's answer to one question.
type Answer struct {
	Status   Status
	Severity Severity // of its most severe finding
	Label    string   // a word or two
	Text     string
}

// Row is one definition of a server, with its answers.
type Row struct {
	Name, File, Client string
	Line               int
	Transport          string
	Off                bool
	Answers            [Other]Answer
}

// Result is the outcome of an audit.
type Result struct {
	Rows     []Row
	Findings []Finding // the most severe first, and then by place
	Gaps     []Gap
	Ignored  int               // findings that were left out
	Unread   []*textfile.Error // files that could not be read
}

type judge struct {
	Result
	facts    *Facts
	ignores  report.Ignores
	seen     map[Finding]bool
	isUnread map[string]bool // by file
	kept     []*Finding      // pointers are quicker to sort than findings
}

// Judge applies every rule to every server.
func Judge(facts *Facts, ignores report.Ignores) Result {
	j := judge{facts: facts, ignores: ignores, seen: make(map[Finding]bool, 2*len(facts.Servers))}
	j.isUnread = map[string]bool{}
	j.Rows = make([]Row, 0, len(facts.Servers))
	rules := Rules()
	j.judgeFiles(rules)
	for _, s := range facts.Servers {
		server := *s // the facts are the caller's
		server.literals = s.credentials()
		j.judgeServer(&server, rules)
		j.addUnreadManifests(s)
	}
	sorting.By(j.kept, bySeverityAndPlace)
	j.Findings = make([]Finding, len(j.kept))
	for i, finding := range j.kept {
		j.Findings[i] = *finding
	}
	return j.Result
}

func bySeverityAndPlace(a, b *Finding) int {
	return cmp.Or(
		b.Severity.weight()-a.Severity.weight(),
		strings.Compare(a.File, b.File),
		a.Line-b.Line,
	)
}

// judgeFiles records what is wrong with whole files.
func (j *judge) judgeFiles(rules []Rule) {
	syntax := rules[slices.IndexFunc(rules, func(rule Rule) bool { return rule.ID == ruleSyntax })]
	for _, file := range j.facts.Files {
		for _, note := range file.Notes {
			finding := noteFinding(note)
			finding.File = file.Path
			j.record(syntax, finding)
		}
	}
	for _, fileErr := range j.facts.Unread {
		j.addUnread(fileErr)
		if fileErr.File != j.facts.LockPath {
			j.record(syntax, fileErrorFinding(fileErr))
		}
	}
}

func (j *judge) judgeServer(s *Server, rules []Rule) {
	var tallies [Other + 1]tally
	for _, rule := range rules {
		v := j.apply(rule, s)
		v.redact(s.literals)
		for i, finding := range v.findings {
			finding.Server = s.Name
			if finding.File == "" {
				finding.File = s.File
				finding.Line = cmp.Or(finding.Line, s.Line)
			}
			v.findings[i] = j.record(rule, finding)
		}
		isIgnored := j.ignores.Has(rule.ID, s.Name)
		if !isIgnored {
			j.addGaps(rule.ID, s, &v)
		}
		tallies[rule.Question].add(rule, v, isIgnored)
	}
	row := Row{
		Name:      s.Name,
		File:      s.File,
		Client:    s.Client,
		Line:      s.Line,
		Transport: s.transport(),
		Off:       s.Off,
	}
	for _, question := range Questions() {
		row.Answers[question] = tallies[question].answer()
	}
	j.Rows = append(j.Rows, row)
}

func (j *judge) apply(rule Rule, s *Server) verdict {
	switch {
	case s.Skipped:
		return verdict{label: "skipped", gaps: []string{"--skip leaves it out"}}
	case rule.checksText, !s.Off && s.Err == nil:
		return rule.check(j.facts, s)
	case s.Off:
		return notApplicable("off", "it is switched off")
	}
	return unchecked("its entry is unusable")
}

func (j *judge) addGaps(rule string, s *Server, v *verdict) {
	for _, reason := range distinct(v.reasons()) {
		j.Gaps = append(j.Gaps, Gap{Rule: rule, Server: s.Name, File: s.File, Line: s.Line, Reason: reason})
	}
}

func (j *judge) addUnreadManifests(s *Server) {
	for _, run := range s.Runs {
		if run.Project == nil {
			continue
		}
		for _, fileErr := range run.Project.FileErrors {
			j.addUnread(fileErr)
		}
	}
}

func (j *judge) addUnread(fileErr *textfile.Error) {
	if !j.isUnread[fileErr.File] {
		j.isUnread[fileErr.File] = true
		j.Unread = append(j.Unread, fileErr)
	}
}

// record completes a finding, and keeps it unless it is ignored or a repeat.
func (j *judge) record(rule Rule, finding Finding) Finding {
	finding.Rule = rule.ID
	finding.Why = rule.Why
	finding.Severity = cmp.Or(finding.Severity, rule.Severity)
	finding.effort = max(finding.effort, rule.effort)
	key := finding
	if rule.aboutServer {
		key.File, key.Line = "", 0
	}
	switch {
	case j.seen[key]:
	case j.ignores.Has(rule.ID, finding.Server):
		j.Ignored++
	default:
		j.kept = append(j.kept, &finding)
	}
	j.seen[key] = true
	return finding
}

// First returns the cheapest fix: for a warning or an error, if there is one.
func (r Result) First() (first Finding, exists bool) {
	if len(r.Findings) == 0 {
		return Finding{}, false
	}
	return slices.MinFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(
			falseFirst(a.Severity == Note, b.Severity == Note),
			cmp.Compare(a.effort, b.effort),
			falseFirst(a.Replacement == "", b.Replacement == ""),
		)
	}), true
}

// falseFirst compares two booleans for sorting.
func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// Count returns how many findings have that severity.
func (r Result) Count(severity Severity) int {
	count := 0
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			count++
		}
	}
	return count
}
