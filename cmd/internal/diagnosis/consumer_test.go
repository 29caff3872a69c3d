package diagnosis

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcpcall/cmd/internal/clients/agents"
	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/jsonrpc"
)

func offerOf(server string, tools ...string) Offer {
	return Offer{Server: server, Pages: []string{`{"tools":[` + strings.Join(tools, ",") + "]}"}}
}

func toolWith(name, inputSchema string) string {
	return `{"name":` + jsonrpc.Quote(name) + `,"description":"d","inputSchema":` + inputSchema + "}"
}

// closed returns a schema that every consumer takes, unless it is for what property says.
func closed(property string) string {
	return `{"type":"object","additionalProperties":false,"required":["a"],"properties":{"a":` + property + "}}"
}

func named(name string) string { return toolWith(name, closed(`{"type":"string"}`)) }

func taking(property string) string { return toolWith("t", closed(property)) }

func many(prefix string, count int) []string {
	tools := make([]string, count)
	for i := range tools {
		tools[i] = named(fmt.Sprint(prefix, i))
	}
	return tools
}

// summary also holds each finding to its rule.
func summary(t *testing.T, findings []Finding) string {
	t.Helper()
	var lines []string
	for _, f := range findings {
		checkAgainstRule(t, f)
		path := strings.Replace(f.Path, "/inputSchema/properties/a", "A", 1)
		lines = append(lines, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Rule, " ", path)))
	}
	return strings.Join(lines, "; ")
}

func checkAgainstRule(t *testing.T, f Finding) {
	t.Helper()
	order := []Severity{Note, Warning, Error}
	rules := Rules()
	at := slices.IndexFunc(rules, func(rule Rule) bool { return rule.ID == f.Rule })
	switch {
	case at < 0:
		t.Errorf("Rules lacks %s, of the severity %s: %s", f.Rule, f.Severity, f.Message)
	case slices.Index(order, f.Severity) > slices.Index(order, rules[at].Severity):
		t.Errorf("a finding of %s is worse than its rule: %s", f.Rule, f.Severity)
	case f.Severity == Error && (f.Effect < LosesTool || strings.HasPrefix(f.Evidence, "reported")):
		t.Errorf("an error needs a loss that is observed or documented: %+v", f)
	case f.Message == "" || f.Evidence == "":
		t.Errorf("a finding is incomplete: %+v", f)
	}
}

