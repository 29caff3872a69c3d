package present

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mcpcall/cmd/internal/content"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
	"mcpcall/session"
)

// ToolResult prints what the tool called name returned.
func (p *Printer) ToolResult(name string, result session.Result) error {
	fields := jsonrpc.ParseObject(result.Raw)
	blocks := content.Parse(fields.Get("content"))
	saveErr := p.blocks(blocks, name)
	if p.options.WantsJSON() {
		return cmp.Or(p.ServerJSON(result, Exact), saveErr)
	}
	// Some SDKs write null for every member that is not set.
	fields = slices.DeleteFunc(fields, func(field jsonrpc.Member) bool { return field.Value == "null" })
	// Servers from before 2024-11-05 put their result in toolResult.
	structured := cmp.Or(fields.Get("structuredContent"), fields.Get("toolResult"))
	switch {
	case len(blocks) == 0 && structured != "":
		p.out.PrintJSON(structured)
	case fields.Get("content") == "" && len(fields) > 0:
		p.out.PrintJSON(result.Raw) // whatever it is, it is the answer
	}
	return saveErr
}

// Resource prints the result of resources/read.
func (p *Printer) Resource(result session.Result) error {
	blocks := content.Parse(jsonrpc.ParseObject(result.Raw).Get("contents"))
	if len(blocks) == 0 {
		p.out.Warn("the resource has no contents")
	}
	isOneText := len(blocks) == 1 && blocks[0].Type == content.Text
	if isOneText && p.options.SaveDir == "" && !p.options.WantsJSON() && !p.out.Terminal {
		p.unquoted(blocks[0].QuotedText) // it is a file, so not even a newline is added
		return nil
	}
	if p.options.SaveDir != "" {
		for i := range blocks {
			blocks[i].Type = content.Resource // so that text is saved too
		}
	}
	saveErr := p.blocks(blocks, "resource")
	if p.options.WantsJSON() {
		return cmp.Or(p.ServerJSON(result, Exact), saveErr)
	}
	return saveErr
}

// Prompt prints the messages of the prompt called name.
func (p *Printer) Prompt(name string, result session.Result) error {
	var saveErr error
	for _, message := range result.Get("messages").Array() {
		if !p.options.WantsJSON() {
			p.out.Println(p.out.Style.Bold(render.Line(message.Get("role").Str) + ":"))
		}
		for _, block := range content.Parse(message.Get("content").Raw) {
			if block.Type == content.Text && !p.options.WantsJSON() {
				p.text(block.Text(), Escaped)
			} else {
				saveErr = cmp.Or(saveErr, p.blocks([]content.Block{block}, name))
			}
		}
	}
	if p.options.WantsJSON() {
		return cmp.Or(p.ServerJSON(result, Exact), saveErr)
	}
	return saveErr
}

// blocks prints text as it is, and the rest as a line or a saved file's path.
// With --json or --get it only saves, and the paths go to stderr. A file is named
// after stem unless its block has a URI.
func (p *Printer) blocks(blocks []content.Block, stem string) error {
	var saveErrs []error
	for _, block := range blocks {
		path := ""
		if p.options.SaveDir != "" && block.Type != content.Text && block.HasPayload() {
			var err error
			path, err = p.save(block, stem)
			saveErrs = append(saveErrs, err)
		}
		switch {
		case p.options.WantsJSON():
			if path != "" {
				p.out.Note("saved " + render.Line(path) + "\n")
			}
		case path != "":
			p.out.Println(render.Line(path))
		case block.Type != content.Text:
			p.out.Println(render.Line(BlockSummary(block)))
		default:
			p.quotedText(block.QuotedText, Exact)
		}
	}
	return failure.AfterAnswer(errors.Join(saveErrs...)) // the result is printed all the same
}

// BlockSummary is the one line that stands for a block which is not text.
func BlockSummary(block content.Block) string {
	size := block.Size
	if block.HasPayload() {
		payload, _ := block.Payload() // broken base64 has no size
		size = len(payload)
	}
	sizeText := render.Size(size)
	if block.Type == content.ResourceLink && size <= 0 {
		sizeText = ""
	}
	return "[" + joinKnown(cmp.Or(string(block.Type), "unknown"), block.MIMEType, sizeText, block.URI) + "]"
}

// joinKnown lists the facts that are not empty.
func joinKnown(facts ...string) string {
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", ")
}
