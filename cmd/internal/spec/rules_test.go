package spec

import (
	"strings"
	"testing"
)

const (
	form      = `{"message":"m","requestedSchema":{"type":"object","properties":{}}}`
	logged    = `! message {"level":"info","data":""}`
	wantsLogs = `> ping {"_meta":{"` + reserved + `logLevel":"debug"}}` + "\n"

	listening    = `> subscriptions/listen {"notifications":{"toolsListChanged":true}}` + "\n"
	subscribed   = `"_meta":{"` + reserved + `subscriptionId":$id}`
	acknowledged = `! subscriptions/acknowledged {"notifications":{},` + subscribed + "}\n"
)

func TestOwnCapabilities(t *testing.T) {
	lacking := func(in, capability, script string) ruleCase {
		return ruleCase{
			in: in, isOnlyThere: true, server: `{@}`, script: script,
			right: `"` + capability + `":{}`, want: "does not declare the " + capability + " capability",
		}
	}
	checkCases(t, "error spec-capability", []ruleCase{
		lacking("..", "tools", listing(`"description":""`)),
		lacking("..", "prompts", `prompts/list {"prompts":[{"name":"p"}]}`),
		lacking("..", "resources", `resources/read {"contents":[{"uri":"a:b","text":""}]}`),
		lacking("..", "resources", `resources/templates/list {"resourceTemplates":[{"name":"n","uriTemplate":"{a}"}]}`),
		lacking("2025-03..", "completions", `completion/complete {"completion":{"values":["a"]}}`),
		lacking("..", "logging", wantsLogs+logged),
		{
			server: `{}`, script: `resources/list {"resources":[@]}`,
			wrong: `{"name":"n","uri":"a:b"}`, right: ``, want: "the server has resources",
		},
	})
}

func TestNegotiatedCapabilities(t *testing.T) {
	cases := func(in string) []ruleCase {
		changed := func(list string) ruleCase {
			return ruleCase{
				in: in, server: `{"` + list + `":{"listChanged":@}}`, script: "! " + list + "/list_changed",
				wrong: `false`, right: `true`, want: "does not declare " + list + ".listChanged",
			}
		}
		return []ruleCase{
			changed("tools"), changed("prompts"), changed("resources"),
			{
				in: in, server: `{"resources":{@}}`, script: `! resources/updated {"uri":"a:b"}`,
				right: `"subscribe":true`, want: "does not declare resources.subscribe",
			},
			{in: in, client: `{@}`, script: `? roots/list {}`, right: `"roots":{}`, want: "the roots capability"},
		}
	}
	checkCases(t, "warning spec-capability", cases("..2025-03"))
	checkCases(t, "error spec-capability", cases("2025-06..2025-11"))
	checkCases(t, "error spec-capability", []ruleCase{
		{
			in: "2025-06..", client: `{@}`, script: `? elicitation/create ` + form,
			right: `"elicitation":{}`, want: "the elicitation capability",
		},
		{
			in: "2025-11..", isOnlyThere: true, client: `{"elicitation":{"url":{}@}}`, script: `? elicitation/create ` + form,
			right: `,"form":{}`, want: "the elicitation.form capability",
		},
		{
			in: "2025-11..", client: `{"elicitation":{@}}`,
			script: `? elicitation/create {"mode":"url","message":"m","elicitationId":"e","url":"a:b"}`,
			right:  `"url":{}`, want: "the elicitation.url capability",
		},
		{
			in: "2025-11..", isOnlyThere: true, client: `{"sampling":{@}}`,
			script: `? sampling/createMessage {"messages":[],"maxTokens":1,"tools":[]}`,
			right:  `"tools":{}`, want: "the sampling.tools capability",
		},
	})
}

