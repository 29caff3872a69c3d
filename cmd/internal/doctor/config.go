package doctor

import (
	"fmt"

	"mcpcall/cmd/internal/diagnosis"
)

// judgeConfig reports what keeps a client from taking its own entry for the server, which mcpcall read all the same.
func (e *examination) judgeConfig() {
	for _, c := range e.consumers {
		if c.Client == nil {
			continue
		}
		own, _ := e.selection.EntryOf(e.target.Entry.Name, c.Client.Name)
		f := finding{Rule: ruleConfig, Severity: diagnosis.Warning, Clients: []string{c.ID}, Evidence: "reported"}
		if c.Agent != nil {
			f.Severity = diagnosis.Error
			f.Effect = diagnosis.Fails
			f.Evidence = observedIn(c)
		}
		for _, note := range own.Refusals() {
			f.Message = fmt.Sprintf("%s, line %d: %s", own.File, note.Line, note.Message)
			f.Fix = note.Fix
			e.add(f)
		}
	}
}
