package agents

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// walk visits a schema and all those in it.
func (s *codexSchema) walk(visit func(*codexSchema)) {
	visit(s)
	for _, group := range s.groups {
		for _, child := range group.schemas {
			child.walk(visit)
		}
	}
}

// walkArguments is walk without the definitions.
func (s *codexSchema) walkArguments(level int, visit func(each *codexSchema, level int)) {
	visit(s, level)
	for _, group := range s.groups {
		if group.isTable() {
			continue
		}
		for _, child := range group.schemas {
			child.walkArguments(level+1, visit)
		}
	}
}

// walkValues visits all that is no schema, kept or not, but for what is in an emptied schema.
func (s *codexSchema) walkValues(visit func(value *jsontext.Node)) {
	var search func(node *jsontext.Node)
	search = func(node *jsontext.Node) {
		visit(node)
		for _, child := range slices.Concat(node.Members(), node.Elements()) {
			search(child)
		}
	}
	s.walk(func(each *codexSchema) {
		for _, member := range each.source.Members() {
			switch {
			case member.Name == "prefixItems":
				// Codex empties these like any other schema, before it removes them.
				for _, element := range member.Elements() {
					codexReadSchema(element, "").walkValues(visit)
				}
			case member.Name == "enum" && each.has("const"):
			case !slices.ContainsFunc(each.groups, func(g codexGroup) bool { return g.keyword == member.Name }):
				search(member)
			}
		}
	})
}

func (s *codexSchema) text() string {
	var out strings.Builder
	s.write(&out)
	return out.String()
}

func (s *codexSchema) write(out *strings.Builder) {
	out.WriteByte('{')
	comma := ""
	for _, value := range s.values {
		out.WriteString(comma + `"` + value.Name + `":` + value.Value)
		comma = ","
	}
	for _, group := range s.groups {
		out.WriteString(comma + `"` + group.keyword + `":`)
		group.write(out)
		comma = ","
	}
	out.WriteByte('}')
}

func (g codexGroup) write(out *strings.Builder) {
	brackets := "{}"
	switch g.keyword {
	case "items", "additionalProperties":
		g.schemas[0].write(out)
		return
	case "anyOf", "oneOf", "allOf":
		brackets = "[]"
	}
	out.WriteByte(brackets[0])
	for i, schema := range g.schemas {
		if i > 0 {
			out.WriteByte(',')
		}
		if brackets == "{}" {
			out.WriteString(codexQuote(schema.name) + ":")
		}
		schema.write(out)
	}
	out.WriteByte(brackets[1])
}
