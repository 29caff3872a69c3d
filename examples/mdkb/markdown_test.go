package main

import (
	"slices"
	"strings"
	"testing"
)

func TestHeadings(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want []heading
	}{
		"levels": {"# A\n\n   ### B\n####### no\n#no", []heading{{"A", 1, 1}, {"B", 3, 3}}},
		"closing marks": {
			"## A ##  \n# C#\n# B # b\n## ##",
			[]heading{{"A", 2, 1}, {"C#", 1, 2}, {"B # b", 1, 3}, {"", 2, 4}},
		},
		"mark and CRLF":       {"\uFEFF# A\r\n\r\nB\r\n--\r\n", []heading{{"A", 1, 1}, {"B", 2, 3}}},
		"front matter":        {"---\n# comment\ntags: x\n---\n# A", []heading{{"A", 1, 5}}},
		"leading rule":        {"---\n\n# A\n\n---\n", []heading{{"A", 1, 3}}},
		"setext":              {"A\nB\n===\nC\n-\n", []heading{{"A B", 1, 1}, {"C", 2, 4}}},
		"rule is no setext":   {"text\n\n---\n- item\n  more\n---\n> quote\n---\n| a |\n---", nil},
		"fence":               {"```sh\n# no\nno\n---\n```\n# A", []heading{{"A", 1, 6}}},
		"tilde fence":         {"~~~\n```\n# no\n~~~~\n# A", []heading{{"A", 1, 5}}},
		"longer fence":        {"````\n```\n# no\n```\n````\n# A", []heading{{"A", 1, 6}}},
		"false closers":       {"```\n```go\n    ```\n# no\n```\n# A", []heading{{"A", 1, 6}}},
		"fence in a list":     {"- ```\n  # no\n  ```\n# A", []heading{{"A", 1, 4}}},
		"unclosed fence":      {"```\n# no", nil},
		"code span, no fence": {"```x``` y\n# A", []heading{{"A", 1, 2}}},
		"indented code":       {"    # no\n\t# no\n---", nil},
		"comments":            {"<!-- x -->\n# A\n<!--\n# no\n-->", []heading{{"A", 1, 2}}},
	} {
		if got := parseNote("a.md", test.text).headings; !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestTitleAndSummary(t *testing.T) {
	for _, test := range []struct{ text, title, summary string }{
		{"", "a.md", ""},
		{"# A\n\none\ntwo\n\nthree", "A", "one two"},
		{"\uFEFF---\r\ntitle: \"T: x\"\r\n---\r\n# A\r\ntext\r\n", "T: x", "text"},
		{"A\n=\n![badge](b.png)\n\n```\ncode\n```\ntext", "A", "text"},
		{"caf\xe9", "a.md", "caf\uFFFD"},
	} {
		if got := parseNote("sub/a.md", test.text); got.title != test.title || got.summary != test.summary {
			t.Errorf("%q: got %q, %q; want %q, %q", test.text, got.title, got.summary, test.title, test.summary)
		}
	}
}

func TestBounds(t *testing.T) {
	long := strings.Repeat("前", 300) + "key" + strings.Repeat("后", 300)
	short := strings.Repeat("a", 150) + "key"
	for _, test := range []struct{ got, want string }{
		{label(strings.Repeat("字", 200)), strings.Repeat("字", 200)},
		{label(strings.Repeat("字", 201)), strings.Repeat("字", 200) + "…"},
		{snippet(long, 900), "…" + strings.Repeat("前", 80) + "key" + strings.Repeat("后", 116) + "…"},
		{snippet(short, 150), short},
		{choices(nil), "none."},
		{choices(slices.Repeat([]string{"a"}, 32)), `[` + strings.Repeat(`"a",`, 29) + `"a"] and 2 more.`},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
