package agenttest

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// Generate returns the list of a seed: 60 tools with awkward names, texts and schemas.
// Every fifth list also has a tool that is not as the specification says.
func Generate(seed int) List {
	const tools, firstPage = 60, 55
	g := generator{rand.New(rand.NewPCG(uint64(seed), 1))}
	var definitions []string
	for i := range tools {
		definitions = append(definitions, g.tool(i))
	}
	if seed%5 == 0 {
		definitions[g.IntN(tools)] = g.brokenTool()
	}
	pages := []string{
		`{"tools":` + jsontext.Array(definitions[:firstPage]) + `,"nextCursor":"1"}`,
		`{"tools":` + jsontext.Array(definitions[firstPage:]) + "}",
	}
	list := jsonrpc.Object{
		{Name: "server", Value: jsonrpc.Quote(g.pick("zoo", "my-server", "My_Notes2", "a-rather-long-name-for-a-server"))},
		{Name: "pages", Value: jsontext.Array(pages)},
	}
	return ParseList(fmt.Sprint("seed-", seed), list.String())
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// near returns a size within two of one of limits.
func (g generator) near(limits ...int) int { return limits[g.IntN(len(limits))] + g.IntN(5) - 2 }

func (g generator) tool(i int) string {
	tool := jsonrpc.Object{{Name: "name", Value: jsonrpc.Quote(g.name(i))}}
	if !g.oneIn(10) {
		tool.Set("description", jsonrpc.Quote(g.text(12, 1024, 2048, 4096)))
	}
	tool.Set("inputSchema", g.root())
	if g.oneIn(6) {
		tool.Set("title", `"A title"`)
	}
	if g.oneIn(6) {
		tool.Set("annotations", g.pick(`{}`, `{"readOnlyHint":true}`, `{"destructiveHint":false,"title":"T"}`))
	}
	if g.oneIn(8) {
		tool.Set("outputSchema", `{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}`)
	}
	return tool.String()
}

func (g generator) brokenTool() string {
	return `{"name":"broken","description":"Broken."` + g.pick(
		``,
		`,"inputSchema":{}`,
		`,"inputSchema":null`,
		`,"inputSchema":{"type":"string"}`,
		`,"inputSchema":{"type":"object","properties":{"a":true}}`,
		`,"inputSchema":{"type":"object","required":null}`,
		`,"inputSchema":{"type":"object"},"title":null`,
		`,"inputSchema":{"type":"object"},"annotations":{"readOnlyHint":"true"}`,
		`,"inputSchema":{"type":"object"},"outputSchema":{"type":"array"}`,
	) + "}"
}

func (g generator) name(i int) string {
	number := strconv.Itoa(i)
	switch g.IntN(8) {
	case 0:
		return number + strings.Repeat("x", g.near(50, 55, 64, 110, 118, 128))
	case 1: // these collide once they are rewritten
		return "get" + g.pick(".", "-", "_", " ", "/", ":") + g.pick("item", "Item")
	case 2:
		return g.pick("né", "工具", "a😀", "_a", "a__b", "a$", "A.b") + number
	}
	return "tool_" + number
}

// text is short but for one time in oneIn, when it has about one of lengths.
func (g generator) text(oneIn int, lengths ...int) string {
	if !g.oneIn(oneIn) {
		return g.pick("Does it.", "Does it.", "Two\nlines.", " Spaced. ", "Né 工具 😀", "a\u200bb", `<a href="x">`, "")
	}
	piece := []rune(g.pick("word ", "é", "工", "😀 "))
	return string([]rune(strings.Repeat(string(piece), 5000))[:g.near(lengths...)])
}

func (g generator) root() string {
	root := jsonrpc.ParseObject(g.object(3))
	text := root.String()
	if g.oneIn(8) {
		root.Set(g.pick("anyOf", "oneOf", "allOf"), jsontext.Array([]string{g.object(1), g.object(1)}))
		text = root.String()
	}
	definitions := `{"item":` + g.object(0) + `,"tree":{"type":"object","properties":{"next":{"$ref":"#/KEY/tree"}}}}`
	for _, key := range []string{"$defs", "definitions"} {
		if strings.Contains(text, `"#/`+key) || g.oneIn(20) {
			root.Set(key, strings.ReplaceAll(definitions, "KEY", key))
		}
	}
	if g.oneIn(4) {
		root.Set("$schema", g.pick(
			`"http://json-schema.org/draft-07/schema#"`, `"https://json-schema.org/draft/2020-12/schema"`))
	}
	return root.String()
}

func (g generator) object(depth int) string {
	object := jsonrpc.Object{{Name: "type", Value: `"object"`}}
	var properties jsonrpc.Object
	var required []string
	for i := range g.IntN(5) {
		name := "p" + strconv.Itoa(i)
		if g.oneIn(25) {
			name = g.pick("a.b", "a-b", "a b", "a[0]", "$a", "é", "type", "properties", "7", strings.Repeat("n", g.near(64)))
		}
		properties.Set(name, g.schema(depth-1))
		if g.oneIn(3) {
			required = append(required, name)
		}
	}
	if properties != nil || !g.oneIn(3) {
		object.Set("properties", properties.String())
	}
	if required != nil {
		object.Set("required", jsontext.Strings(required))
	}
	if g.oneIn(4) {
		object.Set("additionalProperties", g.pick("false", "false", "true", "{}", `{"type":"string"}`))
	}
	return object.String()
}

func (g generator) schema(depth int) string {
	schema := jsonrpc.ParseObject(g.shape(depth))
	if g.oneIn(2) {
		schema.Set("description", jsonrpc.Quote(g.text(30, 1024, 2400)))
	}
	for g.oneIn(3) {
		keyword := jsonrpc.ParseObject("{" + g.pick(keywords()...) + "}")[0]
		schema.Set(keyword.Name, keyword.Value)
	}
	return schema.String()
}

func (g generator) shape(depth int) string {
	if depth <= 0 || g.oneIn(2) {
		return g.pick(
			`{"type":"string"}`, `{"type":"string"}`, `{"type":"integer"}`, `{"type":"number"}`, `{"type":"boolean"}`,
			`{"type":"null"}`, `{"type":["string","null"]}`, `{"type":["integer","string"]}`, `{}`, `{"type":"array"}`,
			`{"enum":["a","b"]}`, `{"type":"integer","enum":[1,2]}`, `{"const":"a"}`, `{"type":"object"}`)
	}
	two := func() string { return jsontext.Array([]string{g.schema(depth - 1), g.schema(depth - 1)}) }
	switch g.IntN(12) {
	case 0, 1, 2:
		return g.object(depth)
	case 3, 4:
		return `{"type":"array","items":` + g.schema(depth-1) + "}"
	case 5:
		return `{"type":"array",` + g.pick(`"items":`+two(), `"prefixItems":`+two(), `"items":true`) + "}"
	case 6, 7:
		return `{"$ref":"#/` + g.pick("$defs", "$defs", "definitions") + g.pick("/item", "/tree") + `"}`
	case 8:
		return `{"anyOf":[` + g.schema(depth-1) + `,{"type":"null"}]}`
	}
	return `{"` + g.pick("anyOf", "oneOf", "allOf") + `":` + two() + "}"
}

func keywords() []string {
	return []string{
		`"title":"T"`, `"default":null`, `"default":"a"`, `"default":1.50`, `"default":9007199254740993`,
		`"examples":[1]`, `"deprecated":true`, `"readOnly":true`, `"$comment":"c"`, `"x-own":{"a":1}`, `"nullable":true`,
		`"minimum":0`, `"maximum":1e3`, `"exclusiveMinimum":0`, `"multipleOf":0.5`, `"minLength":1`, `"maxLength":9`,
		`"pattern":"^a"`, `"format":"uri"`, `"format":"int64"`, `"minItems":1`, `"maxItems":2`, `"uniqueItems":true`,
		`"contains":{"type":"string"}`, `"minProperties":1`, `"propertyNames":{"pattern":"^a"}`, `"not":{"type":"null"}`,
		`"patternProperties":{"^a":{"type":"string"}}`, `"if":{"type":"string"}`, `"then":{"minLength":1}`,
		`"dependentRequired":{"a":["b"]}`, `"unevaluatedProperties":false`, `"contentEncoding":"base64"`,
	}
}
