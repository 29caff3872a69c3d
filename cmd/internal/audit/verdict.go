package audit

import (
	"cmp"
	"slices"
	"strings"
)

// verdict is what one rule makes of one server.
type verdict struct {
	findings []Finding
	gaps     []string // why something was not checked
	remarks  []string // what was seen, where that is no finding
	label    string   // the answer in a word or two, unless there is a finding
	// minorGap is reported as a gap, but leaves the rule's question answered.
	minorGap      string
	notApplicable bool // the question does not apply to this server
}

func found(finding Finding) verdict { return verdict{findings: []Finding{finding}} }

func unchecked(reason string) verdict { return verdict{gaps: []string{reason}} }

func passed(label, remark string) verdict { return verdict{label: label, remarks: []string{remark}} }

// reasons returns all the gaps, the minor one too.
func (v *verdict) reasons() []string {
	if v.minorGap == "" {
		return v.gaps
	}
	return append(slices.Clip(v.gaps), v.minorGap)
}

// notApplicable is the verdict where a rule's question does not arise.
func notApplicable(label, remark string) verdict {
	return verdict{notApplicable: true, label: label, remarks: []string{remark}}
}

// find leaves out a repeat, such as two readings of one command give.
func (v *verdict) find(finding Finding) {
	const lookBack = 64 // which keeps a flood of findings linear
	if !slices.Contains(v.findings[max(0, len(v.findings)-lookBack):], finding) {
		v.findings = append(v.findings, finding)
	}
}

func (v *verdict) skip(reason string) { v.gaps = append(v.gaps, reason) }

func (v *verdict) remark(text string) { v.remarks = append(v.remarks, text) }

// tally joins the verdicts on one question into its answer.
type tally struct {
	worst        Answer // of the findings
	label        string // from the first verdict that has one and no gap
	gapLabel     string // from the first that has one and a gap
	sentences    []string
	gapSentences []string // these go last

	hasGap, hasIgnored, applies bool
}

func (t *tally) add(rule Rule, v verdict, isIgnored bool) {
	if rule.Question == Other {
		return
	}
	if isIgnored && len(v.findings)+len(v.gaps) > 0 {
		t.hasIgnored = true
		t.sentences = append(t.sentences, rule.ID+" is ignored")
		return
	}
	for _, finding := range v.findings {
		t.sentences = append(t.sentences, finding.Message)
		if t.worst.Status == "" || !t.worst.Severity.AtLeast(finding.Severity) {
			label := cmp.Or(finding.label, rule.label)
			t.worst = Answer{Status: Found, Severity: finding.Severity, Label: label}
		}
	}
	t.sentences = append(t.sentences, v.remarks...)
	for _, reason := range v.reasons() {
		t.gapSentences = append(t.gapSentences, "not checked: "+reason)
	}
	if len(v.gaps) > 0 {
		t.hasGap = true
		t.gapLabel = cmp.Or(t.gapLabel, v.label)
	} else {
		t.label = cmp.Or(t.label, v.label)
	}
	t.applies = t.applies || !v.notApplicable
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
	answer.Text = strings.Join(distinct(append(t.sentences, t.gapSentences...)), "; ")
	return answer
}

// distinct returns texts in their order, without repeats.
func distinct(texts []string) []string {
	if len(texts) < 2 {
		return texts
	}
	var kept []string
	isKept := map[string]bool{}
	for _, text := range texts {
		if !isKept[text] {
			isKept[text] = true
			kept = append(kept, text)
		}
	}
	return kept
}
