package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/steps"
	"mcpcall/cmd/internal/survey"
	"mcpcall/session"
	"mcpcall/session/transport"
)

// codeCapabilityMissing refuses a request for a capability that its client has not declared.
const codeCapabilityMissing = -32021

// part is some requests to a server, and the judging of their answers. It returns the last one's error.
type part func(context.Context, *start) error

// converse makes every request after the first listing, and closes the server. One
// that a request has killed or may have stuck is started again for the next.
func (e *examination) converse(ctx context.Context, how setting, overlaps bool) {
	e.offer = diagnosis.Offer{
		Server:       e.Name,
		OwnName:      e.wide.info.Name,
		Instructions: e.wide.info.Instructions,
		Pages:        e.wide.tools.Pages,
	}
	parts := []part{e.listAgain}
	others := []struct {
		catalog session.Catalog
		into    *[]string
	}{
		{session.Prompts, &e.offer.Prompts},
		{session.Resources, &e.offer.Resources},
		{session.ResourceTemplates, &e.offer.Templates},
	}
	for _, other := range others {
		if e.wide.client.Offers(other.catalog) {
			list := func(ctx context.Context, s *start) error { return e.list(ctx, s, other.catalog, other.into) }
			parts = append(parts, list)
		}
	}
	if len(e.steps) > 0 {
		parts = append(parts, e.performSteps)
	}
	parts = append(parts, e.probeMethod)
	if e.wide.client.Offers(session.Tools) || len(e.wide.tools.Items) > 0 {
		parts = append(parts, e.probeCursor, e.probeTool)
	}

	current := e.wide
	for len(parts) > 0 && ctx.Err() == nil {
		if current.client == nil {
			e.narrowRuns.Wait()
			current = e.open(ctx, how)
			if current.err != nil {
				e.addNoSecondStart(current.err)
				return
			}
			e.judged = append(e.judged, current)
		}
		before := len(e.findings)
		err := parts[0](ctx, current)
		if !isAnswer(err) {
			current.abandon()
		}
		// It may have died of meeting its other copy, so it gets this request again, alone.
		if overlaps && current == e.wide && err != nil && failure.Explain(err).Kind == failure.Exited {
			e.findings = e.findings[:before]
			continue
		}
		parts = parts[1:]
	}
	current.close()
}

// addNoSecondStart reports a server that fails where it has just worked.
func (e *examination) addNoSecondStart(err error) {
	f := finding{
		Rule: ruleOpening, Severity: diagnosis.Error, Evidence: "observed",
		Message: "it does not start a second time, so not all was examined: " + cause(err),
		Fix:     "let it start again, as by removing a stale lock file",
	}
	if e.target.IsRemote() {
		f.Message = "it opens no second session, so not all was examined: " + cause(err)
		f.Fix = "give each client a session of its own, or keep none"
	}
	e.add(f)
}

// list reads the definitions of a catalog other than the tools.
func (e *examination) list(ctx context.Context, s *start, catalog session.Catalog, into *[]string) error {
	ctx, cancel := context.WithTimeout(ctx, e.probeWait())
	defer cancel()
	listing, err := s.client.List(ctx, catalog)
	for _, item := range listing.Items {
		*into = append(*into, item.Definition.Raw)
	}
	// A server with resources need not have templates.
	if err != nil && !s.isTurnedAway(err) && (catalog != session.ResourceTemplates || !isAnswer(err)) {
		e.add(finding{
			Rule: ruleBrokenList, Severity: diagnosis.Warning, Evidence: "observed",
			Message: fmt.Sprintf("it declares %s, but listing them fails: %s", catalog, cause(err)),
			Fix:     "list them, or leave out the capability",
		})
	}
	return err
}

// performSteps runs the steps up to the first that fails, and judges their results.
func (e *examination) performSteps(ctx context.Context, s *start) error {
	performer := steps.NewPerformer(s.client, e.survey.Connector.Secrets)
	for _, step := range e.steps {
		outcome := performer.Perform(ctx, step)
		if tool := step.CalledTool(); tool != "" && outcome.Err == nil {
			e.judgeResult(tool, outcome.Result.Raw)
		}
		if !outcome.Passed() {
			details := strings.Join(performer.Details(outcome, render.Palette{}), "; ")
			f := finding{
				Rule: ruleStepFailed, Severity: diagnosis.Error, Tool: step.CalledTool(), Evidence: "observed",
				Message: fmt.Sprintf("the step on line %d failed, and none after it was run: %s", step.Line, details),
				Fix:     "mend the server or the step; mcpcall run shows each answer",
			}
			if code, _ := codeOf(outcome.Err); code == codeCapabilityMissing { // and the step had all that any agent has
				for _, c := range e.observed() {
					f.Clients = append(f.Clients, c.ID)
				}
				f.Effect = diagnosis.LosesTool
				f.Fix = "answer a client that lacks the capability too, as with a plain result in place of a task"
			}
			e.add(f)
			return outcome.Err
		}
	}
	return nil
}

