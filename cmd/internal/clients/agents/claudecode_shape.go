package agents

import (
	"math"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// claudeFaultChange returns the loss that a fault causes.
func claudeFaultChange(rule, effect string, fault *sdkFault) Change {
	subject := strings.TrimPrefix(fault.path, "/")
	if subject == "" {
		subject = "it"
	}
	return Change{
		Rule:    rule,
		Path:    fault.path,
		Message: effect + ": " + subject + " " + fault.problem,
		Fix:     fault.fix,
		IsLoss:  true,
	}
}

func claudeIsAbsent(value *jsontext.Node) bool {
	return value == nil || value.Kind() == jsontext.KindNull
}

// claudeObject is sdkObject, but takes null for an optional member.
func claudeObject(fields sdkFields, required ...string) sdkShape {
	lenient := sdkFields{}
	for name, shape := range fields {
		lenient[name] = func(value *jsontext.Node) *sdkFault {
			if claudeIsAbsent(value) {
				return nil
			}
			return shape(value)
		}
	}
	for _, name := range required {
		lenient[name] = fields[name]
	}
	return sdkObject(lenient, required...)
}

func claudePageShape() sdkShape {
	isCursor := func(value *jsontext.Node) bool { return claudeIsAbsent(value) || value.Kind() == jsontext.KindString }
	return sdkObject(sdkFields{
		"tools":      sdkKind(jsontext.KindArray, "an array"),
		"nextCursor": sdkThat("a string", isCursor),
		"_meta":      sdkObject(nil),
	}, "tools")
}

// claudeToolShape is what a definition must be before its schema is looked at.
func claudeToolShape(isModern bool) sdkShape {
	input := sdkFields{"type": sdkOneOf("object")}
	fields := sdkFields{
		"name":        sdkString(),
		"title":       sdkString(),
		"description": sdkString(),
		"icons": sdkArray(claudeObject(sdkFields{
			"src":      sdkString(),
			"mimeType": sdkString(),
			"sizes":    sdkArray(sdkString()),
			"theme":    sdkOneOf("light", "dark"),
		}, "src")),
		"outputSchema": claudeObject(sdkFields{"$schema": sdkString()}),
		"annotations": claudeObject(sdkFields{
			"title":           sdkString(),
			"readOnlyHint":    sdkBoolean(),
			"destructiveHint": sdkBoolean(),
			"idempotentHint":  sdkBoolean(),
			"openWorldHint":   sdkBoolean(),
		}),
		"_meta": sdkObject(nil),
	}
	if isModern {
		input["$schema"] = sdkString()
	} else {
		input["properties"] = claudeProperties
		input["required"] = sdkArray(sdkString())
		fields["execution"] = claudeObject(sdkFields{"taskSupport": sdkOneOf("required", "optional", "forbidden")})
	}
	fields["inputSchema"] = claudeObject(input, "type")
	return claudeObject(fields, "name", "inputSchema")
}

func claudeProperties(value *jsontext.Node) *sdkFault {
	if value.Kind() != jsontext.KindObject {
		return sdkWant(value, "an object")
	}
	// Parsed in one go, since a lazy node is scanned again at each level.
	return claudeFinite(jsontext.Parse(value.Text()))
}

// claudeFinite is the shape of a value with no number that JavaScript reads as infinite.
func claudeFinite(value *jsontext.Node) *sdkFault {
	if value.Kind() == jsontext.KindNumber && !claudeIsNumber(value) {
		return &sdkFault{problem: "is too large for JavaScript", fix: "Leave it out, or give a number below 1e308."}
	}
	for _, member := range value.Members() {
		if fault := claudeFinite(member); fault != nil {
			return fault.below(member.Name)
		}
	}
	for i, element := range value.Elements() {
		if fault := claudeFinite(element); fault != nil {
			return fault.below(strconv.Itoa(i))
		}
	}
	return nil
}

// claudeNumber returns a value as a double, and NaN if it is no number or too large.
func claudeNumber(value *jsontext.Node) float64 {
	number, err := strconv.ParseFloat(value.Text(), 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

func claudeIsNumber(value *jsontext.Node) bool { return !math.IsNaN(claudeNumber(value)) }
