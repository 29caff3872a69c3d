package dashboard

import (
	"strings"

	"mcpcall/cmd/internal/stats"
)

func (p *page) runs() {
	const maxShown = 10
	runs := p.report.Runs[:min(maxShown, len(p.report.Runs))]
	if len(runs) == 0 {
		return
	}
	note := "A sign of an agent that retries blindly." + cutNote(len(runs), p.report.RunCount, "longest")
	p.section("wide", "Runs of the same failing call", note)
	p.add(`<ol class="runs">`)
	for _, run := range runs {
		p.add(`<li><b>%s ×</b><div>`, stats.Number(run.Calls))
		p.add(`<span class="tool">%s</span><span class="note">%s</span>`, short(run.Tool), p.on(run.Server))
		p.add(` <span class="failed">%s</span>`, short(run.Code))
		if run.Args != "" {
			p.add(`<code>%s</code>`, run.Args)
		}
		p.add(`</div><span class="note">%s</span></li>`+"\n", stats.Moment(run.From))
	}
	p.add("</ol></section>\n")
}

// rows writes a table in full. On a phone its cells label themselves.
func (p *page) rows(title, subject string, table stats.Table) {
	if len(table.Rows) == 0 {
		return
	}
	note := "Size is the mean size of a result."
	if p.report.Before != nil {
		note += " Under each figure is what it was before."
	}
	p.section("wide", title, note)
	headings := stats.Headings()
	manyServers := len(table.Servers()) > 1
	p.add(`<table><thead><tr><th scope="col">%s</th>`, subject)
	for _, heading := range headings {
		p.add(`<th scope="col">%s</th>`, heading)
	}
	p.add("</tr></thead>\n<tbody>\n")
	for i, row := range table.Rows {
		if manyServers && (i == 0 || row.Server != table.Rows[i-1].Server) {
			p.add(`<tr class="server"><th colspan="%d">%s</th></tr>`+"\n", 1+len(headings), stats.Named(row.Server))
		}
		p.row(row, subject == "tool")
	}
	p.add("</tbody></table></section>\n")
}

func (p *page) row(row stats.Row, ofTool bool) {
	p.add(`<tr><th scope="row"><span class="tool">%s</span>`, stats.Named(row.Name))
	text := details(row.Figures)
	if row.Failures > 0 {
		p.add(`<small class="failed">%s</small>`, text)
	} else if text != "" {
		p.add(`<small>%s</small>`, text)
	}
	if text := details(row.Before); text != "" {
		p.add(`<small>before: %s</small>`, text)
	}
	p.add("</th>")
	headings := stats.Headings()
	before := row.Before.Cells(ofTool)
	for column, cell := range row.Cells(ofTool) {
		p.add(`<td data-label="%s">%s`, headings[column], cell)
		if p.report.Before != nil {
			p.add("<small>%s</small>", before[column])
		}
		p.add("</td>")
	}
	p.add("</tr>\n")
}

// details keeps each count on one line with its code.
func details(figures stats.Figures) string {
	return strings.ReplaceAll(figures.Details(), " × ", "\u00a0×\u00a0")
}
