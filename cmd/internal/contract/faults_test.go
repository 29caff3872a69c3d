package contract

import (
	"strings"
	"testing"
)

func TestFaults(t *testing.T) {
	named := func(name string) string {
		return `{"name":"` + name + `","inputSchema":{"type":"object"}}`
	}
	parameter := func(schema string) Contract {
		return withInput(`{"type":"object","properties":{"p":` + schema + `}}`)
	}
	for _, c := range []struct {
		contract Contract
		want     string
	}{
		{tools(named("a.b-C_1"), named(strings.Repeat("a", 128))), ""},
		{
			parameter(`{"pattern":"^(?!\\.)","maxLength":9007199254740991,` +
				`"minimum":0,"exclusiveMinimum":true,"items":[true],"dependencies":{"a":["b"]}}`),
			"",
		},
		{
			parameter(`{"properties":{"type":{},"required":{"$ref":"#"}},"default":{"type":7,"$ref":"#/no"}}`),
			"",
		},
		{
			parameter(`{"$id":"inner","items":{"$ref":"#/$defs/a%20b"},"$defs":{"a b":{"$ref":"inner"}}}`),
			"",
		},
		{parameter(`{"$id":"urn:x/a/","items":{"$ref":"../a/b"},"$defs":{"b":{"$id":"b"}}}`), ""},
		{tools(named("a"), named("b"), named("a")), `tool "a": duplicate name, listed 2 times`},
		{tools(named(`a b\u001b`)), `tool "a b\x1b": invalid name`},
		{tools(named(strings.Repeat("a", 129))), "invalid name"},
		{tools(`null`), "a tool has no name: null"},
		{tools(`{"name":"t"}`), "no inputSchema"},
		{withInput(`{"type":"array"}`), `it must be an object with "type":"object"`},
		{parameter(`{"type":"str"}`), `invalid inputSchema at p: "type" must be string,`},
		{
			parameter(`{"items":{"required":true}}`),
			`at p[]: "required" must be an array of property names, not true`,
		},
		{parameter(`"string"`), `at p: a schema must be an object or a boolean, not "string"`},
		{parameter(`{"$ref":"#/$defs/gone"}`), `$ref "#/$defs/gone" leads to nothing`},
		{parameter(`{"$ref":"other.json"}`), `$ref "other.json" leads to nothing`},
		{parameter(`{"anyOf":[],"enum":1,"minItems":-1,"minimum":"1","multipleOf":0}`), "(and 2 more)"},
		{
			tools(`{"name":"t","inputSchema":{"type":"object"},"outputSchema":{"properties":[]}}`),
			`invalid outputSchema: "properties" must be an object`,
		},
	} {
		got := strings.Join(Faults(c.contract), "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%v: got %q, want %q", c.contract.Tools, got, c.want)
		}
	}
}