func TestProtocolOfEveryRevision(t *testing.T) {
	const (
		empty = `"result":{"resultType":"complete"}`
		reply = `{"jsonrpc":"2.0","id":$id,` + empty + `}`
		ping  = `< {"jsonrpc":"2.0","method":"ping","id":`
	)
	checkCases(t, "error spec-protocol", []ruleCase{
		{
			script: "> ping\n" + `< {"jsonrpc":"2.0","id":$id,` + empty + `@}`,
			wrong:  `,"error":null`, want: "both result and error",
		},
		{script: "> ping\n" + `< {"jsonrpc":"2.0","id":$id@}`, right: "," + empty, want: "neither result nor error"},
		{in: "..2024-11", script: "> ping\n< @", wrong: "[" + reply + "]", right: reply, want: "a batch"},
		{in: "2025-06..", script: "> ping\n< @", wrong: "[" + reply + "]", right: reply, want: "a batch"},
		{
			script: "> ping\n" + `< {@"jsonrpc":"2.0","id":$id,` + empty + `}`,
			wrong:  "<LF>", right: `"a":"\n", `, want: "takes several lines",
		},
		{script: `< {"jsonrpc":"2.0","method":"notifications/own"@}`, wrong: `,"id":null`, want: "a notification has an id"},
		{in: "..2025-11", script: ping + "1}\n" + ping + "@}", wrong: `1`, right: `"1"`, want: "one id for two requests"},
		{
			script: "> ping\n" + `! progress {"progress":1,"progressToken":@}`,
			wrong:  `"$id"`, right: `$id.0`, want: "a token that no request had",
		},
		{
			script: "> ping\n" + `! progress {"progress":1,"progressToken":$id}` + "\n" +
				`! progress {"progress":@,"progressToken":$id}`,
			wrong: `1.0`, right: `1.00000000000000000001`, want: "progress does not increase",
		},
		{
			script: `completion/complete {"completion":{"values":[` + strings.Repeat(`"",`, 99) + `@]}}`,
			wrong:  `"",""`, right: `""`, want: "more than 100 values",
		},
	})
}

func TestProtocolOfTheCurrentRevision(t *testing.T) {
	cases := []ruleCase{
		{isOnlyThere: true, script: `@`, wrong: `< {"jsonrpc":"2.0","id":"a","method":"ping"}`, right: `? roots/list {}`,
			want: "requests of its own"},
		{isOnlyThere: true, script: "@" + logged, right: wantsLogs, want: "log messages that no request asked for"},
		{isOnlyThere: true, script: failing(`{"code":@,"message":""}`), wrong: `-32002`, right: `-32001`, want: "retired"},
		{isOnlyThere: true, script: failing(`{"code":@,"message":""}`), wrong: `-32023`, right: `-32020`, want: "reserves"},
		{isOnlyThere: true, script: failing(`{"code":@,"message":""}`), wrong: `-32099`, right: `-32100`, want: "reserves"},
		{
			server: `{@}`, script: `tools/call {"resultType":"task"}`,
			right: `"extensions":{"com.example/tasks":{}}`, want: "an unknown resultType",
		},
		{
			script: `@ {"resultType":"input_required","requestState":""}`,
			wrong:  "tools/list", right: "prompts/get", want: "the result of tools/list asks for input",
		},
		{
			script: `tools/call {"resultType":"input_required"@}`,
			right:  `,"requestState":""`, want: "no inputRequests or requestState",
		},
		{
			isOnlyThere: true, script: `tools/list {"tools":[]}` + "\n> tools/list {@}\n" +
				`= {"tools":[],"resultType":"complete","ttlMs":1,"cacheScope":"private"}`,
			wrong: `"cursor":"a"`, want: "differ in cacheScope",
		},
		{
			isOnlyThere: true, script: listening + `! cancelled {"requestId":@}`,
			wrong: `1`, right: `$id`, want: "cancels something other than a subscription",
		},
		{
			isOnlyThere: true, script: listening + acknowledged + `! tools/list_changed {@}`,
			right: subscribed, want: "names no subscription",
		},
		{
			script: listening + acknowledged + `! @/list_changed {` + subscribed + `}`,
			wrong:  "prompts", right: "tools", want: "a subscription that did not ask for it",
		},
		{
			script: listening + `@! tools/list_changed {` + subscribed + `}`,
			right:  acknowledged, want: "before its acknowledgement",
		},
	}
	for i := range cases {
		cases[i].in = "2026-07.."
	}
	checkCases(t, "error spec-protocol", cases)
}

func TestAdvice(t *testing.T) {
	const progressed = `! progress {"progress":1,"progressToken":$id}`
	checkCases(t, "warning spec-should", []ruleCase{
		{
			script: `resources/list {"resources":[{"name":"n","uri":@}]}`,
			wrong:  `"notes/a:b"`, right: `"git+ssh:a"`, want: "should be a URI, with a scheme",
		},
		{
			in: "2025-06..", isOnlyThere: true, script: listing(`"_meta":{@:1}`),
			wrong: `"_own"`, right: `"com.example-1/a_b.c"`, want: `keyed by names such as com.example/name, not "_own"`,
		},
		{
			in: "2025-06..", isOnlyThere: true, script: `tools/call {"structuredContent":{},"content":[@]}`,
			right: `{"type":"text","text":"{}"}`, want: "structuredContent, but no text",
		},
		{script: "@\n" + progressed, wrong: "ping {}", right: "> ping", want: "progress arrived after"},
		{
			in: "2026-07..", script: `server/discover {"supportedVersions":["2026-07-28"],"capabilities":{}@}`,
			right: `,"_meta":{"` + reserved + `serverInfo":` + identity + `}`, want: "does not name the server",
		},
	})
}
