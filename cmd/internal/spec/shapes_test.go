package spec

import (
	"slices"
	"strings"
	"testing"
)

func listing(members string) string {
	return `tools/list {"tools":[{"name":"t","inputSchema":{"type":"object"},` + members + `}]}`
}

func returning(block string) string { return `tools/call {"content":[` + block + `]}` }

func asking(field string) string {
	return `? elicitation/create {"message":"m","requestedSchema":{"type":"object","properties":{"a":` + field + `}}}`
}

func failing(failure string) string {
	return "> tools/call\n" + `< {"jsonrpc":"2.0","id":$id,"error":` + failure + `}`
}

func TestShapesOfLists(t *testing.T) {
	const page = "> tools/list\n" + `= {"tools":[],@}`
	checkCases(t, "error spec-shape", []ruleCase{
		{
			in: "2025-03..", isOnlyThere: true, script: listing(`"annotations":{"readOnlyHint":@}`),
			wrong: `"true"`, right: `false`, want: "annotations.readOnlyHint must be a boolean, not a string",
		},
		{
			in: "2025-06..2025-11", isOnlyThere: true, script: listing(`"outputSchema":{"type":@}`),
			wrong: `"array"`, right: `"object"`, want: `outputSchema.type must be "object", not "array"`,
		},
		{
			in: "2025-06..", isOnlyThere: true, script: listing(`"outputSchema":@`),
			wrong: `true`, right: `{"type":"object"}`, want: "outputSchema must be an object, not a boolean",
		},
		{
			script: listing(`"description":@`),
			wrong:  `null`, right: `"","unknown":null`, want: "description must be a string, not null",
		},
		{
			script: listing(`"description":@`), // the last of a repeated key counts
			wrong:  `"d","description":1`, right: `1,"description":"d"`, want: "must be a string, not a number",
		},
		{
			in: "..2025-11", isOnlyThere: true,
			script: `tools/list {"tools":[{"name":"t","inputSchema":{"type":"object","properties":{"a":@}}}]}`,
			wrong:  `true`, right: `{}`, want: "inputSchema.properties.* must be an object, not a boolean",
		},
		{
			in: "2025-11..", isOnlyThere: true, script: listing(`"icons":[{"src":"data:,","sizes":@}]`),
			wrong: `"48x48"`, right: `["48x48"]`, want: "icons[].sizes must be an array",
		},
		{
			script: `tools/list {"tools":[],"nextCursor":@}`,
			wrong:  `null`, right: `""`, want: "nextCursor in the result of tools/list must be a string, not null",
		},
		{
			in: "2026-07..", isOnlyThere: true, script: page, want: "the result of tools/list has no resultType",
			wrong: `"ttlMs":0,"cacheScope":"public"`, right: `"ttlMs":0,"cacheScope":"public","resultType":"complete"`,
		},
		{
			in: "2026-07..", isOnlyThere: true, script: `tools/list {"tools":[],"ttlMs":@}`,
			wrong: `-1`, right: `1.0e3`, want: "must be an integer of 0 or more, not -1",
		},
		{
			in: "2026-07..", isOnlyThere: true, script: `tools/list {"tools":[],"cacheScope":@}`,
			wrong: `"Public"`, right: `"priv\u0061te"`, want: `must be "public" or "private", not "Public"`,
		},
		{
			script: `resources/list {"resources":[{"name":"n","uri":"a:b","size":@}]}`,
			wrong:  `1.5`, right: `123456789012345678901234567890`, want: "must be an integer, not 1.5",
		},
		{
			script: `prompts/list {"prompts":[{"name":"p","arguments":[@]}]}`,
			wrong:  `{}`, right: `{"name":""}`, want: "prompts[].arguments[] in the result of prompts/list has no name",
		},
		{
			server: `{"tools":@}`, script: `ping {}`,
			wrong: `true`, right: `{}`, want: "capabilities.tools in the result of ",
		},
	})
}

