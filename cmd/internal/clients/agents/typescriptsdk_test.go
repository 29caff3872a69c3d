package agents

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

func pageWith(members string) []string {
	return []string{`{"tools":[{"name":"a","inputSchema":{"type":"object"}},` +
		`{"name":"b","inputSchema":{"type":"object"},` + members + `}]}`}
}

func summary(changes []Change) string {
	var words []string
	for _, change := range changes {
		words = append(words, change.Rule+change.Path)
	}
	return strings.Join(words, " ")
}

func TestSDKRefusalNamesTheToolAndThePath(t *testing.T) {
	output := func(property string) string {
		return `"outputSchema":{"type":"object","properties":{"p":` + property + `},"$defs":{"d":{"type":"int"}}}`
	}
	for _, c := range []struct{ members, gemini, openCode string }{
		{`"title":null`, "/title", "/title"},
		{`"annotations":{"readOnlyHint":"true"}`, "/annotations/readOnlyHint", "/annotations/readOnlyHint"},
		{`"icons":[{"src":"a"},{}]`, "/icons/1/src", "/icons/1/src"},
		{`"inputSchema":{}`, "/inputSchema/type", "/inputSchema/type"},
		{`"_meta":{"constructor":1}`, "/_meta/constructor", ""},
		{`"outputSchema":{"type":"object","properties":{"a/b":true}}`, "/outputSchema/properties/a~1b", ""},
		{output(`{}`), "", ""},
		{output(`{"$ref":"#/$defs/d"}`), "", "/outputSchema/$defs/d/type"},
		{output(`{"$ref":"#/gone","enum":[]}`), "", ""},
		{output(`{"oneOf":[{},{"exclusiveMinimum":true}]}`), "", "/outputSchema/properties/p/oneOf/1/exclusiveMinimum"},
		{output(`{"anyOf":[{},{"exclusiveMinimum":true}]}`), "", ""},
		{output(`{"nullable":true}`), "", "/outputSchema/properties/p/nullable"},
		{output(`{"items":{"pattern":"\\_"}}`), "", "/outputSchema/properties/p/items/pattern"},
	} {
		for agent, want := range map[*Agent]string{geminiCLI(): c.gemini, openCode(): c.openCode} {
			got := ""
			if refusal := agent.View("zoo", pageWith(c.members)).Refusal; refusal != nil {
				got = strings.TrimPrefix(refusal.Source+refusal.Path, "b")
			}
			if got != want {
				t.Errorf("%s refuses %s at %q, want %q", agent.ID, c.members, got, want)
			}
		}
	}
}

func TestSDKAgentsSayWhatTheyChange(t *testing.T) {
	for _, c := range []struct{ members, gemini, openCode string }{
		{`"description":"plain"`, "", ""},
		{`"name":"b.c"`, "", "name-rewritten/name"},
		{`"name":"` + strings.Repeat("é", 56) + `"`, "name-rewritten/name name-cut/name", "name-rewritten/name"},
		{`"inputSchema":{"type":"object","items":{"type":["string","null"]}}`, "schema-rewritten/inputSchema/items/type", ""},
		{
			`"inputSchema":{"type":"object","additionalProperties":{}}`,
			"", "schema-rewritten/inputSchema/additionalProperties",
		},
		{`"inputSchema":{"type":"object","oneOf":[{"properties":{"a":{}}}]}`, "", "root-union/inputSchema/oneOf"},
		{`"inputSchema":{"type":"object","properties":{"a":{}},"oneOf":[{"properties":{"a":{}}}]}`, "", ""},
		{
			`"inputSchema":{"type":"object","enum":[1.0,9007199254740993]}`,
			"number-rounded/inputSchema/enum/1", "number-rounded/inputSchema/enum/1",
		},
	} {
		for agent, want := range map[*Agent]string{geminiCLI(): c.gemini, openCode(): c.openCode} {
			if got := summary(agent.View("zoo", pageWith(c.members)).Tools[1].Changes); got != want {
				t.Errorf("%s changes %s by %q, want %q", agent.ID, c.members, got, want)
			}
		}
	}
}

