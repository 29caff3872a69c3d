package render

import (
	"slices"
	"strings"
	"unicode"
)

// Markdown returns text as one line that GitHub and GitLab show as it is, in a
// table too: no markup, link, mention or reference comes of it.
func Markdown(text string) string {
	runes := []rune(strings.Trim(Line(text), " "))
	var out strings.Builder
	for i, r := range runes {
		before, after := runes[:i], runes[i+1:]
		switch {
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '&':
			out.WriteString("&amp;")
		case isMarkup(before, r, after):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
		if beginsReference(before, r, after) {
			out.WriteString("&#8203;") // a space of no width
		}
	}
	return out.String()
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isMarkup(before []rune, r rune, after []rune) bool {
	const maxListDigits = 9
	switch r {
	case '_': // inside a word it is no emphasis
		isInside := len(before) > 0 && len(after) > 0
		return !isInside || !isAlphanumeric(before[len(before)-1]) || !isAlphanumeric(after[0])
	case '-', '+', '=', '/':
		return len(before) == 0
	case '.', ')':
		return len(before) > 0 && len(before) <= maxListDigits && strings.Trim(string(before), "0123456789") == ""
	}
	return strings.ContainsRune("\\`*[]|~$#!", r)
}

// beginsReference finds what the sites look for in text that is already parsed,
// where a backslash is no help: links, mentions, emoji, issues, inline diffs.
func beginsReference(before []rune, r rune, after []rune) bool {
	follows := func(word string) bool {
		return strings.EqualFold(string(before[max(0, len(before)-len(word)):]), word)
	}
	if len(after) == 0 {
		return false
	}
	switch r {
	case '@':
		return true
	case '#', '!', '&', '%', '~', '$':
		return isAlphanumeric(after[0]) || after[0] == '_' || after[0] == '"'
	case '{', '[':
		return after[0] == '+' || after[0] == '-'
	case 'w', 'W':
		return follows("ww") && after[0] == '.'
	case '-':
		return follows("GH")
	case ':':
		end := slices.IndexFunc(after, func(r rune) bool {
			return !isAlphanumeric(r) && !strings.ContainsRune("_+-", r)
		})
		return after[0] == '/' || end > 0 && after[end] == ':'
	}
	return false
}
