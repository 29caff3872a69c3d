package schema

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

const (
	// maxEnumText is the longest list of values that a signature spells out.
	maxEnumText = 48
	// maxNesting is how deep a type or an example is followed.
	maxNesting = 5
	// maxExampleValues bounds an example whose definitions fan out.
	maxExampleValues = 200
)

// TypeText names a schema's type briefly: string, integer[], "asc"|"desc".
func (s Schema) TypeText() string { return s.typeText(maxNesting) }

func (s Schema) typeText(depth int) string {
	values, types := s.Choices()
	var names []string
	for _, value := range values {
		names = append(names, value.Raw)
	}
	if len(strings.Join(names, "|")) > maxEnumText {
		names = []string{"enum"}
	}
	for _, name := range types {
		if name == "array" && depth > 0 {
			if element := s.Items().typeText(depth - 1); strings.Contains(element, "|") {
				name = "(" + element + ")[]"
			} else if element != "any" {
				name = element + "[]"
			}
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return "any"
	}
	return strings.Join(names, "|")
}

// Parameters returns each member as it stands in a signature: "name: type",
// or "name?: type" for an optional one. At a limit, "…" stands for the rest.
func (s Schema) Parameters() []string {
	var parameters []string
	for _, property := range s.Properties() {
		mark := "?: "
		if property.Required {
			mark = ": "
		}
		kind := property.Schema.TypeText()
		if s.Err() == nil {
			parameters = append(parameters, property.Name+mark+kind)
		}
	}
	if s.Err() != nil {
		return append(parameters, "…")
	}
	return parameters
}

// Constraints returns what a schema says beyond its TypeText, in phrases.
func (s Schema) Constraints() []string {
	var phrases []string
	for _, candidate := range []Schema{s, s.Items()} {
		values, _ := candidate.Choices()
		isAbbreviated := strings.Contains(candidate.TypeText(), "enum")
		if isAbbreviated && len(values) > 0 {
			phrases = append(phrases, "one of "+strings.Join(rawTexts(values), ", "))
		}
	}
	for _, keyword := range []string{
		"default", "format", "pattern",
		"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "deprecated",
	} {
		if value := s.Keyword(keyword); value.Exists() {
			phrases = append(phrases, keyword+" "+value.Raw)
		}
	}
	if ref := s.Get("$ref"); ref.Exists() {
		target := s.source.resolve(ref)
		if !target.Exists() && s.Err() == nil {
			phrases = append(phrases, "defined elsewhere, at "+ref.Str)
		}
	}
	return phrases
}

func rawTexts(values []gjson.Result) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.Raw
	}
	return texts
}

// Example returns a JSON object with a value for each required member.
func (s Schema) Example() string {
	budget := maxExampleValues
	return s.exampleObject(maxNesting, &budget)
}

func (s Schema) exampleObject(depth int, budget *int) string {
	var object jsonrpc.Object
	for _, property := range s.Properties() {
		*budget--
		if property.Required && depth > 0 && *budget > 0 {
			object.Set(property.Name, property.Schema.example(property.Name, depth-1, budget))
		}
	}
	return object.String()
}

func (s Schema) example(name string, depth int, budget *int) string {
	values, types := s.Choices()
	suggested := []gjson.Result{s.Keyword("default"), s.Keyword("examples.0")}
	for _, given := range append(suggested, values...) {
		if given.Type != gjson.Null {
			return jsontext.Compact(given.Raw)
		}
	}
	for _, kind := range types {
		switch kind {
		case "object":
			return s.exampleObject(depth, budget)
		case "array":
			if depth == 0 {
				return "[]"
			}
			return "[" + s.Items().example(name, depth-1, budget) + "]"
		case "boolean":
			return "false"
		case "integer", "number":
			return s.exampleNumber()
		}
		if kind != "null" {
			break
		}
	}
	return jsonrpc.Quote(strings.ToUpper(name))
}

// exampleNumber returns 1, or a number near it that the bounds allow.
func (s Schema) exampleNumber() string {
	if minimum := s.Keyword("minimum"); minimum.Num > 1 {
		return minimum.Raw
	}
	if below := s.Keyword("exclusiveMinimum"); below.Num >= 1 {
		return strconv.FormatInt(below.Int()+1, 10)
	}
	if maximum := s.Keyword("maximum"); maximum.Type == gjson.Number && maximum.Num < 1 {
		return maximum.Raw
	}
	return "1"
}
