package contract

import (
	"fmt"
	"maps"
	"strings"

	"mcpcall/cmd/internal/schema"
)

// walk visits root and each schema written within it. It skips what is within
// a schema for which visit returns false, and does not follow references.
func walk(path string, root *node, visit func(path string, subschema *node) bool) {
	if !visit(path, root) {
		return
	}
	for _, keyword := range root.Members() {
		for i, child := range schema.Subschemas(keyword) {
			// A dependency is either a schema or a list of names.
			if keyword.Name != "dependencies" || !schema.IsNames(child) {
				walk(subschemaPath(path, keyword, child, i), child, visit)
			}
		}
	}
}

// subschemaPath returns the path of child, which is the i-th schema in keyword.
func subschemaPath(path string, keyword, child *node, i int) string {
	switch {
	case keyword.Name == "properties":
		return member(path, child.Name)
	case schema.Holds(keyword) == schema.HoldsNamed:
		return member(member(path, keyword.Name), child.Name)
	case schema.Holds(keyword) == schema.HoldsList:
		return element(member(path, keyword.Name), i)
	case keyword.Name == "items":
		return extend(path, "[]")
	}
	return member(path, keyword.Name)
}

// unusedDefinitions compares the $defs that nothing refers to. They constrain
// nothing, but a model reads them all the same.
func (s *schemaDiffer) unusedDefinitions(path string) {
	before, beforeUnused := definitionsIn(path, s.before.Document)
	after, afterUnused := definitionsIn(path, s.after.Document)
	maps.DeleteFunc(beforeUnused, func(at string, _ bool) bool { return after[at] != nil })
	for _, at := range keysOfBoth(beforeUnused, afterUnused) {
		s.value(at, before[at], after[at])
	}
}

// definitionsIn returns the subschemas of a document that has definitions, and
// the paths of those that nothing refers to.
func definitionsIn(path string, d *schema.Document) (byPath map[string]*node, unused map[string]bool) {
	text := d.Root().Text()
	if !strings.Contains(text, `"$defs"`) && !strings.Contains(text, `"definitions"`) {
		return nil, nil
	}
	byPath = map[string]*node{}
	unused = map[string]bool{}
	used := d.Reachable()
	walk(path, d.Root(), func(at string, subschema *node) bool {
		for byPath[at] != nil { // shortened paths can coincide
			at = fmt.Sprintf("%s (%d)", at, len(byPath))
		}
		byPath[at] = subschema
		if !used[subschema] {
			unused[at] = true
		}
		return used[subschema]
	})
	return byPath, unused
}
