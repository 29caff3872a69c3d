package schema

import (
	"cmp"
	"regexp"
	"slices"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/cmd/internal/wordlist"
)

// lintStepsPerByte is for searches that give up, and report nothing more, once it is spent.
const lintStepsPerByte = 10

func (d *Document) lintBudget() *Budget { return NewBudget(len(d.root.Text()), lintStepsPerByte) }

// UndefinedRequired returns the names in "required" for which there is no property. It takes
// together all the schemas that speak of one value, since one may require what another defines.
func (d *Document) UndefinedRequired() []*jsontext.Node {
	work := d.lintBudget()
	visited := map[*node]bool{}
	// A name that is defined in any one use of its schema is not reported.
	isDefined := map[*node]bool{}
	for pending := [][]*node{{d.root}}; len(pending) > 0; pending = pending[1:] {
		if !slices.ContainsFunc(pending[0], func(schema *node) bool { return !visited[schema] }) {
			continue
		}
		for _, schema := range pending[0] {
			visited[schema] = true
		}
		group, isWhole := d.sameValue(pending[0], work)
		for _, schema := range group {
			for _, name := range schema.Get("required").Elements() {
				isDefined[name] = isDefined[name] || !isWhole || defines(group, name, work)
			}
		}
		if work.Exhausted() {
			return nil
		}
		pending = append(pending, innerValues(group, work)...)
	}
	var undefined []*node
	for name, defined := range isDefined {
		if !defined {
			undefined = append(undefined, name)
		}
	}
	sorting.By(undefined, func(a, b *node) int { return cmp.Compare(a.Offset(), b.Offset()) })
	return undefined
}

// sameValue returns schemas, and those that they apply to the same value. The group is not
// whole if a reference leads nowhere. "not" is left out, since what it requires is forbidden.
func (d *Document) sameValue(schemas []*node, work *Budget) (group []*node, isWhole bool) {
	isWhole = true
	seen := map[*node]bool{}
	for pending := slices.Clone(schemas); len(pending) > 0; pending = pending[1:] {
		schema := pending[0]
		if seen[schema] || !work.TrySpend(1+len(schema.Members())) {
			continue
		}
		seen[schema] = true
		group = append(group, schema)
		for _, keyword := range schema.Members() {
			switch keyword.Name {
			case "$ref", "$dynamicRef", "$recursiveRef":
				isWhole = isWhole && d.Target(keyword) != nil
				pending = append(pending, d.Target(keyword))
			case "allOf", "anyOf", "oneOf", "if", "then", "else", "dependentSchemas", "dependencies":
				pending = append(pending, Subschemas(keyword)...)
			}
		}
	}
	return group, isWhole
}

// defines reports whether any schema of group says what the property called name holds.
func defines(group []*node, name *node, work *Budget) bool {
	const stepsPerPattern = 50
	if name.Kind() != jsontext.KindString || !work.TrySpend(len(group)) {
		return true
	}
	for _, schema := range group {
		if schema.Get("properties").Get(name.Str()) != nil || len(schema.Get("additionalProperties").Members()) > 0 {
			return true
		}
		for _, pattern := range schema.Get("patternProperties").Members() {
			if !work.TrySpend(stepsPerPattern + len(pattern.Name)*(1+len(name.Text())/BytesPerStep)) {
				return true
			}
			// A pattern that Go cannot read may match.
			if matches, err := regexp.MatchString(pattern.Name, name.Str()); matches || err != nil {
				return true
			}
		}
	}
	return false
}

// innerValues returns the schemas of each property and item of the value that group speaks of.
func innerValues(group []*node, work *Budget) [][]*node {
	type place struct {
		keyword, name string
		index         int
	}
	var inner [][]*node
	positions := map[place]int{}
	for _, schema := range group {
		for _, keyword := range schema.Members() {
			if !wordlist.Has("properties patternProperties additionalProperties items prefixItems", keyword.Name) {
				continue
			}
			work.Spend(len(Subschemas(keyword)))
			for i, child := range Subschemas(keyword) {
				at := place{keyword: keyword.Name, name: child.Name}
				if Holds(keyword) == HoldsList {
					at.index = i
				}
				if _, isKnown := positions[at]; !isKnown {
					positions[at] = len(inner)
					inner = append(inner, nil)
				}
				inner[positions[at]] = append(inner[positions[at]], child)
			}
		}
	}
	return inner
}

