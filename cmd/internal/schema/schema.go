// Package schema reads the JSON Schemas that servers give for their tools.
//
// Schema describes one, and types what a person enters. It reads the text in
// place and in the server's order, which keeps a tool listing fast. Validate
// checks a value against one. Both follow $ref through Document, the only
// resolver, which package contract also uses to compare schemas.
package schema

import (
	"slices"

	"github.com/tidwall/gjson"
)

const (
	// maxParts bounds how many schemas one may pull in through $ref, allOf, anyOf
	// and oneOf, so that cycles and fan-out end.
	maxParts = 200
	// maxTypes is more than there are names of types.
	maxTypes = 10
)

// Schema is a schema, or a part of one that knows its root.
type Schema struct {
	gjson.Result
	source  *source
	choices []choice // of a variant
}

// New returns the schema with the given root.
func New(root gjson.Result) Schema { return Schema{Result: root, source: &source{root: root}} }

func (s Schema) child(value gjson.Result) Schema { return Schema{Result: value, source: s.source} }

// Err says which limit the whole schema has met, if any. From then on, it and
// its parts read as if they were empty.
func (s Schema) Err() error {
	if s.source != nil && s.source.isExhausted() {
		return errTooLarge
	}
	return nil
}

// part is one of the schemas that together say what a value may be.
type part struct {
	gjson.Result
	optional bool // reached through anyOf or oneOf
}

// followedRef identifies a $ref. The same text can lead to different schemas
// under different values of $id.
type followedRef struct {
	text     string
	targetAt int
}

// parts returns s, and the schemas that it pulls in through $ref, allOf, anyOf
// and oneOf. It returns none once the reading limit is met.
func (s Schema) parts() []part {
	parts := []part{{Result: s.Result}}
	var followed []followedRef
	for i := 0; i < len(parts); i++ {
		current := parts[i]
		if !current.IsObject() {
			continue
		}
		s.source.charge(current.Result)
		if s.source.isExhausted() {
			return nil
		}
		for key, value := range current.All() {
			switch key.Str {
			case "$ref":
				if max(len(parts), len(followed)) == maxParts {
					continue
				}
				target := s.source.resolve(value)
				ref := followedRef{value.Str, target.Index}
				if slices.Contains(followed, ref) {
					continue
				}
				followed = append(followed, ref)
				if target.Exists() {
					parts = append(parts, part{target, current.optional})
				}
			case "allOf", "anyOf", "oneOf":
				if branch := s.branchOf(value); branch.Exists() && len(parts) < maxParts {
					parts = append(parts, part{branch, current.optional})
					continue
				}
				optional := current.optional || key.Str != "allOf"
				for branch := range value.Values() {
					if len(parts) == maxParts {
						break
					}
					parts = append(parts, part{branch, optional})
				}
			}
		}
	}
	return slices.DeleteFunc(parts, func(each part) bool { return !each.IsObject() })
}

// Keyword returns the first value of a keyword in s or in what s is made of.
func (s Schema) Keyword(name string) gjson.Result {
	for _, each := range s.parts() {
		if value := each.Get(name); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

// Items returns the schema of an array's elements.
func (s Schema) Items() Schema { return s.child(s.Keyword("items")) }

// Property is a member of an object.
type Property struct {
	Name     string
	Required bool
	Schema   Schema
}

// Properties returns an object's members: the required ones first, and
// otherwise in the schema's order.
func (s Schema) Properties() []Property {
	var properties []Property
	index := map[string]int{}
	add := func(name string, value gjson.Result) *Property {
		if _, known := index[name]; !known {
			index[name] = len(properties)
			properties = append(properties, Property{Name: name, Schema: s.child(value)})
		}
		return &properties[index[name]]
	}
	parts := s.parts()
	for _, each := range parts {
		if members := each.Get("properties"); members.IsObject() {
			for name, value := range members.All() {
				property := add(name.Str, value)
				// A branch may pin down a member that all variants share.
				if s.choices != nil && (value.Get("const").Exists() || value.Get("enum").Exists()) {
					property.Schema = s.child(value)
				}
			}
		}
	}
	for _, each := range parts {
		for _, name := range each.Get("required").Array() {
			if !each.optional && name.Type == gjson.String {
				add(name.Str, gjson.Result{}).Required = true
			}
		}
	}
	return requiredFirst(properties)
}

func requiredFirst(properties []Property) []Property {
	ordered := slices.Grow([]Property(nil), len(properties))
	for _, required := range []bool{true, false} {
		for _, property := range properties {
			if property.Required == required {
				ordered = append(ordered, property)
			}
		}
	}
	return ordered
}

// Others returns the schema of the members that Properties does not name.
func (s Schema) Others() Schema { return s.child(s.Keyword("additionalProperties")) }

// Choices returns the values that enum and const name, and the types that are
// allowed freely. Both are empty where the schema says nothing.
func (s Schema) Choices() (values []gjson.Result, types []string) {
	var narrowed []string // types that an enum in any part may narrow
	for _, each := range s.parts() {
		keywords := readTypeKeywords(each.Result)
		own := keywords.values()
		s.source.read += len(own) * valueCost
		values = append(values, own...)
		for _, name := range keywords.types() {
			if len(own) > 0 || !each.optional {
				narrowed = append(narrowed, name)
			} else if !slices.Contains(types, name) {
				types = append(types, name)
			}
		}
	}
	if len(values) == 0 && len(types) == 0 {
		for _, name := range narrowed {
			if !slices.Contains(types, name) {
				types = append(types, name)
			}
		}
	}
	return values, types
}

// typeKeywords is what one schema says of a value's type.
type typeKeywords struct {
	declared, enum, constant gjson.Result
	hasProperties, hasItems  bool
}

// readTypeKeywords makes one pass, since a tool listing calls it for every
// parameter.
func readTypeKeywords(schema gjson.Result) typeKeywords {
	var k typeKeywords
	for key, value := range schema.All() {
		switch key.Str {
		case "type":
			k.declared = value
		case "enum":
			k.enum = value
		case "const":
			k.constant = value
		case "properties":
			k.hasProperties = true
		case "items":
			k.hasItems = true
		}
	}
	return k
}

func (k *typeKeywords) values() []gjson.Result {
	values := k.enum.Array()
	if k.constant.Exists() {
		values = append(values, k.constant)
	}
	return values
}

// types returns the declared types, or else the one that other keywords imply.
func (k *typeKeywords) types() []string {
	var types []string
	for name := range k.declared.Values() {
		if name.Type == gjson.String && len(types) < maxTypes {
			types = append(types, name.Str)
		}
	}
	switch {
	case len(types) == 0 && k.hasProperties:
		return []string{"object"}
	case len(types) == 0 && k.hasItems:
		return []string{"array"}
	}
	return types
}
