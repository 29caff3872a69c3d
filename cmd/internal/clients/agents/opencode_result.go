package agents

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

const (
	openCodeMaxLines = 2000
	openCodeMaxBytes = 50 << 10
	openCodeMaxBlob  = 10 << 20
)

func openCodeResult(toolText, resultText string) []Change {
	tool, result := jsontext.Parse(toolText), jsontext.Parse(resultText)
	_, isReference := ajv{}.compile(tool.Get("outputSchema"))
	if isReference || (typeScriptSDK{}).tool()(tool) != nil {
		tool = nil // it was listed again, and then the SDK remembers nothing of it
	}
	structured := result.Get("structuredContent")
	if failure := (typeScriptSDK{}).callFailure(tool, result, structured); failure != nil {
		return failure
	}
	isError := isErrorResult(result)
	blocks := result.Get("content").Elements()
	texts, changes := openCodeContent(blocks, isError)
	if len(blocks) == 0 && structured != nil && !isError {
		text, rounded := jsStringify(structured, "/structuredContent")
		texts = []string{text}
		changes = rounded
	} else {
		changes = append(changes, hiddenStructure(result)...)
	}
	text := strings.Join(texts, "\n\n")
	if isError || len(text) <= openCodeMaxBytes && strings.Count(text, "\n") < openCodeMaxLines {
		return changes
	}
	kept := "the whole lines that fit"
	if firstLine, _, _ := strings.Cut(text, "\n"); len(firstLine) > openCodeMaxBytes {
		kept = "nothing, since its first line does not fit"
	}
	return append(changes, cutResult("/content", "text over 50 KiB or 2,000 lines is cut to "+kept+
		", and the model is told of a file with all of it"))
}

// openCodeContent returns the texts that the model gets, and a change for each block that it does not.
func openCodeContent(blocks []*jsontext.Node, isError bool) (texts []string, changes []Change) {
	for i, block := range blocks {
		kind, resource := block.Get("type").Str(), block.Get("resource")
		hidden := ""
		switch {
		case kind == "text":
			texts = append(texts, block.Get("text").Str())
		case isError:
			hidden = "a block of an error that is not text"
		case kind == "audio":
			hidden = "audio"
		case kind == "resource_link":
			hidden = "a resource link"
		case kind == "image" && !isImage(block.Get("data").Str()):
			changes = append(changes, hiddenImage(i))
		case resource.Get("text").Str() != "":
			texts = append(texts, resource.Get("text").Str())
		case resource.Get("blob").Str() != "" && !openCodeAttaches(resource):
			hidden = "a blob that is over 10 MiB, or is no PDF, GIF, JPEG, PNG or WebP,"
		}
		if hidden != "" {
			changes = append(changes, hiddenBlock(i, hidden))
		}
	}
	return texts, changes
}

func openCodeAttaches(resource *jsontext.Node) bool {
	types := []string{"application/pdf", "image/gif", "image/jpeg", "image/png", "image/webp"}
	size := len(strings.TrimRight(resource.Get("blob").Str(), "=")) * 3 / 4
	return size <= openCodeMaxBlob && slices.Contains(types, resource.Get("mimeType").Str())
}
