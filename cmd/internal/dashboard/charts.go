package dashboard

import (
	"cmp"
	"slices"
	"strconv"

	"mcpcall/cmd/internal/sorting"
	"mcpcall/cmd/internal/stats"
)

// Charts have no viewBox. Across they are laid out in percent, and down in
// pixels, so they stretch to any screen while their text keeps its size.

const maxCharted = 10

// cutNote says that a list was cut, if it was.
func cutNote(shown, all int, which string) string {
	if shown == all {
		return ""
	}
	return " The " + strconv.Itoa(shown) + " " + which + " of " + stats.Number(all) + "."
}

// track writes one row of a chart: its name, its figures, and marks on a grid.
func (p *page) track(s scale, name, beside string, figures, marks markup) {
	p.add(`<div class="track"><span><span class="tool">%s</span><span class="note">%s</span></span>`, name, beside)
	p.add(`<span class="figures">%s</span><svg height="16" aria-hidden="true">`, figures)
	for _, tick := range s.ticks {
		p.add(`<line class="grid" x1="%.1f%%" x2="%.1f%%" y2="16"/>`, s.at(tick), s.at(tick))
	}
	p.add("%s</svg></div>\n", marks)
}

// axis ends a chart and its section.
func (p *page) axis(s scale, title string) {
	p.add(`<svg height="20" aria-hidden="true">`)
	for i, tick := range s.ticks {
		anchor := "middle"
		if i == 0 {
			anchor = "start"
		} else if i == len(s.ticks)-1 {
			anchor = "end"
		}
		p.add(`<text x="%.1f%%" y="15" text-anchor="%s">%s</text>`, s.at(tick), anchor, s.label(tick))
	}
	p.add(`</svg><p class="axis">%s</p></section>`+"\n", title)
}

func bar(class markup, y, height int, percent float64) markup {
	if percent == 0 {
		return ""
	}
	const rect = `<rect class="%s" y="%d" height="%d" width="%.2f%%" rx="2"/>`
	return html(rect, class, y, height, max(percent, 0.5))
}

// topRows returns the rows that rank highest, and how many have a rank at all.
func (p *page) topRows(rank func(stats.Row) (float64, bool)) (rows []stats.Row, all int) {
	rows = slices.DeleteFunc(slices.Clone(p.table.Rows), func(row stats.Row) bool {
		_, ranked := rank(row)
		return !ranked
	})
	sorting.By(rows, func(a, b stats.Row) int {
		rankA, _ := rank(a)
		rankB, _ := rank(b)
		return cmp.Compare(rankB, rankA)
	})
	return rows[:min(len(rows), maxCharted)], len(rows)
}

func (p *page) latency() {
	title := "Latency by " + p.subject
	rows, all := p.topRows(func(row stats.Row) (float64, bool) {
		return float64(row.P95), row.Answered > 0
	})
	if all == 0 {
		p.empty(title, "No "+p.call+" was answered.")
		return
	}
	fastest := rows[0].P50
	slowest := rows[0].Max
	for _, row := range rows {
		fastest = min(fastest, row.P50)
		slowest = max(slowest, row.Max)
	}
	s := timeScale(fastest, slowest)
	p.section("half", title, "95% of the answers came within p95."+cutNote(len(rows), all, "slowest"))
	p.add(`<p class="legend">%s</p>`, legend("dot", "p50")+legend("ok", "up to p95")+legend("whisker", "max"))
	for _, row := range rows {
		figures := html("p50 %s · p95 <b>%s</b>", stats.Time(row.P50), stats.Time(row.P95))
		p.track(s, short(row.Name), p.on(row.Server), figures, latencyMarks(s, row))
	}
	p.axis(s, "time to answer (log scale)")
}

// latencyMarks draws a dot at p50, a box from there to p95, and a whisker to the maximum.
func latencyMarks(s scale, row stats.Row) markup {
	p50 := s.at(float64(row.P50))
	p95 := s.at(float64(row.P95))
	slowest := s.at(float64(row.Max))
	return html(`<line class="tick" x1="%.2f%%" x2="%.2f%%" y1="8" y2="8"/>`, p95, slowest) +
		html(`<line class="whisker" x1="%.2f%%" x2="%.2f%%" y1="3" y2="13"/>`, slowest, slowest) +
		html(`<rect class="ok" x="%.2f%%" width="%.2f%%" y="3" height="10" rx="2"/>`, p50, p95-p50) +
		dot(p50)
}

func dot(percent float64) markup {
	return html(`<circle class="dot" cx="%.2f%%" cy="8" r="5.5"/>`, percent)
}

// legend returns one entry of a chart's legend.
func legend(class markup, meaning string) markup {
	return html(`<span><i class="%s"></i>%s</span>`, class, meaning)
}

// empty writes a section that has nothing to chart.
func (p *page) empty(title, why string) {
	p.add(`<section class="half"><h2>%s</h2><p class="empty">%s</p></section>`+"\n", title, why)
}

func (p *page) codes() {
	const title = "Failures by code"
	all := p.table.Total.Codes
	if len(all) == 0 {
		p.empty(title, "Nothing failed.")
		return
	}
	codes := all[:min(len(all), maxCharted)]
	s := linearScale(float64(codes[0].N), 1, func(n float64) string { return stats.Number(int(n)) })
	p.section("half", title, "And where each is most frequent."+cutNote(len(codes), len(all), "commonest"))
	for _, code := range codes {
		count := html("<b>%s</b>", stats.Number(code.N))
		mark := bar("bad", 3, 10, s.at(float64(code.N)))
		p.track(s, short(code.Name), " in "+p.sourceOf(code.Name), count, mark)
	}
	p.axis(s, "failures")
}

// sourceOf names the row that has a code most often.
func (p *page) sourceOf(code string) string {
	hasCode := func(count stats.Count) bool { return count.Name == code }
	var name string
	var highest, sources int
	for _, row := range p.table.Rows {
		i := slices.IndexFunc(row.Codes, hasCode)
		if i < 0 {
			continue
		}
		sources++
		if row.Codes[i].N > highest {
			highest = row.Codes[i].N
			name = short(row.Name)
		}
	}
	if sources > 1 {
		return name + " and " + stats.Number(sources-1) + " more"
	}
	return name
}
