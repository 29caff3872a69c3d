package agents

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

func isErrorResult(result *jsontext.Node) bool { return result.Get("isError").Text() == "true" }

func refusedResult(fault *shapeFault) []Change {
	subject := cmp.Or(strings.TrimPrefix(fault.path, "/"), "the result")
	return []Change{{
		Rule:    "result-refused",
		Path:    fault.path,
		Message: "the model gets an error in place of the result, because " + subject + " " + fault.problem,
		Fix:     fault.fix,
		IsLoss:  true,
	}}
}

// hiddenPart returns the change for a part of a result that the model never gets.
func hiddenPart(path, what, fix string) Change {
	return Change{Rule: "result-hidden", Path: path, Message: what + " is not given to the model", Fix: fix, IsLoss: true}
}

func hiddenBlock(index int, what string) Change {
	return hiddenPart(jsontext.Pointer("content", strconv.Itoa(index)), what, "Say in a text block what it holds.")
}

// cutResult returns the change for a part of a result that is too long.
func cutResult(path, message string) Change {
	return Change{
		Rule:    "result-cut",
		Path:    path,
		Message: message,
		Fix:     "Return less at a time, with a filter or with pages.",
		IsLoss:  true,
	}
}

// repeatsStructure returns a test for a block whose text says only what structured does.
func repeatsStructure(structured *jsontext.Node) func(block *jsontext.Node) bool {
	repeats := map[string]bool{structured.Canonical(): true}
	// Several SDKs wrap a value that is no object in one with a single member.
	if members := structured.Members(); len(members) == 1 {
		repeats[members[0].Canonical()] = true
	}
	return func(block *jsontext.Node) bool {
		text := block.Get("text")
		if block.Get("type").Str() != "text" {
			return false
		}
		return repeats[text.Canonical()] || jsonrpc.Validate(text.Str()) == nil && repeats[jsontext.Key(text.Str())]
	}
}

// hiddenStructure has a change if the result has structuredContent that no text repeats.
func hiddenStructure(result *jsontext.Node) []Change {
	structured := result.Get("structuredContent")
	if len(structured.Members()) == 0 ||
		slices.ContainsFunc(result.Get("content").Elements(), repeatsStructure(structured)) {
		return nil
	}
	return []Change{hiddenPart("/structuredContent", "structuredContent", "Return its JSON in a text block too.")}
}

// hiddenByStructure has a change if one of the blocks that structured replaces says more than it does.
func hiddenByStructure(structured *jsontext.Node, blocks []*jsontext.Node, what string) []Change {
	repeats := repeatsStructure(structured)
	if !slices.ContainsFunc(blocks, func(block *jsontext.Node) bool { return !repeats(block) }) {
		return nil
	}
	return []Change{hiddenPart("/content", what+" beside structuredContent",
		"Put all that the model needs into structuredContent, or leave that out.")}
}

func hiddenImage(index int) Change {
	return hiddenPart(jsontext.Pointer("content", strconv.Itoa(index)), "an image that is no PNG, JPEG, GIF or WebP",
		"Send one of those formats, in base64.")
}

// isImage looks only at the first bytes. An image that is broken further on may be hidden too.
func isImage(data string) bool {
	if strings.HasPrefix(data, "data:") {
		_, data, _ = strings.Cut(data, ",")
	}
	start, _ := base64.StdEncoding.DecodeString(data[:min(len(data), 8)]) // nothing matches what is no base64
	return slices.ContainsFunc([]string{"\x89PNG", "\xff\xd8\xff", "GIF8", "RIFF"}, func(magic string) bool {
		return strings.HasPrefix(string(start), magic)
	})
}
