package contract

import (
	"net/url"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// holding is how a keyword holds further schemas. Whatever else stands in a
// schema is data, even where it looks like one.
type holding int

const (
	holdsData holding = iota
	holdsSchema
	holdsList
	holdsNamed
)

func holds(keyword *node) holding {
	switch keyword.Name {
	case "items":
		if keyword.Kind() == jsontext.KindArray { // a tuple, before 2020-12
			return holdsList
		}
		return holdsSchema
	case "additionalItems", "additionalProperties", "unevaluatedItems", "unevaluatedProperties",
		"contains", "propertyNames", "not", "if", "then", "else", "contentSchema":
		return holdsSchema
	case "allOf", "anyOf", "oneOf", "prefixItems":
		return holdsList
	case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
		return holdsNamed
	}
	return holdsData
}

func subschemas(keyword *node) []*node {
	switch holds(keyword) {
	case holdsSchema:
		return []*node{keyword}
	case holdsList:
		return keyword.Elements()
	case holdsNamed:
		return keyword.Members()
	}
	return nil
}

func isDefinitions(keyword *node) bool {
	return keyword.Name == "$defs" || keyword.Name == "definitions"
}

func isSchema(value *node) bool {
	return value.Kind() == jsontext.KindObject || value.Kind() == jsontext.KindBoolean
}

// document is a whole schema with its local references resolved, each once.
// Nothing is ever fetched.
type document struct {
	root    *node
	targets map[*node]*node // by the $ref keyword
	bases   map[*node]*node // for each schema, the one that "#" means there
	named   map[anchor]*node
}

// anchor is a name given by $anchor within base, or by $id where base is nil.
type anchor struct {
	base *node
	name string
}

func newDocument(root *node) *document {
	d := &document{root: root}
	if !strings.Contains(root.Text(), `"$ref"`) {
		return d
	}
	d.targets, d.bases, d.named = map[*node]*node{}, map[*node]*node{}, map[anchor]*node{}
	for pending := d.index(root, root, nil); len(pending) > 0; pending = pending[1:] {
		ref, base := pending[0].Get("$ref"), d.bases[pending[0]]
		target := d.resolve(base, ref.Str())
		if target == nil {
			target = d.resolve(root, ref.Str()) // generators add an $id without meaning a new base
		}
		if isSchema(target) {
			d.targets[ref] = target
			pending = d.index(target, base, pending)
		}
	}
	return d
}

// index notes the names within schema, and appends the schemas that have a $ref.
func (d *document) index(schema, base *node, referring []*node) []*node {
	if d.bases[schema] != nil {
		return referring
	}
	if id, fragment, _ := strings.Cut(schema.Get("$id").Str(), "#"); id != "" {
		base, d.named[anchor{nil, id}] = schema, schema
	} else if fragment != "" {
		d.named[anchor{base, fragment}] = schema
	}
	d.bases[schema] = base
	for _, keyword := range schema.Members() {
		switch name := keyword.Name; {
		case name == "$anchor" || name == "$dynamicAnchor":
			d.named[anchor{base, keyword.Str()}] = schema
		case name == "$ref" && keyword.Str() != "":
			referring = append(referring, schema)
		}
		for _, child := range subschemas(keyword) {
			referring = d.index(child, base, referring)
		}
	}
	return referring
}

func (d *document) resolve(base *node, ref string) *node {
	id, pointer, _ := strings.Cut(ref, "#")
	if id != "" {
		base = d.named[anchor{nil, id}]
	}
	if decoded, err := url.PathUnescape(pointer); err == nil {
		pointer = decoded
	}
	switch {
	case base == nil || pointer == "":
		return base
	case pointer[0] != '/':
		return d.named[anchor{base, pointer}]
	}
	for token := range strings.SplitSeq(pointer[1:], "/") {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(base.Elements()) {
			base = base.Elements()[i]
		} else {
			base = base.Get(strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~"))
		}
	}
	return base
}

// used returns the schemas that the root leads to.
func (d *document) used() map[*node]bool {
	used := map[*node]bool{}
	for pending := []*node{d.root}; len(pending) > 0; pending = pending[1:] {
		if used[pending[0]] {
			continue
		}
		used[pending[0]] = true
		for _, keyword := range pending[0].Members() {
			if target := d.targets[keyword]; target != nil {
				pending = append(pending, target)
			} else if !isDefinitions(keyword) {
				pending = append(pending, subschemas(keyword)...)
			}
		}
	}
	return used
}

// walk visits schema and each schema written within it, until visit declines.
// References are not followed.
func walk(path string, schema *node, visit func(path string, schema *node) bool) {
	if !visit(path, schema) {
		return
	}
	for _, keyword := range schema.Members() {
		for i, child := range subschemas(keyword) {
			if keyword.Name != "dependencies" || !isNames(child) { // it takes either
				walk(subschemaPath(path, keyword, child, i), child, visit)
			}
		}
	}
}

func subschemaPath(path string, keyword, child *node, i int) string {
	switch {
	case keyword.Name == "properties":
		return member(path, child.Name)
	case holds(keyword) == holdsNamed:
		return member(member(path, keyword.Name), child.Name)
	case holds(keyword) == holdsList:
		return element(member(path, keyword.Name), i)
	case keyword.Name == "items":
		return extend(path, "[]")
	}
	return member(path, keyword.Name)
}

// budget is the work that one schema may still cause. References can make a
// small schema stand for a huge one, so it is in proportion to the text.
type budget int

// Steps for each byte. Those of a diff hold memory; those of a check do not.
const diffSteps, checkSteps = 8, 50

func budgetFor(bytes, stepsPerByte int) *budget {
	b := budget(200_000 + stepsPerByte*min(bytes, 1<<25))
	return &b
}

func (b *budget) spend(steps int) bool {
	*b = max(*b-budget(steps), -1)
	return !b.spent()
}

func (b *budget) spent() bool { return *b < 0 }

// bytesPerStep is how much text is copied or compared for one step of a budget.
const bytesPerStep = 32
