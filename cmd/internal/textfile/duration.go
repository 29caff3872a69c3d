package textfile

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads a time as a flag or a file gives it: 500ms, 2m, 7d, or a number of seconds.
func ParseDuration(text string) (time.Duration, error) {
	const day = 24 * time.Hour
	text = strings.TrimSpace(text)
	value, err := time.ParseDuration(text)
	number, inDays := strings.CutSuffix(text, "d")
	if count, numberErr := strconv.ParseFloat(number, 64); numberErr == nil {
		unit := time.Second
		if inDays {
			unit = day
		}
		if nanoseconds := count * float64(unit); math.Abs(nanoseconds) < float64(100*365*day) {
			value = time.Duration(nanoseconds)
			err = nil
		}
	}
	if err != nil {
		return 0, errors.New("write a time such as 30 (seconds), 500ms or 2m")
	}
	return value, nil
}
