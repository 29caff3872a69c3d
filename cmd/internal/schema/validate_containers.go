package schema

import (
	"strconv"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// checkObject applies a keyword, if it is one about objects.
func (v *validator) checkObject(schema, keyword, object *node) *Violation {
	switch keyword.Name {
	case "required":
		return checkRequired(keyword, object)
	case "dependentRequired", "dependentSchemas", "dependencies":
		return v.checkDependencies(keyword, object)
	case "properties", "patternProperties", "additionalProperties", "propertyNames":
		for _, member := range object.Members() {
			if !v.work.TrySpend(1) {
				break
			}
			if broken := v.checkMember(schema, keyword, member); broken != nil {
				return broken.under(Step{Name: member.Name})
			}
		}
	}
	return nil
}

func checkRequired(names, object *node) *Violation {
	for _, name := range names.Elements() {
		if object.Get(name.Str()) == nil {
			return violation(MissingProperty, name, object)
		}
	}
	return nil
}

// checkDependencies takes each dependency as a list of names or as a schema.
func (v *validator) checkDependencies(keyword, object *node) *Violation {
	for _, dependency := range keyword.Members() {
		v.work.Spend(1 + len(dependency.Elements()))
		if v.work.Exhausted() || object.Get(dependency.Name) == nil {
			continue
		}
		if broken := checkRequired(dependency, object); broken != nil {
			return broken
		}
		if broken := v.check(dependency, object); broken != nil {
			return broken
		}
	}
	return nil
}

func (v *validator) checkMember(schema, keyword, member *node) *Violation {
	switch keyword.Name {
	case "properties":
		return v.check(keyword.Get(member.Name), member)
	case "propertyNames":
		return v.check(keyword, jsontext.Parse(jsonrpc.Quote(member.Name)))
	}
	listed := schema.Get("properties").Get(member.Name) != nil
	for _, pattern := range schema.Get("patternProperties").Members() {
		matches, known := v.matches(pattern.Name, member.Name)
		listed = listed || matches || !known
		if matches && keyword.Name == "patternProperties" {
			if broken := v.check(pattern, member); broken != nil {
				return broken
			}
		}
	}
	if keyword.Name == "additionalProperties" && !listed {
		return v.check(keyword, member)
	}
	return nil
}

// checkArray applies a keyword, if it is one about arrays.
func (v *validator) checkArray(schema, keyword, array *node) *Violation {
	items := schema.Get("items")
	isTuple := items.Kind() == jsontext.KindArray // as written before 2020-12
	switch keyword.Name {
	case "uniqueItems":
		return v.checkUnique(keyword, array)
	case "contains":
		return v.checkContains(schema, keyword, array)
	case "prefixItems":
		return v.checkTuple(keyword.Elements(), array)
	case "items":
		if isTuple {
			return v.checkTuple(keyword.Elements(), array)
		}
		return v.checkElementsFrom(len(schema.Get("prefixItems").Elements()), keyword, array)
	case "additionalItems":
		if isTuple {
			return v.checkElementsFrom(len(items.Elements()), keyword, array)
		}
	}
	return nil
}

// checkTuple applies each schema to the element at the same position.
func (v *validator) checkTuple(schemas []*node, array *node) *Violation {
	elements := array.Elements()
	for i := 0; i < min(len(schemas), len(elements)) && !v.work.Exhausted(); i++ {
		if broken := v.check(schemas[i], elements[i]); broken != nil {
			return broken.under(Step{Index: i, IsElement: true})
		}
	}
	return nil
}

func (v *validator) checkElementsFrom(first int, schema, array *node) *Violation {
	elements := array.Elements()
	for i := first; i < len(elements) && !v.work.Exhausted(); i++ {
		if broken := v.check(schema, elements[i]); broken != nil {
			return broken.under(Step{Index: i, IsElement: true})
		}
	}
	return nil
}

func (v *validator) checkUnique(keyword, array *node) *Violation {
	if keyword.Text() != "true" {
		return nil
	}
	elements := array.Elements()
	if !v.work.TrySpend(len(elements) + len(array.Text())/BytesPerStep) {
		return nil
	}
	if len(textSet(elements)) < len(elements) {
		return violation(DuplicateItems, keyword, array)
	}
	return nil
}

func (v *validator) checkContains(schema, keyword, array *node) *Violation {
	skippedBefore := v.skipped
	matches := 0
	for _, element := range array.Elements() {
		if v.work.Exhausted() {
			break
		}
		if v.check(keyword, element) == nil {
			matches++
		}
	}
	count := strconv.Itoa(matches)
	tooFew := matches == 0
	if minimum := schema.Get("minContains"); minimum.Kind() == jsontext.KindNumber {
		tooFew = jsontext.CompareNumbers(count, minimum.Text()) < 0
	}
	tooMany := false
	certain := v.skipped == skippedBefore
	if maximum := schema.Get("maxContains"); certain && maximum.Kind() == jsontext.KindNumber {
		tooMany = jsontext.CompareNumbers(count, maximum.Text()) > 0
	}
	if tooFew || tooMany {
		return &Violation{Problem: WrongContains, Keyword: keyword, Value: array, Matches: matches}
	}
	return nil
}
