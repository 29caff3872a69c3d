package agents

import (
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// sdkShape is what the TypeScript SDK demands of a value. It returns nil for one that passes.
type sdkShape func(value *jsontext.Node) *sdkFault

// sdkFault is the first place where a value is not of its shape.
type sdkFault struct {
	path, problem, fix string
}

// sdkWant returns the fault of a value that is not what the words describe.
func sdkWant(value *jsontext.Node, want string) *sdkFault {
	switch value.Kind() {
	case "":
		return &sdkFault{problem: "is missing", fix: "Give " + want + " there."}
	case jsontext.KindNull:
		return &sdkFault{problem: "is null", fix: "Give " + want + " there, or leave it out if it is optional."}
	}
	return &sdkFault{problem: "is not " + want, fix: "Give " + want + " there."}
}

// below puts a step before the path of a fault, if there is one.
func (f *sdkFault) below(step string) *sdkFault {
	if f != nil {
		f.path = jsPointer(step) + f.path
	}
	return f
}

// sdkThat is the shape of the values that pass a test.
func sdkThat(want string, passes func(value *jsontext.Node) bool) sdkShape {
	return func(value *jsontext.Node) *sdkFault {
		if passes(value) {
			return nil
		}
		return sdkWant(value, want)
	}
}

func sdkKind(kind jsontext.Kind, want string) sdkShape {
	return sdkThat(want, func(value *jsontext.Node) bool { return value.Kind() == kind })
}

func sdkString() sdkShape  { return sdkKind(jsontext.KindString, "a string") }
func sdkBoolean() sdkShape { return sdkKind(jsontext.KindBoolean, "true or false") }

func sdkOneOf(words ...string) sdkShape {
	want := `"` + strings.Join(words, `" or "`) + `"`
	return sdkThat(want, func(value *jsontext.Node) bool { return slices.Contains(words, value.Str()) })
}

func sdkArray(shape sdkShape) sdkShape {
	return func(value *jsontext.Node) *sdkFault {
		if value.Kind() != jsontext.KindArray {
			return sdkWant(value, "an array")
		}
		for i, element := range value.Elements() {
			if fault := shape(element); fault != nil {
				return fault.below(strconv.Itoa(i))
			}
		}
		return nil
	}
}

// sdkFields are the members of an object that are checked. Any other may hold anything.
type sdkFields map[string]sdkShape

func sdkObject(fields sdkFields, required ...string) sdkShape {
	return func(value *jsontext.Node) *sdkFault {
		if value.Kind() != jsontext.KindObject {
			return sdkWant(value, "an object")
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

// record is the shape of an object with members of any name. shape may be nil.
func (s typeScriptSDK) record(shape sdkShape) sdkShape {
	return func(value *jsontext.Node) *sdkFault {
		if value.Kind() != jsontext.KindObject {
			return sdkWant(value, "an object")
		}
		if s.refusesConstructor && value.Get("constructor") != nil {
			return &sdkFault{"/constructor", "has a name that JavaScript objects use", "Give it another name."}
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
