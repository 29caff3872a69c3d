package agents

import (
	"cmp"
	"slices"

	"mcpcall/cmd/internal/jsontext"
)

// Codex gives a result 12,000 bytes, and opens it with a header of its own.
const (
	codexMaxResultBytes = 12000
	codexHeaderBytes    = 34
	codexCutMessage     = "text is cut to about 12,000 bytes, though some models are allowed more"
)

// codexResult takes no notice of the tool, since Codex does not check an outputSchema.
func codexResult(_, text string) []Change {
	var result *jsontext.Node
	fault := codexUnreadable(text)
	if fault == nil {
		result = jsontext.Parse(text)
		fault = codexResultFault(result)
	}
	if fault != nil {
		return refusedResult(fault)
	}
	blocks := result.Get("content").Elements()
	if structured := result.Get("structuredContent"); !isAbsent(structured) {
		return codexStructuredChanges(structured, blocks)
	}
	return codexContentChanges(blocks)
}

func codexStructuredChanges(structured *jsontext.Node, blocks []*jsontext.Node) []Change {
	changes := hiddenByStructure(structured, blocks, "content")
	if codexHeaderBytes+len(codexText(structured)) > codexMaxResultBytes {
		changes = append(changes, cutResult("/structuredContent", codexCutMessage))
	}
	return changes
}

func codexContentChanges(blocks []*jsontext.Node) []Change {
	var changes []Change
	// Each block is counted in whole tokens, of four bytes.
	tokens := func(bytes int) int { return (bytes + 3) / 4 }
	used := tokens(codexHeaderBytes)
	for i, block := range blocks {
		switch block.Get("type").Str() {
		case "text":
			used += tokens(len(block.Get("text").Str()))
		case "audio":
			changes = append(changes, hiddenBlock(i, "audio"))
		case "image":
			if !isImage(block.Get("data").Str()) {
				changes = append(changes, hiddenImage(i))
			}
		default:
			used += tokens(len(codexText(block)))
		}
	}
	if used > tokens(codexMaxResultBytes) {
		changes = append(changes, cutResult("/content", codexCutMessage))
	}
	return changes
}

func codexResultFault(result *jsontext.Node) *shapeFault {
	shape := lenientObjectShape(fieldShapes{
		"_meta":   recordShape(nil),
		"content": arrayShape(codexBlockShape()),
		"isError": booleanShape(),
	})
	if fault := shape(result); fault != nil {
		return fault
	}
	isGiven := func(name string) bool { return !isAbsent(result.Get(name)) }
	if !slices.ContainsFunc([]string{"content", "structuredContent", "isError", "_meta"}, isGiven) {
		return &shapeFault{problem: "has no content", fix: "Give content, even if it is an empty array."}
	}
	return nil
}

func codexBlockShape() valueShape {
	common := lenientObjectShape(fieldShapes{
		"type":  wordShape("text", "image", "audio", "resource", "resource_link"),
		"_meta": recordShape(nil),
		"annotations": lenientObjectShape(fieldShapes{
			"audience":     arrayShape(wordShape("user", "assistant")),
			"lastModified": stringShape(),
			"priority":     kindShape(jsontext.KindNumber, "a number"),
		}),
	}, "type")
	media := objectShape(fieldShapes{"data": stringShape(), "mimeType": stringShape()}, "data", "mimeType")
	contents := lenientObjectShape(fieldShapes{
		"uri":      stringShape(),
		"_meta":    recordShape(nil),
		"mimeType": stringShape(),
	}, "uri")
	hasBody := shapeThat("an object with a text or a blob", func(resource *jsontext.Node) bool {
		return resource.Get("text").Kind() == jsontext.KindString || resource.Get("blob").Kind() == jsontext.KindString
	})
	resource := func(value *jsontext.Node) *shapeFault { return cmp.Or(contents(value), hasBody(value)) }
	byType := fieldShapes{
		"text":     objectShape(fieldShapes{"text": stringShape()}, "text"),
		"image":    media,
		"audio":    media,
		"resource": objectShape(fieldShapes{"resource": resource}, "resource"),
		"resource_link": lenientObjectShape(fieldShapes{
			"uri":         stringShape(),
			"name":        stringShape(),
			"description": stringShape(),
			"icons":       arrayShape(lenientObjectShape(iconFields(), "src")),
			"mimeType":    stringShape(),
			"size":        codexCount(),
			"title":       stringShape(),
		}, "name", "uri"),
	}
	return func(block *jsontext.Node) *shapeFault {
		if fault := common(block); fault != nil {
			return fault
		}
		return byType[block.Get("type").Str()](block)
	}
}
