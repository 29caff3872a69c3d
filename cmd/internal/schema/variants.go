package schema

import (
	"slices"

	"github.com/tidwall/gjson"
)

// MaxVariants bounds the variants of one schema, since unions side by side multiply.
const MaxVariants = 100

// choice is the branch that a variant takes of one anyOf or oneOf.
type choice struct {
	unionAt int // the union's offset
	branch  gjson.Result
}

// Variants returns s once for each way through its unions, with the branches taken
// as binding. A schema without a union is its only variant.
func (s Schema) Variants() []Schema { return s.appendVariants(nil) }

func (s Schema) appendVariants(variants []Schema) []Schema {
	union := s.openUnion()
	if !union.Exists() {
		return append(variants, s)
	}
	for branch := range union.Values() {
		if len(variants) == MaxVariants {
			break
		}
		variant := s
		variant.choices = append(slices.Clip(s.choices), choice{union.Index, branch})
		variants = variant.appendVariants(variants)
	}
	return variants
}

// openUnion returns the first union of which s has not taken a branch.
func (s Schema) openUnion() gjson.Result {
	for _, each := range s.parts() {
		for key, value := range each.All() {
			isUnion := (key.Str == "anyOf" || key.Str == "oneOf") && value.IsArray() && value.Get("0").Exists()
			if isUnion && !each.optional && !s.branchOf(value).Exists() {
				return value
			}
		}
	}
	return gjson.Result{}
}

func (s Schema) branchOf(union gjson.Result) gjson.Result {
	for _, each := range s.choices {
		if each.unionAt == union.Index {
			return each.branch
		}
	}
	return gjson.Result{}
}

// Branch returns what a variant took of its innermost union, or else s.
func (s Schema) Branch() Schema {
	if len(s.choices) == 0 {
		return s
	}
	return s.child(s.choices[len(s.choices)-1].branch)
}

// Objects returns the variants that have members: those of s, and of its elements.
func (s Schema) Objects() []Schema { return s.appendObjects(nil, maxNesting) }

func (s Schema) appendObjects(objects []Schema, depth int) []Schema {
	if len(s.Properties()) == 0 && !s.Items().Exists() {
		return objects // a long union of constants is costly to take apart
	}
	for _, variant := range s.Variants() {
		switch {
		case len(objects) == MaxVariants:
		case len(variant.Properties()) > 0:
			objects = append(objects, variant)
		case depth > 0:
			objects = variant.Items().appendObjects(objects, depth-1)
		}
	}
	return objects
}

// Declared returns the members that any variant names, each as often as it is named.
func (s Schema) Declared() []Property {
	var declared []Property
	for _, each := range s.parts() {
		if members := each.Get("properties"); members.IsObject() {
			for name, value := range members.All() {
				declared = append(declared, Property{Name: name.Str, Schema: s.child(value)})
			}
		}
		for _, name := range each.Get("required").Array() {
			declared = append(declared, Property{Name: name.Str, Schema: s.child(gjson.Result{})})
		}
	}
	return declared
}

// AllowsObject reports whether the schema says that a value may be an object.
func (s Schema) AllowsObject() bool {
	_, types := s.Choices()
	return slices.Contains(types, "object")
}
