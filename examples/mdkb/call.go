package main

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mcpcall/jsonrpc"
)

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  parameters      `json:"inputSchema"`
	Annotations json.RawMessage `json:"annotations"`
	run         func(library, arguments) (answer string, failed *failure)
}

// parameter yields both the schema and the checks, so the two cannot disagree.
type parameter struct {
	name        string
	required    bool
	Type        string `json:"type"`
	Description string `json:"description"`
	MaxLength   int    `json:"maxLength,omitempty"`
	Minimum     int    `json:"minimum,omitempty"`
	Maximum     int    `json:"maximum,omitempty"`
	Default     int    `json:"default,omitempty"`
}

func requiredText(name, description string) parameter {
	return parameter{name: name, required: true, Type: "string", Description: description, MaxLength: 1000}
}

func optionalLimit(name, description string, byDefault, maximum int) parameter {
	return parameter{
		name:        name,
		Type:        "integer",
		Description: description,
		Minimum:     1,
		Maximum:     maximum,
		Default:     byDefault,
	}
}

type parameters []parameter

// MarshalJSON writes the JSON Schema, with the properties in their own order.
func (all parameters) MarshalJSON() ([]byte, error) { //nolint:unparam // json.Marshaler wants the error
	var properties jsonrpc.Object
	required := []string{}
	for _, p := range all {
		properties.Set(p.name, encode(p))
		if p.required {
			required = append(required, p.name)
		}
	}
	const schema = `{"type":"object","properties":%s,"required":%s,"additionalProperties":false}`
	return fmt.Appendf(nil, schema, properties, encode(required)), nil
}

// arguments are a call's checked values by name, with the defaults filled in.
type arguments struct {
	text   map[string]string
	limits map[string]int
}

func (all parameters) check(given jsonrpc.Object) (arguments, *failure) {
	checked := arguments{text: map[string]string{}, limits: map[string]int{}}
	invalid := func(format string, name string) (arguments, *failure) {
		var names []string
		for _, p := range all {
			names = append(names, p.usage())
		}
		return arguments{}, &failure{
			Code:     "INVALID_ARGUMENT",
			Message:  fmt.Sprintf(format, label(name)),
			Guidance: "Call again with these arguments: " + strings.Join(names, "; ") + ".",
		}
	}
	for _, member := range given {
		if !slices.ContainsFunc(all, func(p parameter) bool { return p.name == member.Name }) {
			return invalid("There is no argument %q.", member.Name)
		}
	}
	for _, p := range all {
		value := given.Get(p.name)
		text := stringOf(value)
		number, _ := strconv.ParseFloat(value, 64) // to JSON Schema, 5.0 is an integer
		switch {
		case value == "" || value == "null": // models often send null for "not given"
			if p.required {
				return invalid("The argument %q is missing.", p.name)
			}
			checked.limits[p.name] = p.Default
		case p.Type == "integer" && !p.allowsNumber(number):
			return invalid("The argument %q is not an integer in its range.", p.name)
		case p.required && !p.allowsText(text):
			return invalid("The argument %q is blank, too long or not a string.", p.name)
		default:
			checked.text[p.name] = text
			checked.limits[p.name] = int(number)
		}
	}
	return checked, nil
}

func (p parameter) allowsNumber(number float64) bool {
	whole := int(number)
	return number == float64(whole) && p.Minimum <= whole && whole <= p.Maximum
}

func (p parameter) allowsText(text string) bool {
	return strings.TrimSpace(text) != "" && utf8.RuneCountInString(text) <= p.MaxLength
}

func (p parameter) usage() string {
	switch {
	case p.required:
		return fmt.Sprintf("%s (required string, up to %d characters)", p.name, p.MaxLength)
	case p.Type == "integer":
		return fmt.Sprintf("%s (optional integer, %d to %d)", p.name, p.Minimum, p.Maximum)
	}
	return p.name + " (optional string)"
}

// failure is a mistake that an agent can put right. It travels as a result with
// isError, because clients may keep a JSON-RPC error from the model.
type failure struct {
	Code     string `json:"error_code"`
	Message  string `json:"human_message"`
	Guidance string `json:"agent_guidance"`
}

func (s server) callTool(name, rawArguments string) (string, *jsonrpc.Error) {
	index := slices.IndexFunc(tools, func(t tool) bool { return t.Name == name })
	if index < 0 {
		return "", &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "Unknown tool: " + label(name)}
	}
	given := jsonrpc.ParseObject(rawArguments)
	if given == nil && rawArguments != "" && rawArguments != "null" {
		return "", &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "params.arguments must be an object"}
	}
	answer, failed := s.runTool(tools[index], given)
	if failed != nil {
		answer = encode(failed)
	}
	success := jsonrpc.Object{{Name: "success", Value: strconv.FormatBool(failed == nil)}}
	answer = append(success, jsonrpc.ParseObject(answer)...).String()
	const result = `{"content":[{"type":"text","text":%s}],"structuredContent":%s,"isError":%t}`
	return fmt.Sprintf(result, jsonrpc.Quote(answer), answer, failed != nil), nil
}

// runTool checks the key first: the guidance of other failures names the notes.
func (s server) runTool(t tool, given jsonrpc.Object) (string, *failure) {
	// Comparing digests keeps the key's length out of the timing too.
	want := sha256.Sum256([]byte(s.apiKey))
	got := sha256.Sum256([]byte(stringOf(given.Get("api_key"))))
	if s.apiKey != "" && subtle.ConstantTimeCompare(want[:], got[:]) != 1 {
		return "", &failure{
			Code:     "UNAUTHORIZED",
			Message:  "The api_key is missing or wrong.",
			Guidance: "Ask the user for this server's key and pass it as api_key. Do not guess it.",
		}
	}
	checked, failed := t.Parameters.check(given)
	if failed != nil {
		return "", failed
	}
	return t.run(s.notes, checked)
}
