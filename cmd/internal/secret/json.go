package secret

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/wordlist"
	"mcpcall/jsonrpc"
)

// jsonStrings yields where each JSON string in text starts and ends, with its quotes.
func jsonStrings(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := -1
		for i := 0; i < len(text); i++ {
			switch {
			case text[i] == '\\':
				i++
			case text[i] == '"' && start >= 0:
				if !yield(start, i+1) {
					return
				}
				start = -1
			case text[i] == '"':
				start = i
			}
		}
	}
}

// jsonPlace follows which name a string of JSON stands under.
type jsonPlace struct {
	name     string // of the member
	previous string // the last string that was a value
	// within is the secret's name that a list or an object stands under, and levels
	// is how many brackets have been opened since.
	within string
	levels int
}

// pass takes the punctuation between two strings.
func (p *jsonPlace) pass(gap string) {
	for i := range len(gap) {
		switch gap[i] {
		case '[', '{':
			if p.levels == 0 && IsName(p.name) {
				p.within = p.name
			}
			if p.within != "" {
				p.levels++
			}
		case ']', '}':
			p.levels = max(0, p.levels-1)
			p.name = ""
			p.previous = ""
			if p.levels == 0 {
				p.within = ""
			}
		}
	}
}

// enter takes a member's name. Headers and variables often come as {"name":...,"value":...}.
func (p *jsonPlace) enter(name string) {
	if name == "value" && IsName(p.previous) {
		name = p.previous
	}
	p.name = ""
	p.previous = ""
	if len(name) <= maxNameLength {
		p.name = name
	}
}

// secretName returns the name that makes the next value a secret, or "". isGuess is set
// for a member of an object under such a name, which may be a host as well as a key.
func (p *jsonPlace) secretName(value string) (name string, isGuess bool) {
	const settings = "host port url uri endpoint server region user username type mode method scope scopes command args"
	switch {
	case IsName(p.name):
		return p.name, false
	case isSecretFlag(p.previous) && !isFlag(value): // a command line as a list
		return p.previous, false
	case p.within == "" || wordlist.Has(settings, strings.ToLower(p.name)):
		return "", false
	case wordlist.Has("key value", p.name):
		return "token", false
	}
	return p.within, true
}

// inJSON searches JSON, or a text that holds some.
func (d detector) inJSON(text string) []Span { return d.inJSONUnder("", text) }

// inJSONUnder takes the name that the JSON stands under.
func (d detector) inJSONUnder(name, text string) []Span {
	first := strings.IndexByte(text, '"')
	if first < 0 {
		return nil
	}
	if first > 0 && text[first-1] == '\\' { // it was escaped for a shell that has not read it
		return inEscaped(text, func(plain string) []Span { return d.nested(plain, detector.inJSON) })
	}
	var spans []Span
	place := jsonPlace{name: name}
	passed := 0
	for start, end := range jsonStrings(text) {
		place.pass(text[passed:start])
		if !isPunctuation(text[passed:start]) { // the strings are those of a script, or of prose
			place = jsonPlace{}
		}
		passed = end
		raw := text[start+1 : end-1]
		value, isName := strings.CutPrefix(strings.TrimLeft(text[end:], spaces), ":")
		if isName {
			place.enter(unescape(raw))
			spans = append(spans, inNumber(text, value, place.name)...)
			continue
		}
		secretName, isGuess := place.secretName(raw)
		for _, span := range shift(d.inString(secretName, raw), start+1) {
			span.IsGuess = span.IsGuess || isGuess && !IsToken(span.Value)
			spans = append(spans, span)
		}
		place.previous = ""
		if len(raw) <= maxNameLength {
			place.previous = raw
		}
	}
	return spans
}

// isPunctuation reports whether gap could stand between two strings of JSON.
func isPunctuation(gap string) bool {
	gap = strings.Trim(gap, spaces)
	return strings.ContainsAny(gap, ":,[{") && strings.Trim(gap, spaces+digits+":,[]{}.+-Etruefalsn"+string(blank)) == ""
}

// inNumber finds a PIN or a numeric key at the start of rest, which is the end of text.
func inNumber(text, rest, name string) []Span {
	const minDigits = 4
	rest = strings.TrimLeft(rest, spaces)
	length := len(rest) - len(strings.TrimLeft(rest, digits+".eE+-"))
	if length < minDigits || !IsName(name) {
		return nil
	}
	start := len(text) - len(rest)
	return []Span{{Start: start, End: start + length, Value: rest[:length], isNumber: true}}
}

// inString searches what stands between the quotes of a string.
func (d detector) inString(name, raw string) []Span {
	switch {
	case name != "":
		return inEscaped(raw, func(plain string) []Span { return d.inValue(name, plain) })
	case d.namesOnly && IsToken(raw):
		return certain(raw, 0, len(raw))
	case d.namesOnly && !hasPrefix(raw, "{", "[", `\"`):
		return nil
	}
	return inEscaped(raw, func(plain string) []Span { return d.nested(plain, detector.inText) })
}

// inEscaped searches raw with its JSON escapes read.
func inEscaped(raw string, search func(plain string) []Span) []Span {
	return inDecoded(raw, '\\', readEscape, search)
}

func unescape(raw string) string { return decode(raw, '\\', readEscape, nil) }

// readEscape returns what the escape that text starts with stands for, and its length.
func readEscape(text string) (plain string, length int) {
	const unicodeLength = len(`\u0000`)
	switch {
	case len(text) >= unicodeLength && text[1] == 'u':
		code, err := strconv.ParseUint(text[2:unicodeLength], 16, 16)
		if err != nil {
			return text[:1], 1
		}
		length = unicodeLength
		if utf16.IsSurrogate(rune(code)) && len(text) >= 2*length && hasPrefix(text[length:], `\ud`, `\uD`) {
			length *= 2
		}
	case len(text) >= 2 && strings.IndexByte(`"\/bfnrt`, text[1]) >= 0:
		length = 2
	default:
		return text[:1], 1
	}
	return gjson.Parse(`"` + text[:length] + `"`).Str, length
}

// ReplaceStrings passes each string of valid JSON text through replace, and
// respells only those that change.
func ReplaceStrings(text string, replace func(string) string) string {
	var out strings.Builder
	copied := 0
	for start, end := range jsonStrings(text) {
		plain := gjson.Parse(text[start:end]).Str
		if replaced := replace(plain); replaced != plain {
			out.WriteString(text[copied:start])
			out.WriteString(jsonrpc.Quote(replaced))
			copied = end
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}
