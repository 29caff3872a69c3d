// Package dashboard draws a report as one HTML file, with no script and nothing
// to fetch.
package dashboard

import (
	_ "embed" // for the style sheet
	"fmt"
	"strings"

	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/stats"
)

//go:embed style.css
var styleSheet string

// markup is HTML that this package wrote. Every plain string is text.
type markup string

// html is Sprintf that escapes each string among its values.
func html(format markup, values ...any) markup {
	for i, value := range values {
		if text, isText := value.(string); isText {
			values[i] = escape(text)
		}
	}
	return markup(fmt.Sprintf(string(format), values...))
}

func escape(text string) markup {
	text = render.Line(text)
	if !strings.ContainsAny(text, `&<>"'`) {
		return markup(text)
	}
	text = strings.ReplaceAll(text, "&", "&amp;") // first, since the others add it
	text = strings.ReplaceAll(text, "<", "&lt;")
	text = strings.ReplaceAll(text, ">", "&gt;")
	text = strings.ReplaceAll(text, `"`, "&#34;")
	text = strings.ReplaceAll(text, "'", "&#39;")
	return markup(text)
}

type page struct {
	out    strings.Builder
	report *stats.Report
	// What the charts show: the tools, or the other requests of a log without any.
	table, before stats.Table
	subject, call string // "tool" and "call", or "method" and "request"
	manyServers   bool
}

func (p *page) add(format markup, values ...any) {
	p.out.WriteString(string(html(format, values...)))
}

// Page returns the dashboard of a report.
func Page(report *stats.Report) string {
	p := &page{report: report, subject: "tool", call: "call"}
	charted := func(r *stats.Report) stats.Table { return r.Tools }
	if len(report.Tools.Rows) == 0 {
		p.subject = "method"
		p.call = "request"
		charted = func(r *stats.Report) stats.Table { return r.Requests }
	}
	p.table = charted(report)
	if report.Before != nil {
		p.before = charted(report.Before)
	}
	p.manyServers = len(p.table.Servers()) > 1

	p.add(`<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
</head>
<body>
`, report.Headline(), markup(styleSheet))
	p.header()
	p.add("<main>\n")
	if p.table.Total.Calls > 0 {
		p.tiles()
		p.comparison()
		p.timeline()
		p.latency()
		p.codes()
	}
	p.runs()
	p.rows("Every tool", "tool", report.Tools)
	p.rows("Other requests", "method", report.Requests)
	p.add("</main>\n")
	p.footer()
	p.add("</body>\n</html>\n")
	return p.out.String()
}

func (p *page) header() {
	const maxNamed = 3
	p.add(`<header><p class="brand">mcpcall stats</p><h1>%s</h1>`, p.report.Headline())
	servers := p.table.Servers()
	if len(servers) > maxNamed {
		servers = []string{stats.Counted(len(servers), "server")}
	}
	for i, server := range servers {
		servers[i] = short(server)
	}
	const line = "<p><span>%s</span> <span>%s</span></p>"
	p.add(line, strings.Join(servers, ", "), p.report.Span())
	if before := p.report.Before; before != nil {
		p.add(line, "Before: "+before.Headline(), before.Span())
	}
	p.add("</header>\n")
}

func (p *page) tiles() {
	total := p.table.Total
	before := p.before.Total
	tile := func(title string, class markup, value, note string) {
		const format = `<div><dt>%s</dt><dd class="%s">%s</dd><dd class="note">%s</dd></div>` + "\n"
		p.add(format, title, class, value, note)
	}
	rateNote := p.failuresOf(total)
	timeNote := "p95 " + total.Timed(total.P95)
	if p.report.Before != nil {
		rateNote = before.Percent() + " before"
		timeNote = before.Timed(before.P50) + " before"
	}
	p.add(`<dl class="tiles">`)
	tile("Failure rate", "figure", total.Percent(), rateNote)
	tile("Median time", "figure", total.Timed(total.P50), timeNote)
	if row, found := p.table.MostCalled(); found {
		tile("Called most", "tool", short(row.Name), stats.Counted(row.Calls, p.call)+p.on(row.Server))
	}
	if row, found := p.table.MostFailed(); found {
		tile("Fails most", "tool", short(row.Name), p.failuresOf(row.Figures)+p.on(row.Server))
	} else {
		tile("Fails most", "figure", stats.None, "nothing failed")
	}
	p.add("</dl>\n")
}

// failuresOf returns "2 of 5 calls".
func (p *page) failuresOf(figures stats.Figures) string {
	return stats.Number(figures.Failures) + " of " + stats.Counted(figures.Calls, p.call)
}

// short truncates a name. Only the tables show names in full.
func short(name string) string { return render.Truncate(render.Line(stats.Named(name)), 56) }

// on returns a suffix that names a server, or "" if there is only one.
func (p *page) on(server string) string {
	if !p.manyServers {
		return ""
	}
	return " · " + short(server)
}

func (p *page) section(class markup, title, note string) {
	p.add(`<section class="%s"><h2>%s</h2><p class="note">%s</p>`+"\n", class, title, note)
}

func (p *page) footer() {
	p.add("<footer><p>Cancelled and unanswered calls count as failures, and are left out of the times. ")
	p.add("Percentiles are exact, by nearest rank.</p>")
	if skipped := stats.Skipped(p.report.Unreadable, p.report.Newer); skipped != "" {
		p.add("<p>Skipped %s.</p>", skipped)
	}
	if before := p.report.Before; before != nil && before.Unreadable+before.Newer > 0 {
		p.add("<p>Before: skipped %s.</p>", stats.Skipped(before.Unreadable, before.Newer))
	}
	if p.report.Folded {
		p.add("<p>Note: %s.</p>", stats.FoldedNote)
	}
	p.add("</footer>\n")
}
