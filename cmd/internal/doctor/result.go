package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/sorting"
)

// result is what the reports show. Its secrets are masked, but nothing is escaped.
type result struct {
	servers  []*server
	findings []finding // worst first
	ignored  int       // alike ones count once
	failOn   diagnosis.Severity
}

// verdict is how a server fares in one client.
type verdict struct {
	consumer *consumers.Consumer
	effect   diagnosis.Effect
	lost     int // tools
	offered  int
}

func (v verdict) String() string {
	switch v.effect {
	case diagnosis.Fails:
		return "fails"
	case diagnosis.LosesTool:
		return "loses " + render.Count(v.lost, "tool")
	case diagnosis.Changes:
		return "works with changes"
	}
	return "works"
}

func newResult(servers []*server, options Options, secrets *secret.Masker) *result {
	var all []finding
	for _, s := range servers {
		all = append(all, s.findings...)
	}
	all = merge(slices.Concat(all, overServers(servers), overBudget(servers, options.MaxTokens)))
	for _, s := range servers {
		s.judge(all) // before --ignore, which does not make a client keep a tool
	}
	r := &result{servers: servers, failOn: options.FailOn}
	var ignored []finding
	for _, f := range all {
		isIgnored := options.Ignores.Has(f.Rule, f.Server)
		for _, text := range []*string{&f.Server, &f.Tool, &f.Path, &f.Message, &f.Fix} {
			*text = secrets.Redact(*text)
		}
		f.Fix = asPhrase(f.Fix)
		if isIgnored {
			ignored = append(ignored, f)
		} else {
			r.findings = append(r.findings, f)
		}
	}
	r.ignored = len(groupsOf(ignored))
	sorting.By(r.findings, func(a, b finding) int {
		return cmp.Or(cmp.Compare(rank(a.Severity), rank(b.Severity)), cmp.Compare(b.Effect, a.Effect))
	})
	for _, s := range servers {
		s.Name = secrets.Redact(s.Name)
		for i := range s.login {
			s.login[i].Detail = secrets.Redact(s.login[i].Detail)
		}
		for i := range s.costs {
			s.costs[i].Tool = secrets.Redact(s.costs[i].Tool)
		}
	}
	return r
}

// asPhrase spells a fix that is a sentence like those that are not.
func asPhrase(fix string) string {
	first, rest, _ := strings.Cut(strings.TrimSuffix(fix, "."), " ")
	if len(first) > 1 && first[1:] == strings.ToLower(first[1:]) { // no acronym or variable
		first = strings.ToLower(first)
	}
	return strings.TrimSpace(first + " " + rest)
}

// offersTo returns what a consumer is offered by all the servers that it has.
func offersTo(c *consumers.Consumer, servers []*server) []diagnosis.Offer {
	var offers []diagnosis.Offer
	for _, s := range servers {
		if offer, has := s.offers[c.ID]; has {
			offers = append(offers, offer)
		}
	}
	return offers
}

func overServers(servers []*server) []finding {
	var found []finding
	for _, c := range consumers.All() {
		if offers := offersTo(c, servers); len(offers) > 0 {
			found = append(found, diagnosis.OverServers(c, offers)...)
		}
	}
	return found
}

// overBudget holds against the budget what each client gets from all its servers.
func overBudget(servers []*server, budget int) []finding {
	if budget == 0 {
		return nil
	}
	var found []finding
	for _, c := range consumers.All() {
		offers := offersTo(c, servers)
		tokens := 0
		for _, offer := range offers {
			tokens += total(diagnosis.Costs(offer))
		}
		if tokens <= budget {
			continue
		}
		f := finding{
			Rule: ruleBudget, Severity: diagnosis.Error, Clients: []string{c.ID}, Evidence: "heuristic: an estimate",
			Fix: "shorten the costliest tools, or switch off those that are not used",
		}
		subject := "the tools of " + render.Count(len(offers), "server")
		if len(offers) == 1 {
			f.Server = offers[0].Server
			subject = "the tools"
		}
		f.Message = fmt.Sprintf("%s cost about %d tokens, and the budget is %d", subject, tokens, budget)
		found = append(found, f)
	}
	return found
}

func total(costs []diagnosis.Cost) int {
	tokens := 0
	for _, cost := range costs {
		tokens += cost.Tokens
	}
	return tokens
}

// merge makes one finding of those that differ only in their clients and evidence.
func merge(findings []finding) []finding {
	var merged []finding
	positions := map[string]int{}
	for _, f := range findings {
		key := fmt.Sprintf("%q %d %d %t", []string{f.Rule, string(f.Severity), f.Server, f.Tool, f.Path, f.Message, f.Fix},
			f.Effect, f.Lost, len(f.Clients) == 0)
		at, isKnown := positions[key]
		if !isKnown {
			positions[key] = len(merged)
			merged = append(merged, f)
			continue
		}
		merged[at].Clients = slices.Concat(merged[at].Clients, without(f.Clients, merged[at].Clients))
		merged[at].Evidence = joinEvidence(merged[at].Evidence, f.Evidence)
	}
	return merged
}

// joinEvidence cites only the first of several revisions of the specification.
func joinEvidence(known, more string) string {
	if strings.HasPrefix(known, specification) && strings.HasPrefix(more, specification) {
		return known
	}
	parts := strings.Split(known, "; ")
	return strings.Join(append(parts, without(strings.Split(more, "; "), parts)...), "; ")
}

// judge gives each of the server's clients its verdict. Only a finding that names a
// client counts for it: one that is about all says what may happen, not what does.
func (s *server) judge(findings []finding) {
	if s.Status != report.OK {
		return
	}
	for _, c := range s.consumers {
		v := verdict{consumer: c}
		for _, page := range s.offers[c.ID].Pages {
			v.offered += int(gjson.Get(page, "tools.#").Int())
		}
		lost := map[string]int{}
		for _, f := range findings {
			if f.Server != s.Name && f.Server != "" || !slices.Contains(f.Clients, c.ID) {
				continue
			}
			v.effect = max(v.effect, f.Effect)
			if f.Effect == diagnosis.LosesTool {
				lost[f.Tool] = max(lost[f.Tool], f.Lost, 1)
			}
		}
		for _, count := range lost {
			v.lost += count
		}
		s.verdicts = append(s.verdicts, v)
	}
}

func (r *result) fails(severity diagnosis.Severity) bool { return rank(severity) <= rank(r.failOn) }

func (r *result) names() []string {
	var all []string
	for _, s := range r.servers {
		all = append(all, s.Name)
	}
	return all
}

// findingsOf returns a server's findings, or for "" those that are about several.
func (r *result) findingsOf(server string) []finding {
	return slices.DeleteFunc(slices.Clone(r.findings), func(f finding) bool { return f.Server != server })
}

// summary counts the findings as they are shown: alike ones once.
func (r *result) summary() string {
	counts := map[diagnosis.Severity]int{}
	for _, g := range groupsOf(r.findings) {
		counts[g.Severity]++
	}
	var parts []string
	for _, severity := range []diagnosis.Severity{diagnosis.Error, diagnosis.Warning, diagnosis.Note} {
		parts = append(parts, render.Count(counts[severity], string(severity)))
	}
	if r.ignored > 0 {
		parts = append(parts, fmt.Sprintf("%d ignored", r.ignored))
	}
	statuses := map[report.Status]int{}
	for _, s := range r.servers {
		statuses[s.Status]++
	}
	for _, status := range []report.Status{report.Failed, report.Skipped} {
		if statuses[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", statuses[status], status))
		}
	}
	return render.Count(len(r.servers), "server") + ": " + strings.Join(parts, ", ")
}
