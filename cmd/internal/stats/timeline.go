package stats

import "time"

const maxPeriods = 60

// Timeline is calls over time, in equal periods with no gap.
type Timeline struct {
	Start   time.Time
	Step    time.Duration
	Periods []Period
}

// Period is one step of a timeline.
type Period struct{ Calls, Failures int }

// timelineTally widens its periods as the span grows, so records may come in
// any order and none is kept.
type timelineTally struct {
	step        int64            // in seconds
	first, last int64            // in Unix time
	periods     map[int64]Period // by Unix time divided by step
}

func (t *timelineTally) add(when time.Time, failed bool) {
	second := when.Unix()
	if t.periods == nil {
		*t = timelineTally{step: 1, first: second, last: second, periods: map[int64]Period{}}
	}
	t.first = min(t.first, second)
	t.last = max(t.last, second)
	for t.last/t.step-t.first/t.step >= maxPeriods {
		t.widen()
	}
	period := t.periods[second/t.step]
	period.Calls++
	if failed {
		period.Failures++
	}
	t.periods[second/t.step] = period
}

// widen goes to the next round step. Each is a multiple of the last, so that no
// period is split.
func (t *timelineTally) widen() {
	const minute, hour = 60, 3600
	factor := int64(2)
	switch t.step {
	case 1, minute:
		factor = 5
	case 5, 5 * minute, hour:
		factor = 3
	}
	wider := map[int64]Period{}
	for index, period := range t.periods {
		sum := wider[index/factor]
		wider[index/factor] = Period{sum.Calls + period.Calls, sum.Failures + period.Failures}
	}
	t.step *= factor
	t.periods = wider
}

func (t *timelineTally) timeline() Timeline {
	if t.periods == nil {
		return Timeline{}
	}
	line := Timeline{
		Start: time.Unix(t.first/t.step*t.step, 0).UTC(),
		Step:  time.Duration(t.step) * time.Second,
	}
	for index := t.first / t.step; index <= t.last/t.step; index++ {
		line.Periods = append(line.Periods, t.periods[index])
	}
	return line
}

// StartOf returns when a period begins.
func (t Timeline) StartOf(index int) time.Time {
	return time.Unix(t.Start.Unix()+int64(index)*int64(t.Step/time.Second), 0).UTC()
}
