package dashboard

import (
	"strings"
	"time"

	"mcpcall/cmd/internal/stats"
)

// timeline stacks each period's failures under its other calls, where they
// share a baseline and can be compared.
func (p *page) timeline() {
	const (
		height   = 170.0
		minSlots = 12 // so that a lone period does not fill the chart
	)
	line := p.table.Timeline
	busiest := 0
	for _, period := range line.Periods {
		busiest = max(busiest, period.Calls)
	}
	title := strings.ToUpper(p.call[:1]) + p.call[1:] + "s and failures over time"
	p.section("wide", title, "")
	outcomes := legend("ok", "succeeded") + legend("bad", "failed")
	p.add(`<p class="legend"><span>%ss per %s</span>%s</p>`, p.call, stepName(line.Step), outcomes)
	step, top := roundScale(float64(busiest), 1)
	p.add(`<div class="timeline" style="padding-left:%dch">`, len(stats.Number(int(top)))+1)
	p.add(`<svg height="%.0f" role="img" aria-label="%s">`+"\n", height+24, title)
	for value := 0.0; value <= top; value += step {
		y := height * (1 - value/top)
		p.add(`<line class="grid" x2="100%%" y1="%.1f" y2="%.1f"/>`, y, y)
		p.add(`<text x="-6" y="%.1f" text-anchor="end">%s</text>`+"\n", y+4, stats.Number(int(value)))
	}
	slots := max(len(line.Periods), minSlots)
	margin := (slots - len(line.Periods)) / 2
	width := 100 / float64(slots)
	for i, period := range line.Periods {
		if period.Calls == 0 {
			continue
		}
		start := stats.Moment(line.StartOf(i))
		counted := stats.Counted(period.Calls, p.call)
		p.add(`<g><title>%s: %s, %s failed</title>`, start, counted, stats.Number(period.Failures))
		x := (float64(margin+i) + 0.1) * width
		column := func(class markup, calls int) {
			const rect = `<rect class="%s" x="%.2f%%" width="%.2f%%" y="%.1f" height="%.1f"/>`
			tall := max(height*float64(calls)/top, 2) // one among thousands still shows
			p.add(rect, class, x, 0.8*width, height-tall, tall)
		}
		column("ok", period.Calls)
		if period.Failures > 0 {
			column("bad", period.Failures)
		}
		p.add("</g>\n")
	}
	p.timeTicks(line.StartOf(-margin).Unix(), line.StartOf(slots-margin).Unix(), height)
	p.add(`</svg><p class="axis">time (UTC)</p></div></section>` + "\n")
}

// Lengths in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// timeTicks labels round times between two Unix times, as few as fit a phone.
func (p *page) timeTicks(from, to int64, y float64) {
	const maxLabels = 5
	var every int64
	for _, every = range [...]int64{
		5, 10, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
		hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 3 * day, 7 * day,
	} {
		if to-from <= every*maxLabels {
			break
		}
	}
	for to-from > every*maxLabels {
		every *= 2
	}
	for at := from / every * every; at < to; at += every {
		layout := "15:04"
		switch {
		case every > 60*day:
			layout = "2006-01"
		case every < minute:
			layout = time.TimeOnly
		case at%day == 0:
			layout = "Jan 2"
		}
		if x := 100 * float64(at-from) / float64(to-from); x >= 0 && x <= 95 {
			label := time.Unix(at, 0).UTC().Format(layout)
			p.add(`<line class="tick" x1="%.2f%%" x2="%.2f%%" y1="%.0f" y2="%.0f"/>`, x, x, y, y+5)
			p.add(`<text x="%.2f%%" y="%.0f" text-anchor="middle">%s</text>`+"\n", x, y+19, label)
		}
	}
}

// stepName returns what follows "per".
func stepName(step time.Duration) string {
	seconds := int(step / time.Second)
	var name string
	switch {
	case seconds >= day:
		name = stats.Counted(seconds/day, "day")
	case seconds >= hour:
		name = stats.Counted(seconds/hour, "hour")
	case seconds >= minute:
		name = stats.Counted(seconds/minute, "minute")
	default:
		name = stats.Counted(seconds, "second")
	}
	return strings.TrimPrefix(name, "1 ")
}
