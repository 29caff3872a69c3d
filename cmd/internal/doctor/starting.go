package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
	"mcpcall/session"
)

// maxSearchStarts bounds the starts that look for the variables that one agent lacks.
const maxSearchStarts = 24

func observedIn(c *consumers.Consumer) string { return "observed in " + c.Name + " " + c.Agent.Version }

// explain finds why the server, started as an agent does, fails or has fewer tools.
func (e *examination) explain(ctx context.Context, c *consumers.Consumer, own *start) {
	if !e.isWorse(own, e.wide) {
		return
	}
	how := e.settingOf(c.Agent)
	withAll := e.visitAlone(ctx, setting{agent: c.Agent})
	f := finding{Severity: diagnosis.Error, Clients: []string{c.ID}, Evidence: observedIn(c)}
	if e.isWorse(own, withAll) {
		if needed := e.findNeeded(ctx, how, own, withAll); len(needed) > 0 {
			f.Rule = ruleVariable
			f.Fix = passOn(needed) + fixIfCutShort(c, own)
			e.addLoss(f, "without "+render.List(needed)+", which the client does not pass on", own, withAll)
			own = withAll
		}
	}
	switch {
	case own.err != nil:
		f.Rule = ruleOpening
		f.Fix = "accept the client's protocol version and capabilities; mcpcall --as CLIENT --trace shows them" +
			fixIfCutShort(c, own)
		e.addLoss(f, "when opened as the client does", own, e.wide)
	case e.isWorse(own, e.wide):
		f.Rule = ruleListVaries
		f.Severity = diagnosis.Note
		f.Message = "offered only to a client with other capabilities, or another protocol version or name"
		f.Fix = "nothing, if the tool needs what the client lacks"
		for _, f.Tool = range own.lacks(e.wide) {
			e.add(f)
		}
	}
}

// fixIfCutShort is for a start that ran out of time while the client would still have waited.
func fixIfCutShort(c *consumers.Consumer, s *start) string {
	if s.err != nil && failure.Explain(s.err).Kind == failure.Timeout && s.took < c.Agent.StartWait {
		return fixIfSlow
	}
	return ""
}

// addLoss reports what worse lacks of better, under the circumstance that when names.
func (e *examination) addLoss(f finding, when string, worse, better *start) {
	if worse.err != nil {
		f.Effect = diagnosis.Fails
		f.Message = "it fails " + when + ": " + cause(worse.err)
		e.add(f)
		return
	}
	f.Effect = diagnosis.LosesTool
	f.Message = "not listed " + when
	for _, f.Tool = range worse.lacks(better) {
		e.add(f)
	}
}

func passOn(variables []string) string {
	return "set " + render.List(variables) + ` in the "env" of the server's entry`
}

// findNeeded returns the fewest withheld variables with which the server does as well
// as with all. It returns none if the difference does not come again.
func (e *examination) findNeeded(ctx context.Context, how setting, own, withAll *start) []string {
	starts := 0
	suffices := func(passed []string) bool {
		starts++
		trial := setting{agent: how.agent, withheld: without(how.withheld, passed), isTrial: true}
		return starts <= maxSearchStarts && !e.visitAlone(ctx, trial).fallsShortOf(withAll)
	}
	// Most servers say what they lack, and that saves the search.
	candidates := how.withheld
	said := e.words()
	if own.err != nil {
		explained := failure.Explain(own.err)
		said = explained.Message + "\n" + strings.Join(explained.Stderr, "\n")
	}
	if named := mentioned(candidates, said); len(named) > 0 && suffices(named) {
		candidates = named
	}
	needed := narrowDown(nil, candidates, suffices)
	// A server that fails now and then must not get a variable blamed for it.
	how.isTrial = true
	if len(needed) == len(how.withheld) && len(needed) > 1 || !e.visit(ctx, how).fallsShortOf(withAll) {
		return nil
	}
	slices.Sort(needed)
	return needed
}

// narrowDown returns the candidates that are needed beside kept, by halving them. It
// is given that kept does not suffice, and that it does with all of the candidates.
func narrowDown(kept, candidates []string, suffices func([]string) bool) []string {
	if len(candidates) < 2 {
		return slices.Clone(candidates)
	}
	left, right := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	switch {
	case suffices(slices.Concat(kept, left)):
		return narrowDown(kept, left, suffices)
	case suffices(slices.Concat(kept, right)):
		return narrowDown(kept, right, suffices)
	}
	ofLeft := narrowDown(slices.Concat(kept, right), left, suffices)
	return append(ofLeft, narrowDown(slices.Concat(kept, ofLeft), right, suffices)...)
}

