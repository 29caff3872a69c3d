// Package content reads the content blocks of tool results, resources and prompts.
package content

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// Type is a block's "type". A server may send any other.
type Type string

// The types that are treated in a way of their own.
const (
	Text         Type = "text"
	Blob         Type = "blob" // a resource's binary contents, which name no type
	Resource     Type = "resource"
	ResourceLink Type = "resource_link"
)

// Block is a piece of content. Its text and data stay JSON strings until they
// are written, since either may be most of a very large message.
type Block struct {
	Type       Type
	MIMEType   string
	URI        string
	QuotedText string
	QuotedData string // base64
	Size       int    // of what a link points to, or of an unknown block
}

// Parse takes the JSON of a list of blocks, or of a lone one.
func Parse(content string) []Block {
	var blocks []Block
	for _, element := range gjson.Parse(content).Array() {
		if element.Type != gjson.Null {
			blocks = append(blocks, parseBlock(element.Raw))
		}
	}
	return blocks
}

func parseBlock(raw string) Block {
	if isString(raw) {
		return Block{Type: Text, QuotedText: raw} // a bare string can only mean that
	}
	fields := jsonrpc.ParseObject(raw)
	block := Block{Type: Type(gjson.Parse(fields.Get("type")).Str), Size: len(raw)}
	if block.Type == Resource {
		fields = jsonrpc.ParseObject(fields.Get("resource"))
	}
	block.MIMEType = gjson.Parse(fields.Get("mimeType")).Str
	block.URI = gjson.Parse(fields.Get("uri")).Str
	block.QuotedText = fields.Get("text")
	if block.QuotedText != "" && !isString(block.QuotedText) {
		block.QuotedText = jsonrpc.Quote(block.QuotedText) // JSON that the server forgot to encode
	}
	if data := cmp.Or(fields.Get("data"), fields.Get("blob")); isString(data) {
		block.QuotedData = data
	}
	switch {
	case block.Type == ResourceLink:
		block.Size = int(gjson.Parse(fields.Get("size")).Int())
	case block.Type == "" && block.QuotedText != "":
		block.Type = Text
	case block.Type == "" && block.QuotedData != "":
		block.Type = Blob
	}
	return block
}

func isString(raw string) bool { return strings.HasPrefix(raw, `"`) }

// Text returns the block's text, decoded.
func (b Block) Text() string { return gjson.Parse(b.QuotedText).Str }

// HasPayload reports whether the block carries text or data.
func (b Block) HasPayload() bool { return b.QuotedText != "" || b.QuotedData != "" }

// Payload returns the bytes that the block carries.
func (b Block) Payload() ([]byte, error) {
	if b.QuotedData == "" {
		return []byte(b.Text()), nil
	}
	encoded := gjson.Parse(b.QuotedData).Str
	if _, after, isDataURL := strings.Cut(encoded, ";base64,"); isDataURL {
		encoded = after
	}
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(encoded, "-_") {
		encoding = base64.RawURLEncoding
	}
	decoded, err := encoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return nil, fmt.Errorf("the server's %s is not valid base64: %w", b.Type, err)
	}
	return decoded, nil
}

// ResultText returns the text blocks of a tool's result, one after another.
func ResultText(result gjson.Result) string {
	var texts []string
	for _, block := range Parse(result.Get("content").Raw) {
		if block.Type == Text {
			texts = append(texts, block.Text())
		}
	}
	return strings.Join(texts, "\n")
}
