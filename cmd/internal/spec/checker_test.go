package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpcall/jsonrpc"
)

func TestPlaceOfAFinding(t *testing.T) {
	tests := []struct{ script, tool, path string }{
		{listing(`"annotations":{"title":1}`), "t", "/annotations/title"},
		{`tools/list {"tools":[{"inputSchema":{"type":"object"}}]}`, "", "/result/tools/0/name"},
		{returning(`{"type":"text","text":""},{"type":"text"}`), "t", "/result/content/1/text"},
		{`resources/read {"contents":[{"uri":"a:b"}]}`, "", "/result/contents/0"},
		{listing(`"outputSchema":{"type":"object","properties":{"a/~":1}}`), "t", "/outputSchema/properties/a~1~0"},
	}
	for _, test := range tests {
		c := begin(revisionLegacy, everything, willing)
		c.play(test.script)
		got := c.Findings()
		if len(got) != 1 || got[0].Tool != test.tool || got[0].Path != test.path {
			t.Errorf("%s gives %+v, want the tool %q and %s", test.script, got, test.tool, test.path)
		}
	}
}

func TestWhatIsNotJudged(t *testing.T) {
	for name, script := range map[string]string{
		"an answer to no request": `< {"jsonrpc":"2.0","id":99,"result":null}`,
		"a second answer":         "ping {}\n= null",
		"an echo":                 "> tools/list\n" + `< {"jsonrpc":"2.0","id":$id,"method":"tools/list"}`,
		"an unknown notification": `! own {"_meta":1}`,
	} {
		for _, revision := range revisions {
			c := begin(revision, everything, willing)
			c.play(script)
			if got := c.summary(t); got != "" {
				t.Errorf("in %s, %s gives\n%s", revision, name, got)
			}
		}
	}
}

