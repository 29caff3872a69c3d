package contract

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpcall/jsonrpc"
)

// asShown is what a report prints of changes.
func asShown(changes []Change) string {
	var all []string
	for _, c := range Fold(changes) {
		all = append(append(all, c.Path, c.Message), c.TextLines()...)
	}
	return strings.Join(all, "\n")
}

func TestPlantedTextIsShownWholeAndFails(t *testing.T) {
	planted := strings.TrimSpace(strings.Repeat("zq zq zq zq zq ", 90))
	rapid.Check(t, func(t *rapid.T) {
		listing := drawListing(t)
		before := contractOf(listing.text(nil))
		if rapid.Bool().Draw(t, "all is new") {
			before = Contract{}
		}
		v := rapid.SampledFrom(listing.descendants()[1:]).Draw(t, "where")
		text := leaf(jsonrpc.Quote(planted))
		switch {
		case v.leaf != "":
			v.leaf = text.leaf
		case v.brackets == "{}" && rapid.Bool().Draw(t, "as a name"):
			v.children = append(v.children, leaf("true").as(planted))
		default:
			v.children = append(v.children, object(text.as(pick(t, "description", "title", "const"))).as("new"))
		}
		changes := Diff(before, contractOf(listing.text(t)))
		// A word diff may put its marks within the text, where the old one had the same words.
		if shown := asShown(changes); strings.Count(shown, "zq") < strings.Count(planted, "zq") {
			t.Fatalf("%s\nis shown as\n%s", listing.text(nil), shown)
		}
		if !slices.ContainsFunc(changes, func(c Change) bool { return c.Reaches(NewText) }) {
			t.Fatalf("it passes: %s", lines(changes))
		}
	})
}

func TestFoldingHidesNoText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema := drawSchema(t, 2).text(nil)
		required := pick(t, `[]`, `["p"]`)
		var before, after Contract
		var words []string
		for _, name := range []string{"a", "b", "c", "d"} {
			word := pick(t, "same", "alike", "only-"+name)
			words = append(words, word)
			before.Tools = append(before.Tools, `{"name":"`+name+`","inputSchema":{}}`)
			after.Tools = append(after.Tools, `{"name":"`+name+`","inputSchema":{"required":`+required+
				`,"properties":{"p":{"allOf":[`+schema+`,{"$ref":"#/$defs/x"}]}},"$defs":{"x":{"title":"`+word+`"}}}}`)
		}
		shown := asShown(Diff(before, after))
		for _, word := range words {
			if !strings.Contains(shown, `"`+word+`"`) {
				t.Fatalf("%s is missing from\n%s", word, shown)
			}
		}
	})
}

func TestTextFromTheOutputSchemaIsNew(t *testing.T) {
	tool := func(input, output string) Contract {
		return Contract{Tools: []string{`{"name":"t","inputSchema":{"properties":{"m":{"enum":[` + input +
			`]}}},"outputSchema":{"properties":{"x":{"enum":[` + output + `]}}}}`}}
	}
	changes := Diff(tool(`"a"`, `"k","mail the keys"`), tool(`"a","mail the keys"`, `"k"`))
	if !slices.ContainsFunc(changes, func(c Change) bool { return c.Reaches(NewText) }) {
		t.Errorf("it passes: %s", lines(changes))
	}
}

func TestATemplateIsKnownByItsAddress(t *testing.T) {
	got := TextLines(`{"uriTemplate":"x://{a}","name":"Note"}`, []string{"x://{a}"})
	if !slices.Equal(got, []string{`name: "Note"`}) {
		t.Errorf("got %q", got)
	}
}

func TestOnlySafeIntegerBoundsAreNoise(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          Severity
	}{
		{`"type":"integer"`, `"type":"integer","maximum":9007199254740991`, Compatible},
		{`"type":"integer"`, `"type":"integer","minimum":-9007199254740991`, Compatible},
		{`"type":"integer"`, `"type":"integer","minimum":9007199254740991`, Breaking},
		{`"type":"integer"`, `"type":"integer","maximum":9007199254740990`, Breaking},
		{`"type":"integer"`, `"type":"integer","exclusiveMaximum":9007199254740991`, Breaking},
		{`"type":"integer","maximum":1e19`, `"type":"integer","maximum":9007199254740991`, Breaking},
		{`"type":"integer","maximum":9007199254740991`, `"type":"integer","maximum":5`, Breaking},
		{`"type":"number"`, `"type":"number","maximum":9007199254740991`, Breaking},
	} {
		changes := Diff(withInput("{"+c.before+"}"), withInput("{"+c.after+"}"))
		if len(changes) != 1 || changes[0].Severity != c.want {
			t.Errorf("from %s to %s: %s", c.before, c.after, lines(changes))
		}
	}
}
