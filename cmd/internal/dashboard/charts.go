package dashboard

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"mcpcall/cmd/internal/stats"
)

// Charts have no viewBox. Across they are laid out in percent, and down in
// pixels, so they stretch to any screen while their text keeps its size.

const mostCharted = 10

// topOf says that a list was cut, if it was.
func topOf(shown, all int, which string) string {
	if shown == all {
		return ""
	}
	return " The " + strconv.Itoa(shown) + " " + which + " of " + stats.Number(all) + "."
}

// roundScale covers most with up to four steps of 1, 2 or 5 times a power of ten.
func roundScale(most, leastStep float64) (step, top float64) {
	for power := leastStep; ; power *= 10 {
		for _, factor := range [...]float64{1, 2, 5} {
			if step = factor * power; most <= 4*step {
				return step, step * max(math.Ceil(most/step), 1)
			}
		}
	}
}

// scale places values along a row, in percent.
type scale struct {
	ticks []float64
	at    func(float64) float64
	label func(float64) string
}

func linearScale(most, leastStep float64, label func(float64) string) scale {
	step, top := roundScale(most, leastStep)
	s := scale{at: func(value float64) float64 { return 100 * value / top }, label: label}
	for i := 0.0; i <= math.Round(top/step); i++ {
		s.ticks = append(s.ticks, i*step)
	}
	return s
}

// timeScale is logarithmic, since one tool may take a thousand times as long as
// the next. Its values are nanoseconds.
func timeScale(least, most time.Duration) scale {
	const floor, mostSteps = 10 * time.Microsecond, 5
	low := math.Floor(math.Log10(float64(max(least, floor))) + 1e-9)
	decades := max(math.Ceil(math.Log10(float64(max(most, floor)))-low-1e-9), 1)
	step := math.Ceil(decades / mostSteps)
	decades = step * math.Ceil(decades/step)
	s := scale{
		at: func(value float64) float64 { return 100 * max(math.Log10(max(value, 1))-low, 0) / decades },
		label: func(value float64) string {
			if value < 1e9 {
				return plain(value/1e6) + " ms"
			}
			return plain(value/1e9) + " s"
		},
	}
	for power := low; power <= low+decades; power += step {
		s.ticks = append(s.ticks, math.Pow10(int(power)))
	}
	return s
}

func plain(value float64) string { return strconv.FormatFloat(value, 'f', -1, 32) }

// track writes one row of a chart: its name, its figures, and marks on a grid.
func (p *page) track(s scale, name, beside string, figures, marks markup) {
	p.add(`<div class="track"><span><span class="tool">%s</span><span class="note">%s</span></span><span class="figures">%s</span><svg height="16" aria-hidden="true">`, name, beside, figures)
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
	return html(`<rect class="%s" y="%d" height="%d" width="%.2f%%" rx="2"/>`, class, y, height, max(percent, 0.5))
}

// top returns the rows that rank highest, and how many have a rank at all.
func (p *page) top(rank func(stats.Row) (float64, bool)) (rows []stats.Row, all int) {
	rows = slices.DeleteFunc(slices.Clone(p.table.Rows), func(row stats.Row) bool {
		_, ranked := rank(row)
		return !ranked
	})
	slices.SortStableFunc(rows, func(a, b stats.Row) int {
		rankA, _ := rank(a)
		rankB, _ := rank(b)
		return cmp.Compare(rankB, rankA)
	})
	return rows[:min(len(rows), mostCharted)], len(rows)
}

