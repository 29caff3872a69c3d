// Package contract holds what a server offers in a canonical form, stores it in
// a lock file, and says how two such offers differ and what is wrong with one.
// It prints nothing and starts nothing.
package contract

import (
	"cmp"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/jsonrpc"
)

// maxDefinitionDepth leaves room for the lock's own levels within the nesting
// that jsonrpc.Validate allows.
const maxDefinitionDepth = 990

// Contract is what a server offers.
type Contract struct {
	Launch                                Launch
	Name, Version, Revision, Instructions string
	// Packages has the version of each installed package that the command resolves into.
	Packages     map[string]string
	Capabilities string // JSON text, or ""
	// Each definition is JSON text, as the server sent it.
	Tools, Prompts, ResourceTemplates []string
	// Skills has the entries of skills/list, with the digests of their files. It is
	// nil where they were not read, and empty for a server that lists none.
	Skills []string
}

type node = jsontext.Node

// definition is a tool, prompt, resource template or skill in canonical form.
type definition struct {
	name string
	text string
}

// canonicalList returns definitions in the lock's order: by their member
// called key, and by their text where that repeats.
func canonicalList(texts []string, key string) []definition {
	definitions := make([]definition, len(texts))
	for i, text := range texts {
		tree := parseDefinition(text)
		sortSets(tree.Get("inputSchema"))
		sortSets(tree.Get("outputSchema"))
		if key == "uri" {
			sortElements(tree.Get("resources"), key) // the files of a skill
		}
		definitions[i] = definition{tree.Get(key).Str(), tree.Canonical()}
	}
	sorting.By(definitions, func(a, b definition) int {
		if order := strings.Compare(a.name, b.name); order != 0 {
			return order
		}
		return cmp.Compare(a.text, b.text)
	})
	return definitions
}

// parseDefinition keeps as a string what a lock could not hold as JSON, so that
// a change to it still shows.
func parseDefinition(text string) *node {
	if jsonrpc.Validate(text) == nil {
		if tree := jsontext.Parse(text); tree.Depth() <= maxDefinitionDepth {
			return tree
		}
	}
	return jsontext.Parse(jsonrpc.Quote(text))
}

// sortSets sorts the arrays of a schema whose order means nothing.
func sortSets(root *node) {
	for _, keyword := range root.Members() {
		switch keyword.Name {
		case "required", "enum", "type":
			sortElements(keyword, "")
		case "dependentRequired", "dependencies":
			for _, names := range keyword.Members() {
				sortElements(names, "")
			}
		}
		for _, child := range schema.Subschemas(keyword) {
			sortSets(child)
		}
	}
}

func sortElements(array *node, key string) {
	elements := array.Elements()
	if len(elements) < 2 {
		return
	}
	keys := make(map[*node]string, len(elements))
	for _, element := range elements {
		keys[element] = element.Canonical()
		if key != "" {
			keys[element] = element.Get(key).Str() + "\x00" + keys[element]
		}
	}
	sorting.By(elements, func(a, b *node) int { return strings.Compare(keys[a], keys[b]) })
}

// metadata returns all but the lists of definitions, as a JSON object.
func (c Contract) metadata() string {
	return withoutEmpty(jsonrpc.Object{
		{Name: "launch", Value: c.Launch.text()},
		{Name: "packages", Value: stringMap(c.Packages)},
		{Name: "name", Value: jsonrpc.Quote(c.Name)},
		{Name: "version", Value: jsonrpc.Quote(c.Version)},
		{Name: "revision", Value: jsonrpc.Quote(c.Revision)},
		{Name: "capabilities", Value: parseDefinition(cmp.Or(c.Capabilities, "{}")).Canonical()},
		{Name: "instructions", Value: jsonrpc.Quote(c.Instructions)},
	})
}

func withoutEmpty(object jsonrpc.Object) string {
	isEmpty := func(m jsonrpc.Member) bool {
		return m.Value == `""` || m.Value == "[]" || m.Value == "{}"
	}
	return slices.DeleteFunc(object, isEmpty).String()
}

// list is one of a contract's lists of definitions.
type list struct {
	field string // in the lock and in paths
	noun  string
	key   string // the member that tells one definition from another
	texts []string
}

func (c Contract) lists() []list {
	return []list{
		{field: "tools", noun: "tool", key: "name", texts: c.Tools},
		{field: "prompts", noun: "prompt", key: "name", texts: c.Prompts},
		{
			field: "resourceTemplates",
			noun:  "resource template",
			key:   "uriTemplate",
			texts: c.ResourceTemplates,
		},
		{field: "skills", noun: "skill", key: "uri", texts: c.Skills},
	}
}
