// Package auditor does the work of the audit command: it has the facts gathered,
// adds those of the lock and of running servers, and reports the rules' verdict.
package auditor

import (
	"cmp"
	"context"
	"time"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/audit/format"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/survey"
)

// Options are what the audit command is given.
type Options struct {
	Entries    []config.Entry // every definition, file by file
	Configs    lookup.Configs // that they are from
	Filter     lookup.Filter  // that chose them
	NamedFiles bool           // by --config
	LockPath   string
	NamedLock  bool // by --lock

	Offline   bool
	Live      bool
	ProbeWait time.Duration // for one answer of a local server
	MaxAge    time.Duration
	FailOn    audit.Severity
	Ignores   report.Ignores

	JSON         bool
	MarkdownPath string
	SARIFPath    string
}

// Run audits the servers, and writes the reports.
func Run(ctx context.Context, s *survey.Survey, options Options) error {
	facts, liveExit, err := collectFacts(ctx, s, options)
	if err != nil {
		return err
	}
	result := audit.Judge(facts, options.Ignores)
	out := s.Connector.Streams
	if options.JSON {
		out.PrintJSON(format.JSON(result))
	} else {
		format.Text(out, result)
	}
	_ = out.Flush() // so that stderr comes last
	var audited []string
	for _, row := range result.Rows {
		audited = append(audited, row.Name)
	}
	for _, stray := range options.Ignores.Strays(audited) {
		out.Warn(stray + " names no server that was audited")
	}
	var markdownErr, sarifErr error
	if options.MarkdownPath != "" {
		markdownErr = report.WriteFile(out, options.MarkdownPath, format.Markdown(result))
	}
	if options.SARIFPath != "" {
		sarifErr = report.WriteFile(out, options.SARIFPath, format.SARIF(result, s.Connector.Options.ClientVersion))
	}
	return failure.AfterAnswer(cmp.Or(markdownErr, sarifErr, verdict(result, options.FailOn, liveExit)))
}

// verdict returns the failure with the smallest exit code.
func verdict(result audit.Result, failOn audit.Severity, liveExit int) error {
	failing := 0
	for _, finding := range result.Findings {
		if finding.Severity.AtLeast(failOn) {
			failing++
		}
	}
	switch {
	case len(result.Unread) > 0 && liveExit != failure.ExitRefused:
		return failure.Usagef("the audit is not whole: %v", result.Unread[0]).WithHint(result.Unread[0].Fix)
	case liveExit != failure.ExitOK:
		return &failure.Error{
			Exit:    liveExit,
			Message: "the audit is not whole: not every server answered",
			Hints:   []string{"mcpcall --server NAME shows why one does not"},
		}
	case failing > 0:
		message := "the audit failed, on " + render.Count(failing, "finding")
		return &failure.Error{Exit: failure.ExitFindings, Message: message}
	}
	return nil
}
