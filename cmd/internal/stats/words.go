package stats

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"mcpcall/cmd/internal/render"
)

// The terminal and the dashboard share these formats. Each of them escapes the
// names itself.

// None stands for a figure that has no calls to go by.
const None = "-"

// Number returns "1,234".
func Number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Counted returns "1 call" or "1,234 calls".
func Counted(n int, noun string) string {
	return Number(n) + strings.TrimPrefix(render.Count(n, noun), strconv.Itoa(n))
}

// Time formats a duration, with more digits for a short one and fewer for a long one.
func Time(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
	case d >= 100*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return render.Duration(d)
}

// Moment returns a time as the log has it, in UTC.
func Moment(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

// Named returns name, or a placeholder if it is empty.
func Named(name string) string { return cmp.Or(name, "(no name)") }

// Percent returns the failure rate. It rounds neither to 0% nor to 100%.
func (f Figures) Percent() string {
	switch {
	case f.Calls == 0:
		return None
	case f.Failures == 0 || f.Failures == f.Calls:
		return fmt.Sprintf("%.0f%%", 100*f.Rate())
	case f.Rate() < 0.001:
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", min(100*f.Rate(), 99.9))
}

// Timed formats one of f's durations, or returns None if no call was answered.
func (f Figures) Timed(d time.Duration) string {
	if f.Answered == 0 {
		return None
	}
	return Time(d)
}

// Cells returns the calls, failures, p50, p95, maximum and mean result size.
// Other requests show how many failed, where tools show their rate: only a
// connect that fails is logged, so its rate would mislead.
func (f Figures) Cells(ofTool bool) []string {
	failed := Number(f.Failures)
	size := None
	if ofTool {
		failed = f.Percent()
	}
	if f.MaxBytes > 0 {
		size = render.Size(f.MeanBytes)
	}
	return []string{Number(f.Calls), failed, f.Timed(f.P50), f.Timed(f.P95), f.Timed(f.Max), size}
}

// Headings returns what stands above Cells.
func Headings() []string { return []string{"calls", "failed", "p50", "p95", "max", "size"} }

// Details returns the commonest codes with their counts, and what else a row's
// cells do not show.
func (f Figures) Details() string { return strings.Join(f.details(), ", ") }

func (f Figures) details() []string {
	const maxShown = 8
	var parts []string
	for _, code := range f.Codes[:min(len(f.Codes), maxShown)] {
		parts = append(parts, Number(code.N)+" × "+code.Name)
	}
	if more := len(f.Codes) - maxShown; more > 0 {
		parts = append(parts, Counted(more, "more code"))
	}
	if f.Rounds > 0 {
		parts = append(parts, Counted(f.Rounds, "input round"))
	}
	if f.Uninspected > 0 {
		parts = append(parts, Counted(f.Uninspected, "answer")+" too large to inspect")
	}
	return parts
}

// Headline sums a report up in a sentence.
func (r *Report) Headline() string {
	tools, requests := r.Tools.Total, r.Requests.Total
	switch {
	case tools.Calls > 0:
		return Counted(tools.Calls, "tool call") + ", " + tools.failed(" ("+tools.Percent()+")")
	case requests.Calls > 0:
		return "No tool calls; " + Counted(requests.Calls, "other request") + ", " + requests.failed("")
	case !r.Since.IsZero():
		return "No calls since " + Moment(r.Since)
	}
	return "No calls have been logged"
}

func (f Figures) failed(rate string) string {
	if f.Failures == 0 {
		return "none failed"
	}
	return Number(f.Failures) + " failed" + rate
}

// Span says from when to when the records are, or returns "" if there is none.
func (r *Report) Span() string {
	from, to := Moment(r.From), Moment(r.To)
	switch {
	case r.Records == 0:
		return ""
	case from == to:
		return from
	}
	firstDay := r.From.UTC().Format(time.DateOnly)
	return strings.TrimSuffix(from, " UTC") + " to " + strings.TrimPrefix(to, firstDay+" ")
}

// Skipped says which lines were left out, or returns "" if none was.
func Skipped(unreadable, newer int) string {
	var parts []string
	if unreadable > 0 {
		parts = append(parts, Counted(unreadable, "torn or foreign line"))
	}
	if newer > 0 {
		parts = append(parts, Counted(newer, "record")+" of a newer format")
	}
	return strings.Join(parts, " and ")
}

// FoldedNote explains Others.
const FoldedNote = "there are too many different names or codes; the later ones are counted as " + Others
