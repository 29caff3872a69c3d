package dashboard

import (
	"strings"
	"time"

	"mcpcall/cmd/internal/stats"
)

// timeline stacks each period's failures under its other calls, where they
// share a baseline and can be compared.
func (p *page) timeline() {
	const height, fewestSlots = 170.0, 12
	line := p.table.Timeline
	most := 0
	for _, period := range line.Periods {
		most = max(most, period.Calls)
	}
	title := strings.ToUpper(p.call[:1]) + p.call[1:] + "s and failures over time"
	p.section("wide", title, "")
	p.add(`<p class="legend"><span>%ss per %s</span><span><i class="ok"></i>succeeded</span><span><i class="bad"></i>failed</span></p>`, p.call, stepName(line.Step))
	step, top := roundScale(float64(most), 1)
	p.add(`<div class="timeline" style="padding-left:%dch"><svg height="%.0f" role="img" aria-label="%s">`+"\n", len(stats.Number(int(top)))+1, height+24, title)
	for value := 0.0; value <= top; value += step {
		y := height * (1 - value/top)
		p.add(`<line class="grid" x2="100%%" y1="%.1f" y2="%.1f"/><text x="-6" y="%.1f" text-anchor="end">%s</text>`+"\n", y, y, y+4, stats.Number(int(value)))
	}
	slots := max(len(line.Periods), fewestSlots) // so that a lone period is a bar, not a wall
	margin, width := (slots-len(line.Periods))/2, 100/float64(slots)
	for i, period := range line.Periods {
		if period.Calls == 0 {
			continue
		}
		p.add(`<g><title>%s: %s, %s failed</title>`, stats.Moment(line.StartOf(i)), stats.Counted(period.Calls, p.call), stats.Number(period.Failures))
		bar := func(class markup, calls int) {
			tall := max(height*float64(calls)/top, 2) // one among thousands still shows
			p.add(`<rect class="%s" x="%.2f%%" width="%.2f%%" y="%.1f" height="%.1f"/>`, class, (float64(margin+i)+0.1)*width, 0.8*width, height-tall, tall)
		}
		if bar("ok", period.Calls); period.Failures > 0 {
			bar("bad", period.Failures)
		}
		p.add("</g>\n")
	}
	p.timeTicks(line.StartOf(-margin).Unix(), line.StartOf(slots-margin).Unix(), height)
	p.add(`</svg><p class="axis">time (UTC)</p></div></section>` + "\n")
}

const minute, hour, day = 60, 3600, 24 * 3600

// timeTicks labels round times between two Unix times, as few as fit a phone.
func (p *page) timeTicks(from, to int64, y float64) {
	const mostLabels = 5
	var every int64
	for _, every = range [...]int64{
		5, 10, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
		hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 3 * day, 7 * day,
	} {
		if to-from <= every*mostLabels {
			break
		}
	}
	for to-from > every*mostLabels {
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
			p.add(`<line class="tick" x1="%.2[1]f%%" x2="%.2[1]f%%" y1="%.0f" y2="%.0f"/><text x="%.2[1]f%%" y="%.0[4]f" text-anchor="middle">%s</text>`+"\n",
				x, y, y+5, y+19, time.Unix(at, 0).UTC().Format(layout))
		}
	}
}

// stepName returns what follows "per".
func stepName(step time.Duration) string {
	count, unit := int(step/time.Second), "second"
	switch {
	case count >= day:
		count, unit = count/day, "day"
	case count >= hour:
		count, unit = count/hour, "hour"
	case count >= minute:
		count, unit = count/minute, "minute"
	}
	return strings.TrimPrefix(stats.Counted(count, unit), "1 ")
}
