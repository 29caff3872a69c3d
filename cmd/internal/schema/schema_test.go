package schema

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"mcpcall/jsonrpc"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

func parse(text string) Schema { return New(gjson.Parse(text)) }

// In texts, | separates the times that a value was given. want is "" for a refusal.
var coercions = []struct{ schema, texts, want string }{
	{`{}`, `7`, `"7"`},
	{`{"type":"string"}`, `1.10`, `"1.10"`},
	{`{"type":"string"}`, `a|b`, `"b"`},
	{`{"type":["integer","string"]}`, `007`, `"007"`},
	{`{"type":["string","null"]}`, `null`, `"null"`},
	{`{"type":["integer","null"]}`, `null`, `null`},
	{`{"type":"integer"}`, `null`, ``},
	{`{"type":"number"}`, `1.10`, `1.10`},
	{`{"type":"number"}`, `1,5`, ``},
	{`{"type":"number"}`, `NaN`, ``},
	{`{"type":"number"}`, ``, ``},
	{`{"type":"integer"}`, ` -3 `, `-3`},
	{`{"type":"integer"}`, `2.0`, `2.0`},
	{`{"type":"integer"}`, `1e30`, `1e30`},
	{`{"type":"integer"}`, `123456789012345678901234567890`, `123456789012345678901234567890`},
	{`{"type":"integer"}`, `1.5`, ``},
	{`{"type":"boolean"}`, `True`, `true`},
	{`{"type":"boolean"}`, `no`, `false`},
	{`{"type":"boolean"}`, `maybe`, ``},
	{`{"enum":["1",2]}`, `1`, `"1"`},
	{`{"enum":["1",2]}`, `2`, `2`},
	{`{"type":"integer","enum":[1,2]}`, `3`, `3`},
	{`{"anyOf":[{"const":"all"},{"type":"integer"}]}`, `all`, `"all"`},
	{`{"anyOf":[{"const":"all"},{"type":"integer"}]}`, `5`, `5`},
	{`{"anyOf":[{"type":"integer"},{"enum":["all"]},{"type":"boolean"}]}`, `true`, `true`},
	{`{"$ref":"#/$defs/a~1b","$defs":{"a/b":{"type":"integer"}}}`, `5`, `5`},
	{`{"allOf":[{"$ref":"#n"}],"$defs":{"x":{"$anchor":"n","type":"number"}}}`, `5`, `5`},
	{`{"$ref":"urn:n","$defs":{"x":{"$id":"urn:n","type":"number"}}}`, `5`, `5`},
	{`{"$ref":"#n","$defs":{"x":{"items":{"$anchor":"n","type":"number"}}}}`, `5`, `5`},
	// The second #/$defs/a starts from the $id beside it.
	{`{"$ref":"#/$defs/a","$defs":{"a":{"$id":"a","$ref":"#/$defs/a","$defs":{"a":{"type":"number"}}}}}`, `5`, `5`},
	{`{"$ref":"#"}`, `5`, `"5"`},
	{`{"type":"object"}`, `{"a": 1.10}`, `{"a":1.10}`},
	{`{"type":"object"}`, `[]`, ``},
	{`{"type":"array","items":{"type":"string"}}`, `a,b`, `["a,b"]`},
	{`{"type":"array","items":{"type":"string"}}`, `1|["b", "c"]`, `["1","b","c"]`},
	{`{"type":"array","items":{"type":"string"}}`, `[]`, `[]`},
	{`{"type":"array","items":{"type":"integer"}}`, `1|x`, ``},
	{`{"anyOf":[{"type":"array","items":{"type":"integer"}},{"type":"null"}]}`, `null`, `null`},
	{`{"anyOf":[{"type":"string"},{"type":"array"}]}`, `a`, `"a"`},
	{`{"anyOf":[{"type":"string"},{"type":"array"}]}`, `a|b`, `["a","b"]`},
}

func TestCoerce(t *testing.T) {
	for _, c := range coercions {
		got, err := parse(c.schema).Coerce(strings.Split(c.texts, "|")...)
		wantErr := c.want == ""
		if got != c.want || (err != nil) != wantErr {
			t.Errorf("%q as %s: got %s, %v; want %s", c.texts, c.schema, got, err, c.want)
		}
	}
}

func TestStringsAndNumbersSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		var back string
		got, err := parse(`{"type":"string"}`).Coerce(text)
		if err != nil || json.Unmarshal([]byte(got), &back) != nil || back != text {
			t.Fatalf("got %s, %v", got, err)
		}
		number := rapid.StringMatching(`-?(0|[1-9]\d{0,30})(\.\d{1,30})?([eE][+-]?\d{1,3})?`).Draw(t, "number")
		if got, err := parse(`{"type":"number"}`).Coerce(number); got != number {
			t.Fatalf("got %s, %v", got, err)
		}
	})
}

