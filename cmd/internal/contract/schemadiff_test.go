package contract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Each row is tried as an input and as an output, and then the other way round.
func TestNarrowing(t *testing.T) {
	for _, c := range []struct {
		wide, narrow, message string
		widenedOutput         Severity
	}{
		{`{"type":"number"}`, `{"type":"integer"}`, "type narrowed from number to integer", Breaking},
		{`{}`, `{"type":"string"}`, "type narrowed from any to string", Breaking},
		{`true`, `false`, "type narrowed from any to nothing", Breaking},
		{
			`{"type":["null","string"]}`,
			`{"type":"string"}`,
			"type narrowed from string|null to string",
			Breaking,
		},
		{
			`{"anyOf":[{"type":"string"},{"type":"null"}],"title":"A"}`,
			`{"type":"string","title":"A"}`,
			"type narrowed from string|null to string",
			Breaking,
		},
		{
			`{"type":"string"}`,
			`{"type":"string","enum":["b","a"]}`,
			`type narrowed from string to one of "a", "b"`,
			Review,
		},
		{`{"enum":["a","b","c"]}`, `{"enum":["c","a"]}`, `enum lost "b"; now one of "a", "c"`, Review},
		{`{"enum":["a","b"]}`, `{"const":"a"}`, `enum lost "b"; now "a"`, Review},
		{
			`{"oneOf":[{"const":1,"title":"A"},{"const":2,"title":"B"}]}`,
			`{"oneOf":[{"const":2,"title":"B"}]}`,
			`enum lost 1; now 2`,
			Review,
		},
		{
			`{"maximum":9007199254740993}`,
			`{"maximum":9007199254740992}`,
			"narrowed: maximum from 9007199254740993 to 9007199254740992",
			Review,
		},
		{`{"minimum":-2}`, `{"minimum":-1.5}`, "narrowed: minimum from -2 to -1.5", Review},
		{
			`{"minimum":0}`,
			`{"exclusiveMinimum":0}`,
			"narrowed: minimum from 0 to 0 (exclusive)",
			Review,
		},
		{
			`{"maximum":1}`,
			`{"maximum":1,"exclusiveMaximum":true}`,
			"narrowed: maximum from 1 to 1 (exclusive)",
			Review,
		},
		{`{}`, `{"maxLength":5}`, "narrowed: maxLength from none to 5", Review},
		{`{"minItems":0}`, `{"minItems":1}`, "narrowed: minItems from none to 1", Review},
		{
			`{"allOf":[{"maxItems":9},{"maxItems":5}]}`,
			`{"allOf":[{"maxItems":9},{"maxItems":3}]}`,
			"narrowed: maxItems from 5 to 3",
			Review,
		},
		{
			`{"type":["string","null"]}`,
			`{"anyOf":[{"type":"null"},{"type":"string","minLength":2}]}`,
			"narrowed: minLength from none to 2",
			Review,
		},
		{`{}`, `{"pattern":"^a"}`, `narrowed: pattern added: "^a"`, Review},
		{
			`{"multipleOf":0.01}`,
			`{"multipleOf":0.07}`,
			"narrowed: multipleOf changed from 0.01 to 0.07",
			Review,
		},
		{`{}`, `{"uniqueItems":true}`, "narrowed: uniqueItems added: true", Review},
		{
			`{}`,
			`{"additionalProperties":false}`,
			"unlisted properties are no longer allowed (additionalProperties: false)",
			Compatible,
		},
		{
			`{"anyOf":[{"properties":{"k":{"const":"a"}}},{"properties":{"k":{"const":"b"}}}]}`,
			`{"anyOf":[{"properties":{"k":{"const":"b"}}}]}`,
			`alternative removed: object {k: "a"}`,
			Breaking,
		},
	} {
		wide, narrow := `{"properties":{"p":`+c.wide+`}}`, `{"properties":{"p":`+c.narrow+`}}`
		wantDiff(t, withInput(wide), withInput(narrow), "breaking tools.t.input.p: "+c.message)
		wantDiff(t, withOutput(wide), withOutput(narrow), "compatible tools.t.output.p: "+c.message)
		if got := Diff(withInput(narrow), withInput(wide)); len(got) != 1 || got[0].Severity != Compatible {
			t.Errorf("input from %s to %s: %s", c.narrow, c.wide, lines(got))
		}
		if got := Diff(withOutput(narrow), withOutput(wide)); len(got) != 1 || got[0].Severity != c.widenedOutput {
			t.Errorf("output from %s to %s: %s", c.narrow, c.wide, lines(got))
		}
	}
}

