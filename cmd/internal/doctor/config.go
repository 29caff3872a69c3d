package doctor

import (
	"fmt"

	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/cmd/internal/diagnosis"
)

// judgeConfig reports what keeps a client from taking its own entry for the server, which mcpcall read all the same.
func (e *examination) judgeConfig() {
	reported := finding{Rule: ruleConfig, Severity: diagnosis.Warning, Evidence: "reported"}
	for _, c := range e.consumers {
		f := reported
		f.Clients = []string{c.ID}
		if c.Agent != nil {
			f.Severity = diagnosis.Error
			f.Effect = diagnosis.Fails
			f.Evidence = observedIn(c)
		}
		if c.Client != nil {
			e.addRefusals(c.Client.Name, f)
		}
	}
	if e.hasChosenClients {
		return
	}
	for _, client := range e.selection.ClientsOf(e.target.Entry.Name) {
		if client != "" && consumers.OfClient(client) == nil { // it gets no verdict of its own
			e.addRefusals(client, reported)
		}
	}
}

func (e *examination) addRefusals(client string, f finding) {
	own, _ := e.selection.EntryOf(e.target.Entry.Name, client)
	for _, note := range own.Refusals() {
		f.Message = fmt.Sprintf("%s, line %d: %s", own.File, note.Line, note.Message)
		f.Fix = note.Fix
		e.add(f)
	}
}
