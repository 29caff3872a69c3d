package agents

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// In UTF-16 units.
const (
	claudeMaxResult = 50_000
	// claudeMaxDeclared bounds what a tool may ask for in place of claudeMaxResult.
	claudeMaxDeclared = 500_000
	// claudeMaxBesideImage is 25,000 tokens, as Claude Code estimates them.
	claudeMaxBesideImage = 100_000
	claudeMaxError       = 11_024
	// The lengths of its wording around a link and before a resource, less the server's name.
	claudeLinkWording     = 18
	claudeResourceWording = 21
)

func claudeResult(toolText, resultText string) []Change {
	tool, result := jsontext.Parse(toolText), jsontext.Parse(resultText)
	if failure := claudeCallFailure(tool, result); failure != nil {
		return failure
	}
	blocks, structured := result.Get("content").Elements(), result.Get("structuredContent")
	if isErrorResult(result) {
		return append(claudeErrorChanges(blocks), hiddenStructure(result)...)
	}
	if result.Get("toolResult") != nil && (len(blocks) > 0 || structured != nil) {
		return []Change{hiddenPart("", "all else beside a member called toolResult", "Remove toolResult.")}
	}
	content := claudeReadContent(blocks)
	changes := content.changes
	path, length := "/content", content.textLength+content.otherLength
	if structured != nil {
		text, rounded := jsStringify(structured, "/structuredContent")
		changes = slices.Concat(hiddenByStructure(structured, content.texts, "text"), changes, rounded)
		path, length = "/structuredContent", jsLength(text)+content.otherLength
	}
	if message := claudeCutMessage(tool, length, content.hasImage); message != "" {
		changes = append(changes, cutResult(path, message))
	}
	return changes
}

// claudeCallFailure returns why the model gets an error in place of a result, or nil.
// Only in 2026-07-28 is a result held to its outputSchema.
func claudeCallFailure(tool, result *jsontext.Node) []Change {
	fields := typeScriptSDK{}.resultFields()
	structured := result.Get("structuredContent")
	var fault *shapeFault
	if result.Get("resultType") == nil {
		fault = objectShape(fields)(result)
		if fault == nil && structured != nil {
			fault = recordShape(nil)(structured).below("structuredContent")
		}
	} else {
		if changes := claudeCallRefusal(tool); changes != nil {
			changes[0].Path = ""
			return changes
		}
		fault = objectShape(fields, "content")(result)
		if fault == nil && !isErrorResult(result) {
			fault = ajv{is2020: true}.outputFault(tool.Get("outputSchema"), structured, false)
		}
	}
	if fault == nil {
		return nil
	}
	return refusedResult(fault)
}

// claudeCallRefusal has a change if a tool of 2026-07-28 is listed, but is never called.
func claudeCallRefusal(tool *jsontext.Node) []Change {
	outputSchema := tool.Get("outputSchema")
	if isAbsent(outputSchema) {
		return nil
	}
	fault, _ := ajv{is2020: true}.compile(jsontext.Parse(outputSchema.Text()))
	if fault == nil {
		return nil
	}
	return []Change{claudeFaultChange("call-refused", "each call fails before it is sent", fault.below("outputSchema"))}
}

// claudeContent is what becomes of the blocks of a result that is no error.
type claudeContent struct {
	texts                   []*jsontext.Node
	textLength, otherLength int
	hasImage                bool
	changes                 []Change
}

func claudeReadContent(blocks []*jsontext.Node) claudeContent {
	var c claudeContent
	for i, block := range blocks {
		kind, resource := block.Get("type").Str(), block.Get("resource")
		switch {
		case kind == "text":
			c.texts = append(c.texts, block)
			c.textLength += jsLength(block.Get("text").Str())
		case kind == "resource_link":
			c.otherLength += claudeLinkLength(block)
		case resource.Get("text").Kind() == jsontext.KindString:
			c.otherLength += claudeResourceWording + jsLength(resource.Get("uri").Str()+resource.Get("text").Str())
		case claudeShowsImage(block):
			c.hasImage = true
		case kind == "image":
			c.changes = append(c.changes, hiddenImage(i))
		default:
			c.changes = append(c.changes, hiddenBlock(i, "audio or a blob that is no image, which is saved to a file,"))
		}
	}
	return c
}

func claudeErrorChanges(blocks []*jsontext.Node) []Change {
	var changes []Change
	length := -1 // the texts are joined by line breaks
	for i, block := range blocks {
		kind := block.Get("type").Str()
		switch {
		case kind == "text":
			length += 1 + jsLength(block.Get("text").Str())
		case kind == "resource_link":
			length += 1 + claudeLinkLength(block)
		case !claudeShowsImage(block):
			changes = append(changes, hiddenBlock(i, "a block of an error that is no text, link or image"))
		}
	}
	if length > claudeMaxError {
		const message = "an error's text over 11,024 characters is cut to its first and last 5,000"
		changes = append(changes, cutResult("/content", message))
	}
	return changes
}

func claudeLinkLength(link *jsontext.Node) int {
	length := claudeLinkWording + jsLength(link.Get("name").Str()+link.Get("uri").Str())
	if description := link.Get("description").Str(); description != "" {
		length += len(" ()") + jsLength(description)
	}
	return length
}

// claudeShowsImage reports whether a block reaches the model as an image. Its MIME type
// need not be the right one of the four.
func claudeShowsImage(block *jsontext.Node) bool {
	holder, data := block, block.Get("data")
	if block.Get("type").Str() != "image" {
		holder = block.Get("resource")
		data = holder.Get("blob")
	}
	mimeType, _, _ := strings.Cut(strings.ToLower(holder.Get("mimeType").Str()), ";")
	types := []string{"image/gif", "image/jpeg", "image/jpg", "image/png", "image/webp"}
	return slices.Contains(types, mimeType) && isImage(data.Str())
}

// claudeCutMessage says what becomes of a result with so much text, or "" if all of it is kept.
func claudeCutMessage(tool *jsontext.Node, length int, hasImage bool) string {
	limit, words := float64(claudeMaxResult), "50,000 characters"
	if declared := claudeNumber(tool.Get("_meta").Get("anthropic/maxResultSizeChars")); declared > 0 {
		limit, words = min(declared, claudeMaxDeclared), "the tool's anthropic/maxResultSizeChars, or 500,000 characters,"
	}
	switch {
	case hasImage && length > claudeMaxBesideImage:
		return "text over about 100,000 characters beside an image is cut, and the rest is lost"
	case !hasImage && float64(length) > limit:
		return "text over " + words + " is saved to a file, and the model gets its path and at most the first 2 KB"
	}
	return ""
}
