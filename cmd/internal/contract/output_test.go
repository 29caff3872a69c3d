package contract

import (
	"strings"
	"testing"
)

func checkValue(schema, value string) string {
	return CheckOutput(withOutput(schema).Tools[0], `{"structuredContent":`+value+`}`)
}

func TestCheckOutput(t *testing.T) {
	for _, c := range []struct{ schema, good, bad, want string }{
		{
			`{"properties":{"a":{"items":{"type":"integer"}}}}`,
			`{"a":[1.0,1e30]}`,
			`{"a":[1,"2"]}`,
			"structuredContent.a[1] is a string, not an integer",
		},
		{`{"required":["a"]}`, `{"a":null}`, `{}`, `lacks the required "a"`},
		{
			`{"patternProperties":{"^x":{}},"properties":{"a":{}},"additionalProperties":false}`,
			`{"a":1,"xy":1}`,
			`{"b":1}`,
			".b is not allowed",
		},
		{
			`{"propertyNames":{"maxLength":1}}`,
			`{"笔":1}`,
			`{"ab":1}`,
			"has size 2, where maxLength is 1",
		},
		{
			`{"dependencies":{"a":["b"],"c":{"maxProperties":1}}}`,
			`{"a":1,"b":1}`,
			`{"a":1}`,
			`lacks the required "b"`,
		},
		{`{"enum":[{"a":1,"b":2}]}`, `{"b":2.0,"a":1}`, `{}`, "not one of"},
		{`{"const":"é"}`, `"\u00e9"`, `"e"`, `is "e", not "é"`},
		{
			`{"maximum":9007199254740992}`,
			`9007199254740992`,
			`9007199254740993`,
			"where maximum is 9007199254740992",
		},
		{`{"exclusiveMinimum":0}`, `1e-400`, `0`, "minimum is 0 (exclusive)"},
		{`{"multipleOf":0.01}`, `0.07`, `0.075`, "not a multiple of 0.01"},
		{`{"pattern":"^a"}`, `"ab"`, `"ba"`, "does not match"},
		{`{"uniqueItems":true}`, `[1,"1"]`, `[1,1.0]`, "twice"},
		{`{"contains":{"const":1},"maxContains":1}`, `[2,1]`, `[1,1]`, "wrong number of items (2)"},
		{`{"prefixItems":[{"type":"null"}],"items":false}`, `[null]`, `[null,1]`, "[1] is not allowed"},
		{
			`{"items":[{"type":"null"}],"additionalItems":{"type":"string"}}`,
			`[null,"a"]`,
			`[1]`,
			"[0] is a number, not null",
		},
		{`{"anyOf":[{"type":"null"},{"type":"string"}]}`, `"a"`, `1`, "matches 0 of the 2"},
		{`{"oneOf":[{"type":"number"},{"type":"integer"}]}`, `0.5`, `1`, "matches 2 of the 2"},
		{
			`{"if":{"type":"string"},"then":{"const":"a"},"else":{"not":{"const":1}}}`,
			`2`,
			`1`,
			`"not" forbids`,
		},
		{
			`{"type":"object","properties":{"a":{"$ref":"#"}}}`,
			`{"a":{"a":{}}}`,
			`{"a":{"a":1}}`,
			".a.a is a number, not an object",
		},
		{
			`{"$schema":"http://json-schema.org/draft-07/schema#",` +
				`"$ref":"#/definitions/a","maximum":0,"definitions":{"a":{"minimum":0}}}`,
			`1`,
			`-1`,
			"minimum is 0",
		},
		// A keyword that cannot be evaluated never counts against the value.
		{
			`{"type":"string","not":{"pattern":"(?!a)"},"oneOf":[{"$ref":"other.json"},{}]}`,
			`"a"`,
			`1`,
			"not a string",
		},
	} {
		if got := checkValue(c.schema, c.good); got != "" {
			t.Errorf("%s refuses %s: %s", c.schema, c.good, got)
		}
		if got := checkValue(c.schema, c.bad); !strings.Contains(got, c.want) {
			t.Errorf("%s on %s: got %q, want %q", c.schema, c.bad, got, c.want)
		}
	}
}

func TestWhenStructuredContentIsRequired(t *testing.T) {
	tool := withOutput(`{"type":"object"}`).Tools[0]
	if got := CheckOutput(tool, `{"content":[]}`); !strings.Contains(got, "no structuredContent") {
		t.Errorf("without it: %q", got)
	}
	if got := CheckOutput(tool, `{"isError":true}`) + CheckOutput(`{"name":"t"}`, `{}`); got != "" {
		t.Errorf("for an error, or with no schema: %q", got)
	}
}

func TestEndlessSchemasAreReported(t *testing.T) {
	for _, schema := range []string{
		`{"$ref":"#"}`,
		`{"anyOf":[{"$ref":"#"},{"$ref":"#"}]}`,
		chain(100, `{"allOf":[NEXT,NEXT]}`, `{}`),
	} {
		if got := checkValue(schema, "1"); !strings.Contains(got, "could not be checked") {
			t.Errorf("%.80s: %q", schema, got)
		}
	}
}
