package connect

import (
	"slices"

	"mcpcall/session"
)

// The capabilities that mcpcall can declare to a server.
const (
	elicitation = "elicitation"
	roots       = "roots"
	sampling    = "sampling"
	// Tasks counts only for listing, and only in the current revision. Every call declares them.
	Tasks = "tasks"
)

// Capabilities returns, sorted, what is declared to the server: by flags, and by Target.Declares.
func (o Options) Capabilities(target Target) []string {
	declared := []string{elicitation}
	if len(o.Input.Roots) > 0 || slices.Contains(target.Declares, roots) {
		declared = append(declared, roots)
	}
	if o.Input.SampleReply != nil || slices.Contains(target.Declares, sampling) {
		declared = append(declared, sampling)
	}
	if slices.Contains(target.Declares, Tasks) {
		declared = append(declared, Tasks)
	}
	return declared
}

// declaring gives input an empty answer for each capability that no flag has one for.
func declaring(input session.Input, capabilities []string) session.Input {
	if input.Roots == nil && slices.Contains(capabilities, roots) {
		input.Roots = []session.Root{}
	}
	if input.SampleReply == nil && slices.Contains(capabilities, sampling) {
		input.SampleReply = new("")
	}
	return input
}