func TestInputChanges(t *testing.T) {
	const tree = `{"properties":{"root":{"$ref":"#/$defs/n"}},` +
		`"$defs":{"n":{"properties":{"kids":{"items":{"$ref":"#/$defs/n"}},"id":{"type":"%s"}}}}}`
	const shared = `{"properties":{"from":{"$ref":"#/definitions/a~1b"},"to":{"$ref":"#p"}},` +
		`"definitions":{"a/b":{"$anchor":"p","maximum":%d}}}`
	for _, c := range [][]string{
		{`{"properties":{"a":{"type":"string"}}}`, `{}`, "breaking .a: parameter removed (string)"},
		{
			`{"properties":{"a":{}}}`,
			`{"properties":{"a":{}},"required":["a"]}`,
			"breaking .a: now required; was optional",
		},
		{
			`{"properties":{"a":{}},"required":["a"]}`,
			`{"properties":{"a":{}}}`,
			"compatible .a: now optional; was required",
		},
		{
			`{}`,
			`{"properties":{"a":{"type":"integer","description":"How many"}}}`,
			`compatible .a: optional parameter added (integer): "How many"`,
		},
		{
			`{"properties":{"dry_run":{}}}`, `{"properties":{"dryRun":{}},"required":["dryRun"]}`,
			"breaking .dryRun: required parameter added (any)",
			"breaking .dry_run: parameter removed (any); renamed to dryRun?",
		},
		{
			`{"properties":{"edits":{"items":{"properties":{"oldText":{"type":"string"}}}}}}`,
			`{"properties":{"edits":{"items":{"properties":{"oldText":{"type":"array","items":{"type":"string"}}}}}}}`,
			"breaking .edits[].oldText: type changed from string to array",
		},
		{
			`{"additionalProperties":{"type":"string"}}`,
			`{"additionalProperties":{"type":"null"}}`,
			"breaking .*: type changed from string to null",
		},
		{
			`{"prefixItems":[{},{}]}`,
			`{"prefixItems":[{},{"type":"null"}]}`,
			"breaking .prefixItems[1]: type narrowed from any to null",
		},
		{
			`{"not":{"type":"null"}}`,
			`{"not":{"type":["null","string"]}}`,
			"review .not: type widened from null to string|null",
		},
		{`{"pattern":"a"}`, `{"pattern":"b"}`, `review .pattern: changed from "a" to "b"`},
		{`{"maximum":"1"}`, `{"maximum":"2"}`, `review .maximum: changed from "1" to "2"`},
		{`{"x-new":1}`, `{}`, "review .x-new: removed; was 1"},
		{
			`{"$ref":"other.json#/a"}`,
			`{"$ref":"other.json#/b"}`,
			`review .$ref: changed from "other.json#/a" to "other.json#/b"`,
		},
		{
			`{"anyOf":[{"type":"null"},{"type":"string"}]}`,
			`{"oneOf":[{"type":"null"},{"type":"string"}]}`,
			"review : changed from anyOf to oneOf",
		},
		{`{"const":1}`, `{"enum":[1]}`, `review : rewritten: {"[-const":1-]{+enum":[1]+}}`},

		// Keywords count only where they are keywords.
		{
			`{"default":{"enum":[1,2]}}`,
			`{"default":{"enum":[2,1]}}`,
			"review .default.enum: changed from [1,2] to [2,1]",
		},
		{
			`{"examples":[{"required":["a","b"]}]}`,
			`{"examples":[{"required":["b","a"]}]}`,
			`review .examples: changed from [{"required":["a","b"]}] to [{"required":["b","a"]}]`,
		},
		{
			`{"const":[1,2]}`,
			`{"const":[2,1]}`,
			"breaking : enum lost [1,2]; now [2,1]",
			"compatible : enum gained [2,1]; was [1,2]",
		},
		{
			`{"properties":{"description":{},"enum":{"enum":[1,2]}}}`,
			`{"properties":{"enum":{"enum":[2,1.0]}}}`,
			"breaking .description: parameter removed (any)",
		},
		{`{"properties":{"a.b":{}}}`, `{}`, `breaking ."a.b": parameter removed (any)`},

		// References
		{
			fmt.Sprintf(tree, "string"),
			fmt.Sprintf(tree, "integer"),
			"breaking .root.id: type changed from string to integer",
		},
		{
			fmt.Sprintf(shared, 2),
			fmt.Sprintf(shared, 1),
			"breaking .from: narrowed: maximum from 2 to 1",
			"breaking .to: narrowed: maximum from 2 to 1",
		},
		{
			`{"properties":{"a":{"$ref":"#"}},"title":"x"}`,
			`{"properties":{"a":{"$ref":"#"}},"title":"y"}`,
			`review .title: changed from "x" to "y"`,
		},
		{
			`{"items":{"maximum":2}}`,
			`{"items":{"$ref":"#/$defs/a"},"$defs":{"a":{"maximum":3}}}`,
			"compatible []: widened: maximum from 2 to 3",
		},
		{
			`{}`,
			`{"properties":{"a":{"$ref":"#/$defs/a"}},"$defs":{"a":{"type":"null"}}}`,
			"compatible .a: optional parameter added (null)",
		},

		// A compatible change hides no other.
		{
			`{"maximum":1,"$defs":{"x":{"title":"a"}}}`, `{"maximum":2,"$defs":{"x":{"title":"b"}}}`,
			`review .$defs.x.title: changed from "a" to "b"`,
			"compatible : widened: maximum from 1 to 2",
		},
		{
			`{"enum":[1,2]}`, `{"anyOf":[{"const":1},{"const":2,"title":"b"},{"const":3}]}`,
			`review .title: added: "b"`, "compatible : enum gained 3; was one of 1, 2",
		},
		{
			`{"type":"null"}`, `{"anyOf":[{"type":"null"},{"type":"string","title":"\udb40\udc41"}]}`,
			`review : changed (with hidden text "A")`,
			"compatible : type widened from null to string|null",
		},
	} {
		want := slices.Clone(c[2:])
		for i := range want {
			want[i] = strings.Replace(want[i], " ", " tools.t.input", 1)
		}
		wantDiff(t, withInput(c[0]), withInput(c[1]), want...)
	}
}