func TestBatch(t *testing.T) {
	c := begin(revisionMarch, everything, willing)
	c.play("> ping\n" + `< [{"jsonrpc":"2.0","method":"notifications/own"},{"jsonrpc":"2.0","id":$id,"result":1}]`)
	const want = "error spec-shape: the result of ping must be an object, not a number"
	if got := c.summary(t); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOnlyStdioWantsOneLine(t *testing.T) {
	c := begin(revisionLegacy, everything, willing)
	c.Stdio = false
	c.play("> ping\n" + `< {<LF>"jsonrpc":"2.0","id":$id,"result":{}}`)
	if got := c.summary(t); got != "" {
		t.Error(got)
	}
}

func TestRevisionOfAHandshake(t *testing.T) {
	for named, want := range map[string]string{
		`"protocolVersion":"2025-03-26",`: "",
		`"protocolVersion":"2026-07-28",`: "error spec-protocol: initialize agrees on a revision that has no handshake",
		`"protocolVersion":"2030-01-01",`: "",
		``:                                "error spec-shape: the result of initialize has no protocolVersion",
	} {
		c := &talk{}
		c.play(`initialize {` + named + `"capabilities":{},"serverInfo":` + identity + `}`)
		if got := c.summary(t); got != want {
			t.Errorf("%s gives %q, want %q", named, got, want)
		}
	}
}

func TestOnlyTheChosenEraCounts(t *testing.T) {
	const changed = "! tools/list_changed" // right only in a legacy revision
	openBoth := func() *talk {
		c := &talk{revision: revisionLegacy, client: willing}
		c.initialize(everything)
		c.revision = revisionCurrent
		c.discover(everything)
		c.play(changed)
		return c
	}

	legacy := openBoth()
	legacy.revision = revisionLegacy
	legacy.play(`tools/list {"tools":[]}` + "\n" + changed)
	if got := legacy.summary(t); got != "" {
		t.Errorf("going on with the handshake gives\n%s", got)
	}

	restarted := openBoth()
	restarted.discover(everything)
	restarted.play(`tools/list {"tools":[]}`)
	if got := restarted.summary(t); got != "" {
		t.Errorf("the new process is blamed for the old one:\n%s", got)
	}
	restarted.play(changed)
	if got := restarted.summary(t); !strings.Contains(got, "names no subscription") {
		t.Errorf("the new process is not judged as modern: %q", got)
	}
}

func TestNoise(t *testing.T) {
	const message = `{"jsonrpc":"2.0","method":"notifications/own"}`
	for frame, want := range map[string]int{
		message:                     0,
		"Server ready":              1,
		`{"level":"info","id":1}`:   1,
		"{\n \"port\": 1\n}":        3,
		`loading {"a":1}` + message: 1,
	} {
		var c Checker
		c.Trace(false, frame)
		c.Trace(true, "what the client writes is no noise")
		if got := c.Noise(); got != want {
			t.Errorf("%q is %d lines of noise, want %d", frame, got, want)
		}
	}
}

func TestMessageAfterNoiseIsJudged(t *testing.T) {
	c := begin(revisionLegacy, everything, willing)
	c.play("> ping\n" + `< working...{"jsonrpc":"2.0","id":$id,"result":1}`)
	if got := c.summary(t); !strings.Contains(got, "the result of ping must be an object") {
		t.Errorf("got %q", got)
	}
}

// Half of a secret would not be masked.
func TestLongTextIsNotQuoted(t *testing.T) {
	c := begin(revisionLegacy, everything, willing)
	c.play(returning(`{"type":"` + strings.Repeat("secret", 20) + `"}`))
	if got := c.summary(t); !strings.HasSuffix(got, "not other text") {
		t.Errorf("got %q", got)
	}
}

// Each of these would take minutes if the work grew with the square of its size.
func TestHugeInput(t *testing.T) {
	const n = 50_000
	numbered := func(format string) string {
		parts := make([]string, n)
		for i := range parts {
			parts[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(parts, ",")
	}
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	tests := []struct {
		name, server, script string
		findings, noise      int
	}{
		{name: "faulty tools", script: `tools/list {"tools":[` + numbered(`{"name":"t%d"}`) + `]}`, findings: MaxAlike},
		{name: "members", script: listing(numbered(`"m%d":0`) + `,"title":1`), findings: 1},
		{name: "different faults", script: returning(numbered(`{"type":"t%d"}`)), findings: maxMessages},
		{name: "a long number", script: `tools/list {"tools":[],"nextCursor":1e` + strings.Repeat("9", n) + `}`, findings: 1},
		{name: "nesting", script: listing(`"description":` + nested(100)), findings: 1},
		{name: "too much nesting", script: listing(`"description":` + nested(n)), noise: 1},
		{name: "starts of messages", script: "< " + strings.Repeat(`{"jsonrpc":`, n), noise: 1},
		{
			name: "capabilities", server: `{` + numbered(`"capability%d":{}`) + `}`,
			script: strings.Repeat(logged+"\n", n), findings: 1,
		},
	}
	for _, test := range tests {
		c := begin(revisionLegacy, cmp.Or(test.server, everything), willing)
		c.play(test.script)
		if got := len(c.Findings()); got != test.findings || c.Noise() != test.noise {
			t.Errorf("%s: %d findings and %d lines of noise, want %d and %d",
				test.name, got, c.Noise(), test.findings, test.noise)
		}
	}
}

// drawValue follows the table for the most part, so that it reaches the inner shapes.
func drawValue(t *rapid.T, shapes map[string]shape, typeName string) string {
	typeName = rapid.SampledFrom(strings.Split(typeName, "|")).Draw(t, "alternative")
	_, isShape := shapes[typeName]
	switch {
	case rapid.IntRange(0, 9).Draw(t, "stray") == 9:
	case strings.HasPrefix(typeName, "[]"):
		return "[" + drawValue(t, shapes, typeName[2:]) + "]"
	case strings.HasPrefix(typeName, "{}"):
		return `{"a":` + drawValue(t, shapes, typeName[2:]) + "}"
	case isShape:
		return drawMembers(t, shapes, typeName).String()
	}
	scalars := []string{`"a"`, `""`, `null`, `true`, `0`, `-1e400`, `[]`, `[null]`, `{}`, `"input_required"`}
	return rapid.SampledFrom(scalars).Draw(t, "scalar")
}

func drawMembers(t *rapid.T, shapes map[string]shape, name string) jsonrpc.Object {
	var members jsonrpc.Object
	wanted := shapes[name]
	for _, included := range wanted.includes {
		members = append(members, drawMembers(t, shapes, included)...)
	}
	for _, each := range wanted.members {
		if rapid.IntRange(0, 3).Draw(t, "absent") < 3 {
			members.Set(each.name, drawValue(t, shapes, each.typeName))
		}
	}
	if wanted.tag != "" {
		variant := rapid.SampledFrom(wanted.variants).Draw(t, "variant")
		members.Set(wanted.tag, jsonrpc.Quote(variant.name))
		first, _, _ := strings.Cut(variant.typeName, "|")
		members = append(members, drawMembers(t, shapes, first)...)
	}
	return members
}

func TestUnknownMembersChangeNothing(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		revision := rapid.SampledFrom(revisions).Draw(r, "revision")
		shapes := shapesOf(revision)
		methods := slices.DeleteFunc(slices.Sorted(maps.Keys(shapes)), func(name string) bool {
			return !strings.Contains(name, "/")
		})
		name := rapid.SampledFrom(methods).Draw(r, "method")
		members := drawMembers(r, shapes, name)
		judge := func(members jsonrpc.Object) string {
			c := begin(revision, everything, willing)
			if method, isCall := strings.CutPrefix(name, ">"); isCall {
				members.Set("jsonrpc", `"2.0"`)
				members.Set("method", jsonrpc.Quote(method))
				c.write(members.String())
			} else {
				c.request(name, "")
				c.answer(members.String())
			}
			return c.summary(t)
		}
		plain := judge(slices.Clone(members))
		members.Set("unknown", drawValue(r, shapes, "Tool"))
		if extended := judge(members); extended != plain {
			r.Fatalf("%s gives\n%s\nbut without the unknown member\n%s", members, extended, plain)
		}
	})
}

func FuzzChecker(f *testing.F) {
	for _, seed := range []string{
		listing(`"annotations":null`), returning(`{"type":"resource","resource":{}}`), asking(`{"type":"array"}`),
		failing(`"text"`), listening + acknowledged, `< x{"jsonrpc":1,"id":{}}`, "< [1]", "> initialize\n= []",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, revision := range revisions {
			c := begin(revision, everything, willing)
			c.play(script)
			for _, finding := range c.Findings() {
				if flaw := flawOf(finding); flaw != "" {
					t.Errorf("%s: %+v", flaw, finding)
				}
			}
		}
	})
}
