package render

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMarkdown(t *testing.T) {
	for _, each := range []struct{ text, want string }{ // ¦ stands for the space of no width
		{`read_file: {"a":false}, 100% 中文 (v1.2)`, `read_file: {"a":false}, 100% 中文 (v1.2)`},
		{"<b>&lt;", "&lt;b&gt;&amp;¦lt;"},
		{"*a* _b_ `c` ~~ | \\", "\\*a\\* \\_b\\_ \\`c\\` \\~\\~ \\| \\\\"},
		{"![a](b) $ x", `\!\[a\](b) \$ x`},
		{"http://a.test WWW.a.test a@a.test", "http:¦//a.test WWW¦.a.test a@¦a.test"},
		{"@all #1 !2 gh-3 %4 :+1:", `@¦all \#¦1 \!¦2 gh-¦3 %¦4 :¦+1:`},
		{"[-a-]{+b+}", `\[¦-a-\]{¦+b+}`},
		{"    - item  ", `\- item`},
		{"12. item", `12\. item`},
		{"/close", `\/close`},
		{"a\n\x1b\u202e", `a\\n\\x1b\\u202e`},
	} {
		if got := strings.ReplaceAll(Markdown(each.text), "&#8203;", "¦"); got != each.want {
			t.Errorf("Markdown(%q) = %q, want %q", each.text, got, each.want)
		}
	}
}

func TestMarkdownReadsBackAsItsText(t *testing.T) {
	pieces := strings.Split("a|é|1| |\n|\t|\x00|<|>|&|amp;|#|\\|`|*|_|[|]|(|)|!|~|$|@|:|/|.|-|+|=|{|www|http", "|")
	escaped := regexp.MustCompile(`\\([[:punct:]])`)
	active := regexp.MustCompile("[<>`*\\[\\]|~$\\\\\n]|^[-+=# ]|^\\d{1,9}[.)] |(^|[^\\pL\\d])_|_($|[^\\pL\\d])")
	linked := regexp.MustCompile(`://|www\.|[@#]\w|:\w+:`)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(append(pieces, "|"))).Draw(t, "pieces"), "")
		source := Markdown(text)
		shown := html.UnescapeString(escaped.ReplaceAllString(source, "$1"))
		if found := active.FindString(escaped.ReplaceAllString(source, "?")) + linked.FindString(shown); found != "" {
			t.Fatalf("%q has the markup %q", source, found)
		}
		got := strings.ReplaceAll(shown, "\u200b", "")
		if want := strings.Trim(Line(text), " "); got != want {
			t.Fatalf("%q reads as %q, want %q", source, got, want)
		}
	})
}
