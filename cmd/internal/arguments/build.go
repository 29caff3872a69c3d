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
	for _, assignment := range a.assignments {
		alone, err := a.assign(&object, parameters, "", assignment)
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
	object *jsonrpc.Object, parent schema.Schema, prefix string, given Assignment,
) (string, error) {
	key := given.key[len(prefix):]
	name, member := findMember(key, append(a.variantMembers(parent, prefix, *object), parent.Properties()...), parent)
	var value, alone string
	var err error
	if name == key {
		value, err = given.JSON(member)
		alone = value
	} else {
		inner := jsonrpc.ParseObject(object.Get(name))
		alone, err = a.assign(&inner, member, prefix+name+".", given)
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
	if head, _, hasDot := strings.Cut(key, "."); hasDot && others.AllowsObject() {
		return head, others
	}
	return key, others
}

// variantMembers returns the members of the variant that a given constant, such as kind=bank,
// picks from a union. Variants may have different types under one name.
func (a Arguments) variantMembers(union schema.Schema, prefix string, object jsonrpc.Object) []schema.Property {
	variants := union.Variants()
	if len(variants) == 1 {
		return nil
	}
	for _, variant := range variants {
		members := variant.Properties()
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
	return nil
}