// DefaultsOutsideEnum returns the defaults of schemas that their own enum or const does not
// allow. That may be behind a reference, in a union, or for an array in its items.
func (d *Document) DefaultsOutsideEnum(schemas []*jsontext.Node) []*jsontext.Node {
	work := d.lintBudget()
	var outside []*node
	for _, schema := range schemas {
		value := schema.Get("default")
		if value != nil && d.fitOf(schema, value, work, 0) == outsideEnum && !work.Exhausted() {
			outside = append(outside, value)
		}
	}
	return outside
}

// fit is how a value fits a schema, from the best.
type fit int

const (
	mayFit fit = iota
	otherType
	outsideEnum
)

func (d *Document) fitOf(schema, value *node, work *Budget, depth int) fit {
	const maxDepth = 16
	if depth > maxDepth || !work.TrySpend(1+len(schema.Members())) {
		return mayFit
	}
	worst := mayFit
	for _, keyword := range schema.Members() {
		switch keyword.Name {
		case "type":
			if types := TypesIn(keyword); types != 0 && types&TypeOf(value) == 0 {
				worst = max(worst, otherType)
			}
		case "enum", "const":
			worst = max(worst, fitOfChoices(schema, keyword, value, work))
		case "$ref":
			worst = max(worst, d.fitOf(d.Target(keyword), value, work, depth+1))
		case "items":
			prefix := min(len(schema.Get("prefixItems").Elements()), len(value.Elements()))
			for _, element := range value.Elements()[prefix:] {
				worst = max(worst, d.fitOf(keyword, element, work, depth+1))
			}
		case "allOf", "anyOf", "oneOf":
			var fits []fit
			for _, branch := range keyword.Elements() {
				fits = append(fits, d.fitOf(branch, value, work, depth+1))
			}
			if keyword.Name == "allOf" || !slices.Contains(fits, mayFit) {
				worst = slices.Max(append(fits, worst))
			}
		}
	}
	return worst
}

func fitOfChoices(schema, keyword, value *node, work *Budget) fit {
	choices := keyword.Elements()
	if keyword.Name == "const" {
		choices = []*node{keyword}
	}
	isNullable := value.Kind() == jsontext.KindNull && schema.Get("nullable").Text() == "true"
	cost := len(choices) + (len(keyword.Text())+len(value.Text()))/BytesPerStep
	if len(choices) == 0 || isNullable || !work.TrySpend(cost) {
		return mayFit
	}
	wanted := value.Canonical()
	if slices.ContainsFunc(choices, func(choice *node) bool { return choice.Canonical() == wanted }) {
		return mayFit
	}
	return outsideEnum
}

// RecursiveRefs returns the references that close a cycle, on the ways from the root.
func (d *Document) RecursiveRefs() []*jsontext.Node {
	var recursive []*node
	isOpen := map[*node]bool{} // false once a schema has been left
	var visit func(schema, lastRef *node, depth int)
	visit = func(schema, lastRef *node, depth int) {
		open, isKnown := isOpen[schema]
		if open {
			recursive = append(recursive, lastRef)
		}
		if isKnown || depth > maxApplied {
			return
		}
		isOpen[schema] = true
		for _, keyword := range schema.Members() {
			if target := d.Target(keyword); target != nil {
				visit(target, keyword, depth+1)
			} else if !IsDefinitions(keyword) {
				for _, child := range Subschemas(keyword) {
					visit(child, lastRef, depth+1)
				}
			}
		}
		isOpen[schema] = false
	}
	visit(d.root, nil, 0)
	return recursive
}
