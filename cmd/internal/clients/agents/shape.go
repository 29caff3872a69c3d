package agents

import (
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// valueShape is what an agent demands of a value. It returns nil for one that passes.
type valueShape func(value *jsontext.Node) *shapeFault

// shapeFault is the first place where a value is not of its shape.
type shapeFault struct {
	path, problem, fix string
}

// faultOf returns the fault of a value that is not what the words describe.
func faultOf(value *jsontext.Node, want string) *shapeFault {
	switch value.Kind() {
	case "":
		return &shapeFault{problem: "is missing", fix: "Give " + want + " there."}
	case jsontext.KindNull:
		return &shapeFault{problem: "is null", fix: "Give " + want + " there, or leave it out if it is optional."}
	}
	return &shapeFault{problem: "is not " + want, fix: "Give " + want + " there."}
}

// below puts a step before the path of a fault, if there is one.
func (f *shapeFault) below(step string) *shapeFault {
	if f != nil {
		f.path = jsontext.Pointer(step) + f.path
	}
	return f
}

// shapeThat is the shape of the values that pass a test.
func shapeThat(want string, passes func(value *jsontext.Node) bool) valueShape {
	return func(value *jsontext.Node) *shapeFault {
		if passes(value) {
			return nil
		}
		return faultOf(value, want)
	}
}

func kindShape(kind jsontext.Kind, want string) valueShape {
	return shapeThat(want, func(value *jsontext.Node) bool { return value.Kind() == kind })
}

func stringShape() valueShape  { return kindShape(jsontext.KindString, "a string") }
func booleanShape() valueShape { return kindShape(jsontext.KindBoolean, "true or false") }

func wordShape(words ...string) valueShape {
	want := `"` + strings.Join(words, `" or "`) + `"`
	return shapeThat(want, func(value *jsontext.Node) bool { return slices.Contains(words, value.Str()) })
}

func arrayShape(shape valueShape) valueShape {
	return func(value *jsontext.Node) *shapeFault {
		if value.Kind() != jsontext.KindArray {
			return faultOf(value, "an array")
		}
		for i, element := range value.Elements() {
			if fault := shape(element); fault != nil {
				return fault.below(strconv.Itoa(i))
			}
		}
		return nil
	}
}

// fieldShapes are the members of an object that are checked. Any other may hold anything.
type fieldShapes map[string]valueShape

func objectShape(fields fieldShapes, required ...string) valueShape {
	return func(value *jsontext.Node) *shapeFault {
		if value.Kind() != jsontext.KindObject {
			return faultOf(value, "an object")
		}
		for _, name := range required {
			if value.Get(name) == nil {
				return fields[name](nil).below(name)
			}
		}
		for _, member := range value.Members() {
			shape := fields[member.Name]
			if shape == nil {
				continue
			}
			if fault := shape(member); fault != nil {
				return fault.below(member.Name)
			}
		}
		return nil
	}
}

// lenientObjectShape is objectShape, but takes null for an optional member's absence.
func lenientObjectShape(fields fieldShapes, required ...string) valueShape {
	lenient := fieldShapes{}
	for name, shape := range fields {
		lenient[name] = func(value *jsontext.Node) *shapeFault {
			if isAbsent(value) {
				return nil
			}
			return shape(value)
		}
	}
	for _, name := range required {
		lenient[name] = fields[name]
	}
	return objectShape(lenient, required...)
}

// recordShape is the shape of an object with members of any name. shape may be nil.
func recordShape(shape valueShape) valueShape {
	return func(value *jsontext.Node) *shapeFault {
		if value.Kind() != jsontext.KindObject {
			return faultOf(value, "an object")
		}
		if shape == nil {
			return nil
		}
		for _, member := range value.Members() {
			if fault := shape(member); fault != nil && member.Name != "__proto__" {
				return fault.below(member.Name)
			}
		}
		return nil
	}
}

func iconFields() fieldShapes {
	return fieldShapes{
		"src":      stringShape(),
		"mimeType": stringShape(),
		"sizes":    arrayShape(stringShape()),
		"theme":    wordShape("light", "dark"),
	}
}

func toolAnnotationFields() fieldShapes {
	return fieldShapes{
		"title":           stringShape(),
		"readOnlyHint":    booleanShape(),
		"destructiveHint": booleanShape(),
		"idempotentHint":  booleanShape(),
		"openWorldHint":   booleanShape(),
	}
}
