package schema

import (
	"slices"

	"mcpcall/cmd/internal/jsontext"
)

// Holding is how a keyword holds further schemas. Anything else in a schema is
// data, even where it looks like a schema.
type Holding int

// The ways to hold schemas.
const (
	HoldsData   Holding = iota // none
	HoldsSchema                // its value is one
	HoldsList                  // an array of them
	HoldsNamed                 // an object of them
)

// Holds returns how keyword holds further schemas.
func Holds(keyword *jsontext.Node) Holding {
	switch keyword.Name {
	case "items":
		if keyword.Kind() == jsontext.KindArray { // a tuple, before 2020-12
			return HoldsList
		}
		return HoldsSchema
	case "additionalItems", "additionalProperties", "unevaluatedItems", "unevaluatedProperties",
		"contains", "propertyNames", "not", "if", "then", "else", "contentSchema":
		return HoldsSchema
	case "allOf", "anyOf", "oneOf", "prefixItems":
		return HoldsList
	case "properties", "patternProperties", "dependentSchemas", "dependencies",
		"$defs", "definitions":
		return HoldsNamed
	}
	return HoldsData
}

// Subschemas returns the schemas that keyword holds.
func Subschemas(keyword *jsontext.Node) []*jsontext.Node {
	switch Holds(keyword) {
	case HoldsSchema:
		return []*node{keyword}
	case HoldsList:
		return keyword.Elements()
	case HoldsNamed:
		return keyword.Members()
	}
	return nil
}

// IsSchema reports whether value is an object or a boolean.
func IsSchema(value *jsontext.Node) bool {
	return value.Kind() == jsontext.KindObject || value.Kind() == jsontext.KindBoolean
}

// IsDefinitions reports whether keyword is $defs, or its older spelling.
func IsDefinitions(keyword *jsontext.Node) bool {
	return keyword.Name == "$defs" || keyword.Name == "definitions"
}

// IsCombination reports whether keyword is an allOf, anyOf or oneOf with a branch.
func IsCombination(keyword *jsontext.Node) bool {
	combines := keyword.Name == "allOf" || keyword.Name == "anyOf" || keyword.Name == "oneOf"
	return combines && len(keyword.Elements()) > 0
}

// IsNames reports whether value is an array of strings.
func IsNames(value *jsontext.Node) bool {
	notString := func(element *node) bool { return element.Kind() != jsontext.KindString }
	return value.Kind() == jsontext.KindArray && !slices.ContainsFunc(value.Elements(), notString)
}

// CheckKeyword reports whether some dialect from draft 4 to 2020-12 allows the
// keyword's value, and says in words what that value must be.
func CheckKeyword(keyword *jsontext.Node) (want string, ok bool) {
	kind := keyword.Kind()
	isNumber := kind == jsontext.KindNumber
	switch keyword.Name {
	case "type":
		want = "string, number, integer, boolean, object, array, null or a list of those"
		return want, TypesIn(keyword) != 0
	case "required":
		return "an array of property names", IsNames(keyword)
	case "enum", "examples", "prefixItems":
		return "an array", kind == jsontext.KindArray
	case "allOf", "anyOf", "oneOf":
		return "an array of one or more schemas", IsCombination(keyword)
	case "properties", "patternProperties", "dependentSchemas", "dependentRequired",
		"dependencies", "$defs", "definitions":
		return "an object", kind == jsontext.KindObject
	case "title", "description", "pattern", "format", "$ref", "$schema", "$id", "$anchor":
		return "a string", kind == jsontext.KindString
	case "minimum", "maximum":
		return "a number", isNumber
	case "exclusiveMinimum", "exclusiveMaximum":
		return "a number", isNumber || kind == jsontext.KindBoolean
	case "multipleOf":
		return "a number above 0", isNumber && jsontext.CompareNumbers(keyword.Text(), "0") > 0
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
		"minContains", "maxContains":
		isInteger := isNumber && jsontext.IsInteger(keyword.Text())
		return "an integer, 0 or more", isInteger && keyword.Text()[0] != '-'
	case "uniqueItems":
		return "true or false", kind == jsontext.KindBoolean
	}
	return "", true
}
