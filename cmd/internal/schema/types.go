package schema

import (
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// TypeSet is a set of JSON Schema's types.
type TypeSet uint8

// The types. A number is an integer or a fraction.
const (
	TypeString TypeSet = 1 << iota
	TypeInteger
	TypeFraction
	TypeBoolean
	TypeObject
	TypeArray
	TypeNull

	TypeNumber = TypeInteger | TypeFraction
	TypeAny    = TypeNull<<1 - 1
)

var typeNames = [...]struct {
	name string
	set  TypeSet
}{
	{"string", TypeString},
	{"number", TypeNumber},
	{"integer", TypeInteger},
	{"boolean", TypeBoolean},
	{"object", TypeObject},
	{"array", TypeArray},
	{"null", TypeNull},
}

func typeNamed(name string) TypeSet {
	for _, each := range typeNames {
		if each.name == name {
			return each.set
		}
	}
	return 0
}

// TypesIn returns what a type keyword allows, or 0 if it is absent or malformed.
func TypesIn(keyword *jsontext.Node) TypeSet {
	types := typeNamed(keyword.Str())
	for _, name := range keyword.Elements() {
		named := typeNamed(name.Str())
		if named == 0 {
			return 0
		}
		types |= named
	}
	return types
}

// TypeOf returns the one type that value has.
func TypeOf(value *jsontext.Node) TypeSet {
	switch {
	case value.Kind() != jsontext.KindNumber:
		return typeNamed(string(value.Kind()))
	case jsontext.IsInteger(value.Text()):
		return TypeInteger
	}
	return TypeFraction
}

// String names the types, as in string|null.
func (t TypeSet) String() string {
	switch t {
	case TypeAny:
		return "any"
	case 0:
		return "nothing"
	}
	var names []string
	for _, each := range typeNames {
		onlyIntegers := each.set == TypeNumber && t&TypeFraction == 0
		if t&each.set != 0 && !onlyIntegers {
			names = append(names, each.name)
			t &^= each.set
		}
	}
	return strings.Join(names, "|")
}