func TestLimitsOfOneTool(t *testing.T) {
	long := func(length int) string { return named(strings.Repeat("x", length)) }
	union := toolWith("t", `{"type":"object","properties":{},"additionalProperties":false,"anyOf":[{}]}`)
	cases := []struct{ consumer, tool, want string }{
		{"anthropic-api", named("a.b"), "error name-characters /name"},
		{"anthropic-api", named(""), "error name-empty /name"},
		{"anthropic-api", long(128), ""},
		{"anthropic-api", long(129), "error name-too-long /name"},
		{"anthropic-api", union, "error root-union /inputSchema/anyOf"},
		{"anthropic-api", taking(`{"anyOf":[{"type":"string"}]}`), ""},
		{"anthropic-strict", taking(`{"minimum":1}`), "error unsupported-keyword A/minimum"},
		{"anthropic-strict", taking(`{"minItems":1,"default":{"minimum":1}}`), ""},
		{"anthropic-strict", taking(`{"minItems":2}`), "error unsupported-keyword A/minItems"},
		{"anthropic-strict", taking(`{"enum":[1,[]]}`), "error unsupported-keyword A/enum/1"},
		{"anthropic-strict", taking(`{"type":["object","null"]}`), "error open-object A"},
		{"anthropic-strict", taking(`{"$ref":"other.json"}`), "error unsupported-reference A/$ref"},
		{"anthropic-strict", taking(`{"items":{"$ref":"#"}}`), "error unsupported-reference A/items/$ref"},
		{"anthropic-strict", taking(`{"$defs":{"x":{}},"$ref":"#/properties/a/$defs/x"}`), ""},
		{"openai-api", long(64), ""},
		{"openai-api", long(65), "error name-too-long /name"},
		{"openai-api", taking(`{"type":"array"}`), "warning array-without-items A"},
		{"openai-api", toolWith("t", `{"type":"object"}`), "warning object-without-properties /inputSchema"},
		{"openai-api", taking(`{"type":"object"}`), ""},
		{"openai-strict", union, "error root-union /inputSchema/anyOf"},
		{"openai-strict", taking(`{"type":["array","null"]}`), "error array-without-items A"},
		{"openai-strict", taking(`{"items":[{}]}`), "error unsupported-keyword A/items"},
		{"openai-strict", taking(`{"oneOf":[{}],"minimum":1}`), "error unsupported-keyword A/oneOf"},
		{"openai-strict", taking(`{"additionalProperties":false,"properties":{"~/":{}}}`),
			"error optional-property A/properties/~0~1"},
		{"gemini-api", named("a.b:c"), ""},
		{"gemini-api", named("1a"), "error name-characters /name"},
		{"gemini-api", taking(`{"const":1}`), "note unsupported-keyword A/const"},
		{"gemini-api", toolWith("t", `{"properties":{"b-c":{}}}`), "note property-name /inputSchema/properties/b-c"},
		{"bedrock", long(64 - len("mcp__zoo__")), ""},
		{"bedrock", long(65 - len("mcp__zoo__")), "warning name-too-long /name"},
		{"bedrock", `{"name":"t","description":"","inputSchema":{"type":"object"}}`, "warning no-description /description"},
		{"bedrock", toolWith("t", `{"type":"string"}`), "error root-type /inputSchema"},
		{"cursor", long(57), ""},
		{"cursor", long(58), "warning name-too-long /name"},
		{"claude-desktop", named("a.b"), "warning name-characters /name"},
		{"vscode", named("a.b"), "note name-rewritten /name"},
		{"vscode", long(64 - len("mcp_zoo_")), ""},
		{"vscode", long(65 - len("mcp_zoo_")), "note name-cut /name"},
		{"vscode", union, "warning root-union /inputSchema/anyOf"},
		{"vscode", taking(`{"type":"array"}`), "error array-without-items A"},
		{"vscode", taking(`{"type":["array","null"],"$defs":{"x":{"type":"array","required":true}}}`), ""},
		{"vscode", taking(`{"type":"array","items":[{}],"dependencies":{"x":["y"]}}`), ""},
		{"vscode", taking(`{"type":"array","exclusiveMinimum":true}`), "error schema-invalid A/exclusiveMinimum"},
		{"vscode", taking(`{"type":"int"}`), "error schema-invalid A/type"},
		{"vscode", taking(`{"enum":[]}`), "error schema-invalid A/enum"},
		{"vscode", taking(`{"required":["x","x"]}`), "error schema-invalid A/required"},
		{"vscode", taking(`"string"`), "error schema-invalid A"},
		{"vscode", taking(`{"type":"object","properties":{},"required":["x"]}`), "warning required-undefined A/required/0"},
	}
	for _, c := range cases {
		if got := summary(t, ForConsumer(consumers.Find(c.consumer), offerOf("zoo", c.tool))); got != c.want {
			t.Errorf("%s, %s:\n got %s\nwant %s", c.consumer, c.tool, got, c.want)
		}
	}
}

func TestVSCodeNamesAToolAfterTheServersOwnName(t *testing.T) {
	stem := strings.Repeat("x", 46)
	offer := offerOf("s", named(stem+"a"), named(stem+"b"))
	vsCode := consumers.Find("vscode")
	if got := summary(t, ForConsumer(vsCode, offer)); got != "" {
		t.Errorf("with a short prefix: %s", got)
	}
	offer.OwnName = "A server with a long title"
	want := "note name-cut /name; note name-cut /name; warning name-collision /name"
	if got := summary(t, ForConsumer(vsCode, offer)); got != want {
		t.Errorf("with a long prefix: %s", got)
	}
}

