package agents

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
)

// Codex gives a result 12,000 bytes, and opens it with a header of its own.
const (
	codexMaxResultBytes = 12000
	codexHeaderBytes    = 34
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
		message := "the model gets only an error, because " + codexSubject("the result", fault) + " " + fault.problem
		return []Change{{Rule: "result-refused", Path: fault.path, Message: message, Fix: fault.fix, IsLoss: true}}
	}
	blocks := result.Get("content").Elements()
	if structured := result.Get("structuredContent"); codexIsGiven(structured) {
		return codexStructuredChanges(structured, blocks)
	}
	return codexContentChanges(blocks)
}

func codexIsGiven(value *jsontext.Node) bool {
	return value != nil && value.Kind() != jsontext.KindNull
}

func codexStructuredChanges(structured *jsontext.Node, blocks []*jsontext.Node) []Change {
	var changes []Change
	canonical := structured.Canonical()
	// Some SDKs wrap a tool's plain value in an object of one member.
	wrapped := ""
	if members := structured.Members(); len(members) == 1 {
		wrapped = members[0].Canonical()
	}
	saysMore := func(block *jsontext.Node) bool {
		text := block.Get("text")
		if block.Get("type").Str() != "text" {
			return true
		}
		isSame := text.Canonical() == wrapped
		if !isSame && codexUnreadable(text.Str()) == nil && gjson.Valid(text.Str()) {
			value := jsontext.Parse(text.Str()).Canonical()
			isSame = value == canonical || value == wrapped
		}
		return !isSame
	}
	if slices.ContainsFunc(blocks, saysMore) {
		changes = append(changes, codexHidden("/content", "content is hidden, because there is structuredContent",
			"Put all that the model needs into structuredContent, or leave that out."))
	}
	if codexHeaderBytes+len(codexText(structured)) > codexMaxResultBytes {
		changes = append(changes, codexCut("/structuredContent"))
	}
	return changes
}

func codexContentChanges(blocks []*jsontext.Node) []Change {
	var changes []Change
	// Each block is counted in whole tokens, of four bytes.
	tokens := func(bytes int) int { return (bytes + 3) / 4 }
	used := tokens(codexHeaderBytes)
	for i, block := range blocks {
		path := "/content/" + strconv.Itoa(i)
		switch block.Get("type").Str() {
		case "text":
			used += tokens(len(block.Get("text").Str()))
		case "audio":
			changes = append(changes, codexHidden(path, "audio is hidden", "Add a text that says what it holds."))
		case "image":
			if !codexIsImage(block.Get("data").Str()) {
				changes = append(changes, codexHidden(path, "an image that is no PNG, JPEG, GIF or WebP is hidden",
					"Send one of those formats, in base64."))
			}
		default:
			used += tokens(len(codexText(block)))
		}
	}
	if used > tokens(codexMaxResultBytes) {
		changes = append(changes, codexCut("/content"))
	}
	return changes
}

// codexIsImage looks only at the first bytes. Codex also hides an image that is broken further on.
func codexIsImage(data string) bool {
	if strings.HasPrefix(data, "data:") {
		_, data, _ = strings.Cut(data, ",")
	}
	start, _ := base64.StdEncoding.DecodeString(data[:min(len(data), 8)]) // nothing matches what is no base64
	return slices.ContainsFunc([]string{"\x89PNG", "\xff\xd8\xff", "GIF8", "RIFF"}, func(magic string) bool {
		return strings.HasPrefix(string(start), magic)
	})
}

func codexHidden(path, message, fix string) Change {
	return Change{Rule: "result-hidden", Path: path, Message: message, Fix: fix, IsLoss: true}
}

func codexCut(path string) Change {
	return Change{
		Rule:    "result-cut",
		Path:    path,
		Message: "text is cut to about 12,000 bytes, though some models are allowed more",
		Fix:     "Return less at a time, with a way to ask for the rest.",
		IsLoss:  true,
	}
}

func codexResultFault(result *jsontext.Node) *sdkFault {
	shape := codexObject(nil, sdkFields{
		"_meta":   codexAnyObject(),
		"content": sdkArray(codexBlockShape()),
		"isError": sdkBoolean(),
	})
	if fault := shape(result); fault != nil {
		return fault
	}
	isGiven := func(name string) bool { return codexIsGiven(result.Get(name)) }
	if !slices.ContainsFunc([]string{"content", "structuredContent", "isError", "_meta"}, isGiven) {
		return &sdkFault{problem: "has no content", fix: "Give content, even if it is an empty array."}
	}
	return nil
}

func codexBlockShape() sdkShape {
	common := codexObject(sdkFields{"type": sdkOneOf("text", "image", "audio", "resource", "resource_link")}, sdkFields{
		"_meta": codexAnyObject(),
		"annotations": codexObject(nil, sdkFields{
			"audience":     sdkArray(sdkOneOf("user", "assistant")),
			"lastModified": sdkString(),
			"priority":     sdkKind(jsontext.KindNumber, "a number"),
		}),
	})
	media := codexObject(sdkFields{"data": sdkString(), "mimeType": sdkString()}, nil)
	contents := codexObject(sdkFields{"uri": sdkString()}, sdkFields{"_meta": codexAnyObject(), "mimeType": sdkString()})
	hasBody := sdkThat("an object with a text or a blob", func(resource *jsontext.Node) bool {
		return resource.Get("text").Kind() == jsontext.KindString || resource.Get("blob").Kind() == jsontext.KindString
	})
	resource := func(value *jsontext.Node) *sdkFault { return cmp.Or(contents(value), hasBody(value)) }
	byType := sdkFields{
		"text":     codexObject(sdkFields{"text": sdkString()}, nil),
		"image":    media,
		"audio":    media,
		"resource": codexObject(sdkFields{"resource": resource}, nil),
		"resource_link": codexObject(sdkFields{"uri": sdkString(), "name": sdkString()}, sdkFields{
			"description": sdkString(),
			"icons":       codexIconsShape(),
			"mimeType":    sdkString(),
			"size":        codexCount(),
			"title":       sdkString(),
		}),
	}
	return func(block *jsontext.Node) *sdkFault {
		if fault := common(block); fault != nil {
			return fault
		}
		return byType[block.Get("type").Str()](block)
	}
}
