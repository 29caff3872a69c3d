package render

import (
	"strings"
	"unicode"
)

// Markdown returns text as one line that GitHub and GitLab show as it is, in a
// table too: no markup, link, mention or reference comes of it.
func Markdown(text string) string {
	const breaker = "&#8203;" // a space of no width, which no autolink spans
	runes := []rune(Line(text))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, r := range runes {
		switch {
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '&':
			out.WriteString("&amp;")
		case r == '@', r == ':' && i+1 < len(runes) && runes[i+1] != ' ',
			r == '.' && strings.EqualFold(string(runes[max(0, i-3):i]), "www"):
			out.WriteString(string(r) + breaker)
		case r == '#' || r == '!':
			if out.WriteString(`\` + string(r)); inWord(i + 1) {
				out.WriteString(breaker)
			}
		case r == '_' && inWord(i-1) && inWord(i+1):
			out.WriteRune(r) // inside a word it is no emphasis
		case strings.ContainsRune("\\`*_[]|~$", r), i == 0 && strings.ContainsRune("-+=/", r),
			(r == '.' || r == ')') && i > 0 && i < 10 && strings.Trim(string(runes[:i]), "0123456789") == "":
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