func TestDescriptions(t *testing.T) {
	for _, c := range []struct{ schema, typeText, example string }{
		{`true`, `any`, `"X"`},
		{`{"type":["integer","null"],"minimum":5}`, `integer|null`, `5`},
		{`{"type":"number","maximum":0.5}`, `number`, `0.5`},
		{`{"type":"integer","exclusiveMinimum":1}`, `integer`, `2`},
		{`{"type":"string","enum":["asc","desc"]}`, `"asc"|"desc"`, `"asc"`},
		{`{"enum":["` + strings.Repeat("a", 50) + `","b"],"default":"b"}`, `enum`, `"b"`},
		{`{"type":"string","minLength":2,"default":""}`, `string`, `"XX"`},
		{`{"type":"string","format":"date"}`, `string`, `"2026-01-01"`},
		{`{"type":"array"}`, `array`, `["X"]`},
		{`{"items":{"type":["boolean","null"]}}`, `(boolean|null)[]`, `[false]`},
		{`{"properties":{"a":{},"b":{"examples":[[1, 2]]}},"required":["b"]}`, `object`, `{"b":[1,2]}`},
		{`{"anyOf":[{"type":"null"},{"type":"integer"}],"default":null}`, `null|integer`, `1`},
	} {
		object := parse(`{"required":["x"],"properties":{"x":` + c.schema + `}}`)
		if got := object.Properties()[0].Schema.TypeText(); got != c.typeText {
			t.Errorf("%s: type %s, want %s", c.schema, got, c.typeText)
		}
		if got, _ := object.Example(); got != `{"x":`+c.example+`}` {
			t.Errorf("%s: example %s, want %s", c.schema, got, c.example)
		}
	}
}

func TestParameters(t *testing.T) {
	got := parse(`{"properties":{"a.*":{"type":"string"}},
		"allOf":[{"properties":{"b":{"type":"integer"}},"required":["b","c"]}],
		"oneOf":[{"properties":{"d":{}},"required":["d"]}]}`).Parameters()
	want := []Parameter{
		{"b", true, "integer", "integer"}, {"c", true, "any", "any"},
		{"a.*", false, "string", "string"}, {"d", false, "any", "any"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyLocalReferencesResolve(t *testing.T) {
	root := gjson.Parse(`{"$defs":{"a b.c":1,"*":2},"list":[3]}`)
	for ref, want := range map[string]string{
		"#/$defs/a%20b.c": "1", "#/$defs/*": "2", "#/list/0": "3",
		"#/list/#": "", "#/@this": "", "#/$defs/a*": "", "other.json#/list": "", "https://example.invalid/": "",
	} {
		got := New(root).source.resolve(gjson.Result{Type: gjson.String, Str: ref})
		if found := got.Exists(); got.Raw != want || found != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", ref, got.Raw, found, want)
		}
	}
}

// Forty levels of ten references each would never end, were they all followed.
func TestFanOutEnds(t *testing.T) {
	var definitions jsonrpc.Object
	for level := range 40 {
		var members jsonrpc.Object
		for _, name := range "abcdefghij" {
			members.Set(string(name), fmt.Sprintf(`{"$ref":"#/$defs/%d"}`, level+1))
		}
		const required = `"required":["a","b","c","d","e","f","g","h","i","j"]`
		definitions.Set(fmt.Sprint(level), `{`+required+`,"properties":`+members.String()+"}")
	}
	example, _ := parse(`{"$ref":"#/$defs/0","$defs":` + definitions.String() + "}").Example()
	if !json.Valid([]byte(example)) || len(example) > 10_000 {
		t.Errorf("an example of %d bytes: %.200s", len(example), example)
	}
}

func FuzzSchema(f *testing.F) {
	for _, c := range coercions {
		f.Add(c.schema, c.texts)
	}
	f.Add(`{"type":"array","items":{"$ref":"#"},"required":["a",1],"properties":{"a":{"$ref":"#"}}}`, "[[]]")
	f.Fuzz(func(t *testing.T, text, typed string) {
		if jsonrpc.Validate(text) != nil {
			return
		}
		schema := parse(text)
		schema.Parameters()
		schema.Constraints()
		schema.Objects()
		if example, _ := schema.Example(); !json.Valid([]byte(example)) {
			t.Fatalf("the example is %s", example)
		}
		if value, err := schema.Coerce(strings.Split(typed, "|")...); err == nil && !json.Valid([]byte(value)) {
			t.Fatalf("the value is %s", value)
		}
	})
}

func TestManyReferencesAreCheap(t *testing.T) {
	var members, definitions jsonrpc.Object
	for i := range 20_000 {
		members = append(members, jsonrpc.Member{Name: fmt.Sprint(i), Value: fmt.Sprintf(`{"$ref":"#/$defs/%d"}`, i)})
		definitions = append(definitions, jsonrpc.Member{Name: fmt.Sprint(i), Value: `{"type":"integer"}`})
	}
	text := `{"properties":` + members.String() + `,"$defs":` + definitions.String() + "}"
	root := parse(text)
	if last := root.Parameters()[19_999]; last.Type != "integer" || root.source.read > 10*len(text) {
		t.Errorf("%v, after reading %d bytes of %d", last, root.source.read, len(text))
	}
}

func TestResolvingSkipsData(t *testing.T) {
	data := "[" + strings.Repeat("1,", 100_000) + "1]"
	for _, ref := range []string{"#/$defs/a", "#a"} {
		text := `{"$ref":"` + ref + `","$defs":{"a":{"$anchor":"a","type":"null"}},"default":` + data + "}"
		var got string
		allocations := testing.AllocsPerRun(1, func() { got = parse(text).TypeText() })
		if got != "null" || allocations > 1000 {
			t.Errorf("%s: type %s, after %v allocations", ref, got, allocations)
		}
	}
}