// mentioned returns the variables whose names stand in text, as whole words.
func mentioned(variables []string, text string) []string {
	return without(variables, without(variables, splitWords(text, "_")))
}

// splitWords cuts text at all but ASCII letters, digits and the characters of also.
func splitWords(text, also string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		isPlain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !isPlain && !strings.ContainsRune(also, r)
	})
}

// words returns the server's command line, and what it tells a model.
func (e *examination) words() string {
	return strings.Join(slices.Concat(e.target.Command, e.offer.Pages, []string{e.offer.Instructions}), "\n")
}

// judgeStarting reports what may keep a client from starting the server, and needs no
// further start to be seen.
func (e *examination) judgeStarting(starts map[string]*start) {
	for _, c := range e.observed() {
		own := starts[c.ID]
		if own.err != nil {
			continue
		}
		e.judgeUnusedVariables(c)
		took := own.took
		if e.narrow.err == nil { // of two at once, one may have waited for the other
			took = min(took, e.narrow.took)
		}
		if wait := c.Agent.StartWait; wait > 0 && took > wait {
			e.add(finding{
				Rule: ruleSlowStart, Severity: diagnosis.Error, Effect: diagnosis.Fails,
				Clients: []string{c.ID}, Evidence: observedIn(c),
				Message: fmt.Sprintf("it takes %s to list its tools, and the client waits %s",
					render.Duration(took), render.Duration(wait)),
				Fix: "answer first and load later, install the package beforehand, or raise the client's timeout",
			})
		}
	}
	if e.target.IsRemote() {
		e.judgeRoute()
	} else {
		e.judgeShellPath()
	}
}

// judgeRoute names the means by which mcpcall reached a server, and which no agent was observed to have.
func (e *examination) judgeRoute() {
	add := func(severity diagnosis.Severity, means, fix string) {
		message := "it was reached " + means + "; the verdicts do not say whether a client can do that"
		e.add(finding{Rule: ruleRoute, Severity: severity, Evidence: "observed", Message: message, Fix: fix})
	}
	if e.target.Socket() != "" {
		add(diagnosis.Warning, "on a Unix socket", "listen on a port of 127.0.0.1, unless the client is VS Code")
	}
	if e.survey.Connector.Options.TLS.CertFile != "" && e.target.Address().Scheme == "https" {
		add(diagnosis.Warning, "with a client certificate", "check that each client can be given one")
	}
	if e.wide.usedCookies && e.Revision != session.CurrentRevision { // which has no session to keep on a node
		add(diagnosis.Note, "with its cookies returned", "if they keep a session on one node, route by Mcp-Session-Id")
	}
}

// explainFailedStart adds to a timeout which clients would have given up by then.
func (e *examination) explainFailedStart(err error) error {
	if failure.Explain(err).Kind != failure.Timeout {
		return err
	}
	var gone []string
	for _, c := range e.observed() {
		if wait := c.Agent.StartWait; wait > 0 && wait < e.wide.took {
			gone = append(gone, c.Name+" after "+render.Duration(wait))
		}
	}
	if len(gone) == 0 {
		return err
	}
	return failure.Explain(err).WithHint("clients give up sooner: " + render.List(gone))
}

// judgeUnusedVariables finds the withheld variables that the server lists its tools
// without, but may need for a call.
func (e *examination) judgeUnusedVariables(c *consumers.Consumer) {
	isReported := func(f finding) bool { return f.Rule == ruleVariable && slices.Contains(f.Clients, c.ID) }
	if slices.ContainsFunc(e.findings, isReported) {
		return
	}
	withheld := e.settingOf(c.Agent).withheld
	named := mentioned(withheld, e.words())
	ownWords := without(splitWords(strings.ToUpper(e.Name+" "+e.wide.info.Name), ""), []string{"MCP", "SERVER", "API"})
	for _, name := range withheld {
		prefix, rest, _ := strings.Cut(name, "_")
		var why string
		switch {
		case prefix == "" || rest == "": // such as CI or DEBUG, which are words too
			continue
		case slices.Contains(named, name):
			why = "the server or its command line names it"
		case slices.Contains(ownWords, prefix) && secret.IsName(name):
			why = "it looks like the server's credential"
		default:
			continue
		}
		e.add(finding{
			Rule: ruleVariable, Severity: diagnosis.Warning, Clients: []string{c.ID}, Evidence: observedIn(c),
			Message: "the client does not pass on " + name + ", which a call may need: " + why,
			Fix:     passOn([]string{name}),
		})
	}
}
