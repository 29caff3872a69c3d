package stats

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/render"
)

// textPrinter prints a report for a terminal or a pipe.
type textPrinter struct{ out *render.Streams }

// Print prints the tables first, so that a long one does not push the
// findings off the screen.
func (r *Report) Print(out *render.Streams) {
	p := textPrinter{out}
	compared := r.Before != nil
	p.printTables(p.tableLines(r.Tools, true, compared), p.tableLines(r.Requests, false, compared))
	p.printRuns(r)
	p.printHeadline("", r)
	if compared {
		p.printHeadline("Before: ", r.Before)
	}
	several := len(r.Tools.Servers()) > 1
	if row, found := r.Tools.MostCalled(); found {
		label := toolLabel(row.Server, row.Name, several)
		out.Paragraph("", "Called most: "+label+" ("+Counted(row.Calls, "call")+")", 0)
	}
	if row, found := r.Tools.MostFailed(); found {
		label := toolLabel(row.Server, row.Name, several)
		out.Paragraph("", "Fails most:  "+label+" ("+Number(row.Failures)+" of "+Counted(row.Calls, "call")+")", 0)
	}
}

func (p textPrinter) printHeadline(prefix string, report *Report) {
	p.out.Println(p.out.Style.Bold(prefix + report.Headline()))
	if span := report.Span(); span != "" {
		p.out.Println(p.out.Style.Dim("  " + span))
	}
}

func toolLabel(server, tool string, withServer bool) string {
	if withServer {
		return render.Line(Named(tool) + " of " + Named(server))
	}
	return render.Line(Named(tool))
}

func (p textPrinter) printRuns(report *Report) {
	const maxShown = 10
	if report.RunCount == 0 {
		return
	}
	p.out.Println(p.out.Style.Bold("Runs of the same failing call"))
	several := len(report.Tools.Servers()) > 1
	for _, run := range report.Runs[:min(maxShown, len(report.Runs))] {
		label := toolLabel(run.Server, run.Tool, several)
		p.out.Paragraph("  ", Number(run.Calls)+" × "+label+": "+render.Line(run.Code), 0)
		p.out.Paragraph("      ", strings.TrimSpace(Moment(run.From)+"  "+render.Line(run.Args)), 2)
	}
	if more := report.RunCount - maxShown; more > 0 {
		p.out.Println("  and ", Counted(more, "more run"))
	}
	p.out.Println()
}

// tableLine is a line of a table, and the details below it. Its text is escaped.
type tableLine struct {
	label   string
	cells   []string
	details []string            // not yet escaped
	style   func(string) string // nil for none
	failing bool
}

// tableLines gives each server a heading, and ends it with an empty line.
func (p textPrinter) tableLines(table Table, ofTools, compared bool) []tableLine {
	var lines []tableLine
	add := func(label string, figures Figures, style func(string) string) {
		lines = append(lines, tableLine{
			label:   label,
			cells:   figures.Cells(ofTools),
			details: figures.details(),
			style:   style,
			failing: figures.Failures > 0,
		})
	}
	for i, row := range table.Rows {
		if i == 0 || row.Server != table.Rows[i-1].Server {
			label := render.Line(Named(row.Server))
			if !ofTools {
				label += ": other requests"
			}
			lines = append(lines, tableLine{label: label, cells: Headings(), style: p.out.Style.Bold})
		}
		label := render.Line(Named(row.Name))
		if compared {
			lines = append(lines, tableLine{label: label})
			add("  before", row.Before, p.out.Style.Dim)
			add("  after", row.Figures, nil)
		} else {
			add(label, row.Figures, nil)
		}
		if i == len(table.Rows)-1 || row.Server != table.Rows[i+1].Server {
			lines = append(lines, tableLine{})
		}
	}
	return lines
}

// printTables gives all tables the same columns. A name that does not fit
// is not cut, but gets a line of its own.
func (p textPrinter) printTables(tables ...[]tableLine) {
	const gap, maxLabelColumns = 2, 48
	lines := slices.Concat(tables...)
	widths := make([]int, len(Headings()))
	for _, line := range lines {
		for i, cell := range line.cells {
			widths[i] = max(widths[i], gap+len(cell))
		}
	}
	room := maxLabelColumns
	if p.out.Terminal {
		room = p.out.Columns
		for _, width := range widths {
			room -= width
		}
	}
	labelWidth := 0
	for _, line := range lines {
		if width := render.Width(line.label); width <= room {
			labelWidth = max(labelWidth, width)
		}
	}
	for _, line := range lines {
		p.printLine(line, labelWidth, widths)
	}
}

func (p textPrinter) printLine(line tableLine, labelWidth int, widths []int) {
	const failedColumn = 1
	style := line.style
	if style == nil {
		style = func(text string) string { return text }
	}
	if line.cells == nil || render.Width(line.label) > labelWidth {
		p.out.Println(style(line.label))
		if line.cells == nil {
			return
		}
		line.label = ""
	}
	text := render.Pad(line.label, labelWidth)
	for i, cell := range line.cells {
		text += strings.Repeat(" ", widths[i]-len(cell))
		if i == failedColumn && line.failing && line.style == nil {
			cell = p.out.Style.Red(cell)
		}
		text += cell
	}
	p.out.Println(style(text))
	if line.details != nil {
		p.printDetails(line.details)
	}
}

// printDetails wraps between one code and the next count. Sentences each get a line.
func (p textPrinter) printDetails(details []string) {
	const indent, wordsOfACode = "    ", 4 // as in: 2 × (no code)
	isSentence := func(item string) bool { return len(strings.Fields(item)) > wordsOfACode }
	hasSentences := slices.ContainsFunc(details, isSentence)
	line := ""
	for i, item := range details {
		item = render.Line(item)
		if !hasSentences && i+1 < len(details) {
			item += ", "
		}
		isFull := p.out.Terminal && render.Width(indent+line+item) > p.out.Columns
		if line != "" && (hasSentences || isFull) {
			p.out.Paragraph(indent, line, 0)
			line = ""
		}
		line += item
	}
	p.out.Paragraph(indent, line, 0)
}
