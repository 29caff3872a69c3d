package agents

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// claudeClean does to a part of a definition what Claude Code does to all of it. Every
// string and member's name is put into Unicode's form NFKC and loses its invisible
// characters, and a member called __proto__ is removed. path is the value's own pointer.
func claudeClean(value *jsontext.Node, path string) (*jsontext.Node, []Change) {
	if value == nil {
		return nil, nil
	}
	if text := value.Text(); claudeIsPlain(text) && !strings.Contains(text, "__proto__") {
		return value, nil
	}
	cleaner := claudeCleaner{jsWriter{root: path}}
	cleaner.clean(jsontext.Parse(value.Text()))
	return jsontext.Parse(cleaner.out.String()), cleaner.changes
}

// claudeIsPlain reports whether JSON text spells only ASCII, with no \u.
func claudeIsPlain(text string) bool {
	return !strings.Contains(text, `\u`) && !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

type claudeCleaner struct{ jsWriter }

func (c *claudeCleaner) clean(value *jsontext.Node) {
	switch value.Kind() {
	case jsontext.KindObject:
		c.cleanMembers(value)
	case jsontext.KindArray:
		c.out.WriteByte('[')
		for i, element := range value.Elements() {
			if i > 0 {
				c.out.WriteByte(',')
			}
			c.cleanChild(strconv.Itoa(i), element)
		}
		c.out.WriteByte(']')
	case jsontext.KindString:
		whole := jsontext.Parse(claudeReplaceHalfPairs(value.Text())).Str()
		c.out.WriteString(jsonrpc.Quote(c.cleanText(whole)))
	default:
		c.out.WriteString(value.Text())
	}
}

func (c *claudeCleaner) cleanMembers(object *jsontext.Node) {
	c.out.WriteByte('{')
	separator := ""
	for _, member := range jsMembers(object) {
		name := c.cleanText(member.Name, member.Name)
		if name == "__proto__" {
			c.note(protoRemoved(), member.Name)
			continue
		}
		c.out.WriteString(separator + jsonrpc.Quote(name) + ":")
		c.cleanChild(member.Name, member)
		separator = ","
	}
	c.out.WriteByte('}')
}

func (c *claudeCleaner) cleanChild(step string, child *jsontext.Node) {
	c.steps = append(c.steps, step)
	c.clean(child)
	c.steps = c.steps[:len(c.steps)-1]
}

// cleanText notes its changes at the steps below the value being written.
func (c *claudeCleaner) cleanText(text string, steps ...string) string {
	visible := strings.Map(claudeVisible, text)
	if visible != text {
		c.note(Change{
			Rule:    "characters-removed",
			Message: "invisible, private-use and unassigned characters are removed",
			Fix:     "Leave them out.",
		}, steps...)
	}
	normal := norm.NFKC.String(visible)
	if normal != visible {
		c.note(Change{
			Rule:    "text-normalized",
			Message: "text is put into Unicode's form NFKC, in which ² is 2 and … is three dots",
			Fix:     "Where the exact characters matter, as in an enum, use only those that NFKC keeps.",
		}, steps...)
	}
	return normal
}

// claudeVisible returns -1 for a character that is removed.
func claudeVisible(r rune) rune {
	if r < utf8.RuneSelf || !unicode.In(r, unicode.Cf, unicode.Co, unicode.Cn) {
		return r
	}
	if slices.ContainsFunc(claudeNewCharacters, func(span [2]rune) bool { return span[0] <= r && r <= span[1] }) {
		return r
	}
	return -1
}

// claudeReplaceHalfPairs puts a zero-width space for each half of a surrogate pair that
// stands alone in a JSON string. Both are removed, but Go would decode the half as U+FFFD.
func claudeReplaceHalfPairs(text string) string {
	replaced := []byte(text)
	for _, at := range halfPairs(text) {
		copy(replaced[at:], `\u200b`)
	}
	return string(replaced)
}

// claudeNewCharacters are unassigned in Go's Unicode 15, but known to Claude Code.
var claudeNewCharacters = [][2]rune{
	{0x88F, 0x88F}, {0x897, 0x897}, {0xC5C, 0xC5C}, {0xCDC, 0xCDC}, {0x1ACF, 0x1ADD}, {0x1AE0, 0x1AEB},
	{0x1B4E, 0x1B4F}, {0x1B7F, 0x1B7F}, {0x1C89, 0x1C8A}, {0x20C1, 0x20C1}, {0x2427, 0x2429}, {0x2B96, 0x2B96},
	{0x2FFC, 0x2FFF}, {0x31E4, 0x31E5}, {0x31EF, 0x31EF}, {0xA7CB, 0xA7CF}, {0xA7D2, 0xA7D2}, {0xA7D4, 0xA7D4},
	{0xA7DA, 0xA7DC}, {0xFBC3, 0xFBD2}, {0xFD90, 0xFD91}, {0xFDC8, 0xFDCE}, {0x105C0, 0x105F3}, {0x10940, 0x10959},
	{0x10D40, 0x10D65}, {0x10D69, 0x10D85}, {0x10D8E, 0x10D8F}, {0x10EC2, 0x10EC7}, {0x10ED0, 0x10ED8},
	{0x10EFA, 0x10EFC}, {0x11380, 0x11389}, {0x1138B, 0x1138B}, {0x1138E, 0x1138E}, {0x11390, 0x113B5},
	{0x113B7, 0x113C0}, {0x113C2, 0x113C2}, {0x113C5, 0x113C5}, {0x113C7, 0x113CA}, {0x113CC, 0x113D5},
	{0x113D7, 0x113D8}, {0x113E1, 0x113E2}, {0x116D0, 0x116E3}, {0x11B60, 0x11B67}, {0x11BC0, 0x11BE1},
	{0x11BF0, 0x11BF9}, {0x11DB0, 0x11DDB}, {0x11DE0, 0x11DE9}, {0x11F5A, 0x11F5A}, {0x13460, 0x143FA},
	{0x16100, 0x16139}, {0x16D40, 0x16D79}, {0x16EA0, 0x16EB8}, {0x16EBB, 0x16ED3}, {0x16FF2, 0x16FF6},
	{0x187F8, 0x187FF}, {0x18CFF, 0x18CFF}, {0x18D09, 0x18D1E}, {0x18D80, 0x18DF2}, {0x1CC00, 0x1CCD5},
	{0x1CCFA, 0x1CCFC}, {0x1CD00, 0x1CEB3}, {0x1CEBA, 0x1CED0}, {0x1CEE0, 0x1CEF0}, {0x1E5D0, 0x1E5FA},
	{0x1E5FF, 0x1E5FF}, {0x1E6C0, 0x1E6DE}, {0x1E6E0, 0x1E6F5}, {0x1E6FE, 0x1E6FF}, {0x1F6D8, 0x1F6D8},
	{0x1F777, 0x1F77A}, {0x1F8B2, 0x1F8BB}, {0x1F8C0, 0x1F8C1}, {0x1F8D0, 0x1F8D8}, {0x1FA54, 0x1FA57},
	{0x1FA89, 0x1FA8A}, {0x1FA8E, 0x1FA8F}, {0x1FABE, 0x1FABE}, {0x1FAC6, 0x1FAC6}, {0x1FAC8, 0x1FAC8},
	{0x1FACD, 0x1FACD}, {0x1FADC, 0x1FADC}, {0x1FADF, 0x1FADF}, {0x1FAE9, 0x1FAEA}, {0x1FAEF, 0x1FAEF},
	{0x1FBCB, 0x1FBEF}, {0x1FBFA, 0x1FBFA}, {0x2B73A, 0x2B73F}, {0x2CEA2, 0x2CEAD}, {0x2EBF0, 0x2EE5D},
	{0x323B0, 0x33479},
}
