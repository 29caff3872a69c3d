package schema

import (
	"cmp"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// Bounds on an example, whose definitions may fan out.
const (
	maxExampleValues   = 200
	maxExampleDepth    = 12
	maxExampleText     = 1000
	maxExampleAttempts = 4
)

// Example returns a JSON object with a value for each required member, and whether the
// schema accepts it, as far as can be told.
func (s Schema) Example() (example string, isValid bool) {
	for attempt := range maxExampleAttempts {
		e := exampleWriter{attempt: attempt, budget: maxExampleValues}
		next := e.object(e.variant(s))
		if s.Err() != nil {
			return cmp.Or(example, next), false
		}
		if broken, _ := Validate(jsontext.Parse(cmp.Or(s.Raw, "{}")), next); broken == nil {
			return next, true
		}
		example = cmp.Or(example, next)
	}
	return example, false
}

type exampleWriter struct {
	// attempt counts from 0. Later ones take other variants, and trust no default.
	attempt   int
	budget    int
	depth     int
	enclosing []string // the properties of the objects being written
}

// variant prefers one that is not null, and does not lead back to an enclosing object.
func (e *exampleWriter) variant(s Schema) Schema {
	variants := s.Variants()
	for i := range variants {
		variant := variants[(e.attempt+i)%len(variants)]
		if len(variants) == 1 || variant.TypeText() != "null" && !e.isEnclosing(variant) {
			return variant
		}
	}
	return variants[len(variants)-1]
}

func (e *exampleWriter) isEnclosing(s Schema) bool {
	return slices.Contains(e.enclosing, s.Keyword("properties").Raw)
}

func (e *exampleWriter) object(s Schema) string {
	if members := s.Keyword("properties"); members.Exists() {
		e.enclosing = append(e.enclosing, members.Raw)
		defer func() { e.enclosing = e.enclosing[:len(e.enclosing)-1] }()
	}
	var object jsonrpc.Object
	least := s.Keyword("minProperties").Int()
	properties := s.Properties()
	if len(properties) == 0 && least > 0 {
		properties = []Property{{Name: "KEY", Schema: s.Others()}}
	}
	for _, property := range properties {
		if (property.Required || int64(len(object)) < least) && e.hasRoom() {
			object.Set(property.Name, e.value(property.Schema, property.Name, 0))
		}
	}
	return object.String()
}

func (e *exampleWriter) hasRoom() bool { return e.depth < maxExampleDepth && e.budget > 0 }

// value returns the nth of several values, which differ where they can.
func (e *exampleWriter) value(s Schema, name string, nth int) string {
	e.budget--
	e.depth++
	defer func() { e.depth-- }()
	values, _ := s.Choices()
	if len(values) > 0 {
		values = values[(nth+e.attempt)%len(values):]
	}
	if e.attempt == 0 && nth == 0 {
		values = append([]gjson.Result{s.Keyword("default"), s.Keyword("examples.0")}, values...)
	}
	for _, given := range values {
		if given.Type != gjson.Null {
			return jsontext.Compact(given.Raw)
		}
	}
	s = e.variant(s)
	values, types := s.Choices()
	if len(values) > 0 {
		return jsontext.Compact(values[0].Raw)
	}
	for _, kind := range types {
		switch kind {
		case "object":
			return e.object(s)
		case "array":
			return e.array(s, name)
		case "boolean":
			return strconv.FormatBool(nth%2 == 1)
		case "integer", "number":
			return s.exampleNumber(kind == "integer", nth)
		case "string":
			return jsonrpc.Quote(s.exampleText(name, nth))
		}
	}
	if slices.Contains(types, "null") {
		return "null"
	}
	return jsonrpc.Quote(s.exampleText(name, nth))
}

func (e *exampleWriter) array(s Schema, name string) string {
	items := s.Items()
	tuple := s.Keyword("prefixItems").Array()
	if items.IsArray() { // as written before 2020-12
		tuple = items.Array()
	}
	count := max(s.Keyword("minItems").Int(), int64(len(tuple)))
	if count == 0 && !e.isEnclosing(items) && e.depth < maxNesting {
		count = 1
	}
	if most := s.Keyword("maxItems"); most.Exists() {
		count = min(count, most.Int())
	}
	var elements []string
	for i := 0; int64(i) < count && e.hasRoom(); i++ {
		if i < len(tuple) {
			elements = append(elements, e.value(s.child(tuple[i]), name, 0))
		} else {
			elements = append(elements, e.value(items, name, i))
		}
	}
	return jsontext.Array(elements)
}

// exampleNumber returns 1, or a number near it that the bounds allow.
func (s Schema) exampleNumber(isInteger bool, nth int) string {
	bound := func(keyword string, otherwise float64) float64 {
		if value := s.Keyword(keyword); value.Type == gjson.Number {
			return value.Num
		}
		return otherwise
	}
	above := bound("exclusiveMinimum", math.Inf(-1))
	below := bound("exclusiveMaximum", math.Inf(1))
	low := max(above, bound("minimum", above))
	high := min(below, bound("maximum", below))
	step := bound("multipleOf", 1)
	mayBeAny := !isInteger && !s.Keyword("multipleOf").Exists()
	nearest := min(max(1, low), high)
	multiple := math.Ceil(nearest/step) * step
	candidates := []float64{multiple + float64(nth)*step, multiple + step, multiple - step}
	if mayBeAny {
		candidates = []float64{nearest + float64(nth), nearest + 1, nearest - 1, (low + high) / 2}
	}
	for _, number := range candidates {
		if number > above && number >= low && number < below && number <= high {
			return strconv.FormatFloat(number, 'g', 15, 64) // fewer digits hide the rounding of 3 * 0.1
		}
	}
	return "1"
}

// formatExamples has a value for each format that servers commonly enforce.
var formatExamples = [...][2]string{
	{"date-time", "2026-01-01T00:00:00Z"},
	{"date", "2026-01-01"},
	{"time", "00:00:00Z"},
	{"duration", "PT1S"},
	{"email", "name@example.com"},
	{"hostname", "example.com"},
	{"uri", "https://example.com/"},
	{"url", "https://example.com/"},
	{"ipv4", "192.0.2.1"},
	{"ipv6", "2001:db8::1"},
	{"uuid", "00000000-0000-4000-8000-000000000000"},
	{"uuid4", "00000000-0000-4000-8000-000000000000"},
}

// exampleText returns the name in capitals, unless the schema wants something else.
func (s Schema) exampleText(name string, nth int) string {
	format := s.Keyword("format").Str
	for _, each := range formatExamples {
		if each[0] == format {
			return each[1]
		}
	}
	letters := []rune(strings.ToUpper(name))
	if nth > 0 {
		letters = append([]rune(strconv.Itoa(nth)), letters...)
	}
	least := int(min(s.Keyword("minLength").Int(), maxExampleText))
	for len(letters) < least {
		letters = append(letters, 'X')
	}
	if most := s.Keyword("maxLength"); most.Exists() {
		letters = letters[:max(0, min(most.Int(), int64(len(letters))))]
	}
	pattern := s.Keyword("pattern").Str
	if pattern == "" || len(pattern) > maxExampleText {
		return string(letters)
	}
	if matches, err := regexp.MatchString(pattern, string(letters)); matches || err != nil {
		return string(letters)
	}
	parsed, _ := syntax.Parse(pattern, syntax.Perl) // it has just been compiled
	return string(appendMatch(nil, parsed, least))
}

// appendMatch appends a short text that matches. It repeats what it may until text has the least length.
func appendMatch(text []rune, pattern *syntax.Regexp, least int) []rune {
	switch pattern.Op {
	case syntax.OpLiteral:
		return append(text, pattern.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(text, 'x')
	case syntax.OpCharClass:
		return append(text, readableIn(pattern.Rune))
	case syntax.OpAlternate:
		return appendMatch(text, pattern.Sub[0], least)
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		fewest, most := 0, -1
		switch pattern.Op {
		case syntax.OpRepeat:
			fewest, most = pattern.Min, pattern.Max
		case syntax.OpPlus:
			fewest = 1
		case syntax.OpQuest:
			most = 1
		}
		for i := 0; i != most && (i < fewest || max(i, len(text)) < least) && len(text) < maxExampleText; i++ {
			text = appendMatch(text, pattern.Sub[0], 0)
		}
		return text
	}
	for _, part := range pattern.Sub {
		text = appendMatch(text, part, least)
	}
	return text
}

// readableIn picks a character from pairs that each give the ends of a range.
func readableIn(ranges []rune) rune {
	for _, candidate := range "a1A" {
		for i := 0; i < len(ranges); i += 2 {
			if ranges[i] <= candidate && candidate <= ranges[i+1] {
				return candidate
			}
		}
	}
	if len(ranges) == 0 {
		return utf8.RuneError
	}
	return ranges[0]
}