func TestLimitsOfARequest(t *testing.T) {
	optional := toolWith("t", `{"additionalProperties":false,"properties":{"a":{"type":["string","null"]},"b":{}}}`)
	var optionals []string
	for i := range 17 {
		optionals = append(optionals, strings.Replace(optional, `"t"`, fmt.Sprintf(`"t%d"`, i), 1))
	}
	cases := []struct {
		consumer        string
		first, second   []string
		alone, together string
	}{
		{"windsurf", many("a", 50), many("b", 50), "", ""},
		{"windsurf", many("a", 50), many("b", 51), "", "error too-many-tools"},
		{"windsurf", many("a", 101), nil, "error too-many-tools", ""},
		{"vscode", many("a", 100), many("b", 29), "", "warning too-many-tools"},
		{"openai-api", many("a", 129), nil, "warning too-many-tools", ""},
		{"gemini-api", many("a", 500), many("b", 13), "", "error too-many-tools"},
		{"cursor", many("a", 200), many("a", 200), "", ""},
		{"anthropic-api", many("a", 2), many("a", 1), "", "warning name-collision /name"},
		{"anthropic-api", []string{named("a"), named("a")}, many("b", 1), "warning name-collision /name", ""},
		{"anthropic-strict", optionals[:12], nil, "", ""},
		{"anthropic-strict", optionals[:13], nil, "error too-many-parameters", ""},
		{"anthropic-strict", optionals, nil, "error too-many-parameters; error too-many-parameters", ""},
	}
	for i, c := range cases {
		consumer := consumers.Find(c.consumer)
		offers := []Offer{offerOf("one", c.first...), offerOf("two", c.second...)}
		if got := summary(t, ForConsumer(consumer, offers[0])); got != c.alone {
			t.Errorf("case %d alone: got %q, want %q", i, got, c.alone)
		}
		if got := summary(t, OverServers(consumer, offers)); got != c.together {
			t.Errorf("case %d together: got %q, want %q", i, got, c.together)
		}
	}
}

func TestAnAgentsPrefixCanJoinTwoServersNames(t *testing.T) {
	offers := []Offer{offerOf("a_b", named("c"), named("d")), offerOf("a", named("b_c"), named("d"))}
	findings := OverServers(consumers.Find("opencode"), offers)
	if summary(t, findings) != "warning name-collision /name" || findings[0].Tool != "b_c" {
		t.Errorf("got %+v", findings)
	}
	for _, agent := range agents.All() {
		offers := []Offer{offerOf("one", named("t")), offerOf("two", named("t"))}
		if got := summary(t, OverServers(consumers.Find(agent.ID), offers)); got != "" {
			t.Errorf("%s keeps the servers apart, but got %s", agent.ID, got)
		}
	}
}

func TestLimitsOfAResult(t *testing.T) {
	text := func(text string) string { return `"content":[{"type":"text","text":` + jsonrpc.Quote(text) + "}]" }
	cases := []struct{ consumer, members, want string }{
		{"vscode", text(strings.Repeat("x", 8192)), ""},
		{"vscode", text(strings.Repeat("x", 8193)), "warning result-cut /content"},
		{"vscode", text(`{ "b": 2, "a": 1 }`) + `,"structuredContent":{"a":1,"b":2}`, ""},
		{"vscode", text("hello") + `,"structuredContent":{"result":"hello"}`, ""},
		{"vscode", text("mind the gap") + `,"structuredContent":{"a":1}`, "warning result-hidden /content"},
		{"cursor", `"content":[],"structuredContent":{"a":1}`, "warning result-hidden /content"},
		{"cursor", text("1") + `,"structuredContent":{"a":1}`, ""},
		{"claude-desktop", text(strings.Repeat("é", 150_000)), ""},
		{"claude-desktop", text(strings.Repeat("é", 150_001)), "warning result-cut /content"},
	}
	for i, c := range cases {
		if got := summary(t, ForResult(consumers.Find(c.consumer), "s", named("t"), "{"+c.members+"}")); got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}
