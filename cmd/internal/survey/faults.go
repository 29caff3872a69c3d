package survey

import (
	"fmt"
	"strings"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/spec"
)

// AddSpecFaults adds a fault for each way in which the server's messages break the specification.
func (v *Visit) AddSpecFaults() {
	var messages []string
	alike := map[string][]diagnosis.Finding{}
	for _, finding := range v.SpecFindings() {
		if finding.Severity != diagnosis.Error || v.isToolFault(finding) {
			continue
		}
		if alike[finding.Message] == nil {
			messages = append(messages, finding.Message)
		}
		alike[finding.Message] = append(alike[finding.Message], finding)
	}
	for _, message := range messages {
		v.AddFault(describeFault(alike[message]))
	}
}

// isToolFault reports whether AddToolFaults has found fault with the same schema, in more detail.
func (v *Visit) isToolFault(finding diagnosis.Finding) bool {
	field, _, _ := strings.Cut(strings.TrimPrefix(finding.Path, "/"), "/")
	if !strings.HasSuffix(field, "Schema") {
		return false
	}
	definition, isListed := v.Listing.Find(finding.Tool)
	return isListed && contract.HasFault(definition.Raw, field)
}

// describeFault names the first of alike findings, and counts the others.
func describeFault(alike []diagnosis.Finding) string {
	first := alike[0]
	text := first.Message
	if strings.Contains(text, "[]") || strings.Contains(text, ".*") { // the message does not say which
		text += ", at " + first.Path
	}
	if first.Tool == "" {
		return text
	}
	tools := `tool "` + first.Tool + `"`
	switch {
	case len(alike) == spec.MaxAlike:
		tools += fmt.Sprintf(" and at least %d others", len(alike)-1)
	case len(alike) > 1:
		tools += " and " + render.Count(len(alike)-1, "other")
	}
	return tools + ": " + text
}
