package steps

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"mcpcall/jsonrpc"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

// awkward makes text out of what means something outside a string.
func awkward() *rapid.Generator[string] {
	pieces := []string{
		"{", "}", "[", "]", ",", `"`, `\`, "//", "/*", "*/", "#", "\n", " ", "é", "word",
		"{{v}}", "${HOME}", `{"$saved":"v"}`,
	}
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "pieces"), "")
	})
}

// However steps are laid out, they have their lines, and version 1 sends its strings as they are.
func TestLayoutChangesNothing(t *testing.T) {
	gaps := rapid.SampledFrom([]string{"", " ", "\n", "\r\n\t", ` // "}` + "\n", "/* ]\n# { */", "\n# \"\n"})
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(awkward(), 1, 4).Draw(t, "texts")
		var file string
		write := func(tokens ...string) {
			for _, token := range tokens {
				file += token + gaps.Draw(t, "gap")
			}
		}
		comma := func() string { return rapid.SampledFrom([]string{"", ","}).Draw(t, "comma") }
		brackets := rapid.SampledFrom([][2]string{{"", ""}, {"[", "]"}}).Draw(t, "brackets")
		write(brackets[0])
		var lines []int
		for _, text := range texts {
			lines = append(lines, 1+strings.Count(file, "\n"))
			write("{", `"tool"`, ":", `"a"`, ",", `"args"`, ":", "{", `"s"`, ":", "[", jsonrpc.Quote(text), comma(), "]", "}")
			write(comma(), "}", comma())
		}
		write(brackets[1])
		all, err := Parse("f", file, nil)
		if err != nil || len(all) != len(texts) {
			t.Fatalf("%d steps, %v, in\n%s", len(all), err, file)
		}
		for i, step := range all {
			input, _ := step.Input(Saved{"v": "1"})
			if input != `{"s":[`+jsonrpc.Quote(texts[i])+"]}" || step.Line != lines[i] {
				t.Fatalf("line %d sends %s, in\n%s", step.Line, input, file)
			}
		}
	})
}

// Any value arrives as it is, and in a pattern matches itself.
func TestInterpolatedValuesSurvive(t *testing.T) {
	const using = `{"version":2}` + saving + `{"tool":"b","args":{"s":"<{{v}}>"},"expect":{"matches":"^<{{v}}>$"}}`
	all, err := Parse("f", using, nil)
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(awkward(), rapid.String()).Draw(t, "value")
		saved := Saved{"v": jsonrpc.Quote(value)}
		input, err := all[1].Input(saved)
		sent := gjson.Get(input, "s").Str
		if err != nil || jsonrpc.Validate(input) != nil || sent != "<"+value+">" {
			t.Fatalf("it sends %s, %v", input, err)
		}
		if mismatches := all[1].Judge(Answer{Text: func() string { return sent }}, saved); mismatches != nil {
			t.Fatal(mismatches)
		}
	})
}

// A difference is one line of text, and marks a change wherever it is shown.
func TestDifferenceIsOneLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		part := func() string { return awkward().Draw(t, "part") }
		start, end := part(), part()
		mismatch := Mismatch{
			Expected: jsonrpc.Quote(start + part() + end),
			Actual:   jsonrpc.Quote(part() + start + part() + end + part()),
			compared: &check{kind: rapid.SampledFrom([]string{"", contains, notContains}).Draw(t, "kind")},
		}
		got := mismatch.difference()
		isMarked := strings.Contains(got, "[-") || strings.Contains(got, "{+")
		if got != "" && (!isMarked || strings.Contains(got, "\n") || !utf8.ValidString(got)) {
			t.Fatalf("the difference is %q", got)
		}
	})
}

func TestErrorsHaveTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"[ /* é */ {'tool':1}]":                           "line 1, column 12: not valid JSON: single quotes",
		"{\n  // a\n  \"tool\": \"a\"\n  \"args\": {}\n}": "line 4, column 3: not valid JSON: a comma is missing",
		"\n{\n  \"tool\": \"a\",\n  \"arg\": {}\n}":       `line 2: unknown key "arg"`,
		"[\n<<<<<<< HEAD\n]":                              "line 2, column 1: not valid JSON: merge conflict",
	} {
		if _, err := Parse("f", text, nil); !strings.HasPrefix(fmt.Sprint(err), "f, "+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