func TestOutputChanges(t *testing.T) {
	optional := withOutput(`{"properties":{"a":{"type":"string"}}}`)
	required := withOutput(`{"properties":{"a":{"type":"string"}},"required":["a"]}`)
	wantDiff(t, optional, withOutput(`{}`), "breaking tools.t.output.a: output field removed (string)")
	wantDiff(t, withOutput(`{}`), required, "compatible tools.t.output.a: output field added (string)")
	wantDiff(t,
		optional,
		withOutput(`{"properties":{"a":{"type":"number"}}}`),
		"breaking tools.t.output.a: type changed from string to number")
	wantDiff(t, required, optional, "breaking tools.t.output.a: now optional; was required")
	wantDiff(t,
		optional,
		tools(`{"name":"t"}`),
		"breaking tools.t.output: output schema removed; was object {a}")
	wantDiff(t,
		tools(`{"name":"t"}`),
		optional,
		"compatible tools.t.output: output schema added: object {a}")
}

// chain returns a schema of n definitions, each naming the next as NEXT in link.
func chain(n int, link, last string) string {
	var definitions strings.Builder
	for i := range n {
		next := fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)
		fmt.Fprintf(&definitions, `"d%d":%s,`, i, strings.ReplaceAll(link, "NEXT", next))
	}
	return fmt.Sprintf(`{"$ref":"#/$defs/d0","$defs":{%s"d%d":%s}}`, definitions.String(), n, last)
}

func TestHugeSchemasEnd(t *testing.T) {
	for _, c := range []struct {
		n          int
		link, want string
	}{
		{5000, `{"properties":{"a":NEXT}}`, "type changed from string to null"},
		{200, `{"properties":{"a":NEXT,"b":NEXT}}`, "type changed from string to null"},
		{200, `{"allOf":[NEXT,NEXT]}`, "type changed from string to null"},
		{200, `{"anyOf":[NEXT,NEXT]}`, "branches too much to compare"},
	} {
		before := withInput(chain(c.n, c.link, `{"type":"string"}`))
		after := withInput(chain(c.n, c.link, `{"type":"null"}`))
		got := Diff(before, after)
		isBounded := len(got) > 0 && len(got) <= maxPlaces && len(got[0].Path) <= maxPath
		// Also where the work ran out, since --fail-on breaking must not pass on that.
		if !isBounded || got[0].Severity != Breaking || !strings.Contains(got[0].Message, c.want) {
			t.Errorf("%d of %s: %.2000s", c.n, c.link, lines(got))
		}
	}
	nested := func(leaf string) Contract {
		return withInput(strings.Repeat(`{"properties":{"a":`, 480) + leaf + strings.Repeat("}}", 480))
	}
	wantDiff(t,
		nested(`{}`),
		nested(`{"maximum":1}`),
		"breaking tools.t.input"+strings.Repeat(".a", 480)+": narrowed: maximum from none to 1")
}
