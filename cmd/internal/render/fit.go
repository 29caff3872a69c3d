package render

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Width returns how many columns escaped, uncoloured text takes.
func Width(s string) int {
	columns := 0
	for _, r := range s {
		columns += runeWidth(r)
	}
	return columns
}

func runeWidth(r rune) int {
	switch {
	case r < utf8.RuneSelf:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Truncate cuts s to the given columns, with an ellipsis if it had to.
func Truncate(s string, columns int) string {
	if fits(s, columns) == len(s) {
		return s
	}
	return strings.TrimRight(s[:fits(s, columns-1)], " ") + "…"
}

// fits returns how many bytes of s fit in the given columns.
func fits(s string, columns int) int {
	for i, r := range s {
		columns -= runeWidth(r)
		if columns < 0 {
			return i
		}
	}
	return len(s)
}

// Wrap breaks one line of text to the given columns, at spaces or between wide
// characters. If maxLines is not 0, what takes more lines than that is cut.
func Wrap(s string, columns, maxLines int) []string {
	columns = max(columns, 10)
	var lines []string
	for {
		end := fits(s, columns)
		if end == len(s) || len(lines) == maxLines-1 {
			return append(lines, Truncate(s, columns))
		}
		end = lastBreak(s, end)
		lines = append(lines, strings.TrimRight(s[:end], " "))
		s = strings.TrimLeft(s[end:], " ")
		if s == "" {
			return lines
		}
	}
}

// lastBreak returns the last place up to limit where a line may end, or limit.
func lastBreak(s string, limit int) int {
	for at := limit; at > 0; {
		next, _ := utf8.DecodeRuneInString(s[at:])
		before, size := utf8.DecodeLastRuneInString(s[:at])
		closes := strings.ContainsRune("，。、；：！？）》」』】", next) // never starts a line
		endsWord := before != ' ' && next == ' '
		isBesideWide := runeWidth(next) == 2 || runeWidth(before) == 2 && runeWidth(next) > 0
		if endsWord || isBesideWide && !closes {
			return at
		}
		at -= size
	}
	return limit
}

// Pad fills s with spaces to the given columns.
func Pad(s string, columns int) string {
	return s + strings.Repeat(" ", max(0, columns-Width(s)))
}

// List joins words with commas and a last "and".
func List(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// Count returns "1 tool" or "2 tools".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Size returns a number of bytes as people read it.
func Size(bytes int) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

// Duration returns a time to about three digits.
func Duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// Milliseconds returns a time as JSON reports give it, to the microsecond.
func Milliseconds(d time.Duration) json.Number {
	return json.Number(strconv.FormatFloat(float64(d.Microseconds())/1000, 'f', -1, 64))
}
