package render

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Text makes every control code and invisible character of s visible, apart
// from line ends and tabs.
func Text(s string) string {
	return escapeWorkflowCommands(escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t", visible), `\x`)
}

// Line is Text for what must stay on one line, such as a name.
func Line(s string) string { return escapeWorkflowCommands(escape(s, "", visible), `\x`) }

// Prose is Line for running text: each run of white space becomes one space.
func Prose(s string) string {
	words := strings.FieldsFunc(Text(s), func(r rune) bool { return r == ' ' || r == '\n' || r == '\t' })
	return strings.Join(words, " ")
}

// SafeJSON spells the invisible characters of valid JSON text as \u escapes,
// which leaves its meaning as it was.
func SafeJSON(text string) string {
	text = escapeWorkflowCommands(strings.ReplaceAll(text, "\r", ""), `\u00`)
	return escape(text, "\n\t", func(out *strings.Builder, r rune, _ string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	})
}

// FirstHidden returns the first character of s that a terminal would not show, or -1.
// Line ends and tabs are not hidden.
func FirstHidden(s string) rune {
	first := rune(-1)
	escape(s, "\n\t\r", func(_ *strings.Builder, r rune, _ string) {
		if first < 0 {
			first = r
		}
	})
	return first
}

// WithoutColor drops the colour codes from a line of a log, where escaping
// them would bury the words.
func WithoutColor(line string) string {
	pieces := strings.Split(line, "\x1b[")
	for i, piece := range pieces[1:] {
		if text, isColor := strings.CutPrefix(strings.TrimLeft(piece, "0123456789;"), "m"); isColor {
			pieces[i+1] = text
		} else {
			pieces[i+1] = "\x1b[" + piece
		}
	}
	return strings.Join(pieces, "")
}

// UnderGitHub reports whether GitHub Actions reads our output.
var UnderGitHub = sync.OnceValue(func() bool { return os.Getenv("GITHUB_ACTIONS") == "true" })

// escapeWorkflowCommands escapes what GitHub's runner would obey as a command: "##[" anywhere,
// and "::" at the start of a line. hex opens the escape of one character.
func escapeWorkflowCommands(s, hex string) string {
	if !UnderGitHub() {
		return s
	}
	lines := strings.SplitAfter(strings.ReplaceAll(s, "##[", "##"+hex+"5b"), "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = strings.Replace(line, ":", hex+"3a", 1)
		}
	}
	return strings.Join(lines, "")
}

func visible(out *strings.Builder, r rune, source string) {
	switch {
	case r == '\n':
		out.WriteString(`\n`)
	case r == '\r':
		out.WriteString(`\r`)
	case r == '\t':
		out.WriteString(`\t`)
	case len(source) == 1: // also a byte that is not UTF-8
		fmt.Fprintf(out, `\x%02x`, source[0])
	case r <= 0xffff:
		fmt.Fprintf(out, `\u%04x`, r)
	default:
		fmt.Fprintf(out, `\U%08x`, r)
	}
}

func escape(s, keep string, spell func(out *strings.Builder, r rune, source string)) string {
	var out strings.Builder
	copied := 0
	previous := ' '
	for i := 0; i < len(s); {
		if c := s[i]; c >= ' ' && c < 0x7f || strings.IndexByte(keep, c) >= 0 {
			previous = rune(c)
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if size == 1 || isHidden(r, previous) {
			out.WriteString(s[copied:i])
			spell(&out, r, s[i:i+size])
			copied = i + size
			r = ' ' // what follows joins an escape, not a letter
		}
		previous = r
		i += size
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

// isHidden reports whether r, which is not ASCII, acts on a terminal or cannot
// be seen there. Joiners and variation selectors belong to emoji and to several
// scripts, so one of them passes where it follows such a character.
func isHidden(r, previous rune) bool {
	switch {
	case r == 0x200c || r == 0x200d:
		return previous != 0xfe0f && (previous < utf8.RuneSelf || isHidden(previous, ' '))
	case r == 0xfe0e || r == 0xfe0f:
		if previous < utf8.RuneSelf {
			return !strings.ContainsRune("#*0123456789", previous) // keycaps
		}
		return isHidden(previous, ' ')
	case r >= 0x3400 && r <= 0x9fff:
		return false // common Chinese characters, which need no look-up
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
