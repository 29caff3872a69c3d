package format

import (
	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/report/sarif"
)

// SARIF returns the result as a SARIF 2.1.0 log. What was not checked is no
// result there, but a notification of the run.
func SARIF(r audit.Result, version string) string {
	log := sarif.Log{Version: version, IsWhole: len(r.Unread) == 0}
	for _, rule := range audit.Rules() {
		log.Rules = append(log.Rules, sarif.Rule{ID: rule.ID, Level: string(rule.Severity), Text: rule.Why})
	}
	for _, f := range r.Findings {
		log.Results = append(log.Results, sarif.Entry{
			Rule:  f.Rule,
			Level: string(f.Severity),
			Text:  withServer(f, f.Message) + ". " + f.Why + " Fix: " + f.Fix,
			Place: sarif.Place{File: f.File, Line: f.Line, Server: f.Server},
		})
	}
	for _, fileErr := range r.Unread {
		log.Notifications = append(log.Notifications, sarif.Entry{
			Level: string(audit.Error),
			Text:  "not checked: " + fileErr.Error(),
			Place: sarif.Place{File: fileErr.File, Line: fileErr.Line},
		})
	}
	for _, gap := range r.Gaps {
		log.Notifications = append(log.Notifications, sarif.Entry{
			Rule:  gap.Rule,
			Level: string(audit.Note),
			Text:  gap.Server + ": not checked: " + gap.Reason,
			Place: sarif.Place{File: gap.File, Line: gap.Line, Server: gap.Server},
		})
	}
	return log.String()
}
