package agents

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpcall/cmd/internal/jsontext"
)

// codexMaxDepth is how deep a result may nest. Its message is one level more.
const codexMaxDepth = 126

// codexUnreadable returns why Codex cannot parse a result at all, if so. It then
// waits for another answer until its time is up.
func codexUnreadable(text string) *shapeFault {
	if !utf8.ValidString(text) {
		return &shapeFault{problem: "is not valid UTF-8", fix: "Write UTF-8."}
	}
	if len(halfPairs(text)) > 0 {
		return &shapeFault{problem: "has half a surrogate pair", fix: "Cut strings only between characters."}
	}
	depth := 0
	inString := false
	for at := 0; at < len(text); at++ {
		c := text[at]
		switch {
		case c == '\\':
			at++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
			if depth > codexMaxDepth {
				return &shapeFault{problem: "is nested more than 126 levels deep", fix: "Flatten it."}
			}
		case c == '}' || c == ']':
			depth--
		}
	}
	return nil
}

// codexJSON writes a value as Codex does, which decides its size. Numbers keep every digit.
func codexJSON(out *strings.Builder, value *jsontext.Node) {
	switch kind := value.Kind(); kind {
	case jsontext.KindObject, jsontext.KindArray:
		text := value.Text()
		out.WriteByte(text[0])
		for i, child := range slices.Concat(value.Members(), value.Elements()) {
			if i > 0 {
				out.WriteByte(',')
			}
			if kind == jsontext.KindObject {
				out.WriteString(codexQuote(child.Name) + ":")
			}
			codexJSON(out, child)
		}
		out.WriteByte(text[len(text)-1])
	case jsontext.KindString:
		out.WriteString(codexQuote(value.Str()))
	case jsontext.KindNumber:
		digits, exponent, hasExponent := strings.Cut(strings.ToLower(value.Text()), "e")
		switch {
		case hasExponent && !strings.HasPrefix(exponent, "-"):
			out.WriteString(digits + "e+" + strings.TrimPrefix(exponent, "+"))
		case value.Text() == "-0":
			out.WriteString("0")
		default:
			out.WriteString(strings.ToLower(value.Text()))
		}
	default:
		out.WriteString(value.Text())
	}
}

func codexText(value *jsontext.Node) string {
	var out strings.Builder
	codexJSON(&out, value)
	return out.String()
}

// codexQuote uses the fewest and shortest escapes that JSON allows.
func codexQuote(text string) string {
	quoted := append(make([]byte, 0, len(text)+2), '"')
	for _, c := range []byte(text) {
		if c >= ' ' && c != '"' && c != '\\' {
			quoted = append(quoted, c)
		} else if at := strings.IndexByte("\"\\\b\f\n\r\t", c); at >= 0 {
			quoted = append(quoted, '\\', `"\bfnrt`[at])
		} else {
			quoted = fmt.Appendf(quoted, `\u%04x`, c)
		}
	}
	return string(append(quoted, '"'))
}
