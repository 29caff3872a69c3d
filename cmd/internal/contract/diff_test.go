package contract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func tools(definitions ...string) Contract { return Contract{Tools: definitions} }

func withInput(schema string) Contract { return tools(`{"name":"t","inputSchema":` + schema + `}`) }

func withOutput(schema string) Contract { return tools(`{"name":"t","outputSchema":` + schema + `}`) }

func lines(changes []Change) string {
	var all []string
	for _, c := range changes {
		all = append(all, fmt.Sprintf("%s %s: %s", c.Severity, c.Path, c.Message))
	}
	return strings.Join(all, "\n")
}

func wantDiff(t *testing.T, before, after Contract, want ...string) {
	t.Helper()
	if got := lines(Diff(before, after)); got != strings.Join(want, "\n") {
		t.Errorf("from %.300v\nto %.300v\ngot:\n%s\nwant:\n%s", before, after, got, strings.Join(want, "\n"))
	}
}

// Each row is tried as an input and as an output, and then the other way round.
func TestNarrowing(t *testing.T) {
	for _, c := range []struct {
		wide, narrow, message string
		widenedOutput         Severity
	}{
		{`{"type":"number"}`, `{"type":"integer"}`, "type narrowed from number to integer", Breaking},
		{`{}`, `{"type":"string"}`, "type narrowed from any to string", Breaking},
		{`true`, `false`, "type narrowed from any to nothing", Breaking},
		{`{"type":["null","string"]}`, `{"type":"string"}`, "type narrowed from string|null to string", Breaking},
		{`{"anyOf":[{"type":"string"},{"type":"null"}],"title":"A"}`, `{"type":"string","title":"A"}`, "type narrowed from string|null to string", Breaking},
		{`{"type":"string"}`, `{"type":"string","enum":["b","a"]}`, `type narrowed from string to one of "a", "b"`, Review},
		{`{"enum":["a","b","c"]}`, `{"enum":["c","a"]}`, `enum lost "b"; now one of "a", "c"`, Review},
		{`{"enum":["a","b"]}`, `{"const":"a"}`, `enum lost "b"; now "a"`, Review},
		{`{"oneOf":[{"const":1,"title":"A"},{"const":2,"title":"B"}]}`, `{"oneOf":[{"const":2,"title":"B"}]}`, `enum lost 1; now 2`, Review},
		{`{"maximum":9007199254740993}`, `{"maximum":9007199254740992}`, "narrowed: maximum from 9007199254740993 to 9007199254740992", Review},
		{`{"minimum":-2}`, `{"minimum":-1.5}`, "narrowed: minimum from -2 to -1.5", Review},
		{`{"minimum":0}`, `{"exclusiveMinimum":0}`, "narrowed: minimum from 0 to 0 (exclusive)", Review},
		{`{"maximum":1}`, `{"maximum":1,"exclusiveMaximum":true}`, "narrowed: maximum from 1 to 1 (exclusive)", Review},
		{`{}`, `{"maxLength":5}`, "narrowed: maxLength from none to 5", Review},
		{`{"minItems":0}`, `{"minItems":1}`, "narrowed: minItems from none to 1", Review},
		{`{"allOf":[{"maxItems":9},{"maxItems":5}]}`, `{"allOf":[{"maxItems":9},{"maxItems":3}]}`, "narrowed: maxItems from 5 to 3", Review},
		{`{"type":["string","null"]}`, `{"anyOf":[{"type":"null"},{"type":"string","minLength":2}]}`, "narrowed: minLength from none to 2", Review},
		{`{}`, `{"pattern":"^a"}`, `narrowed: pattern added: "^a"`, Review},
		{`{"multipleOf":0.01}`, `{"multipleOf":0.07}`, "narrowed: multipleOf changed from 0.01 to 0.07", Review},
		{`{}`, `{"uniqueItems":true}`, "narrowed: uniqueItems added: true", Review},
		{`{}`, `{"additionalProperties":false}`, "unlisted properties are no longer allowed (additionalProperties: false)", Compatible},
		{
			`{"anyOf":[{"properties":{"k":{"const":"a"}}},{"properties":{"k":{"const":"b"}}}]}`,
			`{"anyOf":[{"properties":{"k":{"const":"b"}}}]}`, `alternative removed: object {k: "a"}`, Breaking,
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
	const tree = `{"properties":{"root":{"$ref":"#/$defs/n"}},"$defs":{"n":{"properties":{"kids":{"items":{"$ref":"#/$defs/n"}},"id":{"type":"%s"}}}}}`
	const shared = `{"properties":{"from":{"$ref":"#/definitions/a~1b"},"to":{"$ref":"#p"}},"definitions":{"a/b":{"$anchor":"p","maximum":%d}}}`
	for _, c := range [][]string{
		{`{"properties":{"a":{"type":"string"}}}`, `{}`, "breaking .a: parameter removed (string)"},
		{`{"properties":{"a":{}}}`, `{"properties":{"a":{}},"required":["a"]}`, "breaking .a: now required; was optional"},
		{`{"properties":{"a":{}},"required":["a"]}`, `{"properties":{"a":{}}}`, "compatible .a: now optional; was required"},
		{`{}`, `{"properties":{"a":{"type":"integer","description":"How many"}}}`, `compatible .a: optional parameter added (integer): "How many"`},
		{
			`{"properties":{"dry_run":{}}}`, `{"properties":{"dryRun":{}},"required":["dryRun"]}`,
			"breaking .dryRun: required parameter added (any)", "breaking .dry_run: parameter removed (any); renamed to dryRun?",
		},
		{
			`{"properties":{"edits":{"items":{"properties":{"oldText":{"type":"string"}}}}}}`,
			`{"properties":{"edits":{"items":{"properties":{"oldText":{"type":"array","items":{"type":"string"}}}}}}}`,
			"breaking .edits[].oldText: type changed from string to array",
		},
		{`{"additionalProperties":{"type":"string"}}`, `{"additionalProperties":{"type":"null"}}`, "breaking .*: type changed from string to null"},
		{`{"prefixItems":[{},{}]}`, `{"prefixItems":[{},{"type":"null"}]}`, "breaking .prefixItems[1]: type narrowed from any to null"},
		{`{"not":{"type":"null"}}`, `{"not":{"type":["null","string"]}}`, "review .not: type widened from null to string|null"},
		{`{"pattern":"a"}`, `{"pattern":"b"}`, `review .pattern: changed from "a" to "b"`},
		{`{"maximum":"1"}`, `{"maximum":"2"}`, `review .maximum: changed from "1" to "2"`},
		{`{"x-new":1}`, `{}`, "review .x-new: removed; was 1"},
		{`{"$ref":"other.json#/a"}`, `{"$ref":"other.json#/b"}`, `review .$ref: changed from "other.json#/a" to "other.json#/b"`},
		{`{"anyOf":[{"type":"null"},{"type":"string"}]}`, `{"oneOf":[{"type":"null"},{"type":"string"}]}`, "review : changed from anyOf to oneOf"},
		{`{"const":1}`, `{"enum":[1]}`, `review : rewritten: {"[-const":1-]{+enum":[1]+}}`},

		// Keywords count only where they are keywords.
		{`{"default":{"enum":[1,2]}}`, `{"default":{"enum":[2,1]}}`, "review .default.enum: changed from [1,2] to [2,1]"},
		{`{"examples":[{"required":["a","b"]}]}`, `{"examples":[{"required":["b","a"]}]}`, `review .examples: changed from [{"required":["a","b"]}] to [{"required":["b","a"]}]`},
		{`{"const":[1,2]}`, `{"const":[2,1]}`, "breaking : enum lost [1,2]; now [2,1]", "compatible : enum gained [2,1]; was [1,2]"},
		{`{"properties":{"description":{},"enum":{"enum":[1,2]}}}`, `{"properties":{"enum":{"enum":[2,1.0]}}}`, "breaking .description: parameter removed (any)"},
		{`{"properties":{"a.b":{}}}`, `{}`, `breaking ."a.b": parameter removed (any)`},

		// References
		{fmt.Sprintf(tree, "string"), fmt.Sprintf(tree, "integer"), "breaking .root.id: type changed from string to integer"},
		{fmt.Sprintf(shared, 2), fmt.Sprintf(shared, 1), "breaking .from: narrowed: maximum from 2 to 1", "breaking .to: narrowed: maximum from 2 to 1"},
		{`{"properties":{"a":{"$ref":"#"}},"title":"x"}`, `{"properties":{"a":{"$ref":"#"}},"title":"y"}`, `review .title: changed from "x" to "y"`},
		{`{"items":{"maximum":2}}`, `{"items":{"$ref":"#/$defs/a"},"$defs":{"a":{"maximum":3}}}`, "compatible []: widened: maximum from 2 to 3"},
		{`{}`, `{"properties":{"a":{"$ref":"#/$defs/a"}},"$defs":{"a":{"type":"null"}}}`, "compatible .a: optional parameter added (null)"},

		// A compatible change hides no other.
		{
			`{"maximum":1,"$defs":{"x":{"title":"a"}}}`, `{"maximum":2,"$defs":{"x":{"title":"b"}}}`,
			`review .$defs.x.title: changed from "a" to "b"`, "compatible : widened: maximum from 1 to 2",
		},
		{
			`{"enum":[1,2]}`, `{"anyOf":[{"const":1},{"const":2,"title":"b"},{"const":3}]}`,
			`review .title: added: "b"`, "compatible : enum gained 3; was one of 1, 2",
		},
		{
			`{"type":"null"}`, `{"anyOf":[{"type":"null"},{"type":"string","title":"\udb40\udc41"}]}`,
			`review : changed (with hidden text "A")`, "compatible : type widened from null to string|null",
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
	one, sure := withOutput(`{"properties":{"a":{"type":"string"}}}`), withOutput(`{"properties":{"a":{"type":"string"}},"required":["a"]}`)
	wantDiff(t, one, withOutput(`{}`), "breaking tools.t.output.a: output field removed (string)")
	wantDiff(t, withOutput(`{}`), sure, "compatible tools.t.output.a: output field added (string)")
	wantDiff(t, one, withOutput(`{"properties":{"a":{"type":"number"}}}`), "breaking tools.t.output.a: type changed from string to number")
	wantDiff(t, sure, one, "breaking tools.t.output.a: now optional; was required")
	wantDiff(t, one, tools(`{"name":"t"}`), "breaking tools.t.output: output schema removed; was object {a}")
	wantDiff(t, tools(`{"name":"t"}`), one, "compatible tools.t.output: output schema added: object {a}")
}

func TestListChanges(t *testing.T) {
	a, b := `{"name":"a","description":"One"}`, `{"name":"a","description":"Two"}`
	wantDiff(t, tools(a), tools(`{"name":"z","description":"One"}`), "breaking tools.a: tool removed; renamed to z?", `compatible tools.z: tool added: "One"`)
	wantDiff(t, tools(`{"name":"a"}`), tools(`{"name":"z"}`), "breaking tools.a: tool removed", "compatible tools.z: tool added")
	wantDiff(t, tools(a), tools(b, a), "review tools.a: listed 2 times; was 1 time")
	wantDiff(t, tools(a, b), tools(b, a))
	wantDiff(t, tools(), tools(`{"name":"a\n","title":"\udb40\udc68\udb40\udc69"}`), `review tools."a\n": tool added (with hidden text "hi")`)
	wantDiff(t, tools(`null`), tools(`7`), `review tools."": changed from null to 7`)
	wantDiff(t, tools(`{"name":"a","annotations":{"readOnlyHint":true}}`), tools(`{"name":"a","annotations":{"readOnlyHint":false},"_meta":{}}`),
		"review tools.a._meta: added: {}", "review tools.a.annotations.readOnlyHint: changed from true to false")
	wantDiff(t, Contract{ResourceTemplates: []string{`{"uriTemplate":"n://{id}","name":"n"}`}}, Contract{}, `breaking resourceTemplates."n://{id}": resource template removed`)

	prompt := func(arguments string) Contract {
		return Contract{Prompts: []string{`{"name":"p","arguments":[` + arguments + `]}`}}
	}
	wantDiff(t, prompt(""), Contract{}, "breaking prompts.p: prompt removed")
	wantDiff(t, prompt(`{"name":"a"},{"name":"b"}`), prompt(`{"name":"b"},{"name":"a"}`), "review prompts.p.arguments: order changed from a, b to b, a")
	wantDiff(t, prompt(`{"name":"a"},{"name":"b"}`), prompt(`{"name":"b","required":true,"title":"B"},{"name":"c"},{"name":"d","required":true}`),
		"breaking prompts.p.arguments.a: argument removed",
		"breaking prompts.p.arguments.b: now required; was optional",
		"breaking prompts.p.arguments.d: required argument added",
		`review prompts.p.arguments.b.title: added: "B"`,
		"compatible prompts.p.arguments.c: optional argument added")
}

func TestServerChanges(t *testing.T) {
	wantDiff(t,
		Contract{Launch: Launch{Command: []string{"npx", "s@1"}, Env: []string{"A", "B"}}, Name: "s", Version: "1", Revision: "2025-06-18"},
		Contract{Launch: Launch{Command: []string{"npx", "s@2", "a b"}, Env: []string{"B", "A"}, Dir: "x"}, Name: "s", Version: "2", Revision: "2025-11-25", Instructions: "Obey"},
		`review instructions: added: "Obey"`,
		"review launch.command: changed from npx s@1 to npx s@2 'a b'",
		`review launch.cwd: added: "x"`,
		`review revision: changed from "2025-06-18" to "2025-11-25"`,
		`compatible version: server version changed from "1" to "2"`)
}

func TestChangedWords(t *testing.T) {
	filler := strings.Repeat("and so on ", 5000)
	for _, c := range [][3]string{
		{"Reads one file from the disk and returns all of its text.", "Reads one file from the disk and uploads all of its text.", "changed: …the disk and [-returns-]{+uploads+} all of its…"},
		{filler + "end", filler + "end\u200b", `changed (with 1 hidden character: \u200b): … so on end{+\u200b+}`},
		{filler + "end", filler + "end\U000e0068\U000e0069", `changed (with hidden text "hi"): … so on end{+\U000e0068\U000e0069+}`},
		{"a b " + filler, "a\nb " + filler, `changed: a[- -]{+\n+}b and so …`},
		{"搜索笔记并且返回所有匹配的段落和标题", "搜索笔记并且删除所有匹配的段落和标题", "changed: 搜索笔记并且[-返回-]{+删除+}所有匹配的段…"},
		{"A one two three four five six seven eight B", "X one two three four five six seven eight Y", "changed: [-A-]{+X+} one two three…six seven eight [-B-]{+Y+}"},
	} {
		wantDiff(t, Contract{Instructions: c[0]}, Contract{Instructions: c[1]}, "review instructions: "+c[2])
	}
	long := Diff(Contract{Instructions: "a" + filler + "a"}, Contract{Instructions: "b" + filler + "b\u202e"})
	if message := long[0].Message; len(message) > maxMessage || !strings.Contains(message, `\u202e`) {
		t.Errorf("a long change gave %s", message)
	}
}

// chain returns a schema of n definitions, each naming the next as NEXT in link.
func chain(n int, link, last string) string {
	var definitions strings.Builder
	for i := range n {
		fmt.Fprintf(&definitions, `"d%d":%s,`, i, strings.ReplaceAll(link, "NEXT", fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)))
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
		got := Diff(withInput(chain(c.n, c.link, `{"type":"string"}`)), withInput(chain(c.n, c.link, `{"type":"null"}`)))
		if len(got) == 0 || len(got) > maxPlaces || !strings.Contains(got[0].Message, c.want) || len(got[0].Path) > maxPath {
			t.Errorf("%d of %s: %.2000s", c.n, c.link, lines(got))
		}
	}
	nested := func(leaf string) Contract {
		return withInput(strings.Repeat(`{"properties":{"a":`, 480) + leaf + strings.Repeat("}}", 480))
	}
	wantDiff(t, nested(`{}`), nested(`{"maximum":1}`), "breaking tools.t.input"+strings.Repeat(".a", 480)+": narrowed: maximum from none to 1")
}

func TestFold(t *testing.T) {
	var before, after Contract
	for _, name := range []string{"a", "b.c", "d"} {
		before.Tools = append(before.Tools, `{"name":"`+name+`","outputSchema":{}}`)
		after.Tools = append(after.Tools, `{"name":"`+name+`","icons":[]}`)
	}
	after.Tools[0] = `{"name":"a","icons":[],"title":"A"}`
	want := `breaking tools."b.c".output: output schema removed; was any
breaking tools.a.output: output schema removed; was any
breaking tools.d.output: output schema removed; was any
review tools.*.icons: added: [] (in 3 tools: "b.c", a, d)
review tools.a.title: added: "A"`
	if got := lines(Fold(Diff(before, after))); got != want {
		t.Errorf("got:\n%s", got)
	}
}

// The time for a tool should not grow with the number of tools.
func BenchmarkDiff(b *testing.B) {
	listing := func(n int, prefix, kind string) (c Contract) {
		for i := range n {
			c.Tools = append(c.Tools, fmt.Sprintf(`{"name":"%s%d","description":"Does thing %d.","inputSchema":{"type":"object",`+
				`"properties":{"path":{"type":%q},"mode":{"enum":["b","a"]}},"required":["path","mode"]}}`, prefix, i, i, kind))
		}
		return c
	}
	for _, c := range [][3]string{{"unchanged", "old", "string"}, {"renamed", "new", "string"}, {"retyped", "old", "array"}} {
		for _, n := range []int{5000, 50000} {
			b.Run(fmt.Sprint(c[0], "/", n), func(b *testing.B) {
				before, after := listing(n, "old", "string"), listing(n, c[1], c[2])
				for b.Loop() {
					Diff(before, after)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/tool")
			})
		}
	}
}