func TestShapesOfContent(t *testing.T) {
	const text = `{"type":"text","text":""}`
	checkCases(t, "error spec-shape", []ruleCase{
		{
			script: returning(`{"type":"text","text":"","annotations":@}`), wrong: `null`, right: `{}`,
			want: "content[].annotations in the result of tools/call must be an object, not null",
		},
		{
			script: returning(`{"type":"text","text":"","annotations":{"priority":@}}`),
			wrong:  `1.01`, right: `1.0`, want: "must be a number from 0 to 1, not 1.01",
		},
		{
			script: returning(`{"type":"resource","resource":{"uri":"a:b"@}}`),
			wrong:  ``, right: `,"blob":""`, want: "content[].resource in the result of tools/call has no text or blob",
		},
		{
			script: `resources/read {"contents":[{"uri":"a:b",@}]}`, wrong: `"text":null`, right: `"text":null,"blob":"QQ=="`,
			want: "contents[].text in the result of resources/read must be a string, not null",
		},
		{
			script: returning(`{"type":"image","mimeType":"image/png","data":@}`),
			wrong:  `"data:image/png;base64,QQ=="`, right: `"a\/+b\nQQ"`, want: "must be base64, not other text",
		},
		{
			in: "..2024-11", isOnlyThere: true, script: returning(`{"type":@,"mimeType":"a/b","data":""}`),
			wrong: `"audio"`, right: `"image"`, want: `must be "text", "image" or "resource", not "audio"`,
		},
		{
			in: "..2025-03", isOnlyThere: true, script: returning(`@`),
			wrong: `{"type":"resource_link","uri":"a:b","name":"n"}`, right: text, want: `not "resource_link"`,
		},
		{script: returning(`@`), wrong: `{"text":""}`, right: text, want: "has no type"},
		{
			in: "2025-06..2025-11", isOnlyThere: true, script: `tools/call {"content":[` + text + `],"structuredContent":@}`,
			wrong: `[]`, right: `{}`, want: "must be an object, not an array",
		},
		{
			script: `prompts/get {"messages":[{"role":@,"content":` + text + `}]}`,
			wrong:  `"system"`, right: `"assistant"`, want: `must be "user" or "assistant", not "system"`,
		},
		{
			in: "2025-11..2025-11", script: `> tools/call {"task":{}}` + "\n" +
				`= {"task":{"taskId":"a","status":"working","createdAt":"","lastUpdatedAt":""@}}`,
			wrong: ``, right: `,"ttl":null`, want: "task in the result of tools/call has no ttl",
		},
	})
}

func TestShapesOfOtherMessages(t *testing.T) {
	checkCases(t, "error spec-shape", []ruleCase{
		{
			script: "> ping\n" + `< {"jsonrpc":@,"id":$id,"result":{"resultType":"complete"}}`,
			wrong:  `2.0`, right: `"2.0"`, want: `jsonrpc in a message must be "2.0", not a number`,
		},
		{
			script: "> unknown/method\n= @", wrong: `null`, right: `{"resultType":"complete"}`,
			want: "the result of unknown/method must be an object, not null",
		},
		{
			script: failing(`{"code":@,"message":""}`),
			wrong:  `"1"`, right: `1,"data":null`, want: "error.code in a response must be an integer, not a string",
		},
		{
			in: "2026-07..", isOnlyThere: true, script: failing(`{"code":-32022,"message":"","data":{"supported":[]@}}`),
			wrong: ``, right: `,"requested":""`, want: "error.data in a response with code -32022 has no requested",
		},
		{
			script: `> ping {"_meta":{"` + reserved + `logLevel":"debug"}}` + "\n" + `! message {"level":@,"data":null}`,
			wrong:  `"warn"`, right: `"warning"`, want: `not "warn"`,
		},
		{
			in: "..2025-11", script: `< {"jsonrpc":"2.0","id":@,"method":"ping"}`,
			wrong: `null`, right: `""`, want: "id in a request must be a string or an integer, not null",
		},
		{
			script: `? sampling/createMessage {"messages":[]@}`,
			wrong:  ``, right: `,"maxTokens":1`, want: "has no maxTokens",
		},
		{
			in: "2025-06..", isOnlyThere: true, script: asking(`{"type":@,"minimum":0.5}`),
			wrong: `"object"`, right: `"number"`, want: `not "object"`,
		},
		{
			in: "2025-11..", script: asking(`{"type":"array","items":{"anyOf":[{"const":"a"@}]}}`),
			wrong: ``, right: `,"title":"A"`, want: "items.anyOf[] in ",
		},
		{
			in: "2025-11..", script: `? elicitation/create {"mode":"url","message":"m","elicitationId":"e","url":@}`,
			wrong: `"/login"`, right: `"https://example.com"`, want: "must be a URL",
		},
	})
}

// A mistyped name in the table would be a shape without members, which every object fits.
func TestTableNamesOnlyWhatItDefines(t *testing.T) {
	defined := map[string]bool{"Meta": true}
	for row := range strings.Lines(shapeTable) {
		name, _, _ := strings.Cut(row, " ")
		defined[name] = true
	}
	bare := strings.NewReplacer("[]", "", "{}", "").Replace
	for _, revision := range revisions {
		for name, each := range shapesOf(revision) {
			used := slices.Clone(each.includes)
			for _, part := range slices.Concat(each.members, each.variants) {
				used = append(used, strings.Split(bare(part.typeName), "|")...)
			}
			for _, typeName := range used {
				if want, _ := checkScalar(typeName, "null"); want == "" && !defined[typeName] {
					t.Errorf("%s of %s uses %q, which is not defined", name, revision, typeName)
				}
			}
		}
	}
}
