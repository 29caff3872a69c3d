package render

import (
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

var escapes = []struct{ text, want string }{
	{"plain \\ é 中文 😀", "plain \\ é 中文 😀"},
	{"a\tb\r\nc\n", "a\tb\nc\n"},
	{"\x1b[2J\x00\x7f\r", `\x1b[2J\x00\x7f\r`},
	{"\u009b\u0085\u2028", `\u009b\u0085\u2028`},
	{"a\u202eb\u2066\u200b\ufeff\u00ad\u3164", `a\u202eb\u2066\u200b\ufeff\u00ad\u3164`},
	{"\U000e0041\U000e0100", `\U000e0041\U000e0100`},
	{"caf\xe9 \xe4\xb8", `caf\xe9 \xe4\xb8`},
	// Emoji and Persian need a joiner or selector; a run of them can carry a message.
	{"👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cرود", "👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cرود"},
	{"a\u200db\ufe0f", `a\u200db\ufe0f`},
	{"😀\u200d\u200c\u200d", "😀\u200d" + `\u200c\u200d`},
	{"a\ufe0f\u200d", `a\ufe0f\u200d`},
}

func TestText(t *testing.T) {
	for _, c := range escapes {
		if got := Text(c.text); got != c.want {
			t.Errorf("Text(%+q) = %+q, want %+q", c.text, got, c.want)
		}
	}
}

func TestPhrases(t *testing.T) {
	for _, c := range [][2]string{
		{Line("a\tb\r\n"), `a\tb\r\n`},
		{Prose(" a \n\n b\t\x1b "), `a b \x1b`},
		{WithoutColor("\x1b[1;31ma\x1b[m \x1b[2Jb"), "a \x1b[2Jb"},
		{Truncate("abcdef", 6), "abcdef"},
		{Truncate("abc def", 5), "abc…"},
		{Truncate("中文字", 4), "中…"},
		{Pad("中", 4), "中  "},
		{Count(1, "tool") + Count(0, "tool"), "1 tool0 tools"},
		{Size(1023), "1023 B"},
		{Size(1536), "1.5 KiB"},
		{Size(20 << 20), "20.0 MiB"},
		{Duration(1500 * time.Microsecond), "1.5 ms"},
		{Duration(250 * time.Millisecond), "250 ms"},
		{Duration(time.Minute), "60.0 s"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzEscapes(f *testing.F) {
	for _, c := range escapes {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		acts := func(r rune) bool {
			return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r >= 0xe0000 && r <= 0xe007f
		}
		encoded, _ := json.Marshal(text)
		safe := SafeJSON(string(encoded))
		flattened := strings.NewReplacer("\n", " ", "\t", " ").Replace(Text(text))
		for _, shown := range []string{Line(text), Prose(text), safe, flattened} {
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, acts) {
				t.Fatalf("%+q is shown as %+q", text, shown)
			}
		}
		var back string
		if err := json.Unmarshal([]byte(safe), &back); err != nil || back != string([]rune(text)) {
			t.Fatalf("SafeJSON turned %+q into %+q, %v", text, back, err)
		}
	})
}

func TestWidth(t *testing.T) {
	for text, want := range map[string]int{"abc": 3, "中文，ｗ": 8, "e\u0301": 1, "😀": 2, "…": 1} {
		if got := Width(text); got != want {
			t.Errorf("Width(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		text string
		most int
		want []string
	}{
		{"one two three four five", 0, []string{"one two", "three four", "five"}},
		{"one two three four five", 2, []string{"one two", "three fou…"}},
		{"abcdefghijkl", 0, []string{"abcdefghij", "kl"}},
		{"一二三四五。六", 0, []string{"一二三四", "五。六"}},
		{"", 0, []string{""}},
	} {
		if got := Wrap(c.text, 10, c.most); !slices.Equal(got, c.want) {
			t.Errorf("Wrap(%q, 10, %d) = %q, want %q", c.text, c.most, got, c.want)
		}
	}
}

func TestWrapFitsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab  中，😀\u0301")), 0, 200, -1).Draw(t, "text")
		columns := rapid.IntRange(10, 40).Draw(t, "columns")
		lines := Wrap(text, columns, 0)
		if slices.ContainsFunc(lines, func(line string) bool { return Width(line) > columns }) {
			t.Fatalf("too wide: %q", lines)
		}
		if strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("text changed: %q", lines)
		}
	})
}

func TestOnlyDeepAndLargeJSONSwells(t *testing.T) {
	deep := func(inside string) string { return strings.Repeat("[", 900) + inside + strings.Repeat("]", 900) }
	for text, want := range map[string]bool{
		deep("1"):                                    false,
		deep(strings.Repeat("1,", 50_000) + "1"):     true,
		strings.Repeat("[", 100_000):                 true,
		`["\"` + strings.Repeat("[", 100_000) + `"]`: false,
	} {
		if got := isCostlyToIndent(text); got != want {
			t.Errorf("%.20s of %d bytes: %v", text, len(text), got)
		}
	}
}
