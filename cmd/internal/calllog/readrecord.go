package calllog

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// parseRecord returns version 0 for what is no record.
func parseRecord(line string) (record Record, version int) {
	var d draft
	if !d.takePlain(line) {
		d = draft{}
		d.takeAny(line)
	}
	return d.finish()
}

// draft is a record that is being read.
type draft struct {
	Record
	version       int
	timed, faulty bool
}

func (d *draft) takeAny(line string) {
	if strings.HasPrefix(line, "{") && jsonrpc.Validate(line) == nil {
		for _, member := range jsonrpc.ParseObject(line) {
			d.take(member.Name, member.Value)
		}
	}
}

// takePlain checks and splits in one pass, which saves a third of a log's time.
// It knows only JSON as Line spells it, and returns false for any other.
func (d *draft) takePlain(line string) bool {
	rest, opens := strings.CutPrefix(line, "{")
	rest, closes := strings.CutSuffix(rest, "}")
	for more := opens && closes; more; {
		end := plainStringEnd(rest)
		if end == 0 || !strings.HasPrefix(rest[end:], ":") {
			return false
		}
		key, value := rest[1:end-1], rest[end+1:]
		if end = plainStringEnd(value); end == 0 {
			if end = strings.IndexByte(value, ','); end < 0 || key == "args" {
				end = len(value)
			}
			if end == 0 || value[0] <= ' ' || value[end-1] <= ' ' || jsonrpc.Validate(value[:end]) != nil {
				return false
			}
		}
		if d.take(key, value[:end]); end == len(value) {
			return true
		}
		rest, more = strings.CutPrefix(value[end:], ",")
	}
	return false
}

// plainStringEnd returns the length of the string without escapes that opens
// text, or 0.
func plainStringEnd(text string) int {
	if !strings.HasPrefix(text, `"`) {
		return 0
	}
	for i := 1; i < len(text) && text[i] >= ' ' && text[i] != '\\'; i++ {
		if text[i] == '"' {
			return i + 1
		}
	}
	return 0
}

// take passes over a member that it does not know, so that adding one needs no
// new version. value is valid JSON.
func (d *draft) take(key, value string) {
	var err error
	switch key {
	case "version":
		d.version, err = wholeNumber(value)
	case "time":
		d.Time, err = timestamp(nameIn(value))
	case "server":
		d.Server = nameIn(value)
	case "method":
		d.Method = nameIn(value)
	case "tool":
		d.Tool = nameIn(value)
	case "ms":
		const longest = 1e12 // 31 years, which a Duration holds
		var millis float64
		millis, err = strconv.ParseFloat(value, 64)
		d.Took, d.timed = time.Duration(math.Round(millis*1000))*time.Microsecond, millis >= 0 && millis <= longest
	case "bytes":
		d.Bytes, err = wholeNumber(value)
	case "outcome":
		d.Outcome = Outcome(nameIn(value))
	case "code":
		d.Code = nameIn(value)
	case "repeat":
		switch value {
		case "true":
			d.Repeat = Repeated
		case "false":
			d.Repeat = Varied
		}
	case "args":
		d.Args = value
	}
	d.faulty = d.faulty || err != nil
}

func (d *draft) finish() (record Record, version int) {
	if d.version > Version {
		return Record{}, d.version
	}
	if d.version != Version || d.faulty || !d.timed || d.Time.Unix() < 0 || d.Bytes < 0 || d.Method == "" {
		return Record{}, 0
	}
	switch d.Outcome {
	case OK, Failed, Cancelled, Unanswered, InputRequired, Uninspected:
		return d.Record, d.version
	}
	return Record{}, 0
}

// wholeNumber also takes 5.0, which a data frame makes of 5.
func wholeNumber(value string) (int, error) { return strconv.Atoi(strings.TrimSuffix(value, ".0")) }

// timestamp also takes the spellings of a database and of strftime.
func timestamp(text string) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1)); err == nil {
		return at, nil
	}
	return time.Parse("2006-01-02T15:04:05Z0700", text)
}

// nameIn holds a string or a number to the bounds that a recorder keeps.
func nameIn(value string) string {
	switch first := value[0]; {
	case first == '"' && strings.IndexByte(value, '\\') < 0:
		value = value[1 : len(value)-1]
	case first != '-' && (first < '0' || first > '9'):
		value = gjson.Parse(value).Str
	}
	if len(value) > maxName || !utf8.ValidString(value) {
		return bounded(value)
	}
	return value
}
