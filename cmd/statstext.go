package cmd

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/stats"
)

// printStats prints the tables first, so that a long one does not push the
// findings off the screen.
func (a *app) printStats(report *stats.Report) {
	compared := report.Before != nil
	a.printStatsLines(a.statsLines(report.Tools, true, compared), a.statsLines(report.Requests, false, compared))
	a.printRuns(report)
	a.printHeadline("", report)
	if compared {
		a.printHeadline("Before: ", report.Before)
	}
	several := len(report.Tools.Servers()) > 1
	if row, found := report.Tools.MostCalled(); found {
		a.Paragraph("", "Called most: "+toolLabel(row.Server, row.Name, several)+" ("+stats.Counted(row.Calls, "call")+")", 0)
	}
	if row, found := report.Tools.MostFailed(); found {
		a.Paragraph("", "Fails most:  "+toolLabel(row.Server, row.Name, several)+" ("+stats.Number(row.Failures)+" of "+stats.Counted(row.Calls, "call")+")", 0)
	}
}

func (a *app) printHeadline(prefix string, report *stats.Report) {
	a.Println(a.Style.Bold(prefix + report.Headline()))
	if span := report.Span(); span != "" {
		a.Println(a.Style.Dim("  " + span))
	}
}

func toolLabel(server, tool string, withServer bool) string {
	if withServer {
		return render.Line(stats.Named(tool) + " of " + stats.Named(server))
	}
	return render.Line(stats.Named(tool))
}

func (a *app) printRuns(report *stats.Report) {
	const shown = 10
	if report.RunCount == 0 {
		return
	}
	a.Println(a.Style.Bold("Runs of the same failing call"))
	several := len(report.Tools.Servers()) > 1
	for _, run := range report.Runs[:min(shown, len(report.Runs))] {
		a.Paragraph("  ", stats.Number(run.Calls)+" × "+toolLabel(run.Server, run.Tool, several)+": "+render.Line(run.Code), 0)
		a.Paragraph("      ", strings.TrimSpace(stats.Moment(run.From)+"  "+render.Line(run.Args)), 2)
	}
	if more := report.RunCount - shown; more > 0 {
		a.Println("  and ", stats.Counted(more, "more run"))
	}
	a.Println()
}

// statsLine is a line of a table, and the details below it. Its text is escaped.
type statsLine struct {
	label   string
	cells   []string
	details string
	style   func(string) string // nil for none
	failing bool
}

// statsLines gives each server a heading, and ends it with an empty line.
func (a *app) statsLines(table stats.Table, ofTools, compared bool) []statsLine {
	var lines []statsLine
	add := func(label string, figures stats.Figures, style func(string) string) {
		lines = append(lines, statsLine{label, figures.Cells(ofTools), render.Line(figures.Details()), style, figures.Failures > 0})
	}
	for i, row := range table.Rows {
		if i == 0 || row.Server != table.Rows[i-1].Server {
			label := render.Line(stats.Named(row.Server))
			if !ofTools {
				label += ": other requests"
			}
			lines = append(lines, statsLine{label: label, cells: stats.Headings(), style: a.Style.Bold})
		}
		if label := render.Line(stats.Named(row.Name)); compared {
			lines = append(lines, statsLine{label: label})
			add("  before", row.Before, a.Style.Dim)
			add("  after", row.Figures, nil)
		} else {
			add(label, row.Figures, nil)
		}
		if i == len(table.Rows)-1 || row.Server != table.Rows[i+1].Server {
			lines = append(lines, statsLine{})
		}
	}
	return lines
}

// printStatsLines gives all tables the same columns. A name that does not fit
// is not cut, but gets a line of its own.
func (a *app) printStatsLines(tables ...[]statsLine) {
	const gap, widestLabel = 2, 48
	lines := slices.Concat(tables...)
	widths := make([]int, len(stats.Headings()))
	for _, line := range lines {
		for i, cell := range line.cells {
			widths[i] = max(widths[i], gap+len(cell))
		}
	}
	room := widestLabel
	if a.Terminal {
		room = a.Columns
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
		a.printStatsLine(line, labelWidth, widths)
	}
}

func (a *app) printStatsLine(line statsLine, labelWidth int, widths []int) {
	const failedColumn = 1
	style := line.style
	if style == nil {
		style = func(text string) string { return text }
	}
	if line.cells == nil || render.Width(line.label) > labelWidth {
		if a.Println(style(line.label)); line.cells == nil {
			return
		}
		line.label = ""
	}
	text := render.Pad(line.label, labelWidth)
	for i, cell := range line.cells {
		text += strings.Repeat(" ", widths[i]-len(cell))
		if i == failedColumn && line.failing && line.style == nil {
			cell = a.Style.Red(cell)
		}
		text += cell
	}
	a.Println(style(text))
	if line.details != "" {
		a.printDetails(line.details)
	}
}

// printDetails wraps between one code and the next count.
func (a *app) printDetails(details string) {
	const indent = "    "
	line := ""
	for item := range strings.SplitAfterSeq(details, ", ") {
		if a.Terminal && line != "" && render.Width(indent+line+item) > a.Columns {
			a.Paragraph(indent, line, 0)
			line = ""
		}
		line += item
	}
	a.Paragraph(indent, line, 0)
}
