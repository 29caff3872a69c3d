package agents

import (
	"math"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// claudeFaultChange returns the loss that a fault causes.
func claudeFaultChange(rule, effect string, fault *shapeFault) Change {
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

func claudePageShape() valueShape {
	isCursor := func(value *jsontext.Node) bool { return isAbsent(value) || value.Kind() == jsontext.KindString }
	return objectShape(fieldShapes{
		"tools":      kindShape(jsontext.KindArray, "an array"),
		"nextCursor": shapeThat("a string", isCursor),
		"_meta":      recordShape(nil),
	}, "tools")
}

// claudeToolShape is what a definition must be before its schema is looked at.
func claudeToolShape(isModern bool) valueShape {
	input := fieldShapes{"type": wordShape("object")}
	fields := fieldShapes{
		"name":         stringShape(),
		"title":        stringShape(),
		"description":  stringShape(),
		"icons":        arrayShape(lenientObjectShape(iconFields(), "src")),
		"outputSchema": lenientObjectShape(fieldShapes{"$schema": stringShape()}),
		"annotations":  lenientObjectShape(toolAnnotationFields()),
		"_meta":        recordShape(nil),
	}
	if isModern {
		input["$schema"] = stringShape()
	} else {
		input["properties"] = claudeProperties
		input["required"] = arrayShape(stringShape())
		fields["execution"] = lenientObjectShape(fieldShapes{"taskSupport": wordShape("required", "optional", "forbidden")})
	}
	fields["inputSchema"] = lenientObjectShape(input, "type")
	return lenientObjectShape(fields, "name", "inputSchema")
}

func claudeProperties(value *jsontext.Node) *shapeFault {
	if value.Kind() != jsontext.KindObject {
		return faultOf(value, "an object")
	}
	return claudeFinite(value)
}

// claudeFinite is the shape of a value with no number that JavaScript reads as infinite.
func claudeFinite(value *jsontext.Node) *shapeFault {
	if value.Kind() == jsontext.KindNumber && !claudeIsNumber(value) {
		return &shapeFault{problem: "is too large for JavaScript", fix: "Leave it out, or give a number below 1e308."}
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
