package cmd

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
)

// block is a piece of content. Its text and data stay JSON strings until they
// are written, since either may be most of a very large message.
type block struct {
	kind, mimeType, uri string
	text, data          string // data is base64
	size                int    // of what a link points to, or of an unknown block
}

func parseBlock(raw string) block {
	if strings.HasPrefix(raw, `"`) {
		return block{kind: "text", text: raw} // a bare string can only mean that
	}
	fields := jsonrpc.ParseObject(raw)
	b := block{kind: gjson.Parse(fields.Get("type")).Str, size: len(raw)}
	if b.kind == "resource" {
		fields = jsonrpc.ParseObject(fields.Get("resource"))
	}
	b.mimeType, b.uri = gjson.Parse(fields.Get("mimeType")).Str, gjson.Parse(fields.Get("uri")).Str
	if b.text = fields.Get("text"); b.text != "" && b.text[0] != '"' {
		b.text = jsonrpc.Quote(b.text) // JSON that the server forgot to encode
	}
	if data := cmp.Or(fields.Get("data"), fields.Get("blob")); strings.HasPrefix(data, `"`) {
		b.data = data
	}
	switch {
	case b.kind == "resource_link":
		b.size = int(gjson.Parse(fields.Get("size")).Int())
	case b.kind == "" && b.text != "":
		b.kind = "text"
	case b.kind == "" && b.data != "":
		b.kind = "blob"
	}
	return b
}

// parseBlocks takes a list of blocks, or a lone one.
func parseBlocks(content string) []block {
	var blocks []block
	for _, element := range gjson.Parse(content).Array() {
		if element.Type != gjson.Null {
			blocks = append(blocks, parseBlock(element.Raw))
		}
	}
	return blocks
}

// summary is the one line that stands for a block which is not text.
func (b block) summary() string {
	size := b.size
	if b.text != "" || b.data != "" {
		payload, _ := b.payload() // broken base64 has no size
		size = len(payload)
	}
	parts := []string{cmp.Or(b.kind, "unknown"), b.mimeType, render.Size(size), b.uri}
	if b.kind == "resource_link" && size <= 0 {
		parts[2] = ""
	}
	return "[" + strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ") + "]"
}

// printBlocks prints text as it is, and the rest as a line or a saved file's
// path. With --json or --get it only saves, and the paths go to stderr.
func (a *app) printBlocks(blocks []block, stem string, options outputOptions) error {
	var failures error
	for _, b := range blocks {
		path := ""
		if options.saveDir != "" && b.kind != "text" && (b.text != "" || b.data != "") {
			var err error
			path, err = b.save(options.saveDir, stem)
			failures = errors.Join(failures, err)
		}
		switch {
		case options.wantsJSON():
			if path != "" {
				a.Note("saved " + render.Line(path) + "\n")
			}
		case path != "":
			a.Println(render.Line(path))
		case b.kind != "text":
			a.Println(render.Line(b.summary()))
		default:
			a.printQuoted(b.text, exact)
		}
	}
	return afterAnswer(failures) // the result is printed all the same
}

// printQuoted is printText for a valid JSON string.
func (a *app) printQuoted(quoted string, piped fidelity) {
	if a.Terminal || piped == escaped {
		a.printText(gjson.Parse(quoted).Str, piped)
	} else if !a.printUnquoted(quoted) {
		a.Println()
	}
}

// printUnquoted prints a valid JSON string's text with no copy, which for a huge
// one would double the memory. It reports whether the text ended in a newline.
func (a *app) printUnquoted(quoted string) (endsLine bool) {
	rest := strings.TrimSuffix(strings.TrimPrefix(quoted, `"`), `"`)
	for rest != "" {
		plain := strings.IndexByte(rest, '\\')
		if plain < 0 {
			a.Print(rest)
			return false
		}
		a.Print(rest[:plain])
		var r rune
		r, rest = cutEscape(rest[plain:])
		_, _ = a.Out.WriteRune(r) // flush reports it
		endsLine = r == '\n'
	}
	return endsLine
}

// cutEscape decodes the JSON escape that opens text. A surrogate pair counts as one.
func cutEscape(text string) (r rune, rest string) {
	if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), text[2:]
	}
	unit := func(escape string) rune {
		value, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return rune(value)
	}
	r, rest = unit(text), text[6:]
	if utf16.IsSurrogate(r) && strings.HasPrefix(rest, `\u`) {
		if pair := utf16.DecodeRune(r, unit(rest)); pair != unicode.ReplacementChar {
			return pair, rest[6:]
		}
	}
	return r, rest
}
