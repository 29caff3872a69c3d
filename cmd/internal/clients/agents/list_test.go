package agents

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"mcpcall/cmd/internal/jsontext"
)

// listCase is a list that would take a recording of its own. Each count was observed once.
type listCase struct {
	name, server string
	pages        []string
	kept         [4]int // by each agent, in the order of All
}

// onePage has the tool a, with more members for the tool and for the page.
func onePage(toolMembers, pageMembers string) []string {
	return []string{`{"tools":[{"name":"a","inputSchema":{"type":"object"}` + toolMembers + `}]` + pageMembers + `}`}
}

// manyPages has one tool, on the last page.
func manyPages(count int) []string {
	var pages []string
	for next := 1; next < count; next++ {
		pages = append(pages, fmt.Sprintf(`{"tools":[],"nextCursor":"%d"}`, next))
	}
	return append(pages, onePage("", "")...)
}

func manyTools(count int) []string {
	var tools []string
	for i := range count {
		tools = append(tools, fmt.Sprintf(`{"name":"t%d","inputSchema":{"type":"object"}}`, i))
	}
	return []string{`{"tools":` + jsontext.Array(tools) + "}"}
}

func listCases() []listCase {
	plain := onePage("", "")
	cursor := func(length int) []string {
		return append(onePage("", `,"nextCursor":"`+strings.Repeat("0", length-1)+`1"`), `{"tools":[]}`)
	}
	nested := func(levels int) []string {
		return onePage(`,"x":`+strings.Repeat("[", levels-3)+strings.Repeat("]", levels-3), "")
	}
	output := func(property string) []string {
		return onePage(`,"outputSchema":{"type":"object","properties":{"p":`+property+`}}`, "")
	}
	return []listCase{
		{"reserved name", "workspace", plain, [4]int{0, 1, 1, 1}},
		{"space in the name", "my zoo", plain, [4]int{1, 0, 1, 1}},
		{"100 pages", "", manyPages(100), [4]int{0, 1, 0, 1}},
		{"101 pages", "", manyPages(101), [4]int{0, 0, 0, 1}},
		{"1,000 pages", "", manyPages(1000), [4]int{0, 0, 0, 1}},
		{"1,001 pages", "", manyPages(1001), [4]int{0, 0, 0, 0}},
		{"2,048 tools", "", manyTools(2048), [4]int{2048, 2048, 2048, 2048}},
		{"2,049 tools", "", manyTools(2049), [4]int{2049, 0, 2049, 2049}},
		{"empty cursor", "", onePage("", `,"nextCursor":""`), [4]int{1, 0, 1, 0}},
		{"cursor that is a number", "", onePage("", `,"nextCursor":1`), [4]int{0, 0, 0, 0}},
		{"repeated cursor", "", append(cursor(1)[:1], `{"tools":[],"nextCursor":"1"}`), [4]int{1, 0, 1, 0}},
		{"cursor of 64 KiB", "", cursor(65536), [4]int{1, 1, 1, 1}},
		{"longer cursor", "", cursor(65537), [4]int{1, 0, 1, 1}},
		{"ttlMs with a fraction", "", onePage("", `,"ttlMs":1.5`), [4]int{1, 0, 1, 1}},
		{"progress token", "", onePage("", `,"_meta":{"progressToken":1}`), [4]int{1, 1, 1, 1}},
		{"126 levels", "", nested(126), [4]int{1, 1, 1, 1}},
		{"127 levels", "", nested(127), [4]int{1, 0, 1, 1}},
		{"half a pair", "", onePage(`,"title":"\ud83d"`, ""), [4]int{1, 0, 1, 1}},
		{"not UTF-8", "", onePage(`,"title":"`+"\xff"+`"`, ""), [4]int{1, 0, 1, 1}},
		{"tool that is a number", "", []string{`{"tools":[7]}`}, [4]int{0, 0, 0, 0}},
		{"property that is a number", "", output(`7`), [4]int{1, 1, 0, 1}},
		{"null that is not nullable", "", output(`{"type":"null","nullable":false}`), [4]int{1, 1, 1, 0}},
		{"id", "", output(`{"id":"a"}`), [4]int{1, 1, 1, 0}},
		{"empty enum", "", output(`{"enum":[]}`), [4]int{1, 1, 1, 0}},
		{"bad pattern of names", "", output(`{"patternProperties":{"(":false}}`), [4]int{1, 1, 1, 0}},
		{"unused pattern of names", "", output(`{"patternProperties":{"(":{}}}`), [4]int{1, 1, 1, 1}},
		{"bad additionalItems", "", output(`{"items":[{}],"additionalItems":{"id":"a"}}`), [4]int{1, 1, 1, 0}},
		{"unused additionalItems", "", output(`{"additionalItems":{"id":"a"}}`), [4]int{1, 1, 1, 1}},
		{"escapes", "", output(`{"pattern":"\\b[\\b]\\t\\u0041"}`), [4]int{1, 1, 1, 1}},
		{"bad name of a group", "", output(`{"pattern":"(?<a-b>c)"}`), [4]int{1, 1, 1, 0}},
	}
}

func TestHowManyToolsAreKept(t *testing.T) {
	for _, c := range listCases() {
		for i, agent := range All() {
			view := agent.View(cmp.Or(c.server, "zoo"), c.pages)
			if len(view.Tools) != c.kept[i] || len(view.Tools)+len(view.Dropped) != len(toolsOf(parsePages(c.pages))) {
				t.Errorf("%s: %s keeps %d and drops %d, want %d kept",
					c.name, agent.ID, len(view.Tools), len(view.Dropped), c.kept[i])
			}
		}
	}
}

func TestClaudeCodeListsAToolThatItCannotCall(t *testing.T) {
	const tuple = `,"outputSchema":{"items":[{}]}`
	for page, want := range map[string]string{"": "", `,"resultType":"complete"`: "call-refused/outputSchema/items"} {
		if got := summary(claudeCode().View("zoo", onePage(tuple, page)).Tools[0].Changes); got != want {
			t.Errorf("with %q the changes are %q, want %q", page, got, want)
		}
	}
}

func TestWhichVariablesAreInherited(t *testing.T) {
	for variable, want := range map[string]string{
		"MY_PLAIN=1":                  "claude-code gemini-cli opencode",
		"MY_API_KEY=1":                "claude-code opencode",
		"DATABASE_URL=1":              "claude-code opencode",
		"MY_SITE=https://u:p@a.test/": "claude-code opencode",
		"GEMINI_CLI_MY_KEY=1":         "claude-code gemini-cli opencode",
		"GIT_CONFIG_MY_KEY=1":         "claude-code gemini-cli opencode",
		"OTEL_SERVICE_NAME=1":         "gemini-cli opencode",
		"TMPDIR=/tmp":                 "claude-code codex gemini-cli opencode",
		"PIP_CERT=/none":              "claude-code codex opencode",
	} {
		name, value, _ := strings.Cut(variable, "=")
		var passing []string
		for _, agent := range All() {
			if Find(agent.ID).Inherits(name, value) {
				passing = append(passing, agent.ID)
			}
		}
		if got := strings.Join(passing, " "); got != want {
			t.Errorf("%s is passed on by %q, want %q", variable, got, want)
		}
	}
}
