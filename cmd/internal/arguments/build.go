package arguments

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/schema"
	"mcpcall/jsonrpc"
)

// maxDots is the most that a key may have and still nest, since a schema may be recursive.
const maxDots = 100

// NeedsSchema reports whether the schema decides a value's type or place.
func (a Arguments) NeedsSchema() bool {
	return slices.ContainsFunc(a.assignments, func(each Assignment) bool {
		return each.literal == "" || strings.Contains(each.key, ".")
	})
}

// JSON returns the arguments as one object, in which --arg wins over --args. Where there
// is a schema, it refuses a misspelt key of KEY=VALUE, and warns of an unknown one.
func (a Arguments) JSON(parameters schema.Schema, warn func(string)) (string, error) {
	if len(a.assignments) == 0 {
		return a.object, nil
	}
	object := jsonrpc.ParseObject(a.object)
	var typed []gjson.Result
	for _, assignment := range a.assignments.wholesFirst() {
		alone, err := a.assign(&object, parameters, "", assignment, warn)
		if err != nil {
			return "", failure.Usagef("--arg %s: %v", assignment.key, err).WithHint(literalHint(assignment.key))
		}
		if assignment.literal == "" {
			typed = append(typed, gjson.Parse(alone))
		}
	}
	if parameters.IsObject() {
		check := keyCheck{warn: warn}
		if err := check.values([]schema.Schema{parameters}, typed, ""); err != nil {
			return "", err
		}
	}
	return object.String(), nil
}

func literalHint(key string) string {
	return "to send any JSON value as it is, write --arg " + key + ":=JSON"
}

// assign puts a value into the object that prefix, a part of its key, leads to. It returns
// that object as it would be with nothing else in it.
func (a Arguments) assign(
	object *jsonrpc.Object, parent schema.Schema, prefix string, given Assignment, warn func(string),
) (string, error) {
	key := given.key[len(prefix):]
	picked, ofAny := a.variantMembers(parent, prefix, *object), parent.Properties()
	name, member := findMember(key, slices.Concat(picked, ofAny), parent)
	if picked != nil && given.literal == "" && !hasMember(picked, name) && hasMember(ofAny, name) {
		warn("--arg " + given.key + ": only another variant has this parameter, so the server may ignore it")
	}
	var value, alone string
	var err error
	if name == key {
		value, err = given.JSON(member)
		alone = value
	} else {
		inner := jsonrpc.ParseObject(object.Get(name))
		alone, err = a.assign(&inner, member, prefix+name+".", given, warn)
		value = inner.String()
	}
	object.Set(name, value)
	return jsonrpc.Object{{Name: name, Value: alone}}.String(), err
}

// findMember returns the member that key names, or else the object that it starts with.
func findMember(key string, members []schema.Property, parent schema.Schema) (string, schema.Schema) {
	if i := slices.IndexFunc(members, func(member schema.Property) bool { return member.Name == key }); i >= 0 {
		return key, members[i].Schema
	}
	others := parent.Others()
	if strings.Count(key, ".") > maxDots {
		return key, others
	}
	for _, member := range members {
		if strings.HasPrefix(key, member.Name+".") && member.Schema.AllowsObject() {
			return member.Name, member.Schema
		}
	}
	// A map's keys may have dots of their own, as file names do.
	inner := others.Properties()
	for at := range key {
		if key[at] == '.' && hasMember(inner, key[at+1:]) {
			return key[:at], others
		}
	}
	_, types := others.Choices()
	takesText := slices.ContainsFunc(types, func(name string) bool { return name != "object" && name != "null" })
	if head, _, hasDot := strings.Cut(key, "."); hasDot && others.AllowsObject() && !takesText {
		return head, others
	}
	return key, others
}

// hasMember reports whether key names one of members, or something within one.
func hasMember(members []schema.Property, key string) bool {
	return slices.ContainsFunc(members, func(member schema.Property) bool { return isWithin(key, member.Name) })
}

func isWithin(key, name string) bool { return key == name || strings.HasPrefix(key, name+".") }

// wholesFirst moves who={...} before who.age=3, which it would otherwise replace.
func (all Assignments) wholesFirst() Assignments {
	var ordered Assignments
	for _, each := range all {
		at := slices.IndexFunc(ordered, func(earlier Assignment) bool { return isWithin(earlier.key, each.key) })
		if at < 0 {
			at = len(ordered)
		}
		ordered = slices.Insert(ordered, at, each)
	}
	return ordered
}

// variantMembers returns the members of the variant that a given constant, such as kind=bank,
// picks from a union, or else of the only one that has every given key. Variants may have
// different types under one name.
func (a Arguments) variantMembers(union schema.Schema, prefix string, object jsonrpc.Object) []schema.Property {
	variants := union.Variants()
	if len(variants) == 1 {
		return nil
	}
	var fitting [][]schema.Property
	for _, variant := range variants {
		members := variant.Properties()
		isForeign := func(given Assignment) bool {
			key, isInside := strings.CutPrefix(given.key, prefix)
			return isInside && !hasMember(members, key)
		}
		if !slices.ContainsFunc(a.assignments, isForeign) {
			fitting = append(fitting, members)
		}
		matched, contradicted := false, false
		for _, member := range members {
			text := gjson.Parse(object.Get(member.Name)).String()
			if given, found := a.assignments.Find(prefix + member.Name); found {
				text = strings.Join(given.texts, "") + gjson.Parse(given.literal).String()
			}
			if text == "" {
				continue
			}
			if values, types := member.Schema.Choices(); len(values) == 1 && len(types) == 0 {
				matched = true
				contradicted = contradicted || values[0].String() != text
			}
		}
		if matched && !contradicted {
			return members
		}
	}
	if len(fitting) == 1 {
		return fitting[0]
	}
	return nil
}
