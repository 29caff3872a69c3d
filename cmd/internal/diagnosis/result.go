package diagnosis

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/clients/consumers"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
)

// ForResult returns what c would cut or hide of a call's result. tool is the tool's
// definition, or "" where that is not known. Both are JSON text.
func ForResult(c *consumers.Consumer, server, tool, result string) []Finding {
	name := gjson.Get(tool, "name").Str
	var findings []Finding
	if c.Agent != nil {
		for _, change := range c.Agent.Result(tool, result) {
			findings = append(findings, observed(c, server, name, change, Changes))
		}
	}
	for _, limit := range c.Limits {
		findings = append(findings, limitFindings(c, limit, server, name, nil, resultBreaches(limit, result))...)
	}
	return findings
}

func resultBreaches(limit consumers.Limit, result string) []breach {
	const fixSize = "return less at once: filter it, or give it in pages"
	var broken breach
	switch {
	case limit.Check == consumers.ResultCharacters && utf8.RuneCountInString(textOf(result)) > limit.Max:
		cause := fmt.Sprintf("the result's text is longer than %d characters", limit.Max)
		broken = breach{rule: ruleResultSize, cause: cause, fix: fixSize}
	case limit.Check == consumers.ResultBytes && max(len(textOf(result)), len(structuredOf(result))) > limit.Max:
		broken = breach{rule: ruleResultSize, cause: "the result is larger than " + render.Size(limit.Max), fix: fixSize}
	case limit.Check == consumers.TextBesideStructured && hasTextOfItsOwn(result):
		broken = breach{
			rule:  ruleResultHidden,
			cause: "the result's text says more than the structuredContent that takes its place",
			fix:   "put all that the model needs in structuredContent",
		}
	case limit.Check == consumers.StructuredOnly && structuredOf(result) != "" && !gjson.Get(result, "content.0").Exists():
		broken = breach{
			rule:  ruleResultHidden,
			cause: "the result has structuredContent and no content",
			fix:   "also return the JSON in a text block",
		}
	default:
		return nil
	}
	broken.path = "/content"
	return []breach{broken}
}

func textsOf(result string) []string {
	var texts []string
	for block := range gjson.Get(result, "content").Values() {
		if block.Get("type").Str == "text" {
			texts = append(texts, block.Get("text").Str)
		}
	}
	return texts
}

func textOf(result string) string { return strings.Join(textsOf(result), "") }

// structuredOf returns a result's structuredContent, or "".
func structuredOf(result string) string {
	if structured := gjson.Get(result, "structuredContent"); structured.Type != gjson.Null {
		return jsontext.Compact(structured.Raw)
	}
	return ""
}

// hasTextOfItsOwn reports whether a text is neither the structuredContent nor a value within it.
// SDKs wrap a plain value or a list in an object, and repeat it or its items as text.
func hasTextOfItsOwn(result string) bool {
	const levels = 3 // the object, what it wraps, and the items of that
	structured := structuredOf(result)
	if structured == "" {
		return false
	}
	said := map[string]bool{"": true}
	values := []*node{jsontext.Parse(structured)}
	for range levels {
		var inner []*node
		for _, value := range values {
			said[value.Canonical()] = true
			said[value.Str()] = true
			inner = append(inner, value.Children()...)
		}
		values = inner
	}
	for _, text := range textsOf(result) {
		isRepeated := said[text] || jsonrpc.Validate(text) == nil && said[jsontext.Key(text)]
		if !isRepeated {
			return true
		}
	}
	return false
}
