package secret

import (
	"encoding/hex"
	"strings"
)

// escapeReader returns what the escape that text starts with stands for, and its length.
type escapeReader func(text string) (plain string, length int)

// decode reads the escapes that start with mark. If sources is set, it gets the place
// in raw of each byte, and then raw's end.
func decode(raw string, mark byte, read escapeReader, sources *[]int) string {
	if strings.IndexByte(raw, mark) < 0 {
		return raw
	}
	var out strings.Builder
	for at := 0; at < len(raw); {
		plain, length := raw[at:at+1], 1
		if raw[at] == mark {
			plain, length = read(raw[at:])
		}
		out.WriteString(plain)
		for i := 0; sources != nil && i < len(plain); i++ {
			*sources = append(*sources, at)
		}
		at += length
	}
	if sources != nil {
		*sources = append(*sources, len(raw))
	}
	return out.String()
}

// inDecoded searches raw with its escapes read, and returns spans of whole escapes in raw.
func inDecoded(raw string, mark byte, read escapeReader, search func(plain string) []Span) []Span {
	spans := search(decode(raw, mark, read, nil))
	var sources []int
	if len(spans) > 0 {
		decode(raw, mark, read, &sources)
	}
	for i := range spans {
		spans[i].isNumber = false // quotes would need escapes here
		if sources != nil {
			spans[i].Start = sources[spans[i].Start]
			spans[i].End = sources[spans[i].End]
		}
	}
	return spans
}

func readPercent(text string) (plain string, length int) {
	const escapeLength = len("%20")
	if len(text) >= escapeLength {
		if decoded, err := hex.DecodeString(text[1:escapeLength]); err == nil {
			return string(decoded), escapeLength
		}
	}
	return text[:1], 1
}
