package contract

import (
	"maps"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/schema"
)

// diffStepsPerByte is small, since each step of a diff holds memory.
const diffStepsPerByte = 8

// allOf is schemas that a value must satisfy together. With none, any value does.
type allOf []*node

func (a allOf) text() string {
	switch len(a) {
	case 0:
		return ""
	case 1:
		return a[0].Text()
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
	parts      allOf  // the schemas that it is merged from, less those that only refer to others
	branch     string // the text of the branches taken
	union      string // anyOf or oneOf, if it came through one
	types      schema.TypeSet
	values     valueSet // nil if any value of types will do
	properties map[string]allOf
	required   map[string]bool
	keywords   map[string][]*node // all others, each with every value given for it
}

// valueSet holds the type of each of some values, by the value's text.
type valueSet map[string]schema.TypeSet

func (v valueSet) types() schema.TypeSet {
	var types schema.TypeSet
	for _, each := range v {
		types |= each
	}
	return types
}

// expander turns the schemas of one document into forms.
type expander struct {
	*schema.Document
	work *schema.Budget
}

// forms returns the ways to satisfy schemas. They are incomplete if work runs out.
func (e expander) forms(schemas allOf) []*form {
	// Merging costs far more than the other steps that a budget pays for.
	const formCost = 20
	type selection struct {
		schemas allOf
		decided []*node // the unions whose branch is among schemas
	}
	var forms []*form
	for pending := []selection{{schemas: schemas}}; len(pending) > 0; pending = pending[1:] {
		if !e.work.TrySpend(formCost) {
			break
		}
		next := pending[0]
		parts, union := e.gather(next.schemas, next.decided)
		if union == nil {
			branches := next.schemas[len(schemas):]
			forms = append(forms, e.newForm(parts, branches, next.decided))
			continue
		}
		for _, branch := range union.Elements() {
			if !e.work.TrySpend(len(next.schemas) + len(next.decided)) {
				break
			}
			pending = append(pending, selection{
				schemas: append(slices.Clip(next.schemas), branch),
				decided: append(slices.Clip(next.decided), union),
			})
		}
	}
	return forms
}

// gather follows $ref and allOf, and finds the first union not yet decided.
func (e expander) gather(schemas allOf, decided []*node) (parts allOf, union *node) {
	seen := map[*node]bool{}
	for _, each := range decided {
		seen[each] = true
	}
	for pending := slices.Clone(schemas); len(pending) > 0; pending = pending[1:] {
		part := pending[0]
		if !e.work.TrySpend(1 + len(part.Members())) {
			break
		}
		if seen[part] {
			continue
		}
		seen[part] = true
		parts = append(parts, part)
		for _, keyword := range part.Members() {
			switch {
			case e.Target(keyword) != nil:
				pending = append(pending, e.Target(keyword))
			case !schema.IsCombination(keyword):
			case keyword.Name == "allOf":
				pending = append(pending, keyword.Elements()...)
			case union == nil && !seen[keyword]:
				union = keyword
			}
		}
	}
	return parts, union
}

// newForm merges parts, which were reached by taking branches of unions.
func (e expander) newForm(parts, branches allOf, unions []*node) *form {
	const entryCost = 4
	f := &form{
		branch:     strings.Join(textsOf(branches), ","),
		types:      schema.TypeAny,
		properties: map[string]allOf{},
		required:   map[string]bool{},
		keywords:   map[string][]*node{},
	}
	e.work.Spend(len(f.branch) / schema.BytesPerStep)
	if len(unions) > 0 {
		f.union = unions[0].Name
	}
	for _, part := range parts {
		entries := e.merge(f, part)
		e.work.Spend(entryCost * entries)
	}
	maps.DeleteFunc(f.values, func(_ string, t schema.TypeSet) bool { return t&f.types == 0 })
	return f
}

// merge adds the keywords of part to f, and returns how many entries it read.
func (e expander) merge(f *form, part *node) (entries int) {
	switch {
	case part.Text() == "false":
		f.types = 0
		f.parts = append(f.parts, part)
	case !schema.IsSchema(part):
		f.keywords["schema"] = append(f.keywords["schema"], part)
		f.parts = append(f.parts, part)
	}
	for _, keyword := range part.Members() {
		isGathered := e.Target(keyword) != nil || schema.IsCombination(keyword)
		isDefinitions := schema.IsDefinitions(keyword) && keyword.Kind() == jsontext.KindObject
		if isGathered || isDefinitions {
			continue
		}
		entries += 1 + len(keyword.Members()) + len(keyword.Elements())
		f.addKeyword(keyword)
	}
	if entries > 0 {
		f.parts = append(f.parts, part)
	}
	return entries
}

// addKeyword puts a malformed keyword in f.keywords, where any change to it is seen.
func (f *form) addKeyword(keyword *node) {
	name := keyword.Name
	switch {
	case name == "type" && schema.TypesIn(keyword) != 0:
		f.types &= schema.TypesIn(keyword)
	case name == "const":
		f.restrict([]*node{keyword})
	case name == "enum" && keyword.Kind() == jsontext.KindArray:
		f.restrict(keyword.Elements())
	case name == "required" && schema.IsNames(keyword):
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

// restrict leaves f with those of values that it allowed before.
func (f *form) restrict(values []*node) {
	kept := make(valueSet, len(values))
	for _, value := range values {
		if f.values == nil || f.values[value.Text()] != 0 {
			kept[value.Text()] = schema.TypeOf(value)
		}
	}
	f.values = kept
}

// possible returns the types of the values that f allows.
func (f *form) possible() schema.TypeSet {
	if f.values == nil {
		return f.types
	}
	return f.values.types()
}

// size is the number of entries that a comparison of f reads.
func (f *form) size() int { return len(f.properties) + len(f.required) + len(f.keywords) }
