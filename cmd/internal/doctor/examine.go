package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/steps"
	"mcpcall/cmd/internal/survey"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// server is what was learnt of one.
type server struct {
	report.Server
	consumers []*consumers.Consumer
	// offers has what each consumer is offered, by its id, unless it cannot open the server.
	offers   map[string]diagnosis.Offer
	costs    []diagnosis.Cost
	findings []finding
	verdicts []verdict
	login    []loginStep
}

// examination is the work on one server.
//
// It starts the server twice at once: in the widest setting that its clients have, and
// in the narrowest. If both list the same tools, so does every setting between them.
// Otherwise further starts find the cause. Those run alone, since the cause may be
// that the server cannot run twice.
type examination struct {
	*server
	survey    *survey.Survey
	selection lookup.Selection
	givenName string
	steps     []steps.Step

	hasChosenClients bool // by --as

	target connect.Target
	wide   *start
	offer  diagnosis.Offer // of wide
	// judged has the starts whose messages are judged. Those that only look for a cause are not.
	judged     []*start
	alone      map[string]*start // by their setting's key
	narrow     *start            // it may be read once narrowRuns is done
	narrowRuns sync.WaitGroup
	isUnstable bool // it lists other names each time
	isChoosy   bool // it refuses the widest opening, so wide has one agent's
}

func (e *examination) run(ctx context.Context, entry config.Entry) *server {
	e.Status = report.OK
	if entry.Disabled || ctx.Err() != nil {
		e.Status = report.Skipped
		return e.server
	}
	ctx, cancel := context.WithTimeout(ctx, e.survey.Options.Timeout)
	defer cancel()
	began := time.Now()
	var err error
	e.target, err = e.survey.Resolver.Resolve(entry)
	if err == nil {
		err = e.examine(ctx)
	}
	if ctx.Err() != nil && err == nil { // what was cut short must not be blamed on the server
		err = &session.TimeoutError{Awaited: "the examination"}
	}
	if err != nil {
		e.findings = nil
		e.offers = nil
		e.Fail(err, e.survey.Connector.Secrets)
	}
	if ctx.Err() == nil && e.usesLogin(err) {
		e.examineLogin(ctx)
	}
	e.Took = time.Since(began)
	return e.server
}

func (e *examination) examine(ctx context.Context) error {
	wide, narrow := e.extremes()
	hasTwo := narrow.key() != wide.key()
	// A step must not meet a second copy of its server, nor a login a second login.
	overlaps := hasTwo && len(e.steps) == 0 && !e.target.IsRemote()
	if overlaps {
		e.openBoth(ctx, wide, narrow)
	} else {
		e.wide = e.open(ctx, wide)
	}
	if isRefusedOpening(e.wide.err) || e.wide.err != nil && overlaps && e.narrow.err == nil {
		wide = e.openAsAnyAgent(ctx, wide)
	}
	if e.wide.err != nil {
		return e.explainFailedStart(e.wide.err)
	}
	e.Name = e.target.NameForAgent(e.givenName, e.wide.info)
	e.Revision = e.wide.info.Revision
	e.judged = []*start{e.wide}
	e.converse(ctx, wide, overlaps)
	e.narrowRuns.Wait()

	e.alone = map[string]*start{}
	if !overlaps || e.narrow.err != nil { // if the two were in each other's way, the wide one won
		e.alone[wide.key()] = e.wide
		e.narrow = e.visitAlone(ctx, narrow)
	}
	starts := e.startsOfAgents(ctx, wide, narrow)
	e.Tools = len(e.wide.tools.Items)
	e.judgeConfig()
	e.judgeStarting(starts)
	e.judgeRelativePaths(ctx, wide)
	e.judgeConnections()
	e.judgeOffers(starts)
	return nil
}

// openBoth opens the wide start, and has the narrow one come and go meanwhile. Of a
// server that cannot run twice, one copy dies or hangs. If that is the wide one, it is
// made again.
func (e *examination) openBoth(ctx context.Context, wide, narrow setting) {
	opening, giveUp := context.WithCancel(ctx)
	limitOther := func(s *start) {
		if s.err == nil {
			time.AfterFunc(e.patience(s), giveUp)
		}
	}
	e.narrowRuns.Go(func() {
		e.narrow = e.open(opening, narrow)
		limitOther(e.narrow)
		e.narrow.close()
	})
	e.wide = e.open(opening, wide)
	limitOther(e.wide)
	if e.wide.err == nil {
		return
	}
	e.narrowRuns.Wait()
	// The narrow one may have taken a lock before it died. A timeout is too slow to see twice.
	if e.narrow.err == nil || failure.Explain(e.wide.err).Kind == failure.Exited {
		e.wide = e.open(ctx, wide)
	}
}

func isRefusedOpening(err error) bool {
	_, isHandshake := errors.AsType[*session.HandshakeError](err)
	_, isRevision := errors.AsType[*session.RevisionError](err)
	return isHandshake || isRevision
}

// openAsAnyAgent replaces a wide start that failed with the first agent's that works,
// and returns its setting.
func (e *examination) openAsAnyAgent(ctx context.Context, wide setting) setting {
	for _, c := range e.observed() {
		how := setting{agent: c.Agent}
		if how.key() == wide.key() {
			continue
		}
		if own := e.open(ctx, how); own.err == nil {
			e.wide = own
			e.isChoosy = true
			return how
		}
	}
	return wide
}

// visitAlone makes a start that no other overlaps, once for each setting.
func (e *examination) visitAlone(ctx context.Context, how setting) *start {
	if e.alone[how.key()] == nil {
		e.alone[how.key()] = e.visit(ctx, how)
	}
	return e.alone[how.key()]
}

