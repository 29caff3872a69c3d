package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/report"
	"mcpcall/cmd/internal/sorting"
)

// maxCosts is for how many tools a report for people gives the cost.
const maxCosts = 30

// print writes the report for a terminal.
func (r *result) print(out *render.Streams) {
	for i, s := range r.servers {
		if i > 0 && len(r.servers) < 4 {
			out.Println()
		}
		out.Println(out.Style.Bold(render.Line(s.Name)), "  ", s.headline())
		for _, line := range s.Problems {
			out.Println("    ", line)
		}
		if len(r.servers) == 1 {
			printClients(out, s)
		} else {
			printVerdicts(out, s)
		}
		printLogin(out, s.login)
	}
	for _, g := range groupsOf(r.findings) {
		printGroup(out, g, len(r.servers) > 1)
	}
	if costs := r.costs(); costs != "" {
		out.Println("\n", out.Style.Bold("Estimated tokens, largest first"))
		out.Paragraph("    ", render.Line(costs), 0)
	}
	out.Println("\n", r.summary())
}

// printLoginOnly is for the one server of a command line that wants a login. That failure goes to stderr.
func (r *result) printLoginOnly(out *render.Streams) {
	s := r.servers[0]
	out.Println(out.Style.Bold(render.Line(s.Name)), "  wants a login, so its tools were not examined")
	printLogin(out, s.login)
	for _, g := range groupsOf(r.findings) {
		printGroup(out, g, false)
	}
	out.Println()
}

func (s *server) headline() string {
	if s.Status != report.OK {
		return string(s.Status)
	}
	tools := render.Count(s.Tools, "tool")
	return fmt.Sprintf("%s, about %d tokens, protocol %s", tools, total(s.costs), render.Line(s.Revision))
}

// label names the client, with the version that was observed.
func (v verdict) label() string {
	if v.consumer.Agent == nil {
		return v.consumer.Name
	}
	return v.consumer.Name + " " + v.consumer.Agent.Version
}

func (v verdict) paint(style render.Palette, text string) string {
	switch v.effect {
	case diagnosis.NoEffect:
		return style.Green(text)
	case diagnosis.Changes:
		return style.Yellow(text)
	}
	return style.Red(text)
}

// printClients gives each client a row.
func printClients(out *render.Streams, s *server) {
	width := 0
	for _, v := range s.verdicts {
		width = max(width, render.Width(v.label()))
	}
	for _, v := range s.verdicts {
		remark := ""
		if v.offered != s.Tools && v.effect != diagnosis.Fails {
			remark = out.Style.Dim(fmt.Sprintf("  (is offered %d)", v.offered))
		}
		out.Println("    ", render.Pad(v.label(), width+2), v.paint(out.Style, v.String()), remark)
	}
}

// printVerdicts is shorter, for many servers: it gives each verdict a row, worst first.
func printVerdicts(out *render.Streams, s *server) {
	const width = len("works with changes  ")
	verdicts := slices.Clone(s.verdicts)
	sorting.By(verdicts, func(a, b verdict) int {
		return cmp.Or(cmp.Compare(b.effect, a.effect), cmp.Compare(b.lost, a.lost))
	})
	var clients []string
	for i, v := range verdicts {
		clients = append(clients, v.consumer.Name)
		if i+1 == len(verdicts) || verdicts[i+1].String() != v.String() {
			out.Println("    ", v.paint(out.Style, render.Pad(v.String(), width)), render.List(clients))
			clients = nil
		}
	}
}

func printGroup(out *render.Streams, g group, namesServers bool) {
	paint := map[diagnosis.Severity]func(string) string{
		diagnosis.Error: out.Style.Red, diagnosis.Warning: out.Style.Yellow, diagnosis.Note: out.Style.Cyan,
	}
	heading := paint[g.Severity](string(g.Severity)) + " " + out.Style.Bold(g.Rule)
	if len(g.Clients) > 0 {
		heading += ", in " + affected(g.finding)
	}
	out.Println("\n", heading)
	problems, fixes := g.lines(namesServers)
	for _, problem := range problems {
		printItem(out, "  - ", problem)
	}
	for _, fix := range fixes {
		printItem(out, "    ", "fix: "+fix)
	}
	for _, line := range wrap(out, render.Line(g.Evidence)) {
		out.Println("    ", out.Style.Dim(line))
	}
}

// printItem writes text after a mark of four columns, with its further lines below its first.
func printItem(out *render.Streams, mark, text string) {
	for _, line := range wrap(out, render.Line(text)) {
		out.Println(mark, line)
		mark = "    "
	}
}

// wrap leaves a line whole in a pipe.
func wrap(out *render.Streams, escaped string) []string {
	const indent, minColumns = 4, 20
	if out.Columns == 0 {
		return []string{escaped}
	}
	return render.Wrap(escaped, max(out.Columns-indent, minColumns), 0)
}

// costs lists the costliest tools of all servers. It is not escaped.
func (r *result) costs() string {
	var all []diagnosis.Cost
	limit := maxCosts
	for _, s := range r.servers {
		for _, cost := range s.costs {
			if len(r.servers) > 1 {
				cost.Tool = cost.Tool + " (" + s.Name + ")"
				limit = maxCosts / 3
			}
			all = append(all, cost)
		}
	}
	sorting.By(all, func(a, b diagnosis.Cost) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return describeCosts(all, limit)
}

func describeCosts(costs []diagnosis.Cost, limit int) string {
	var parts []string
	for _, cost := range costs[:min(len(costs), limit)] {
		name := render.Truncate(cmp.Or(cost.Tool, "(no name)"), maxPlaceColumns/2)
		parts = append(parts, fmt.Sprintf("%s %d", name, cost.Tokens))
	}
	if len(costs) > limit {
		parts = append(parts, fmt.Sprintf("and %d for %s", total(costs[limit:]), render.Count(len(costs)-limit, "other")))
	}
	return strings.Join(parts, ", ")
}
