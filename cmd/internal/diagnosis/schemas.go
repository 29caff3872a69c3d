package diagnosis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/wordlist"
)

// schemaBreaches returns where an input schema breaks a limit.
func schemaBreaches(limit consumers.Limit, root *node) []breach {
	switch limit.Check {
	case consumers.RootNotObject, consumers.RootWithoutProperties, consumers.RootKeywords, consumers.PropertyNames:
		return rootBreaches(limit, root)
	case consumers.ExternalRef, consumers.RecursiveRef:
		return referenceBreaches(limit, root)
	case consumers.NotDraft7:
		return draft7Breaches(root)
	}
	check := subschemaCheck(limit.Check)
	if check == nil {
		return nil
	}
	var breaches []breach
	for _, subschema := range schemasIn(root, limit.Within) {
		breaches = append(breaches, check(limit, subschema)...)
	}
	return breaches
}

// subschemaCheck returns nil for a check that is not about each schema on its own.
func subschemaCheck(check consumers.Check) func(consumers.Limit, *node) []breach {
	switch check {
	case consumers.Keywords:
		return unsupportedKeywords
	case consumers.ArrayWithoutItems:
		return arrayWithoutItems
	case consumers.TupleItems:
		return tupleItems
	case consumers.MinItems:
		return largeMinItems
	case consumers.ComplexEnum:
		return complexEnum
	case consumers.OpenObject:
		return openObject
	case consumers.OptionalProperty:
		return optionalProperties
	case consumers.RequiredElsewhere:
		return requiredElsewhere
	}
	return nil
}

func rootBreaches(limit consumers.Limit, root *node) []breach {
	isRootObject := root.Get("type").Str() == "object"
	switch {
	case limit.Check == consumers.RootNotObject && !isRootObject:
		return []breach{{
			rule:  ruleRootType,
			path:  "/inputSchema",
			cause: `the input schema's type is not "object"`,
			fix:   `give the input schema "type": "object", with each argument in "properties"`,
		}}
	case limit.Check == consumers.RootWithoutProperties && isRootObject && root.Get("properties") == nil:
		return []breach{{
			rule:  ruleNoProperties,
			at:    root,
			cause: `the input schema is an object without "properties"`,
			fix:   `add "properties", even if it is {}`,
		}}
	case limit.Check == consumers.RootKeywords:
		return each(keywordsOf(root, limit.Keywords), func(keyword *node) breach {
			return breach{
				rule:  ruleRootUnion,
				cause: "the input schema has " + keyword.Name + " at its root",
				fix:   `list every argument in the root's "properties", and say in the description which go together`,
			}
		})
	case limit.Check == consumers.PropertyNames:
		odd := matching(root.Get("properties").Members(), func(property *node) bool {
			name := property.Name
			return name == "" || isDigit(rune(name[0])) || len(name) > limit.Max || withSymbols(name, limit.Symbols) != name
		})
		return alike(odd, rulePropertyName,
			fmt.Sprintf("a parameter's name is not an identifier of at most %d characters", limit.Max),
			"name the parameter with ASCII letters, digits and "+limit.Symbols+", starting with a letter")
	}
	return nil
}

func matching(values []*node, matches func(*node) bool) []*node {
	return slices.DeleteFunc(slices.Clone(values), func(value *node) bool { return !matches(value) })
}

func keywordsOf(subschema *node, names string) []*node {
	return matching(subschema.Members(), func(keyword *node) bool { return wordlist.Has(names, keyword.Name) })
}

// each returns a breach at each of places.
func each(places []*node, describe func(*node) breach) []breach {
	var breaches []breach
	for _, place := range places {
		broken := describe(place)
		broken.at = place
		breaches = append(breaches, broken)
	}
	return breaches
}

// alike returns the same breach at each of places.
func alike(places []*node, rule, cause, fix string) []breach {
	return each(places, func(*node) breach { return breach{rule: rule, cause: cause, fix: fix} })
}

// unsupportedKeywords leaves the keyword to the path, so that all of them can stand once in a report.
func unsupportedKeywords(limit consumers.Limit, subschema *node) []breach {
	return alike(keywordsOf(subschema, limit.Keywords), ruleKeyword, "the schema has a keyword that is not supported",
		"do without the keyword: say it in the description, and check it in the server")
}

