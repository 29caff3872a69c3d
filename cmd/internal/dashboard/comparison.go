package dashboard

import (
	"math"
	"slices"
	"time"

	"mcpcall/cmd/internal/stats"
)

// comparison ranks by the change times the calls it touches, so that a tool
// that was called twice does not lead.
func (p *page) comparison() {
	if p.report.Before == nil {
		return
	}
	p.changes(measure{
		title: "Failure rate",
		axis:  p.call + "s that failed",
		value: func(f stats.Figures) (float64, int) { return 100 * f.Rate(), f.Calls },
		text:  stats.Figures.Percent,
		scale: func(_, highest float64) scale {
			return linearScale(highest, 0.1, func(percent float64) string { return formatNumber(percent) + "%" })
		},
	})
	p.changes(measure{
		title: "p95 time",
		axis:  "time to answer (log scale)",
		value: func(f stats.Figures) (float64, int) { return float64(f.P95), f.Answered },
		text:  func(f stats.Figures) string { return f.Timed(f.P95) },
		scale: func(lowest, highest float64) scale {
			return timeScale(time.Duration(lowest), time.Duration(highest))
		},
	})
}

// measure is a figure that is compared, of which less is better.
type measure struct {
	title, axis string
	value       func(stats.Figures) (value float64, calls int)
	text        func(stats.Figures) string
	scale       func(lowest, highest float64) scale
}

func (p *page) changes(m measure) {
	title := m.title + ", before and after"
	rows, all := p.topRows(func(row stats.Row) (float64, bool) {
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
	p.section("half", title, "By the change times the "+p.call+"s."+cutNote(len(rows), all, "largest"))
	moments := legend("ring", "before") + legend("dot", "after")
	directions := legend("ok", "better") + legend("bad", "worse")
	p.add(`<p class="legend">%s</p>`, moments+directions)
	for i, row := range rows {
		figures := html("%s → <b>%s</b>", m.text(row.Before), m.text(row.Figures))
		marks := changeMarks(s.at(values[2*i]), s.at(values[2*i+1]))
		p.track(s, short(row.Name), p.on(row.Server), figures, marks)
	}
	p.axis(s, m.axis)
}

// changeMarks draws a ring at before, a dot at after, and a bar between them.
func changeMarks(before, after float64) markup {
	class := markup("ok")
	if after > before {
		class = "bad"
	}
	const rect = `<rect class="%s" x="%.2f%%" width="%.2f%%" y="5" height="6"/>`
	return html(rect, class, min(before, after), math.Abs(after-before)) +
		html(`<circle class="ring" cx="%.2f%%" cy="8" r="5"/>`, before) +
		dot(after)
}
