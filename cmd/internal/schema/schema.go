// Package schema reads the JSON Schemas that servers give for their parameters:
// to describe them, and to type what a person enters. It validates nothing.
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
	document *document
}

// New returns the schema whose root is node.
func New(node gjson.Result) Schema { return Schema{node, &document{root: node}} }

func (s Schema) child(node gjson.Result) Schema { return Schema{node, s.document} }

// Err says which limit the whole schema has met, if any. From then on, it and
// its parts read as if they were empty.
func (s Schema) Err() error {
	if s.document != nil && s.document.isExhausted() {
		return errTooLarge
	}
	return nil
}

// part is one of the schemas that together say what a value may be.
type part struct {
	gjson.Result
	optional bool // reached through anyOf or oneOf
}

func (s Schema) parts() []part {
	parts := []part{{Result: s.Result}}
	var followed []string
	for i := 0; i < len(parts); i++ {
		if !parts[i].IsObject() {
			continue
		}
		if !s.document.mayRead(parts[i].Result) {
			return nil
		}
		for key, value := range parts[i].All() {
			switch key.Str {
			case "$ref":
				if max(len(parts), len(followed)) == maxParts || slices.Contains(followed, value.Str) {
					continue
				}
				followed = append(followed, value.Str)
				if target, found := s.document.resolve(value.Str); found {
					parts = append(parts, part{target, parts[i].optional})
				}
			case "allOf", "anyOf", "oneOf":
				for branch := range value.Values() {
					if len(parts) == maxParts {
						break
					}
					parts = append(parts, part{branch, parts[i].optional || key.Str != "allOf"})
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
	add := func(name string, node gjson.Result) *Property {
		if _, known := index[name]; !known {
			index[name] = len(properties)
			properties = append(properties, Property{Name: name, Schema: s.child(node)})
		}
		return &properties[index[name]]
	}
	parts := s.parts()
	for _, each := range parts {
		if members := each.Get("properties"); members.IsObject() {
			for name, node := range members.All() {
				add(name.Str, node)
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
	optional := slices.DeleteFunc(slices.Clone(properties), func(p Property) bool { return p.Required })
	return append(slices.DeleteFunc(properties, func(p Property) bool { return !p.Required }), optional...)
}

// Property returns the schema that applies to the member called name.
func (s Schema) Property(name string) Schema {
	for _, property := range s.Properties() {
		if property.Name == name {
			return property.Schema
		}
	}
	return s.child(s.Keyword("additionalProperties"))
}

// Choices returns the values that enum and const name, and the types that are
// allowed freely. Both are empty where the schema says nothing.
func (s Schema) Choices() (values []gjson.Result, types []string) {
	var listed []string // types that an enum narrows
	for _, each := range s.parts() {
		own := each.Get("enum").Array()
		if constant := each.Get("const"); constant.Exists() {
			own = append(own, constant)
		}
		s.document.read += len(own) * valueCost
		values = append(values, own...)
		for _, name := range typesOf(each.Result) {
			if len(own) > 0 || !each.optional {
				listed = append(listed, name)
			} else if !slices.Contains(types, name) {
				types = append(types, name)
			}
		}
	}
	if len(values) == 0 && len(types) == 0 {
		for _, name := range listed {
			if !slices.Contains(types, name) {
				types = append(types, name)
			}
		}
	}
	return values, types
}

func typesOf(node gjson.Result) []string {
	var types []string
	for name := range node.Get("type").Values() {
		if name.Type == gjson.String && len(types) < maxTypes {
			types = append(types, name.Str)
		}
	}
	switch {
	case len(types) == 0 && node.Get("properties").Exists():
		return []string{"object"}
	case len(types) == 0 && node.Get("items").Exists():
		return []string{"array"}
	}
	return types
}
