package doctor

import (
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/render"
)

// What a group shows at most. JSON and SARIF have every finding.
const (
	maxMessages       = 3
	maxPlaces         = 3
	maxMessageColumns = 400
	maxPlaceColumns   = 120
)

// group is the findings of one rule that are as severe, and affect the same clients.
type group struct {
	finding // the first, with the evidence of all
	members []finding
}

// groupsOf keeps the order of the findings.
func groupsOf(findings []finding) []group {
	var groups []group
	positions := map[string]int{}
	for _, f := range findings {
		key := fmt.Sprint(f.Rule, f.Severity, f.Clients)
		at, isKnown := positions[key]
		if !isKnown {
			at = len(groups)
			positions[key] = at
			groups = append(groups, group{finding: f})
		}
		groups[at].Evidence = joinEvidence(groups[at].Evidence, f.Evidence)
		groups[at].members = append(groups[at].members, f)
	}
	return joinRefusals(groups)
}

// joinRefusals makes one group of the clients that refuse a list for the same places,
// since their messages differ only in wording.
func joinRefusals(groups []group) []group {
	var joined []group
	isSamePlace := func(a, b finding) bool { return a.Path != "" && place(a) == place(b) }
	for _, g := range groups {
		at := slices.IndexFunc(joined, func(earlier group) bool {
			areRefusals := g.Rule == diagnosis.RuleListRefused && earlier.Rule == g.Rule
			return areRefusals && slices.EqualFunc(earlier.members, g.members, isSamePlace)
		})
		if at < 0 {
			joined = append(joined, g)
			continue
		}
		joined[at].Clients = slices.Concat(joined[at].Clients, g.Clients)
		joined[at].Evidence = joinEvidence(joined[at].Evidence, g.Evidence)
	}
	return joined
}

// lines says what is wrong and where, and then how to fix it. Nothing is escaped.
func (g group) lines(namesServers bool) (problems, fixes []string) {
	var messages []string
	places := map[string][]finding{}
	for _, f := range g.members {
		if places[f.Message] == nil {
			messages = append(messages, f.Message)
		}
		places[f.Message] = append(places[f.Message], f)
	}
	left := len(g.members)
	for _, message := range messages[:min(len(messages), maxMessages)] {
		line := render.Truncate(message, maxMessageColumns)
		if where := describePlaces(places[message], namesServers); where != "" {
			line = where + ": " + line
		}
		problems = append(problems, line)
		left -= len(places[message])
		if fix := places[message][0].Fix; fix != "" && !slices.Contains(fixes, fix) {
			fixes = append(fixes, fix)
		}
	}
	if left > 0 {
		problems = append(problems, fmt.Sprintf("and %d more like these; --json has all", left))
	}
	return problems, fixes
}

// describePlaces names where the findings are: a few with their paths, or of many the first.
func describePlaces(findings []finding, namesServers bool) string {
	var places []string
	for _, f := range findings[:min(len(findings), maxPlaces)] {
		if !namesServers {
			f.Server = ""
		}
		if text := place(f); text != "" && !slices.Contains(places, text) {
			places = append(places, render.Truncate(text, maxPlaceColumns))
		}
	}
	if len(findings) > maxPlaces && len(places) > 0 {
		return fmt.Sprintf("%s, and %d more", places[0], len(findings)-1)
	}
	return render.List(places)
}

func place(f finding) string {
	within := strings.TrimSpace(f.Tool + " " + f.Path)
	if within == "" || f.Server == "" {
		return within + f.Server
	}
	return within + " (" + f.Server + ")"
}

// affected names a finding's clients, as people know them.
func affected(f finding) string {
	var all []string
	for _, c := range consumers.All() {
		if slices.Contains(f.Clients, c.ID) {
			all = append(all, c.Name)
		}
	}
	return render.List(all)
}

// sentence is a whole finding on one line, without its server.
func sentence(f finding) string {
	f.Server = ""
	text := strings.Join(without([]string{place(f), f.Message}, []string{""}), ": ") + "."
	if len(f.Clients) > 0 {
		text += " Affects " + affected(f) + "."
	}
	return text + " Fix: " + f.Fix + ". Evidence: " + f.Evidence + "."
}
