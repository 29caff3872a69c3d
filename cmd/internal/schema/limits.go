package schema

import (
	"slices"

	"mcpcall/cmd/internal/jsontext"
)

// Limit is a keyword that bounds a number, or another value's size, on one side.
type Limit struct {
	Keyword   string
	Exclusive string  // the keyword's exclusive form, if it has one
	Types     TypeSet // that it applies to
	isMinimum bool
}

// Limits is every such keyword.
var Limits = [...]Limit{
	{Keyword: "minimum", Exclusive: "exclusiveMinimum", Types: TypeNumber, isMinimum: true},
	{Keyword: "maximum", Exclusive: "exclusiveMaximum", Types: TypeNumber},
	{Keyword: "minLength", Types: TypeString, isMinimum: true},
	{Keyword: "maxLength", Types: TypeString},
	{Keyword: "minItems", Types: TypeArray, isMinimum: true},
	{Keyword: "maxItems", Types: TypeArray},
	{Keyword: "minProperties", Types: TypeObject, isMinimum: true},
	{Keyword: "maxProperties", Types: TypeObject},
}

// Bound is the value of a Limit. With no Number it allows anything.
type Bound struct {
	Number    string
	Exclusive bool
}

// Compare is positive where a allows less than b, and negative where more.
func (l Limit) Compare(a, b Bound) int {
	if a.Number == "" || b.Number == "" {
		return len(a.Number) - len(b.Number)
	}
	order := jsontext.CompareNumbers(a.Number, b.Number)
	if !l.isMinimum {
		order = -order
	}
	switch {
	case order != 0 || a.Exclusive == b.Exclusive:
		return order
	case a.Exclusive:
		return 1
	}
	return -1
}

// Tightest returns the bound that all values of the keyword and of its
// exclusive form amount to.
func (l Limit) Tightest(inclusive, exclusive []*jsontext.Node) (tightest Bound, wellFormed bool) {
	// In draft 4 the exclusive keyword is a boolean that modifies the other.
	allExclusive := slices.ContainsFunc(exclusive, func(n *node) bool { return n.Text() == "true" })
	isMinimumSize := l.isMinimum && l.Types != TypeNumber
	for i, value := range slices.Concat(inclusive, exclusive) {
		isExclusive := i >= len(inclusive)
		bound := Bound{Number: value.Text(), Exclusive: allExclusive || isExclusive}
		switch {
		case isExclusive && value.Kind() == jsontext.KindBoolean:
		case value.Kind() != jsontext.KindNumber:
			return Bound{}, false
		case isMinimumSize && bound.Number == "0": // every size meets it
		case l.Compare(bound, tightest) > 0:
			tightest = bound
		}
	}
	return tightest, true
}

// boundIn returns the bound that one schema sets, if it is well formed.
func (l Limit) boundIn(schema *node) Bound {
	var inclusive, exclusive []*node
	if value := schema.Get(l.Keyword); value != nil {
		inclusive = []*node{value}
	}
	if value := schema.Get(l.Exclusive); value != nil && l.Exclusive != "" {
		exclusive = []*node{value}
	}
	bound, _ := l.Tightest(inclusive, exclusive)
	return bound
}
