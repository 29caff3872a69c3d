package diagnosis

import (
	"cmp"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/consumers"
)

// ForConsumer returns what c would change or lose of a server's tools, if it had no other server.
func ForConsumer(c *consumers.Consumer, offer Offer) []Finding {
	if c.Agent != nil {
		return observedFindings(c, offer)
	}
	var findings []Finding
	var kept []*node
	for _, tool := range offer.tools() {
		found, isKept := judgeTool(c, offer.Server, tool)
		findings = append(findings, found...)
		if isKept {
			kept = append(kept, tool)
		}
	}
	findings = append(findings, renamings(c, offer, kept)...)
	return append(findings, judgeRequest(c, []serverTools{{offer.Server, kept}})...)
}

// judgeTool applies c's limits to one tool, until one of them drops it.
func judgeTool(c *consumers.Consumer, server string, tool *node) (findings []Finding, isKept bool) {
	for _, limit := range c.Limits {
		breaches := toolBreaches(limit, server, tool)
		found := limitFindings(c, limit, server, nameOf(tool), tool, breaches)
		if len(found) > 0 && limit.Outcome == consumers.DropsTool {
			return found, false
		}
		findings = append(findings, found...)
	}
	return findings, true
}

func observedFindings(c *consumers.Consumer, offer Offer) []Finding {
	view := c.Agent.View(offer.Server, offer.Pages)
	if view.Refusal != nil {
		return []Finding{observed(c, offer.Server, view.Refusal.Source, view.Refusal.Change, Fails)}
	}
	var findings []Finding
	namesakes := map[string]int{}
	for _, drop := range view.Dropped {
		namesakes[drop.Source]++
	}
	for _, drop := range view.Dropped {
		effect := LosesTool
		if !drop.IsLoss { // the server asks for it
			effect = NoEffect
		}
		f := observed(c, offer.Server, drop.Source, drop.Change, effect)
		f.Lost = namesakes[drop.Source]
		findings = append(findings, f)
	}
	for _, tool := range view.Tools {
		for _, change := range tool.Changes {
			findings = append(findings, observed(c, offer.Server, tool.Source, change, Changes))
		}
	}
	return findings
}

func observed(c *consumers.Consumer, server, tool string, change agents.Change, effect Effect) Finding {
	severity := Note
	switch {
	case effect >= LosesTool:
		severity = Error
	// Most servers have bounds and defaults, and rightly so: their calls work without them.
	case change.IsLoss && change.Rule != ruleKeywordRemoved:
		severity = Warning
	}
	return Finding{
		Rule:     change.Rule,
		Severity: severity,
		Server:   server,
		Tool:     tool,
		Path:     change.Path,
		Clients:  []string{c.ID},
		Effect:   effect,
		Evidence: "observed in " + c.Name + " " + c.Agent.Version,
		Message:  change.Message,
		Fix:      change.Fix,
	}
}

// breach is one way in which a limit is broken.
type breach struct {
	rule string
	at   *node  // where, if that is in the JSON
	path string // where else
	// The outcome is added to cause to make the message.
	cause, fix string
}

func limitFindings(
	c *consumers.Consumer, limit consumers.Limit, server, tool string, root *node, breaches []breach,
) []Finding {
	severity, effect, consequence := consequenceOf(limit.Outcome)
	if severity == Error && !limit.Source.IsDocumented {
		severity = Warning
	}
	var findings []Finding
	for _, broken := range breaches[:min(len(breaches), MaxPlaces)] {
		findings = append(findings, Finding{
			Rule:     broken.rule,
			Severity: severity,
			Server:   server,
			Tool:     tool,
			Path:     root.PointerTo(cmp.Or(broken.at, root)) + broken.path,
			Clients:  []string{c.ID},
			Effect:   effect,
			Evidence: limit.Source.Evidence(),
			Message:  broken.cause + ", " + consequence,
			Fix:      broken.fix,
		})
	}
	return findings
}

func consequenceOf(outcome consumers.Outcome) (Severity, Effect, string) {
	switch outcome {
	case consumers.NeedsJSONSchema:
		return Note, NoEffect, `so the schema must be sent as "parametersJsonSchema", and not as "parameters"`
	case consumers.SavesToFile:
		return Warning, Changes, "so it is saved to a file, and the model gets the path"
	case consumers.ShortensName:
		return Warning, Changes, "so it is cut and given a hash; older versions leave the tool out"
	case consumers.Removes:
		return Warning, Changes, "so the model does not get that part"
	case consumers.MayHide:
		return Warning, Changes, "so some or all of it may not reach the model"
	case consumers.NeedsGrouping:
		return Warning, Changes, "so a request fails unless the tools are grouped or some are switched off"
	case consumers.DropsTool:
		return Error, LosesTool, "so the tool is left out"
	case consumers.DropsRest:
		return Error, LosesTool, "so the rest cannot be used"
	}
	return Error, Fails, "so the whole request to the model is refused"
}