// observed returns the consumers that are observed agents.
func (e *examination) observed() []*consumers.Consumer {
	return slices.DeleteFunc(slices.Clone(e.consumers), func(c *consumers.Consumer) bool { return c.Agent == nil })
}

// settingOf returns exactly how an agent starts the server.
func (e *examination) settingOf(agent *agents.Agent) setting {
	target := e.target
	target.As = agent
	if e.survey.Connector.Options.CleanEnv { // nothing is left to withhold
		return setting{agent: agent}
	}
	return setting{agent: agent, withheld: target.Withheld()}
}

// extremes returns the setting with all that any of the agents gives a server, and the
// one with only what each of them does.
func (e *examination) extremes() (wide, narrow setting) {
	narrow.elsewhere = e.triesAnotherFolder()
	observed := e.observed()
	if len(observed) == 0 {
		return wide, narrow
	}
	most, least := *observed[0].Agent, *observed[len(observed)-1].Agent
	most.Discovers = true
	for _, c := range observed {
		most.Revision = max(most.Revision, c.Agent.Revision)
		most.Capabilities = union(most.Capabilities, c.Agent.Capabilities)
		least.Revision = min(least.Revision, c.Agent.Revision)
		least.Capabilities = intersection(least.Capabilities, c.Agent.Capabilities)
		least.Discovers = least.Discovers && c.Agent.Discovers
		narrow.withheld = append(narrow.withheld, e.settingOf(c.Agent).withheld...)
	}
	slices.Sort(narrow.withheld)
	narrow.withheld = slices.Compact(narrow.withheld)
	wide.agent, narrow.agent = &most, &least
	return wide, narrow
}

// union merges two JSON objects, at every depth. Of other values it keeps the first.
func union(a, b string) string {
	merged := jsonrpc.ParseObject(a)
	if merged == nil {
		return cmp.Or(a, b)
	}
	for _, member := range jsonrpc.ParseObject(b) {
		merged.Set(member.Name, union(merged.Get(member.Name), member.Value))
	}
	return merged.String()
}

// intersection keeps of a JSON object the members that b has too, at every depth.
func intersection(a, b string) string {
	members := jsonrpc.ParseObject(a)
	if members == nil {
		return a
	}
	var common jsonrpc.Object
	for _, member := range members {
		if other := jsonrpc.ParseObject(b).Get(member.Name); other != "" {
			common.Set(member.Name, intersection(member.Value, other))
		}
	}
	return common.String()
}

// startsOfAgents returns, by its id, the start that stands for each observed agent.
func (e *examination) startsOfAgents(ctx context.Context, wide, narrow setting) map[string]*start {
	starts := map[string]*start{}
	for _, c := range e.observed() {
		starts[c.ID] = e.wide
	}
	if e.narrow.err != nil {
		if again := e.visit(ctx, wide); again.err != nil { // so no setting is to blame
			e.addNoSecondStart(again.err)
			return starts
		}
	}
	isAlike := e.narrow.err == nil && slices.Equal(definitions(e.narrow.tools), definitions(e.wide.tools))
	if isAlike && !e.isChoosy && !e.isNarrowSlow() {
		e.judged = append(e.judged, e.narrow)
		return starts
	}
	// The wide start may have held back tools because of the narrow one.
	if undisturbed := e.visitAlone(ctx, wide); undisturbed.err == nil {
		e.wide.tools = undisturbed.tools
		e.offer.Pages = undisturbed.tools.Pages
	}
	for _, c := range e.observed() {
		starts[c.ID] = e.visitAlone(ctx, e.settingOf(c.Agent))
		e.judged = append(e.judged, starts[c.ID])
	}
	for _, c := range e.observed() {
		e.explain(ctx, c, starts[c.ID])
	}
	if narrow.elsewhere && e.isWorse(e.narrow, e.wide) {
		e.tryAnotherFolder(ctx, wide)
	}
	return starts
}

// isNarrowSlow reports whether the narrow start took so much longer that some client may give up on its own.
func (e *examination) isNarrowSlow() bool {
	givesUp := func(c *consumers.Consumer) bool {
		return e.wide.took <= c.Agent.StartWait && c.Agent.StartWait < e.narrow.took
	}
	return slices.ContainsFunc(e.observed(), givesUp)
}

// isWorse is fallsShortOf, for a server whose list may differ for no reason.
func (e *examination) isWorse(s, other *start) bool {
	return s.fallsShortOf(other) && (s.err != nil || !e.isUnstable)
}

// judgeOffers applies the rules that need only the server's words.
func (e *examination) judgeOffers(starts map[string]*start) {
	e.judgeSchemas()
	e.costs = diagnosis.Costs(e.offer)
	e.add(diagnosis.Reading(e.offer)...)
	e.offers = map[string]diagnosis.Offer{}
	for _, c := range e.consumers {
		own := cmp.Or(starts[c.ID], e.wide)
		if own.err != nil {
			continue
		}
		offer := e.offer
		offer.Pages = own.tools.Pages
		offer.Instructions = own.info.Instructions
		e.add(diagnosis.ForConsumer(c, offer)...)
		if c.Agent != nil {
			offer.Pages = c.Agent.Enabled(offer.Pages)
		}
		e.offers[c.ID] = offer
		if own != e.wide { // it may have tools of its own
			e.add(diagnosis.Reading(offer)...)
		}
	}
}

func (e *examination) add(findings ...finding) {
	for _, f := range findings {
		f.Server = e.Name
		e.findings = append(e.findings, f)
	}
}
