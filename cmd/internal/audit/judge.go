package audit

import (
	"cmp"
	"slices"
	"strings"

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
	Severity Severity // of its gravest finding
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
	Findings []Finding // the gravest first, and then by place
	Gaps     []Gap
	Ignored  int               // findings that were left out
	Unread   []*textfile.Error // files that could not be read
}

// Ignore leaves out a rule's findings: for one server, or for all if Server is "".
type Ignore struct{ Rule, Server string }

type judge struct {
	Result
	facts   *Facts
	ignores []Ignore
	seen    map[Finding]bool
	kept    []*Finding // which are quicker to sort than the findings themselves
}

// Judge applies every rule to every server.
func Judge(facts *Facts, ignores []Ignore) Result {
	j := judge{facts: facts, ignores: ignores, seen: make(map[Finding]bool, 2*len(facts.Servers))}
	j.Rows = make([]Row, 0, len(facts.Servers))
	rules := Rules()
	syntax := rules[slices.IndexFunc(rules, func(rule Rule) bool { return rule.ID == ruleSyntax })]
	for _, file := range facts.Files {
		for _, note := range file.Notes {
			j.enter(syntax, Finding{Severity: Warning, File: file.Path, Line: note.Line, Message: note.Message, Fix: note.Fix})
		}
	}
	for _, fault := range facts.Unread {
		if j.Unread = append(j.Unread, fault); fault.File != facts.LockPath {
			j.enter(syntax, faultFinding(fault))
		}
	}
	for _, s := range facts.Servers {
		own := *s
		own.literals = s.credentials()
		j.judgeServer(&own, rules)
	}
	slices.SortStableFunc(j.kept, func(a, b *Finding) int {
		return cmp.Or(b.Severity.weight()-a.Severity.weight(), strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	j.Findings = make([]Finding, len(j.kept))
	for i, finding := range j.kept {
		j.Findings[i] = *finding
	}
	return j.Result
}

func (j *judge) judgeServer(s *Server, rules []Rule) {
	row := Row{Name: s.Name, File: s.File, Client: s.Client, Line: s.Line, Transport: s.transport(), Off: s.Off}
	var tallies [Other + 1]tally
	for _, rule := range rules {
		var v verdict
		switch {
		case rule.aboutText, !s.Off && s.Err == nil:
			v = rule.check(j.facts, s)
		case s.Off:
			v = verdict{moot: true, label: "off", remarks: []string{"it is switched off"}}
		default:
			v = unchecked("its entry is unusable")
		}
		v.scrub(s.literals)
		isIgnored := j.isIgnored(rule.ID, s.Name)
		for i, finding := range v.findings {
			if finding.Server = s.Name; finding.File == "" {
				finding.File, finding.Line = s.File, cmp.Or(finding.Line, s.Line)
			}
			v.findings[i] = j.enter(rule, finding)
		}
		for i, reason := range v.reasons() {
			if !isIgnored && !slices.Contains(v.gaps[:i], reason) {
				j.Gaps = append(j.Gaps, Gap{rule.ID, s.Name, s.File, s.Line, reason})
			}
		}
		tallies[rule.Question].add(rule, v, isIgnored)
	}
	for _, question := range Questions() {
		row.Answers[question] = tallies[question].answer()
	}
	j.Rows = append(j.Rows, row)
	for _, run := range s.Runs {
		if run.Project == nil {
			continue
		}
		for _, fault := range run.Project.FileErrors {
			if !slices.ContainsFunc(j.Unread, func(other *textfile.Error) bool { return other.File == fault.File }) {
				j.Unread = append(j.Unread, fault)
			}
		}
	}
}

func (j *judge) isIgnored(rule, server string) bool {
	return slices.Contains(j.ignores, Ignore{rule, ""}) || slices.Contains(j.ignores, Ignore{rule, server})
}

// enter completes a finding, and keeps it unless it is ignored or a repeat.
func (j *judge) enter(rule Rule, finding Finding) Finding {
	finding.Rule, finding.Why, finding.Severity = rule.ID, rule.Why, cmp.Or(finding.Severity, rule.Severity)
	finding.effort = max(finding.effort, rule.effort)
	key := finding
	if rule.aboutServer {
		key.File, key.Line = "", 0
	}
	switch {
	case j.seen[key]:
	case j.isIgnored(rule.ID, finding.Server):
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
	rank := func(isWorse bool) int {
		if isWorse {
			return 1
		}
		return 0
	}
	return slices.MinFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(rank(a.Severity == Note)-rank(b.Severity == Note), int(a.effort-b.effort), rank(a.Replacement == "")-rank(b.Replacement == ""))
	}), true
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

// tally joins the verdicts on one question.
type tally struct {
	worst                       Answer // of the findings
	label, gapLabel             string
	sentences, omissions        []string
	hasGap, hasIgnored, applies bool
}

func (t *tally) add(rule Rule, v verdict, isIgnored bool) {
	say := func(sentence string) { t.sentences = append(t.sentences, sentence) }
	if rule.Question == Other {
		return
	}
	if isIgnored && len(v.findings)+len(v.gaps) > 0 {
		t.hasIgnored = true
		say(rule.ID + " is ignored")
		return
	}
	for _, finding := range v.findings {
		if say(finding.Message); t.worst.Status == "" || !t.worst.Severity.AtLeast(finding.Severity) {
			t.worst = Answer{Status: Found, Severity: finding.Severity, Label: cmp.Or(finding.label, rule.label)}
		}
	}
	for _, remark := range v.remarks {
		say(remark)
	}
	for _, reason := range v.reasons() {
		t.omissions = append(t.omissions, "not checked: "+reason)
	}
	if len(v.gaps) > 0 {
		t.hasGap, t.gapLabel = true, cmp.Or(t.gapLabel, v.label)
	} else {
		t.label = cmp.Or(t.label, v.label)
	}
	t.applies = t.applies || !v.moot
}

func (t *tally) answer() Answer {
	answer := Answer{Status: OK, Label: t.label}
	switch {
	case t.worst.Status == Found:
		answer = t.worst
	case t.hasGap:
		answer = Answer{Status: NotChecked, Label: cmp.Or(t.gapLabel, "not checked")}
	case t.hasIgnored:
		answer = Answer{Status: Ignored, Label: "ignored"}
	case !t.applies:
		answer.Status = NotApplicable
	}
	var said []string
	for _, sentence := range append(t.sentences, t.omissions...) {
		if !slices.Contains(said, sentence) {
			said = append(said, sentence)
		}
	}
	answer.Text = strings.Join(said, "; ")
	return answer
}
