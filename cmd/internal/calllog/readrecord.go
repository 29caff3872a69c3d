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
	if !d.parseFast(line) {
		d = draft{}
		d.parseGeneral(line)
	}
	return d.finish()
}

// draft is a record that is being read.
type draft struct {
	Record
	version     int
	hasDuration bool
	malformed   bool // a member has a value that cannot be parsed
}

func (d *draft) parseGeneral(line string) {
	if strings.HasPrefix(line, "{") && jsonrpc.Validate(line) == nil {
		for _, member := range jsonrpc.ParseObject(line) {
			d.set(member.Name, member.Value)
		}
	}
}

// parseFast validates and splits in one pass, which saves a third of the time of
// reading a log. It knows only JSON as Line writes it, and returns false for any other.
func (d *draft) parseFast(line string) bool {
	rest, opens := strings.CutPrefix(line, "{")
	rest, closes := strings.CutSuffix(rest, "}")
	for more := opens && closes; more; {
		end := plainStringEnd(rest)
		if end == 0 || !strings.HasPrefix(rest[end:], ":") {
			return false
		}
		key := rest[1 : end-1]
		rest = rest[end+1:]
		end = plainStringEnd(rest)
		if end == 0 {
			end = otherValueEnd(key, rest)
		}
		if end == 0 {
			return false
		}
		d.set(key, rest[:end])
		if end == len(rest) {
			return true
		}
		rest, more = strings.CutPrefix(rest[end:], ",")
	}
	return false
}

// otherValueEnd returns the length of the value that opens text, or 0 if that is
// invalid or has space around it. Only args, which Line writes last, may hold a comma.
func otherValueEnd(key, text string) int {
	end := strings.IndexByte(text, ',')
	if end < 0 || key == "args" {
		end = len(text)
	}
	if end == 0 {
		return 0
	}
	hasSpace := text[0] <= ' ' || text[end-1] <= ' '
	if hasSpace || jsonrpc.Validate(text[:end]) != nil {
		return 0
	}
	return end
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

// set ignores a member that it does not know, so that adding one needs no new
// version. value is valid JSON.
func (d *draft) set(key, value string) {
	var err error
	switch key {
	case "version":
		d.version, err = parseWholeNumber(value)
	case "time":
		d.Time, err = parseTime(parseName(value))
	case "server":
		d.Server = parseName(value)
	case "method":
		d.Method = parseName(value)
	case "tool":
		d.Tool = parseName(value)
	case "subject":
		d.Subject = parseName(value)
	case "error":
		d.Error = parseName(value)
	case "ms":
		const maxMillis = 1e12 // 31 years, which a Duration holds
		var millis float64
		millis, err = strconv.ParseFloat(value, 64)
		d.Took = time.Duration(math.Round(millis*1000)) * time.Microsecond
		d.hasDuration = millis >= 0 && millis <= maxMillis
	case "bytes":
		d.Bytes, err = parseWholeNumber(value)
	case "outcome":
		d.Outcome = Outcome(parseName(value))
	case "code":
		d.Code = parseName(value)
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
	if err != nil {
		d.malformed = true
	}
}

func (d *draft) finish() (record Record, version int) {
	if d.version > Version {
		return Record{}, d.version
	}
	complete := d.version == Version && d.hasDuration && d.Method != ""
	inRange := d.Time.Unix() >= 0 && d.Bytes >= 0
	if d.malformed || !complete || !inRange {
		return Record{}, 0
	}
	switch d.Outcome {
	case OK, Failed, Cancelled, Unanswered, InputRequired, Uninspected:
		return d.Record, d.version
	}
	return Record{}, 0
}

// parseWholeNumber also takes 5.0, which a data frame makes of 5.
func parseWholeNumber(value string) (int, error) {
	return strconv.Atoi(strings.TrimSuffix(value, ".0"))
}

// parseTime also takes the spellings of a database and of strftime.
func parseTime(text string) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1)); err == nil {
		return at, nil
	}
	return time.Parse("2006-01-02T15:04:05Z0700", text)
}

// parseName returns a JSON string or number as text, truncated as a recorder would.
func parseName(value string) string {
	first := value[0]
	isNumber := first == '-' || '0' <= first && first <= '9'
	switch {
	case first == '"' && strings.IndexByte(value, '\\') < 0:
		value = value[1 : len(value)-1]
	case !isNumber:
		value = gjson.Parse(value).Str
	}
	if len(value) > maxName || !utf8.ValidString(value) {
		return truncate(value)
	}
	return value
}
