package format

import (
	"fmt"
	"strings"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/render"
)

// Markdown returns the four answers in writing, and then the findings.
func Markdown(r audit.Result) string {
	var page strings.Builder
	fmt.Fprintf(&page, "## mcpcall audit\n\n%s\n", Summary(r))
	if f, exists := r.First(); exists {
		fix := render.Markdown(withServer(f, f.Fix))
		fmt.Fprintf(&page, "\n**Fix this first:** %s (%s, %s)\n", fix, f.Rule, render.Markdown(place(f)))
	}
	if len(r.Rows) > 0 {
		writeAnswers(&page, r.Rows)
	}
	if len(r.Findings) > 0 {
		page.WriteString("\n### Findings\n\n")
	}
	for _, f := range r.Findings {
		writeFinding(&page, f)
	}
	if groups := groupGaps(r); len(groups) > 0 {
		page.WriteString("\n### Not checked\n\n")
		for _, group := range groups {
			fmt.Fprintf(&page, "- %s: %s\n", render.Markdown(group.subject()), render.Markdown(group.reason))
		}
	}
	return page.String()
}

func writeFinding(page *strings.Builder, f audit.Finding) {
	fmt.Fprintf(page, "- **%s** %s, %s\n", f.Severity, f.Rule, render.Markdown(place(f)))
	fmt.Fprintf(page, "  - %s. %s\n", render.Markdown(withServer(f, f.Message)), f.Why)
	fmt.Fprintf(page, "  - Fix: %s\n", render.Markdown(f.Fix))
	if f.Replacement != "" {
		fmt.Fprintf(page, "  - To paste: %s\n", code(f.Replacement))
	}
}

func writeAnswers(page *strings.Builder, rows []audit.Row) {
	page.WriteString("\n| Server | File | Transport | Exposure | Pins | Review |\n|---|---|---|---|---|---|\n")
	definitions := map[string]int{}
	for _, row := range rows {
		definitions[row.Name]++
		fmt.Fprintf(page, "| %s | %s |", render.Markdown(row.Name), render.Markdown(row.File))
		for _, answer := range row.Answers {
			if answer.Status == audit.Found {
				answer.Label = "**" + answer.Label + "**"
			}
			fmt.Fprintf(page, " %s |", answer.Label)
		}
		page.WriteString("\n")
	}
	for i, question := range audit.Questions() {
		fmt.Fprintf(page, "\n### %d. %s\n\n", i+1, question.Text())
		for _, row := range rows {
			name := row.Name
			if definitions[name] > 1 {
				name += " in " + row.File
			}
			fmt.Fprintf(page, "- %s: %s.\n", render.Markdown(name), render.Markdown(row.Answers[question].Text))
		}
	}
}

// code returns a code span, which unlike escaped text can be copied exactly.
func code(text string) string {
	text = render.Line(text)
	fence := strings.Repeat("`", strings.Count(text, "`")+1)
	return fence + " " + text + " " + fence
}
