package shellwords

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

func summary(commands [][]Word) string {
	var lines []string
	for _, command := range commands {
		lines = append(lines, strings.Join(Texts(command), "|"))
	}
	return strings.Join(lines, " ; ")
}

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		syntax     Syntax
		line, want string
	}{
		{POSIX, `A=1 a  "b c" 'd"e' f\ g ""`, `A=1|a|b c|d"e|f g|`},
		{POSIX, "a \\\n b\\\nc # d\ne", "a|bc ; e"},
		{POSIX, `a 2>/dev/null && b <f | c; (d) &`, "a ; b ; c ; d"},
		{POSIX, `if a; then export B="c d"; exec e; fi`, "a ; export|B=c d ; exec|e"},
		{POSIX, "a \"$(b \")\" c)\" ${d:-e f} `g h`", "a|$(b \")\" c)|${d:-e f}|`g h`"},
		{POSIX, "cat <<E\nno command\nE\nb", "cat ; b"},
		{POSIX, `a ${/} "b c" 2>f; d ( "e`, "a|${/}|b c ; d ; e"}, // which bash refuses
		{Cmd, `cd C:\a && b "c d" 'e f' 2>nul`, `cd|C:\a ; b|c d|'e|f'`},
		{Plain, `C:\a 'b c' ${d e};f #g`, `C:\a|b c|${d e};f|#g`},
	} {
		if got := summary(Split(c.line, c.syntax)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.line, got, c.want)
		}
	}
}

func TestQuotedWordsComeBack(t *testing.T) {
	letters := rapid.RuneFrom([]rune("aé '\"\\$`;#\n(<"))
	inDoubleQuotes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.StringOf(letters), 1, 5).Draw(t, "words")
		line := ""
		for _, word := range want {
			spellings := []string{"'" + strings.ReplaceAll(word, "'", `'\''`) + "'", `"` + inDoubleQuotes.Replace(word) + `"`}
			line += rapid.SampledFrom(spellings).Draw(t, "spelling")
			line += rapid.SampledFrom([]string{" ", " \t", " \\\n"}).Draw(t, "gap")
		}
		if got := Split(line, POSIX); len(got) != 1 || !slices.Equal(Texts(got[0]), want) {
			t.Fatalf("%s gives %q", line, summary(got))
		}
	})
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"a 'b' \"$c\" \\\n", "A=(1 2) b $((1+2)) <(c)", "a\r\n$'b\\'' \x00 é", "`a \\`b\\``"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, syntax := range []Syntax{POSIX, Cmd, Plain} {
			for _, word := range slices.Concat(Split(line, syntax)...) {
				for i := range len(word.Text) {
					if source := word.Source(Range{i, i + 1}); line[source.Start:source.End] != word.Text[i:i+1] {
						t.Fatalf("byte %d of %q is not at %d", i, word.Text, source.Start)
					}
				}
			}
		}
	})
}
