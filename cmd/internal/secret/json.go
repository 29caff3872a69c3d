package secret

import (
	"iter"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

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
	name     string // of the member, if it is a secret's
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
			if p.levels == 0 && p.name != "" && kindOf(p.name) != method {
				p.within = p.name
			}
			if p.within != "" {
				p.levels++
			}
			p.name = ""
		case ']', '}':
			p.levels = max(0, p.levels-1)
			p.name = ""
			p.previous = ""
		case ',':
			p.name = ""
		}
		if p.levels == 0 {
			p.within = ""
		}
	}
}

// enter takes a member's name. Headers and variables often come as {"name":...,"value":...}.
func (p *jsonPlace) enter(name string) {
	if name == "value" && p.previous != "" {
		name = p.previous
	}
	p.name = ""
	p.previous = ""
	if len(name) <= maxNameLength && IsName(name) {
		p.name = name
	}
}

// secretName returns the name that makes the next value a secret, or "".
func (p *jsonPlace) secretName() string {
	switch {
	case p.name != "":
		return p.name
	case isSecretFlag(p.previous): // a command line as a list
		return p.previous
	}
	return p.within
}

// inJSON searches JSON, or a text that holds some.
func (d detector) inJSON(text string) []Span {
	first := strings.IndexByte(text, '"')
	if first < 0 {
		return nil
	}
	if first > 0 && text[first-1] == '\\' { // it was escaped for a shell that has not read it
		return inEscaped(text, func(plain string) []Span { return d.nested(plain, detector.inJSON) })
	}
	var spans []Span
	var place jsonPlace
	passed := 0
	for start, end := range jsonStrings(text) {
		place.pass(text[passed:start])
		passed = end
		raw := text[start+1 : end-1]
		value, isName := strings.CutPrefix(strings.TrimLeft(text[end:], spaces), ":")
		if isName {
			place.enter(unescape(raw))
			spans = append(spans, inNumber(text, value, place.name)...)
			continue
		}
		spans = append(spans, shift(d.inString(place.secretName(), raw), start+1)...)
		place.previous = ""
		if len(raw) <= maxNameLength {
			place.previous = raw
		}
	}
	return spans
}

// inNumber finds a PIN or a numeric key at the start of rest, which is the end of text.
func inNumber(text, rest, name string) []Span {
	const minDigits = 4
	rest = strings.TrimLeft(rest, spaces)
	length := len(rest) - len(strings.TrimLeft(rest, digits+".eE+-"))
	if name == "" || length < minDigits {
		return nil
	}
	start := len(text) - len(rest)
	return []Span{{Start: start, End: start + length, Value: rest[:length], isNumber: true}}
}

// inString searches what stands between the quotes of a string.
func (d detector) inString(name, raw string) []Span {
	switch {
	case name != "" && !isFlag(raw) || name != "" && name[0] != '-':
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
	if len(text) >= unicodeLength && text[1] == 'u' {
		code, err := strconv.ParseUint(text[2:unicodeLength], 16, 16)
		if err != nil {
			return text[:1], 1
		}
		length = unicodeLength
		if code>>10 == 0xd800>>10 && len(text) >= 2*length && strings.HasPrefix(text[length:], `\u`) {
			length *= 2 // a surrogate pair
		}
	} else if len(text) >= 2 && strings.IndexByte(`"\/bfnrt`, text[1]) >= 0 {
		length = 2
	} else {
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
