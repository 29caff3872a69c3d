package dashboard

import (
	"math"
	"strconv"
	"time"
)

// roundScale covers highest with up to four steps of 1, 2 or 5 times a power of ten.
func roundScale(highest, minStep float64) (step, top float64) {
	for power := minStep; ; power *= 10 {
		for _, factor := range [...]float64{1, 2, 5} {
			step = factor * power
			if highest <= 4*step {
				return step, step * max(math.Ceil(highest/step), 1)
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

func linearScale(highest, minStep float64, label func(float64) string) scale {
	step, top := roundScale(highest, minStep)
	s := scale{at: func(value float64) float64 { return 100 * value / top }, label: label}
	for i := 0.0; i <= math.Round(top/step); i++ {
		s.ticks = append(s.ticks, i*step)
	}
	return s
}

// timeScale is logarithmic, since one tool may take a thousand times as long as
// the next. Its values are nanoseconds.
func timeScale(lowest, highest time.Duration) scale {
	const (
		floor    = 10 * time.Microsecond
		maxSteps = 5
	)
	low := math.Floor(math.Log10(float64(max(lowest, floor))) + 1e-9)
	decades := max(math.Ceil(math.Log10(float64(max(highest, floor)))-low-1e-9), 1)
	step := math.Ceil(decades / maxSteps)
	decades = step * math.Ceil(decades/step)
	s := scale{
		at: func(value float64) float64 { return 100 * max(math.Log10(max(value, 1))-low, 0) / decades },
		label: func(value float64) string {
			if value < 1e9 {
				return formatNumber(value/1e6) + " ms"
			}
			return formatNumber(value/1e9) + " s"
		},
	}
	for power := low; power <= low+decades; power += step {
		s.ticks = append(s.ticks, math.Pow10(int(power)))
	}
	return s
}

func formatNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 32) }