func TestSDKAgentsSayWhatTheyDoToAResult(t *testing.T) {
	const (
		tool = `{"name":"a","inputSchema":{"type":"object"},"outputSchema":{"type":"object","properties":{
			"at":{"type":"string","format":"date","nullable":true},"prefixItems":{"prefixItems":[false],"maxItems":1}}}}`
		refused = "result-refused/structuredContent"
		hidden  = "result-hidden/structuredContent"
		cut     = "result-cut/content"
	)
	text := func(text string) string { return `{"content":[{"type":"text","text":` + jsonrpc.Quote(text) + `}]}` }
	for _, c := range []struct{ tool, result, gemini, openCode string }{
		{"", text(strings.Repeat("a", 39959)), "", ""},
		{"", text(strings.Repeat("a", 39960)), cut, ""},
		{"", text(strings.Repeat("é", 25600)), "", ""},
		{"", text(strings.Repeat("é", 25601)), "", cut},
		{"", text(strings.Repeat("é", 32748)), cut, cut},
		{"", text(strings.Repeat("\n", 2000)), "", cut},
		{"", text("42"), "result-refused/content/0/text", ""},
		{"", `{"content":[{"type":"text","text":"[1]"}],"structuredContent":{"result":[1]}}`, "", ""},
		{"", `{"content":[{"type":"text","text":"done"}],"structuredContent":{"a":1}}`, hidden, hidden},
		{"", `{"content":[],"structuredContent":null}`, refused, refused},
		{tool, text("{}"), "", refused},
		{tool, `{"isError":true}`, "", ""},
		{tool, `{"structuredContent":{"at":null,"prefixItems":[1]}}`, hidden, ""},
		{tool, `{"structuredContent":{"prefixItems":[1,2]}}`, refused + "/prefixItems", refused + "/prefixItems"},
		{tool, `{"structuredContent":{"at":"today"}}`, refused + "/at", refused + "/at"},
	} {
		for agent, want := range map[*Agent]string{geminiCLI(): c.gemini, openCode(): c.openCode} {
			if got := summary(agent.Result(c.tool, c.result)); got != want {
				t.Errorf("%s changes %.100s by %q, want %q", agent.ID, c.result, got, want)
			}
		}
	}
}

func TestJavaScriptPatterns(t *testing.T) {
	const (
		valid   = `^[\w\-.]+$ [a-] (?<n>a)\k<n>\1 (?<!a)b{1,}? \p{Script=Han} [\ud83d\ude00-\u{1F601}] [^] \cA\0\x41\/`
		invalid = `[\w-.] [z-a] \_ \- \Aa (?P<n>a) (?i)a a{,2} a{2,1} a++ (?=a)* a] { (a a) [a \1 \k<n> \p{Han} \x4 \`
	)
	for _, pattern := range strings.Fields(valid) {
		if problem := jsRegexpProblem(pattern); problem != "" {
			t.Errorf("%s has %s", pattern, problem)
		}
	}
	for _, pattern := range strings.Fields(invalid) {
		if jsRegexpProblem(pattern) == "" {
			t.Errorf("%s passes", pattern)
		}
	}
}

func TestSDKAgentsAccountForAnyTool(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string {
		all := strings.Fields(words)
		return all[random.IntN(len(all))]
	}
	var value func(depth int) string
	value = func(depth int) string {
		if depth == 0 || random.IntN(4) == 0 {
			return pick(`null true 1e999 "" "#" "#/items" "object" "(" [] ["null","string"] {}`)
		}
		if random.IntN(4) == 0 {
			return jsontext.Array([]string{value(depth - 1), value(depth - 1)})
		}
		const names = `type properties items anyOf if then $ref pattern nullable __proto__ content text resource`
		return fmt.Sprintf(`{%q:%s,%q:%s}`, pick(names), value(depth-1), pick(names), value(depth-1))
	}
	for range 2000 {
		schema := `{"type":"object","items":` + value(3) + "}"
		tool := pick(`null {"name":"a","inputSchema":` + schema + `,"outputSchema":` + schema + "}")
		for _, agent := range []*Agent{geminiCLI(), openCode()} {
			agent.Result(tool, value(3))
			agent.Result(tool, `{"structuredContent":`+value(2)+"}")
			view := agent.View("zoo", []string{`{"tools":[` + tool + "," + tool + "]}"})
			if len(view.Tools)+len(view.Dropped) != 2 || len(view.Tools) > 0 && !gjson.Valid(view.Tools[0].InputSchema) {
				t.Fatalf("%s makes %+v of %s", agent.ID, view, tool)
			}
		}
	}
}
