package doctor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/report/sarif"
	"mcpcall/cmd/internal/secret"
)

// allServers stands where a server's name would, for what is about several.
const allServers = "all servers"

type (
	resultJSON struct {
		Servers  []serverJSON  `json:"servers"`
		Findings []findingJSON `json:"findings"`
	}
	serverJSON struct {
		Name      string          `json:"name"`
		Status    report.Status   `json:"status"`
		File      string          `json:"file,omitempty"`
		Revision  string          `json:"revision,omitempty"`
		ToolCount int             `json:"toolCount"`
		Tokens    int             `json:"tokens"`
		Clients   []verdictJSON   `json:"clients"`
		Tools     []costJSON      `json:"tools"`
		Login     []loginStep     `json:"login,omitempty"`
		Error     json.RawMessage `json:"error,omitempty"`
	}
	verdictJSON struct {
		Client  string `json:"client"`
		Version string `json:"version,omitempty"`
		Verdict string `json:"verdict"`
		Offered int    `json:"offered"`
		Lost    int    `json:"lost"`
	}
	costJSON struct {
		Name   string `json:"name"`
		Tokens int    `json:"tokens"`
	}
	findingJSON struct {
		Rule     string             `json:"rule"`
		Severity diagnosis.Severity `json:"severity"`
		Server   string             `json:"server"`
		Tool     string             `json:"tool"`
		Path     string             `json:"path"`
		Clients  []string           `json:"clients"`
		Evidence string             `json:"evidence"`
		Message  string             `json:"message"`
		Fix      string             `json:"fix"`
	}
)

func (r *result) json(secrets *secret.Masker) string {
	whole := resultJSON{Findings: []findingJSON{}}
	for _, s := range r.servers {
		whole.Servers = append(whole.Servers, s.json(secrets))
	}
	for _, f := range r.findings {
		whole.Findings = append(whole.Findings, findingJSON{
			Rule: f.Rule, Severity: f.Severity, Server: f.Server, Tool: f.Tool, Path: f.Path,
			Clients: append([]string{}, f.Clients...), Evidence: f.Evidence, Message: f.Message, Fix: f.Fix,
		})
	}
	return render.SafeJSON(jsontext.Marshal(whole))
}

func (s *server) json(secrets *secret.Masker) serverJSON {
	object := serverJSON{
		Name: s.Name, Status: s.Status, File: s.File, Revision: s.Revision,
		ToolCount: s.Tools, Tokens: total(s.costs), Clients: []verdictJSON{}, Tools: []costJSON{}, Login: s.login,
	}
	for _, v := range s.verdicts {
		row := verdictJSON{Client: v.consumer.ID, Verdict: v.String(), Offered: v.offered, Lost: v.lost}
		if v.consumer.Agent != nil {
			row.Version = v.consumer.Agent.Version
		}
		object.Clients = append(object.Clients, row)
	}
	for _, cost := range s.costs {
		object.Tools = append(object.Tools, costJSON{Name: cost.Tool, Tokens: cost.Tokens})
	}
	if s.Failure != nil {
		object.Error = json.RawMessage(s.Failure.JSON(secrets))
	}
	return object
}

// junit has a case for each server, which the findings at --fail-on fail.
func (r *result) junit() string {
	var cases []report.Case
	add := func(c report.Case, findings []finding) {
		for _, f := range findings {
			line := string(f.Severity) + " " + f.Rule + ": " + sentence(f)
			if r.fails(f.Severity) {
				c.Failures = append(c.Failures, line)
			} else {
				c.Notes = append(c.Notes, line)
			}
		}
		c.Kind = report.Failed
		cases = append(cases, c)
	}
	for _, s := range r.servers {
		c := report.Case{Name: s.Name, Took: s.Took, IsSkipped: s.Status == report.Skipped, Failures: s.Problems}
		add(c, r.findingsOf(s.Name))
	}
	if shared := r.findingsOf(""); len(shared) > 0 {
		add(report.Case{Name: allServers}, shared)
	}
	return report.Suite("mcpcall doctor", cases)
}

// sarif puts each finding at its server's entry. A server that failed is a notification.
func (r *result) sarif(version string) string {
	log := sarif.Log{Version: version, IsWhole: true}
	for _, rule := range rules() {
		log.Rules = append(log.Rules, sarif.Rule{ID: rule.ID, Level: string(rule.Severity), Text: rule.Summary})
	}
	places := map[string]sarif.Place{"": {File: r.servers[0].File}}
	for _, s := range r.servers {
		places[s.Name] = sarif.Place{File: s.File, Line: s.Line, Server: s.Name}
		if s.Failure != nil {
			log.IsWhole = false
			log.Notifications = append(log.Notifications, sarif.Entry{
				Level: string(diagnosis.Error), Text: s.Name + ": not examined: " + s.Problems[0], Place: places[s.Name],
			})
		}
	}
	for _, f := range r.findings {
		log.Results = append(log.Results, sarif.Entry{
			Rule: f.Rule, Level: string(f.Severity), Place: places[f.Server],
			Text: cmp.Or(f.Server, allServers) + ": " + sentence(f),
		})
	}
	return log.String()
}

func (r *result) markdown() string {
	var head strings.Builder
	var sections []string
	fmt.Fprintf(&head, "## mcpcall doctor\n\n%s\n\n| Server | Client | Verdict |\n|---|---|---|\n", r.summary())
	for _, s := range r.servers {
		name := render.Markdown(s.Name)
		if s.Status != report.OK {
			fmt.Fprintf(&head, "| %s | | %s |\n", name, s.Status)
		}
		for _, v := range s.verdicts {
			fmt.Fprintf(&head, "| %s | %s | %s |\n", name, v.label(), v)
		}
		body := s.ProblemsInMarkdown() + markdownLogin(s.login) + markdownFindings(r.findingsOf(s.Name))
		if len(s.costs) > 0 {
			body += fmt.Sprintf("\nAbout %d tokens: %s\n", total(s.costs), render.Markdown(describeCosts(s.costs, maxCosts)))
		}
		if body != "" {
			sections = append(sections, "\n### "+name+"\n"+body)
		}
	}
	if shared := markdownFindings(r.findingsOf("")); shared != "" {
		sections = append(sections, "\n### Over "+allServers+"\n"+shared)
	}
	return report.Page(head.String(), sections)
}

func markdownFindings(findings []finding) string {
	var text strings.Builder
	for _, g := range groupsOf(findings) {
		fmt.Fprintf(&text, "\n- **%s** %s", g.Severity, g.Rule)
		if len(g.Clients) > 0 {
			text.WriteString(", in " + affected(g.finding))
		}
		problems, fixes := g.lines(false)
		for _, problem := range problems {
			text.WriteString("\n  - " + render.Markdown(problem))
		}
		for _, fix := range fixes {
			text.WriteString("\n  - Fix: " + render.Markdown(fix))
		}
		text.WriteString("\n  - Evidence: " + render.Markdown(g.Evidence) + "\n")
	}
	return text.String()
}
