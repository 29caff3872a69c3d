package agents

import (
	"strings"
	"testing"
)

// resultCase is a result, and what each agent does to it. Each was observed once.
type resultCase struct {
	toolMembers, result string
	// For each agent in the order of All, "-" or its changes, each a rule and its path in short.
	changes string
}

const (
	onePixel   = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
	imageBlock = `{"type":"image","mimeType":"image/png","data":"` + onePixel + `"}`
	audioBlock = `{"type":"audio","mimeType":"audio/wav","data":"AAAA"}`
	linkBlock  = `{"type":"resource_link","name":"a","uri":"x:a","description":"b","size":1}`
	asError    = `"isError":true,`
	asModern   = `"resultType":"complete",`
)

func textBlock(length int) string {
	return `{"type":"text","text":"` + strings.Repeat("x", length) + `"}`
}

func resourceBlock(members string) string {
	return `{"type":"resource","resource":{"uri":"x:a"` + members + "}}"
}

func resultOf(members string, blocks ...string) string {
	return "{" + members + `"content":[` + strings.Join(blocks, ",") + "]}"
}

func blockCases() []resultCase {
	annotated := func(annotations string) string {
		return resultOf("", `{"type":"text","text":"a","annotations":`+annotations+"}")
	}
	return []resultCase{
		{"", resultOf("", imageBlock, resourceBlock(`,"text":"a"`)), "- - - -"},
		{"", resultOf("", audioBlock, linkBlock), "hidden/0 hidden/0 hidden/0 hidden/0,hidden/1"},
		{"", resultOf("", `{"type":"image","mimeType":"image/svg+xml","data":"PHN2Zy8+"}`), "hidden/0 hidden/0 - hidden/0"},
		{"", resultOf("", resourceBlock(`,"mimeType":"image/png","blob":"`+onePixel+`"`)), "- - - -"},
		{"", resultOf("", resourceBlock(`,"mimeType":"application/pdf","blob":"AAAA"`)), "hidden/0 - - -"},
		{"", resultOf("", resourceBlock(`,"mimeType":"video/mp4","blob":"AAAA"`)), "hidden/0 - hidden/0 hidden/0"},
		{"", resultOf(asError, textBlock(1), linkBlock, imageBlock, audioBlock),
			"hidden/3 hidden/3 - hidden/1,hidden/2,hidden/3"},
		{"", resultOf("", resourceBlock("")),
			"refused/0/resource/text refused/0/resource refused/0/resource/text refused/0/resource/text"},
		{"", resultOf("", strings.Replace(imageBlock, `"iV`, `"data:image/png;base64,iV`, 1)),
			"refused/0/data - refused/0/data refused/0/data"},
		{"", annotated("null"), "refused/0/annotations - refused/0/annotations refused/0/annotations"},
		{"", annotated(`{"priority":1,"lastModified":"2026-01-01T00:00Z"}`), "- - - -"},
		{"", resultOf("", `{"type":"video"}`), "refused/0/type refused/0/type"},
		{"", "{}", "- refused - -"},
		{"", resultOf(`"toolResult":"a",`, textBlock(1)), "hidden - - -"},
		{`,"execution":{"taskSupport":"required"}`, resultOf("", textBlock(1)), "- - call-refused call-refused"},
	}
}

func structureCases() []resultCase {
	output := func(property string) string {
		return `,"outputSchema":{"type":"object","properties":{"a":` + property + "}}"
	}
	with := func(members, value string) string {
		text := `{"type":"text","text":"{\"a\":` + strings.ReplaceAll(value, `"`, `\"`) + `}"}`
		return resultOf(members+`"structuredContent":{"a":`+value+"},", text)
	}
	cases := []resultCase{
		{"", with("", "1"), "- - - -"},
		{"", resultOf(`"structuredContent":{"a":1},`, textBlock(1)), "hidden/content hidden/content hidden/S hidden/S"},
		{"", resultOf(`"structuredContent":{"a":"x"},`, textBlock(1), imageBlock), "- hidden/content - -"},
		{"", resultOf(`"structuredContent":[1],`), "refused/S - refused/S refused/S"},
		{output("{}"), resultOf("", textBlock(1)), "- - refused/S refused/S"},
		{output(`{"items":{"type":"string"}}`), with("", "[1]"), "- - refused/S/a/0 refused/S/a/0"},
		// Of these, only the first two agents speak 2026-07-28.
		{"", resultOf(asModern + `"structuredContent":[1],`), "- -"},
		{"", "{" + asModern + `"structuredContent":{}}`, "refused/content -"},
		{output("{}"), resultOf(asModern, textBlock(1)), "refused/S -"},
		{output(`{"prefixItems":[{"type":"string"}]}`), with(asModern, "[1]"), "refused/S/a/0 -"},
		{output(`{"type":"string"}`), with(asModern+asError, "1"), "- -"},
		{output(`{"$ref":"#/gone"}`), with(asModern, "1"), "call-refused -"},
	}
	for _, format := range []string{"time", "date-time", "email", "uri", "uuid"} {
		members := output(`{"type":"string","format":"` + format + `"}`)
		cases = append(cases, resultCase{members, with("", `"x"`), "- - refused/S/a refused/S/a"})
	}
	return cases
}

func sizeCases() []resultCase {
	declared := func(limit string) string { return `,"_meta":{"anthropic/maxResultSizeChars":` + limit + "}" }
	structured := func(length int) string {
		return resultOf(`"structuredContent":{"a":"` + strings.Repeat("x", length-len(`{"a":""}`)) + `"},`)
	}
	return []resultCase{
		{"", resultOf(asError, textBlock(11024)), "- -"},
		{"", resultOf(asError, textBlock(11025)), "cut/content -"},
		{"", resultOf("", textBlock(11964)), "- -"},
		{"", resultOf("", textBlock(11965)), "- cut/content"},
		{"", structured(11966), "- -"},
		{"", structured(11967), "- cut/S"},
		{"", resultOf("", textBlock(25000), textBlock(25000)), "-"},
		{"", resultOf("", textBlock(25000), textBlock(25001)), "cut/content"},
		{"", structured(50000), "-"},
		{"", structured(50001), "cut/S"},
		{"", resultOf("", textBlock(99000), imageBlock), "-"},
		{"", resultOf("", textBlock(101000), imageBlock), "cut/content"},
		{declared("1000"), resultOf("", textBlock(1000)), "-"},
		{declared("1000"), resultOf("", textBlock(1001)), "cut/content"},
		{declared("900000"), resultOf("", textBlock(500000)), "-"},
		{declared("900000"), resultOf("", textBlock(500001)), "cut/content"},
	}
}

func (c resultCase) tool() string {
	return `{"name":"get","inputSchema":{"type":"object"}` + c.toolMembers + "}"
}

func TestWhatBecomesOfAResult(t *testing.T) {
	shorten := strings.NewReplacer("result-", "", "/content/", "/", "structuredContent", "S", " ", ",")
	for _, cases := range [][]resultCase{blockCases(), structureCases(), sizeCases()} {
		for _, c := range cases {
			for i, want := range strings.Fields(c.changes) {
				agent := All()[i]
				if got := shorten.Replace(summary(agent.Result(c.tool(), c.result))); got != strings.Trim(want, "-") {
					t.Errorf("%s changes %.200s by %q, want %q", agent.ID, c.result, got, want)
				}
			}
		}
	}
}
