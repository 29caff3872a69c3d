package spec

import (
	"cmp"
	"fmt"
	"strings"

	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/jsontext"
)

// Limits on what is kept. Findings past them are dropped.
const (
	// MaxAlike is for how many tools one message is kept.
	MaxAlike    = 1000
	maxMessages = 50   // different ones, for each rule and severity
	maxName     = 1024 // bytes of a tool's name, a member's, or an id
)

// findings keeps each finding once, in the order found.
type findings struct {
	list     []diagnosis.Finding
	seen     map[[2]string]bool // by message and tool
	alike    map[string]int     // by message
	messages map[string]int     // by rule and severity
}

func (f *findings) add(finding diagnosis.Finding) {
	if f.seen == nil {
		f.seen = map[[2]string]bool{}
		f.alike = map[string]int{}
		f.messages = map[string]int{}
	}
	finding.Tool = keep(finding.Tool)
	key := [2]string{finding.Message, finding.Tool}
	kind := finding.Rule + " " + string(finding.Severity)
	alike := f.alike[finding.Message]
	if f.seen[key] || alike == MaxAlike || alike == 0 && f.messages[kind] == maxMessages {
		return
	}
	if alike == 0 {
		f.messages[kind]++
	}
	f.seen[key] = true
	f.alike[finding.Message]++
	f.list = append(f.list, finding)
}

// keep returns a server's name for something, without holding on to its message.
func keep(name string) string {
	if len(name) > maxName {
		return fmt.Sprintf("(%d bytes)", len(name))
	}
	return strings.Clone(name)
}

// finding words a problem of the message that subject names, such as "the result of tools/list".
func (p problem) finding(subject, tool string) diagnosis.Finding {
	finding := diagnosis.Finding{Rule: ruleShape, Severity: diagnosis.Error, Tool: cmp.Or(p.tool, tool), Path: p.pointer()}
	place := p.place(subject)
	switch {
	case p.missing != "":
		finding.Message = place + " has no " + p.missing
		finding.Fix = "add " + p.missing
	case p.isAdvice:
		finding.Rule = ruleShould
		finding.Severity = diagnosis.Warning
		finding.Message = place + " should be " + p.want + ", not " + p.got
		finding.Fix = "change it, since a strict client may refuse it"
	default:
		finding.Message = place + " must be " + p.want + ", not " + p.got
		finding.Fix = "send " + p.want
		if p.got == "null" {
			finding.Fix += "; an optional member that has no value is left out, not null"
		}
	}
	return finding
}

// pointer leads to the value, or to the one member that it lacks.
func (p problem) pointer() string {
	var pointer strings.Builder
	add := func(name string) {
		pointer.WriteString(jsontext.Pointer(keep(name)))
	}
	for _, each := range p.path {
		add(each.name)
	}
	if p.missing != "" && !strings.Contains(p.missing, " ") {
		add(p.missing)
	}
	return pointer.String()
}

// place names the value without indexes, so that alike problems read alike.
func (p problem) place(subject string) string {
	var labels strings.Builder
	for i, each := range p.path {
		if i > 0 || each.name != "result" { // the subject says so
			labels.WriteString(each.label)
		}
	}
	within := strings.TrimPrefix(labels.String(), ".")
	switch {
	case p.tool != "":
		return cmp.Or(within, "the tool")
	case within == "":
		return subject
	}
	return within + " in " + subject
}