func (e *examination) judgeResult(name, result string) {
	tool, _ := e.wide.tools.Find(name)
	for _, c := range e.consumers {
		for _, f := range diagnosis.ForResult(c, e.Name, tool.Raw, result) {
			f.Tool = cmp.Or(f.Tool, name)
			e.add(f)
		}
	}
}

// judgeConnections reports what the messages and the endings of the starts showed.
func (e *examination) judgeConnections() {
	var noisiest *start
	for _, s := range e.judged {
		if s.err != nil {
			continue
		}
		isSaid := map[connect.Topic]bool{connect.TopicNoInputSchema: true, connect.TopicNoise: s.checker.Stdio}
		for _, f := range s.checker.Findings() {
			isSaid[survey.TopicOf(f)] = true
			e.add(f)
		}
		for _, warning := range s.warnings {
			if !isSaid[warning.Topic] {
				e.judgeWarning(warning)
			}
		}
		if noisiest == nil || s.checker.Noise() > noisiest.checker.Noise() {
			noisiest = s
		}
	}
	if e.wide.info.Transport != transport.Stdio {
		return
	}
	e.judgeNoise(noisiest)
	if slices.ContainsFunc(e.judged, func(s *start) bool { return s.lingered }) {
		f := finding{
			Rule: ruleLingers, Severity: diagnosis.Note, Evidence: documented(e.Revision, "Lifecycle, Shutdown"),
			Message: "it or a child of it still ran a second after its stdin closed, and had to be sent a signal",
			Fix:     "exit at the end of stdin, or a client that crashes leaves the server running",
		}
		if e.Revision == session.CurrentRevision { // the first to ask that of a server
			f.Severity = diagnosis.Warning
			f.Evidence = documented(e.Revision, "stdio, Shutdown (SHOULD)")
		}
		e.add(f)
	}
}

func (e *examination) judgeNoise(s *start) {
	at := slices.IndexFunc(s.warnings, func(w connect.Warning) bool { return w.Topic == connect.TopicNoise })
	if at < 0 {
		return
	}
	_, first, _ := strings.Cut(s.warnings[at].Message, "): ")
	lines := render.Count(max(s.checker.Noise(), 1), "line")
	e.add(finding{
		Rule: ruleNoise, Severity: diagnosis.Error, Evidence: documented(e.Revision, "Transports, stdio (MUST NOT)"),
		Message: "it wrote " + lines + " other than messages to stdout, starting with: " + first,
		Fix:     "write logs to stderr",
	})
}

// judgeWarning turns what the session worked around into a finding.
func (e *examination) judgeWarning(warning connect.Warning) {
	f := finding{
		Rule: ruleWorkaround, Severity: diagnosis.Warning, Evidence: "observed", Message: warning.Message,
		Fix: "mend the server, since a client may be less forgiving; --trace shows the messages",
	}
	// That a tool's name is unique is only a SHOULD.
	if warning.Fault && !strings.HasPrefix(string(warning.Topic), "twice ") {
		f.Rule = ruleFault
		f.Severity = diagnosis.Error
	}
	e.add(f)
}

// judgeSchemas finds what no dialect of JSON Schema allows, as check does.
func (e *examination) judgeSchemas() {
	for _, tool := range e.wide.tools.Items {
		for _, field := range []string{"inputSchema", "outputSchema"} {
			// A root that is no object is the specification checker's to report.
			declared := tool.Definition.Get(field)
			if !declared.IsObject() {
				continue
			}
			root := jsontext.Parse(declared.Raw)
			faults := contract.SchemaFaults(root)
			for _, fault := range faults[:min(len(faults), diagnosis.MaxPlaces)] {
				e.add(finding{
					Rule: diagnosis.RuleInvalidSchema, Severity: diagnosis.Error, Evidence: documented(e.Revision, "Tools"),
					Tool: tool.Name, Path: "/" + field + root.PointerTo(fault.At),
					Message: fault.Message, Fix: "make it valid JSON Schema",
				})
			}
		}
	}
}

// cause says in a line why a request or a start failed.
func cause(err error) string {
	explained := failure.Explain(err)
	if explained.Kind == failure.Timeout {
		return "no answer came"
	}
	text, _, _ := strings.Cut(explained.Message, "\n")
	return text
}
