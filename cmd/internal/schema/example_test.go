package schema

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// generator draws schemas that some value satisfies.
type generator struct {
	*rapid.T
	definitions jsonrpc.Object
}

func (g *generator) number(least, most int) int { return rapid.IntRange(least, most).Draw(g.T, "n") }

func (g *generator) oneOf(texts ...string) string { return texts[g.number(0, len(texts)-1)] }

func (g *generator) scalar() string {
	n := g.number(-9, 9)
	size := g.number(1, 9)
	return g.oneOf(`{}`, `{"type":"null"}`, `{"type":["null","boolean"]}`, `{"enum":[null,"a",2]}`, `{"const":null}`,
		fmt.Sprintf(`{"type":"integer","exclusiveMinimum":%d,"maximum":%d}`, n, n+size),
		fmt.Sprintf(`{"type":"integer","exclusiveMaximum":%d,"multipleOf":%d}`, n, size),
		fmt.Sprintf(`{"type":"number","exclusiveMinimum":%d,"exclusiveMaximum":%d}`, n, n+1),
		fmt.Sprintf(`{"type":"number","minimum":%d,"multipleOf":0.%d}`, n, size),
		fmt.Sprintf(`{"type":"string","minLength":%d,"maxLength":%[1]d,"default":""}`, size),
		fmt.Sprintf(`{"type":"string","minLength":%d,"pattern":"^[a-z]+(-\\d{2}|_)?$"}`, size),
		fmt.Sprintf(`{"type":"string","pattern":"^(ab|c)[^a-z]{%d}\\.\\w*@.+$"}`, size),
		fmt.Sprintf(`{"type":"array","items":{"type":"string"},"uniqueItems":true,"minItems":%d}`, size%4))
}

func (g *generator) object(depth int, kind string) string {
	members := jsonrpc.Object{{Name: "kind", Value: `{"const":"` + kind + `"}`}}
	required := []string{"kind"}
	for _, name := range []string{"a", "b.c"}[:g.number(0, 2)] {
		members.Set(name, g.schema(depth-1))
		if g.number(0, 3) > 0 {
			required = append(required, name)
		}
	}
	return `{"additionalProperties":false,"properties":` + members.String() +
		`,"required":` + jsontext.Strings(required) + "}"
}

func (g *generator) schema(depth int) string {
	if depth == 0 {
		return g.scalar()
	}
	switch g.number(0, 6) {
	case 0:
		return g.object(depth, "plain")
	case 1:
		return `{"` + g.oneOf("anyOf", "oneOf") + `":[` + g.object(depth, "x") + "," + g.object(depth, "y") + "]}"
	case 2:
		return `{"anyOf":[{"type":"null"},` + g.schema(depth-1) + "]}"
	case 3:
		return fmt.Sprintf(`{"type":"array","minItems":%d,"items":%s}`, g.number(0, 2), g.schema(depth-1))
	case 4:
		return `{"type":"array","minItems":2,"prefixItems":[` + g.scalar() + "," + g.schema(depth-1) + "]}"
	case 5:
		definition := g.schema(depth - 1)
		name := fmt.Sprint(len(g.definitions))
		g.definitions.Set(name, definition)
		return `{"allOf":[{"$ref":"#/$defs/` + name + `"}]}`
	}
	return g.scalar()
}

func TestAnExampleFitsItsSchema(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := generator{T: t}
		text := `{"required":["x"],"properties":{"x":` + g.schema(3) + `},"$defs":`
		text += g.definitions.String() + "}"
		example, isValid := parse(text).Example()
		if broken, err := Validate(jsontext.Parse(text), example); broken != nil || err != nil || !isValid {
			t.Fatalf("%s breaks %s", example, text)
		}
	})
}

func TestHostileSchemasGiveSmallExamples(t *testing.T) {
	unions := strings.Repeat(`{"anyOf":[{"$ref":"#"},{"required":["x"]}]},`, 8)
	for _, member := range []string{
		`{"type":"array","minItems":1e15,"items":{"$ref":"#/properties/x"}}`,
		`{"type":"string","minLength":1e15,"maxLength":-1}`,
		`{"type":"string","minLength":1e15,"pattern":"^((((\\b)*)*)*)*(a+)+b$"}`,
		`{"type":"number","minimum":1e999,"multipleOf":0}`,
		`{"allOf":[` + unions + `{}]}`,
	} {
		root := parse(`{"required":["x"],"properties":{"x":` + member + "}}")
		objects := root.Properties()[0].Schema.Objects()
		example, _ := root.Example()
		if jsonrpc.Validate(example) != nil || len(example) > 10_000 || len(objects) > MaxVariants {
			t.Errorf("%.80s: %d variants, and the example %.200s", member, len(objects), example)
		}
	}
}
