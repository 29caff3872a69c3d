package schema

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// Coerce returns the JSON for what a person typed, one text for each time that
// they gave it. Text stays a string wherever the schema allows one or says
// nothing, and numbers keep their spelling. For an array each text is an
// element, unless it is a JSON array itself; otherwise the last text counts.
func (s Schema) Coerce(texts ...string) (string, error) {
	value, err := s.coerceAll(texts)
	if s.Err() != nil {
		return "", s.Err() // or a number would be sent as a string
	}
	return value, err
}

func (s Schema) coerceAll(texts []string) (string, error) {
	last := texts[len(texts)-1]
	_, types := s.Choices()
	isNull := last == "null" && slices.Contains(types, "null")
	isScalar := len(texts) == 1 && (isNull || slices.Contains(types, "string"))
	if isScalar || !slices.Contains(types, "array") {
		return s.coerceOne(last)
	}
	return s.coerceArray(texts)
}

func (s Schema) coerceArray(texts []string) (string, error) {
	var elements []string
	for _, text := range texts {
		if literal, ok := parseLiteral(text); ok && literal.IsArray() {
			for element := range literal.Values() {
				elements = append(elements, element.Raw)
			}
			continue
		}
		element, err := s.Items().coerceOne(text)
		if err != nil {
			return "", err
		}
		elements = append(elements, element)
	}
	return jsontext.Array(elements), nil
}

func (s Schema) coerceOne(text string) (string, error) {
	values, types := s.Choices()
	for _, value := range values {
		if value.Type == gjson.String && value.Str == text {
			return jsonrpc.Quote(text), nil
		}
	}
	anyString := slices.Contains(types, "string")
	for _, value := range values {
		if value.Raw == text && value.Type != gjson.String {
			return text, nil
		}
		// Any value of the same type is sent: the server enforces its enum.
		types = append(types, typeName(value))
	}
	isKnown := func(name string) bool {
		return slices.Contains([]string{"integer", "number", "boolean", "object", "array"}, name)
	}
	if anyString || !slices.ContainsFunc(types, isKnown) {
		return jsonrpc.Quote(text), nil
	}
	if slices.Contains(types, "boolean") {
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "true", "yes", "y":
			return "true", nil
		case "false", "no", "n":
			return "false", nil
		}
	}
	if literal, ok := parseLiteral(text); ok {
		kind := typeName(literal)
		isInteger := kind == "number" && isWhole(literal)
		if slices.Contains(types, kind) || isInteger && slices.Contains(types, "integer") {
			return literal.Raw, nil
		}
	}
	if slices.Contains(types, "string") {
		return jsonrpc.Quote(text), nil
	}
	return "", fmt.Errorf("the value must be of type %s", s.TypeText())
}

func isWhole(number gjson.Result) bool {
	return !strings.ContainsAny(number.Raw, ".eE") || number.Num == math.Trunc(number.Num)
}

func parseLiteral(text string) (gjson.Result, bool) {
	if jsonrpc.Validate(text) != nil {
		return gjson.Result{}, false
	}
	return gjson.Parse(jsontext.Compact(text)), true
}

func typeName(value gjson.Result) string {
	switch {
	case value.IsObject():
		return "object"
	case value.IsArray():
		return "array"
	case value.IsBool():
		return "boolean"
	}
	return strings.ToLower(value.Type.String())
}
