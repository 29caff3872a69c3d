package cmd

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/textfile"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
	onSet   func(string) // may be nil
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(text string) error {
	if !slices.Contains(c.allowed, text) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = text
	if c.onSet != nil {
		c.onSet(text)
	}
	return nil
}

// duration is a flag that takes 500ms, 2m, 90d, or a bare number of seconds.
type duration struct {
	time.Duration
	mayBeZero bool
}

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if d.Duration == 0 {
		return "" // so that help shows no default
	}
	return d.Duration.String()
}

func (d *duration) Set(text string) error {
	value, err := textfile.ParseDuration(text)
	switch {
	case err != nil:
		return err
	case value < 0 || value == 0 && !d.mayBeZero:
		return errors.New("the time must be more than zero")
	}
	d.Duration = value
	return nil
}

// byteSize is a flag that takes 4096, 64KiB or 20MB.
type byteSize int

func (b *byteSize) Type() string { return "size" }

func (b *byteSize) String() string {
	if *b%(1<<20) == 0 {
		return fmt.Sprintf("%dMiB", *b>>20)
	}
	return strconv.Itoa(int(*b))
}

func (b *byteSize) Set(text string) error {
	lower := strings.ToLower(text)
	number := strings.TrimRight(lower, "kmgib")
	units := map[string]float64{
		"": 1, "b": 1,
		"kb": 1e3, "k": 1 << 10, "kib": 1 << 10,
		"mb": 1e6, "m": 1 << 20, "mib": 1 << 20,
		"gb": 1e9, "g": 1 << 30, "gib": 1 << 30,
	}
	unit, known := units[lower[len(number):]]
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if size := count * unit; known && err == nil && size >= 1 && size < math.MaxInt/2 {
		*b = byteSize(size)
		return nil
	}
	return errors.New("write a size such as 4096, 64KiB or 1GiB")
}

// jsonPath is a flag that takes a gjson path.
type jsonPath string

func (p *jsonPath) String() string { return string(*p) }
func (p *jsonPath) Type() string   { return "string" }

func (p *jsonPath) Set(path string) error {
	*p = jsonPath(path)
	return jsontext.CheckPath(path)
}

// pointInTime is a flag that takes a time ago, a date or a timestamp.
type pointInTime struct{ time.Time }

func (m *pointInTime) Type() string { return "time" }

func (m *pointInTime) String() string {
	if m.IsZero() {
		return ""
	}
	return m.Format(time.RFC3339)
}

func (m *pointInTime) Set(text string) error {
	text = strings.TrimSpace(text)
	// A bare number is seconds elsewhere, but here 2026 or 7 hardly means that.
	var ago duration
	isBareNumber := strings.Trim(text, "0123456789.") == ""
	if !isBareNumber && ago.Set(text) == nil {
		m.Time = time.Now().Add(-ago.Duration)
		return nil
	}
	// A report's own times, which end in " UTC", may be pasted.
	text = strings.NewReplacer(" UTC", "Z", " ", "T").Replace(strings.ToUpper(text))
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		for _, zone := range []string{"", "Z07:00", "Z0700"} {
			if at, err := time.ParseInLocation(layout+zone, text, time.Local); err == nil {
				m.Time = at
				return nil
			}
		}
	}
	return errors.New("write a time ago such as 7d, 2h or 30m, a date such as 2026-12-25, " +
		"or a timestamp such as 2026-12-25T09:30:00Z")
}

// tracked is a flag that remembers each different value that it was given, where pflag
// keeps only the last.
type tracked struct {
	pflag.Value
	given []string
}

func (t *tracked) Set(text string) error {
	if !slices.Contains(t.given, text) {
		t.given = append(t.given, text)
	}
	return t.Value.Set(text)
}

// track makes flags tracked, if set has them.
func track(set *pflag.FlagSet, names ...string) {
	for _, name := range names {
		if flag := set.Lookup(name); flag != nil {
			flag.Value = &tracked{Value: flag.Value}
		}
	}
}

// givenValues returns the different values of a tracked flag.
func givenValues(set *pflag.FlagSet, name string) []string {
	if flag := set.Lookup(name); flag != nil {
		if value, isTracked := flag.Value.(*tracked); isTracked {
			return value.given
		}
	}
	return nil
}

// refuseRepeated fails if a tracked flag has several values, since all but one would go
// unchecked. It quotes none, as a URL may hold a secret.
func refuseRepeated(set *pflag.FlagSet, name, hint string) error {
	if len(givenValues(set, name)) > 1 {
		return failure.Usagef("--%s is given more than once, with different values", name).WithHint(hint)
	}
	return nil
}

// optionalText is a flag for which "" differs from leaving it out.
type optionalText struct{ text *string }

func (t *optionalText) String() string {
	if t.text == nil {
		return ""
	}
	return *t.text
}

func (t *optionalText) Type() string { return "string" }

func (t *optionalText) Set(text string) error {
	t.text = &text
	return nil
}
