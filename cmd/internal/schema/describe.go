package schema

import (
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// maxEnumText is the longest list of values that a brief type spells out.
	maxEnumText = 48
	// maxSignatureText bounds the full types of one signature, whose parameters may all
	// refer to one huge enum.
	maxSignatureText = 1 << 20
	// maxNesting is how deep arrays within arrays are followed.
	maxNesting = 5
)

// TypeText names a schema's type briefly: string, integer[], "asc"|"desc".
func (s Schema) TypeText() string { return s.typeText(maxNesting, maxEnumText) }

func (s Schema) typeText(depth, enumRoom int) string {
	values, types := s.Choices()
	names := rawTexts(values)
	if len(strings.Join(names, "|")) > enumRoom {
		names = []string{"enum"}
	}
	for _, name := range types {
		if name == "array" && depth > 0 {
			if element := s.Items().typeText(depth-1, enumRoom); strings.Contains(element, "|") {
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

// Parameter is a member as it stands in a signature.
type Parameter struct {
	Name      string
	Required  bool
	Type      string // with each enum spelt out
	BriefType string // as TypeText
}

// Parameters returns the members for a signature. At a limit, one named "…" stands for the rest.
func (s Schema) Parameters() []Parameter {
	properties := s.Properties()
	parameters := make([]Parameter, 0, len(properties))
	room := maxSignatureText
	for _, property := range properties {
		brief := property.Schema.TypeText()
		full := brief
		if room > 0 && strings.Contains(brief, "enum") {
			full = property.Schema.typeText(maxNesting, room)
			room -= len(full)
		}
		if s.Err() == nil {
			parameters = append(parameters, Parameter{property.Name, property.Required, full, brief})
		}
	}
	if s.Err() != nil {
		return append(parameters, Parameter{Name: "…", Required: true})
	}
	return parameters
}

// Constraints returns what a schema says beyond its TypeText, in phrases.
func (s Schema) Constraints() []string {
	var phrases []string
	candidate := s
	for depth := 0; depth <= maxNesting && strings.Contains(candidate.TypeText(), "enum"); depth++ {
		if values, _ := candidate.Choices(); len(values) > 0 {
			phrases = append(phrases, "one of "+strings.Join(rawTexts(values), ", "))
		}
		candidate = candidate.Items()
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
