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
	if text = render.Line(text); strings.ContainsAny(text, `&<>"'`) {
		for _, pair := range [...][2]string{{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {`"`, "&#34;"}, {"'", "&#39;"}} {
			text = strings.ReplaceAll(text, pair[0], pair[1])
		}
	}
	return markup(text)
}

type page struct {
	out    strings.Builder
	report *stats.Report
	// What the charts show: the tools, or the other requests of a log without any.
	table, before stats.Table
	subject, call string // "tool" and "call", or "method" and "request"
	several       bool   // servers
}

func (p *page) add(format markup, values ...any) {
	p.out.WriteString(string(html(format, values...)))
}

// Page returns the dashboard of a report.
func Page(report *stats.Report) string {
	p := &page{report: report, subject: "tool", call: "call"}
	charted := func(r *stats.Report) stats.Table { return r.Tools }
	if len(report.Tools.Rows) == 0 {
		p.subject, p.call, charted = "method", "request", func(r *stats.Report) stats.Table { return r.Requests }
	}
	if p.table = charted(report); report.Before != nil {
		p.before = charted(report.Before)
	}
	p.several = len(p.table.Servers()) > 1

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
	const mostNamed = 3
	p.add(`<header><p class="brand">mcpcall stats</p><h1>%s</h1>`, p.report.Headline())
	servers := p.table.Servers()
	if len(servers) > mostNamed {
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
	total, before := p.table.Total, p.before.Total
	tile := func(title string, class markup, value, note string) {
		p.add(`<div><dt>%s</dt><dd class="%s">%s</dd><dd class="note">%s</dd></div>`+"\n", title, class, value, note)
	}
	rateNote, timeNote := stats.Number(total.Failures)+" of "+stats.Counted(total.Calls, p.call), "p95 "+total.Timed(total.P95)
	if p.report.Before != nil {
		rateNote, timeNote = before.Percent()+" before", before.Timed(before.P50)+" before"
	}
	p.add(`<dl class="tiles">`)
	tile("Failure rate", "figure", total.Percent(), rateNote)
	tile("Median time", "figure", total.Timed(total.P50), timeNote)
	if row, found := p.table.MostCalled(); found {
		tile("Called most", "tool", short(row.Name), stats.Counted(row.Calls, p.call)+p.on(row.Server))
	}
	if row, found := p.table.MostFailed(); found {
		tile("Fails most", "tool", short(row.Name), stats.Number(row.Failures)+" of "+stats.Counted(row.Calls, p.call)+p.on(row.Server))
	} else {
		tile("Fails most", "figure", stats.None, "nothing failed")
	}
	p.add("</dl>\n")
}

// short is for names outside the tables, which have them whole.
func short(name string) string { return render.Truncate(render.Line(stats.Named(name)), 56) }

// on names a server, where there is a choice.
func (p *page) on(server string) string {
	if !p.several {
		return ""
	}
	return " · " + short(server)
}

func (p *page) section(class markup, title, note string) {
	p.add(`<section class="%s"><h2>%s</h2><p class="note">%s</p>`+"\n", class, title, note)
}

func (p *page) footer() {
	p.add(`<footer><p>Cancelled and unanswered calls count as failures, and are left out of the times. Percentiles are exact, by nearest rank.</p>`)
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
