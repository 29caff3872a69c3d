package contract

import (
	"maps"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// typeSet is a set of JSON Schema's types. A number is an integer or a fraction.
type typeSet uint8

const (
	typeString typeSet = 1 << iota
	typeInteger
	typeFraction
	typeBoolean
	typeObject
	typeArray
	typeNull

	typeNumber = typeInteger | typeFraction
	typeAny    = typeNull<<1 - 1
)

var typeNames = [...]struct {
	name string
	set  typeSet
}{
	{"string", typeString}, {"number", typeNumber}, {"integer", typeInteger}, {"boolean", typeBoolean},
	{"object", typeObject}, {"array", typeArray}, {"null", typeNull},
}

func typeNamed(name string) typeSet {
	for _, each := range typeNames {
		if each.name == name {
			return each.set
		}
	}
	return 0
}

// typesIn returns what a type keyword allows, or 0 if it is malformed.
func typesIn(keyword *node) typeSet {
	types := typeNamed(keyword.Str())
	for _, name := range keyword.Elements() {
		if typeNamed(name.Str()) == 0 {
			return 0
		}
		types |= typeNamed(name.Str())
	}
	return types
}

func typeOf(value *node) typeSet {
	switch {
	case value.Kind() != jsontext.KindNumber:
		return typeNamed(string(value.Kind()))
	case jsontext.IsInteger(value.Text()):
		return typeInteger
	}
	return typeFraction
}

func (t typeSet) String() string {
	switch t {
	case typeAny:
		return "any"
	case 0:
		return "nothing"
	}
	var names []string
	for _, each := range typeNames {
		if t&each.set != 0 && (each.set != typeNumber || t&typeFraction != 0) {
			names, t = append(names, each.name), t&^each.set
		}
	}
	return strings.Join(names, "|")
}

// all is schemas that a value must satisfy together. With none, any value does.
type all []*node

func (a all) text() string {
	if len(a) == 1 {
		return a[0].Text()
	}
	if len(a) == 0 {
		return ""
	}
	return `{"allOf":` + jsontext.Array(textsOf(a)) + "}"
}

func textsOf(nodes []*node) []string {
	texts := make([]string, len(nodes))
	for i, each := range nodes {
		texts[i] = each.Text()
	}
	return texts
}

// form is one way to satisfy a schema: its keywords, merged with those behind
// $ref and allOf and with one branch of each anyOf and oneOf.
type form struct {
	parts      all    // the schemas that it is merged from, less those that only point
	branch     string // the text of the branches taken
	union      string // anyOf or oneOf, if it came through one
	types      typeSet
	values     map[string]typeSet // by their text; nil if any value of types will do
	properties map[string]all
	required   map[string]bool
	keywords   map[string][]*node // all others, each with every value given for it
}

// forms returns the ways to satisfy schemas. They are incomplete if work runs out.
func (d *document) forms(schemas all, work *budget) []*form {
	// Merging costs far more than the other steps that a budget pays for.
	const formCost, keywordCost = 20, 4
	type choice struct {
		schemas all
		decided []*node // the unions whose branch is among schemas
	}
	var forms []*form
	for pending := []choice{{schemas: schemas}}; len(pending) > 0 && work.spend(formCost); pending = pending[1:] {
		next := pending[0]
		parts, union := d.gather(next.schemas, next.decided, work)
		for _, branch := range union.Elements() {
			if work.spend(len(next.schemas) + len(next.decided)) {
				pending = append(pending, choice{append(slices.Clip(next.schemas), branch), append(slices.Clip(next.decided), union)})
			}
		}
		if union != nil {
			continue
		}
		f := &form{types: typeAny, properties: map[string]all{}, required: map[string]bool{}, keywords: map[string][]*node{}}
		f.branch = strings.Join(textsOf(next.schemas[len(schemas):]), ",")
		work.spend(len(f.branch) / bytesPerStep)
		if len(next.decided) > 0 {
			f.union = next.decided[0].Name
		}
		for _, part := range parts {
			work.spend(keywordCost * d.merge(f, part))
		}
		maps.DeleteFunc(f.values, func(_ string, t typeSet) bool { return t&f.types == 0 })
		forms = append(forms, f)
	}
	return forms
}

func isCombination(keyword *node) bool {
	return (keyword.Name == "allOf" || keyword.Name == "anyOf" || keyword.Name == "oneOf") && len(keyword.Elements()) > 0
}

// gather follows $ref and allOf, and finds the first union not yet decided.
func (d *document) gather(schemas all, decided []*node, work *budget) (parts all, union *node) {
	seen := map[*node]bool{}
	for _, each := range decided {
		seen[each] = true
	}
	for pending := slices.Clone(schemas); len(pending) > 0 && work.spend(1+len(pending[0].Members())); pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		seen[pending[0]] = true
		parts = append(parts, pending[0])
		for _, keyword := range pending[0].Members() {
			switch {
			case d.targets[keyword] != nil:
				pending = append(pending, d.targets[keyword])
			case !isCombination(keyword):
			case keyword.Name == "allOf":
				pending = append(pending, keyword.Elements()...)
			case union == nil && !seen[keyword]:
				union = keyword
			}
		}
	}
	return parts, union
}