func hasType(subschema *node, kind schema.TypeSet) bool {
	return schema.TypesIn(subschema.Get("type"))&kind != 0
}

func arrayWithoutItems(limit consumers.Limit, subschema *node) []breach {
	items := subschema.Get("items")
	isArray := subschema.Get("type").Str() == "array" || limit.InTypeLists && hasType(subschema, schema.TypeArray)
	if !isArray || items != nil && items.Text() != "false" {
		return nil
	}
	return alike([]*node{subschema}, ruleArrayItems, `an array has no schema in "items"`,
		`give the array "items", such as {"type": "string"}`)
}

func tupleItems(_ consumers.Limit, subschema *node) []breach {
	items := subschema.Get("items")
	if items.Kind() != jsontext.KindArray {
		return nil
	}
	return alike([]*node{items}, ruleKeyword, `"items" is a list`, `give "items" one schema, or make the tuple an object`)
}

func largeMinItems(limit consumers.Limit, subschema *node) []breach {
	bound := subschema.Get("minItems")
	most := strconv.Itoa(limit.Max)
	if bound.Kind() != jsontext.KindNumber || jsontext.CompareNumbers(bound.Text(), most) <= 0 {
		return nil
	}
	return alike([]*node{bound}, ruleKeyword, `"minItems" is above `+most,
		"say it in the description, and check it in the server")
}

func complexEnum(_ consumers.Limit, subschema *node) []breach {
	isComplex := func(value *node) bool { return isObject(value) || value.Kind() == jsontext.KindArray }
	return alike(matching(subschema.Get("enum").Elements(), isComplex), ruleKeyword,
		"an enum holds an object or an array", "keep to strings, numbers, booleans and null in an enum")
}

func openObject(_ consumers.Limit, subschema *node) []breach {
	isObjectSchema := hasType(subschema, schema.TypeObject) || subschema.Get("properties") != nil
	if !isObjectSchema || subschema.Get("additionalProperties").Text() == "false" {
		return nil
	}
	return alike([]*node{subschema}, ruleOpenObject, "an object allows properties that it does not name",
		`give every object "additionalProperties": false`)
}

// optionalIn returns the properties that a schema does not require.
func optionalIn(subschema *node) []*node {
	required := map[string]bool{}
	for _, name := range subschema.Get("required").Elements() {
		required[name.Str()] = true
	}
	return matching(subschema.Get("properties").Members(), func(property *node) bool { return !required[property.Name] })
}

func optionalProperties(_ consumers.Limit, subschema *node) []breach {
	return alike(optionalIn(subschema), ruleOptional, `a property is not in "required"`,
		"require every property, and let an optional one be null")
}

func requiredElsewhere(_ consumers.Limit, subschema *node) []breach {
	properties := subschema.Get("properties")
	if subschema.Get("type").Str() != "object" || !isObject(properties) {
		return nil
	}
	missing := matching(subschema.Get("required").Elements(), func(name *node) bool {
		return properties.Get(name.Str()) == nil
	})
	return alike(missing, ruleRequired, `"required" has a name that the "properties" beside it lacks`, fixRequired)
}

func referenceBreaches(limit consumers.Limit, root *node) []breach {
	document := schema.NewDocument(root)
	if limit.Check == consumers.RecursiveRef {
		return alike(document.RecursiveRefs(), ruleReference, "the schema refers to itself",
			"write the nesting out to a fixed depth")
	}
	var external []*node
	for _, subschema := range schemasIn(root, "") {
		if ref := subschema.Get("$ref"); ref.Str() != "" && !strings.HasPrefix(ref.Str(), "#") {
			external = append(external, ref)
		}
	}
	return alike(external, ruleReference, `a "$ref" does not start with #`,
		`put the schema in "$defs", and refer to it there`)
}

func draft7Breaches(root *node) []breach {
	return each(schema.Draft7Faults(root), func(*node) breach {
		return breach{
			rule:  RuleInvalidSchema,
			cause: "the input schema is not valid JSON Schema draft-07",
			fix:   "give the keyword at that path a value that both draft-07 and 2020-12 allow",
		}
	})
}
