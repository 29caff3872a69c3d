package format

import (
	"strings"

	"mcpcall/cmd/internal/audit"
	"mcpcall/cmd/internal/render"
)

const indent = "    "

// Text prints the table, the findings, what was not checked, and the first fix.
func Text(out *render.Streams, r audit.Result) {
	printTable(out, r.Rows)
	for _, f := range r.Findings {
		severity := paint(out.Style, f.Severity)(string(f.Severity))
		out.Println(severity, " ", out.Style.Bold(f.Rule), " ", out.Style.Dim(render.Line(place(f))))
		out.Paragraph(indent, render.Line(withServer(f, f.Message)), 0)
		printLabelled(out, out.Style.Dim("why: "), f.Why)
		printLabelled(out, out.Style.Cyan("fix: "), f.Fix)
		out.Println()
	}
	if groups := groupGaps(r); len(groups) > 0 {
		out.Println(out.Style.Bold("Not checked"))
		for _, group := range groups {
			out.Paragraph("  ", render.Line(group.subject()), 0)
			out.Paragraph(indent, render.Line(group.reason), 0)
		}
		out.Println()
	}
	out.Paragraph("", Summary(r), 0)
	if f, exists := r.First(); exists {
		out.Println("\n", out.Style.Bold("Fix this first:"), " ", f.Rule, " ", out.Style.Dim(render.Line(place(f))))
		out.Paragraph(indent, render.Line(withServer(f, f.Fix)), 0)
	}
}

// printLabelled wraps text under itself, after a label of five columns.
func printLabelled(out *render.Streams, label, text string) {
	const margin = indent + "     "
	lines := []string{render.Line(text)}
	if out.Terminal {
		lines = render.Wrap(lines[0], out.Columns-len(margin), 0)
	}
	out.Println(indent, label, strings.Join(lines, "\n"+margin))
}

func paint(style render.Palette, severity audit.Severity) func(string) string {
	switch severity {
	case audit.Error:
		return style.Red
	case audit.Warning:
		return style.Yellow
	}
	return style.Cyan
}

func printTable(out *render.Streams, rows []audit.Row) {
	const cellColumns, maxNameColumns = 14, 22 // which together fit 80 columns
	if len(rows) == 0 {
		return
	}
	width := len("server")
	for _, row := range rows {
		width = max(width, min(maxNameColumns, render.Width(render.Line(row.Name))))
	}
	heading := "  " + render.Pad("server", width+2)
	for _, question := range audit.Questions() {
		heading += render.Pad(question.Name(), cellColumns)
	}
	out.Println(out.Style.Dim(strings.TrimRight(heading, " ")))
	for i, row := range rows {
		if row.File != "" && (i == 0 || row.File != rows[i-1].File) {
			out.Print(out.Style.Bold(render.Line(row.File)))
			if row.Client != "" {
				out.Print(out.Style.Dim(" (" + row.Client + ")"))
			}
			out.Println()
		}
		name := render.Line(row.Name)
		if out.Terminal {
			name = render.Truncate(name, width)
		}
		out.Print("  " + render.Pad(name, width))
		padding := "  "
		for _, answer := range row.Answers {
			out.Print(padding + paintAnswer(out.Style, answer))
			padding = strings.Repeat(" ", max(1, cellColumns-len(answer.Label)))
		}
		out.Println()
	}
	out.Println()
}

func paintAnswer(style render.Palette, answer audit.Answer) string {
	switch answer.Status {
	case audit.Found:
		return paint(style, answer.Severity)(answer.Label)
	case audit.OK:
		return style.Green(answer.Label)
	case audit.NotChecked:
		return answer.Label
	}
	return style.Dim(answer.Label)
}
