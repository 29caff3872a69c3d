package agents

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/wordlist"
	"mcpcall/jsonrpc"
)

const (
	codexMaxSchemaBytes = 5000
	codexKeptLevels     = 3
)

// codexDefinition names an entry of the root's $defs or definitions.
type codexDefinition struct{ table, name string }

// codexTarget returns the definition that a $ref points to or into.
func codexTarget(ref *jsontext.Node) (codexDefinition, bool) {
	fragment, isLocal := strings.CutPrefix(ref.Str(), "#")
	if !isLocal {
		return codexDefinition{}, false
	}
	pointer := codexUnescape(fragment)
	hasOddTilde := strings.Count(pointer, "~") != strings.Count(pointer, "~0")+strings.Count(pointer, "~1")
	steps := strings.SplitN(pointer, "/", 4)
	if hasOddTilde || !utf8.ValidString(pointer) || len(steps) < 3 || steps[0] != "" {
		return codexDefinition{}, false
	}
	name := strings.ReplaceAll(strings.ReplaceAll(steps[2], "~1", "/"), "~0", "~")
	return codexDefinition{steps[1], name}, wordlist.Has(codexTables, steps[1])
}

// codexUnescape decodes each percent escape, and leaves any other percent sign.
func codexUnescape(fragment string) string {
	parts := strings.Split(fragment, "%")
	for i, part := range parts[1:] {
		decoded, err := url.PathUnescape("%" + part)
		if err != nil {
			decoded = "%" + part
		}
		parts[i+1] = decoded
	}
	return strings.Join(parts, "")
}

func (g codexGroup) isTable() bool { return wordlist.Has(codexTables, g.keyword) }

// keepUsedDefinitions removes those of the root that no reference leads to.
func (s *codexSchema) keepUsedDefinitions() {
	unused := map[codexDefinition]*codexSchema{}
	for _, group := range s.groups {
		if !group.isTable() {
			continue
		}
		for _, schema := range group.schemas {
			unused[codexDefinition{group.keyword, schema.name}] = schema
		}
	}
	var pending []*codexSchema
	use := func(ref *jsontext.Node) {
		if target, ok := codexTarget(ref); ok && unused[target] != nil {
			pending = append(pending, unused[target])
			delete(unused, target)
		}
	}
	s.walkArguments(0, func(each *codexSchema, _ int) { use(each.source.Get("$ref")) })
	for i := 0; i < len(pending); i++ {
		// In a definition, even a reference under a keyword that is removed counts.
		pending[i].walkValues(func(value *jsontext.Node) {
			if value.Name == "$ref" {
				use(value)
			}
		})
	}
	for i, group := range s.groups {
		s.groups[i].schemas = slices.DeleteFunc(group.schemas, func(schema *codexSchema) bool {
			return unused[codexDefinition{group.keyword, schema.name}] != nil
		})
	}
	s.groups = slices.DeleteFunc(s.groups, func(g codexGroup) bool { return g.isTable() && len(g.schemas) == 0 })
}

// shrink gives up more and more of a schema until it fits, or nothing more can go.
// It returns the schema's text, and what was lost.
func (s *codexSchema) shrink() (string, []Change) {
	steps := []struct {
		loss string
		take func()
	}{
		{"every description in it is removed", s.dropDescriptions},
		{"its definitions are removed, and each reference to one is emptied", s.dropDefinitions},
		{"objects, arrays and unions three levels down are emptied", s.dropDeepLevels},
		{"each schema with anyOf, oneOf or allOf is emptied", s.dropCombinators},
	}
	text := s.text()
	var changes []Change
	for _, step := range steps {
		if len(text) <= codexMaxSchemaBytes {
			break
		}
		step.take()
		if shorter := s.text(); shorter != text {
			text = shorter
			changes = append(changes, Change{
				Rule:    "schema-too-large",
				Path:    s.path,
				Message: "the schema is over 5,000 bytes, so " + step.loss,
				Fix:     "Move long text into the tool's description, or split the tool.",
				IsLoss:  true,
			})
		}
	}
	return text, changes
}

func (s *codexSchema) dropDescriptions() {
	s.walk(func(each *codexSchema) {
		each.values = slices.DeleteFunc(each.values, func(m jsonrpc.Member) bool { return m.Name == "description" })
	})
}

func (s *codexSchema) dropDefinitions() {
	s.emptyWhere(func(each *codexSchema, _ int) bool {
		_, isDefined := codexTarget(each.source.Get("$ref"))
		return isDefined
	})
	s.groups = slices.DeleteFunc(s.groups, codexGroup.isTable)
}

func (s *codexSchema) dropDeepLevels() {
	s.emptyWhere(func(each *codexSchema, level int) bool {
		// An object or array has been given properties or items if it had none.
		types := each.values.Get("type")
		return level >= codexKeptLevels && (strings.Contains(types, "object") || strings.Contains(types, "array") ||
			each.has("$ref items properties additionalProperties "+codexCombinators))
	})
}

func (s *codexSchema) dropCombinators() {
	s.emptyWhere(func(each *codexSchema, _ int) bool { return each.has(codexCombinators) })
}

func (s *codexSchema) emptyWhere(matches func(each *codexSchema, level int) bool) {
	s.walkArguments(0, func(each *codexSchema, level int) {
		if matches(each, level) {
			*each = codexSchema{name: each.name, path: each.path}
		}
	})
}