// merge adds the keywords of part to f, and returns how many entries it read.
// A malformed keyword goes among the others, where any change to it is seen.
func (d *document) merge(f *form, part *node) (entries int) {
	if part.Text() == "false" {
		f.types, f.parts = 0, append(f.parts, part)
	} else if !isSchema(part) {
		f.keywords["schema"], f.parts = append(f.keywords["schema"], part), append(f.parts, part)
	}
	for _, keyword := range part.Members() {
		if d.targets[keyword] != nil || isCombination(keyword) || isDefinitions(keyword) && keyword.Kind() == jsontext.KindObject {
			continue
		}
		entries += 1 + len(keyword.Members()) + len(keyword.Elements())
		switch name := keyword.Name; {
		case name == "type" && typesIn(keyword) != 0:
			f.types &= typesIn(keyword)
		case name == "const":
			f.restrict([]*node{keyword})
		case name == "enum" && keyword.Kind() == jsontext.KindArray:
			f.restrict(keyword.Elements())
		case name == "required" && isNames(keyword):
			for _, each := range keyword.Elements() {
				f.required[each.Str()] = true
			}
		case name == "properties" && keyword.Kind() == jsontext.KindObject:
			for _, each := range keyword.Members() {
				f.properties[each.Name] = append(f.properties[each.Name], each)
			}
		default:
			f.keywords[name] = append(f.keywords[name], keyword)
		}
	}
	if entries > 0 {
		f.parts = append(f.parts, part)
	}
	return entries
}

func isNames(array *node) bool {
	return array.Kind() == jsontext.KindArray && !slices.ContainsFunc(array.Elements(), func(n *node) bool { return n.Kind() != jsontext.KindString })
}

func (f *form) restrict(values []*node) {
	kept := make(map[string]typeSet, len(values))
	for _, value := range values {
		if f.values == nil || f.values[value.Text()] != 0 {
			kept[value.Text()] = typeOf(value)
		}
	}
	f.values = kept
}

// possible returns the types of the values that f allows.
func (f *form) possible() typeSet {
	if f.values == nil {
		return f.types
	}
	var types typeSet
	for _, each := range f.values {
		types |= each
	}
	return types
}

// choices is the values that some forms allow, going by type, enum and const.
type choices struct {
	free   typeSet            // any value of these types
	values map[string]typeSet // and these besides
}

func choicesOf(forms []*form) choices {
	c := choices{values: map[string]typeSet{}}
	for _, f := range forms {
		if f.values == nil {
			c.free |= f.types
		}
		maps.Copy(c.values, f.values)
	}
	if c.values["null"] != 0 {
		c.free |= typeNull
	}
	if c.values["true"] != 0 && c.values["false"] != 0 {
		c.free |= typeBoolean
	}
	maps.DeleteFunc(c.values, func(_ string, t typeSet) bool { return t&c.free != 0 })
	return c
}

func (c choices) types() typeSet { return c.free | (&form{values: c.values}).possible() }

// beyond returns the values, and the whole types, that c allows and other does not.
func (c choices) beyond(other choices) (values []string, types typeSet) {
	for value, t := range c.values {
		if t&other.free == 0 && other.values[value] == 0 {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values, c.free &^ other.free
}

func (c choices) String() string {
	if len(c.values) == 0 {
		return c.free.String()
	}
	values := "one of " + listed(slices.Sorted(maps.Keys(c.values)))
	if len(c.values) == 1 {
		values = strings.TrimPrefix(values, "one of ")
	}
	if c.free != 0 {
		return c.free.String() + " or " + values
	}
	return values
}

// summary names what some forms allow in a few words: a type, values or fields.
func summary(forms []*form) string {
	if len(forms) != 1 || len(forms[0].properties) == 0 {
		return choicesOf(forms).String()
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(forms[0].properties)) {
		field := word(name)
		if tag := tagOf(forms[0].properties[name]); tag != "" {
			field += ": " + tag
		}
		fields = append(fields, field)
	}
	return "object {" + listed(fields) + "}"
}

// tagOf returns the one value that a property may have, if it is that plain.
func tagOf(property all) string {
	if values := property[0].Get("enum").Elements(); len(values) == 1 {
		return values[0].Text()
	}
	return property[0].Get("const").Text()
}

func outline(schema *node) string {
	return summary(newDocument(schema).forms(all{schema}, budgetFor(len(schema.Text()), diffSteps)))
}
