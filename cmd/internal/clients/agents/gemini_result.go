package agents

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

const (
	geminiMaxText  = 40_000 // UTF-16 units, of a result that is one text
	geminiMaxBytes = 64 << 10
	// geminiWrapping is the length of the tags around each text, which count towards both.
	geminiWrapping = 41
)

func geminiResult(toolText, resultText string) []Change {
	tool, result := jsontext.Parse(toolText), jsontext.Parse(resultText)
	structured, isFromText := geminiStructured(result)
	if isFromText && geminiSDK().record(nil)(structured) != nil {
		return refusedResult(&shapeFault{
			path:    "/content/0/text",
			problem: "is JSON that is taken for structuredContent, but is no plain object",
			fix:     `Wrap the value in an object, as in {"result":[1,2]}, or return structuredContent too.`,
		})
	}
	if failure := geminiSDK().callFailure(tool, result, structured); failure != nil {
		return failure
	}
	if isErrorResult(result) {
		return nil // the model gets all of it, as JSON
	}
	return append(geminiContent(result.Get("content").Elements()), hiddenStructure(result)...)
}

// geminiStructured returns the result's structuredContent or, failing that, the JSON that
// its first block holds as text.
func geminiStructured(result *jsontext.Node) (structured *jsontext.Node, isFromText bool) {
	structured = result.Get("structuredContent")
	blocks := result.Get("content").Elements()
	isUnset := slices.Contains([]string{"", "null", "false", "0", `""`}, structured.Text())
	if !isUnset || len(blocks) == 0 || blocks[0].Get("type").Str() != "text" {
		return structured, false
	}
	text := blocks[0].Get("text").Str()
	if jsonrpc.Validate(text) != nil {
		return structured, false
	}
	return jsontext.Parse(text), true
}

func geminiContent(blocks []*jsontext.Node) []Change {
	var changes []Change
	var texts []string
	hasOthers := false
	for i, block := range blocks {
		resource := block.Get("resource")
		switch {
		case block.Get("type").Str() == "text":
			texts = append(texts, block.Get("text").Str())
		case resource.Get("text").Str() != "":
			texts = append(texts, resource.Get("text").Str())
		default:
			hasOthers = true
		}
		if geminiIsPlayable(block) {
			changes = append(changes, hiddenBlock(i, "audio or video"))
		}
	}
	bytes := len(texts) - 1
	for _, text := range texts {
		bytes += len(text) + geminiWrapping
	}
	switch {
	case len(texts) == 1 && !hasOthers && jsLength(texts[0])+geminiWrapping > geminiMaxText:
		changes = append(changes, cutResult("/content", "a text over 40,000 characters is cut to its first 8,000 "+
			"and last 32,000, and the model is told of a file with all of it"))
	case bytes > geminiMaxBytes:
		changes = append(changes, cutResult("/content",
			"text over 64 KiB in all is cut, and the model is told of a file with all of it"))
	}
	return changes
}

// geminiIsPlayable reports whether a block holds audio or video, going by its MIME type.
func geminiIsPlayable(block *jsontext.Node) bool {
	holder := block
	if block.Get("type").Str() == "resource" {
		holder = block.Get("resource")
	}
	kind, _, _ := strings.Cut(holder.Get("mimeType").Str(), "/")
	return (kind == "audio" || kind == "video") && (holder.Get("data") != nil || holder.Get("blob") != nil)
}
