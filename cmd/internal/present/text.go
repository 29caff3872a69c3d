package present

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
)

// text prints a server's text so that it ends in a newline. On a terminal, text
// that is JSON is indented.
func (p *Printer) text(text string, escaping Escaping) {
	if trimmed := strings.TrimSpace(text); p.out.Terminal && isObjectOrArray(trimmed) {
		p.out.PrintJSON(trimmed)
		return
	}
	if p.out.Terminal || escaping == Escaped {
		text = render.Text(text)
	}
	p.out.Print(text)
	if !strings.HasSuffix(text, "\n") {
		p.out.Println()
	}
}

func isObjectOrArray(text string) bool {
	return strings.IndexAny(text, "{[") == 0 && jsonrpc.Validate(text) == nil
}

// description prints all of a text, and keeps its lines.
func (p *Printer) description(margin, text string) {
	for line := range strings.Lines(render.Text(strings.TrimSpace(text))) {
		p.out.Paragraph(margin, strings.TrimSuffix(line, "\n"), 0)
	}
}

// quotedText is text for a valid JSON string.
func (p *Printer) quotedText(quoted string, escaping Escaping) {
	if p.out.Terminal || escaping == Escaped {
		p.text(gjson.Parse(quoted).Str, escaping)
		return
	}
	if endsLine := p.unquoted(quoted); !endsLine {
		p.out.Println()
	}
}

// unquoted prints a valid JSON string's text with no copy, which for a huge one
// would double the memory. It reports whether the text ended in a newline.
func (p *Printer) unquoted(quoted string) (endsLine bool) {
	rest := strings.TrimSuffix(strings.TrimPrefix(quoted, `"`), `"`)
	for rest != "" {
		plain := strings.IndexByte(rest, '\\')
		if plain < 0 {
			p.out.Print(rest)
			return false
		}
		p.out.Print(rest[:plain])
		var r rune
		r, rest = cutEscape(rest[plain:])
		_, _ = p.out.Out.WriteRune(r) // Flush reports it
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
	r = unit(text)
	rest = text[6:]
	if utf16.IsSurrogate(r) && strings.HasPrefix(rest, `\u`) {
		if pair := utf16.DecodeRune(r, unit(rest)); pair != unicode.ReplacementChar {
			return pair, rest[6:]
		}
	}
	return r, rest
}