func (p *page) latency() {
	title := "Latency by " + p.subject
	rows, all := p.top(func(row stats.Row) (float64, bool) { return float64(row.P95), row.Answered > 0 })
	if all == 0 {
		p.empty(title, "No "+p.call+" was answered.")
		return
	}
	least, most := rows[0].P50, rows[0].Max
	for _, row := range rows {
		least, most = min(least, row.P50), max(most, row.Max)
	}
	s := timeScale(least, most)
	p.section("half", title, "95% of the answers came within p95."+topOf(len(rows), all, "slowest"))
	p.add(`<p class="legend"><span><i class="dot"></i>p50</span><span><i class="ok"></i>up to p95</span><span><i class="whisker"></i>max</span></p>`)
	for _, row := range rows {
		p50, p95, longest := s.at(float64(row.P50)), s.at(float64(row.P95)), s.at(float64(row.Max))
		p.track(s, short(row.Name), p.on(row.Server), html("p50 %s · p95 <b>%s</b>", stats.Time(row.P50), stats.Time(row.P95)),
			html(`<line class="tick" x1="%.2f%%" x2="%.2f%%" y1="8" y2="8"/><line class="whisker" x1="%.2[2]f%%" x2="%.2[2]f%%" y1="3" y2="13"/>`, p95, longest)+
				html(`<rect class="ok" x="%.2f%%" width="%.2f%%" y="3" height="10" rx="2"/><circle class="dot" cx="%.2[1]f%%" cy="8" r="5.5"/>`, p50, p95-p50))
	}
	p.axis(s, "time to answer (log scale)")
}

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
	codes := all[:min(len(all), mostCharted)]
	s := linearScale(float64(codes[0].N), 1, func(n float64) string { return stats.Number(int(n)) })
	p.section("half", title, "And where each is most frequent."+topOf(len(codes), len(all), "commonest"))
	for _, code := range codes {
		p.track(s, short(code.Name), " in "+p.sourceOf(code.Name), html("<b>%s</b>", stats.Number(code.N)), bar("bad", 3, 10, s.at(float64(code.N))))
	}
	p.axis(s, "failures")
}

// sourceOf names the row that has a code most often.
func (p *page) sourceOf(code string) string {
	most, sources, name := 0, 0, ""
	for _, row := range p.table.Rows {
		if i := slices.IndexFunc(row.Codes, func(count stats.Count) bool { return count.Name == code }); i >= 0 {
			if sources++; row.Codes[i].N > most {
				most, name = row.Codes[i].N, short(row.Name)
			}
		}
	}
	if sources > 1 {
		return name + " and " + stats.Number(sources-1) + " more"
	}
	return name
}

// comparison ranks by the change times the calls it touches, so that a tool
// that was called twice does not lead.
func (p *page) comparison() {
	if p.report.Before == nil {
		return
	}
	p.changes(measure{
		title: "Failure rate", axis: p.call + "s that failed",
		value: func(f stats.Figures) (float64, int) { return 100 * f.Rate(), f.Calls },
		text:  stats.Figures.Percent,
		scale: func(_, most float64) scale {
			return linearScale(most, 0.1, func(percent float64) string { return plain(percent) + "%" })
		},
	})
	p.changes(measure{
		title: "p95 time", axis: "time to answer (log scale)",
		value: func(f stats.Figures) (float64, int) { return float64(f.P95), f.Answered },
		text:  func(f stats.Figures) string { return f.Timed(f.P95) },
		scale: func(least, most float64) scale { return timeScale(time.Duration(least), time.Duration(most)) },
	})
}

// measure is a figure that is compared, of which less is better.
type measure struct {
	title, axis string
	value       func(stats.Figures) (value float64, calls int)
	text        func(stats.Figures) string
	scale       func(least, most float64) scale
}

func (p *page) changes(m measure) {
	title := m.title + ", before and after"
	rows, all := p.top(func(row stats.Row) (float64, bool) {
		before, callsBefore := m.value(row.Before)
		after, callsAfter := m.value(row.Figures)
		calls := min(callsBefore, callsAfter)
		return math.Abs(after-before) * float64(calls), calls > 0
	})
	if all == 0 {
		p.empty(title, "No "+p.subject+" has this figure in both logs.")
		return
	}
	var values []float64
	for _, row := range rows {
		before, _ := m.value(row.Before)
		after, _ := m.value(row.Figures)
		values = append(values, before, after)
	}
	s := m.scale(slices.Min(values), slices.Max(values))
	p.section("half", title, "By the change times the "+p.call+"s."+topOf(len(rows), all, "largest"))
	p.add(`<p class="legend"><span><i class="ring"></i>before</span><span><i class="dot"></i>after</span><span><i class="ok"></i>better</span><span><i class="bad"></i>worse</span></p>`)
	for i, row := range rows {
		before, after := s.at(values[2*i]), s.at(values[2*i+1])
		class := markup("ok")
		if after > before {
			class = "bad"
		}
		p.track(s, short(row.Name), p.on(row.Server), html("%s → <b>%s</b>", m.text(row.Before), m.text(row.Figures)),
			html(`<rect class="%s" x="%.2f%%" width="%.2f%%" y="5" height="6"/>`, class, min(before, after), math.Abs(after-before))+
				html(`<circle class="ring" cx="%.2f%%" cy="8" r="5"/><circle class="dot" cx="%.2f%%" cy="8" r="5.5"/>`, before, after))
	}
	p.axis(s, m.axis)
}
