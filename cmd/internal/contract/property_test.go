package contract

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

// value is generated JSON that knows, apart from the code under test, whether
// its order matters.
type value struct {
	name, leaf string
	brackets   string
	ordered    bool
	children   []*value
}

func leaf(text string) *value { return &value{leaf: text} }

func object(members ...*value) *value { return &value{brackets: "{}", children: members} }

func array(ordered bool, elements ...*value) *value {
	return &value{brackets: "[]", ordered: ordered, children: elements}
}

func (v *value) as(name string) *value {
	v.name = name
	return v
}

// text writes v, shuffled if there is a t to draw an order from.
func (v *value) text(t *rapid.T) string {
	if v.leaf != "" {
		return v.leaf
	}
	var parts []string
	for _, child := range v.children {
		if v.brackets == "{}" {
			parts = append(parts, jsonrpc.Quote(child.name)+": "+child.text(t))
		} else {
			parts = append(parts, child.text(t))
		}
	}
	if t != nil && !v.ordered {
		parts = rapid.Permutation(parts).Draw(t, "order")
	}
	return v.brackets[:1] + strings.Join(parts, ", ") + v.brackets[1:]
}

func (v *value) descendants() []*value {
	all := []*value{v}
	for _, child := range v.children {
		all = append(all, child.descendants()...)
	}
	return all
}

func pick(t *rapid.T, options ...string) string { return rapid.SampledFrom(options).Draw(t, "pick") }

func some(t *rapid.T, maxCount int, options ...string) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(options), 1, maxCount, rapid.ID).Draw(t, "some")
}

func stringSet(names []string) *value {
	set := array(false)
	for _, name := range names {
		set.children = append(set.children, leaf(jsonrpc.Quote(name)))
	}
	return set
}

func drawSchema(t *rapid.T, depth int) *value {
	names := []string{"a", "b", "required", "enum", "description", "properties", "$ref", "é\u200b"}
	keywords := []string{
		"type", "enum", "required", "description", "default", "const",
		"minimum", "maxLength", "pattern", "$ref", "x-unknown",
	}
	if depth > 0 {
		nesting := []string{
			"properties", "items", "anyOf", "oneOf", "allOf", "not", "$defs", "additionalProperties",
		}
		keywords = append(nesting, keywords...)
	}
	schema := object()
	for _, keyword := range some(t, 4, keywords...) {
		var v *value
		switch keyword {
		case "type":
			v = stringSet(some(t, 3, "object", "string", "integer", "number", "array", "null"))
		case "enum", "required":
			v = stringSet(some(t, 3, names...))
		case "description", "pattern":
			v = leaf(jsonrpc.Quote(rapid.StringN(0, 50, -1).Draw(t, "text")))
		case "default", "const", "x-unknown":
			v = object(array(true, leaf("2"), leaf("1")).as(pick(t, names...)))
		case "minimum", "maxLength":
			v = leaf(pick(t, "0", "1.50", "1e2", "9007199254740993", "1e400"))
		case "$ref":
			v = leaf(pick(t, `"#"`, `"#/$defs/a"`, `"#/properties/a"`, `"#/items"`))
		case "properties", "$defs":
			v = object()
			for _, name := range some(t, 3, names...) {
				v.children = append(v.children, drawSchema(t, depth-1).as(name))
			}
		case "anyOf", "oneOf", "allOf":
			v = array(true, drawSchema(t, depth-1), drawSchema(t, depth-1))
		default:
			v = drawSchema(t, depth-1)
		}
		schema.children = append(schema.children, v.as(keyword))
	}
	return schema
}

func drawListing(t *rapid.T) *value {
	toolList := array(false)
	for range rapid.IntRange(1, 3).Draw(t, "tools") {
		toolList.children = append(toolList.children, object(
			leaf(pick(t, `"a"`, `"b"`, `"c.d"`)).as("name"), object(leaf("true").as("readOnlyHint")).as("annotations"),
			drawSchema(t, 3).as("inputSchema"), drawSchema(t, 1).as("outputSchema")))
	}
	arguments := array(true, object(leaf(`"y"`).as("name"), leaf("false").as("required")), object(leaf(`"x"`).as("name")))
	return object(toolList.as("tools"), leaf(pick(t, `"1"`, `"\u202e"`)).as("instructions"),
		array(false, object(leaf(`"p"`).as("name"), arguments.as("arguments"))).as("prompts"),
		array(false, object(leaf(`"n://{a}"`).as("uriTemplate"))).as("resourceTemplates"))
}

func contractOf(listing string) Contract {
	tree := jsontext.Parse(listing)
	list := func(name string) []string { return textsOf(tree.Get(name).Elements()) }
	return Contract{
		Instructions:      tree.Get("instructions").Str(),
		Tools:             list("tools"),
		Prompts:           list("prompts"),
		ResourceTemplates: list("resourceTemplates"),
	}
}

func TestOrderAndLockingChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		listing := drawListing(t)
		original := contractOf(listing.text(nil))
		lock, fileErr := parseLock("lock", lockText(original))
		if fileErr != nil {
			t.Fatal(fileErr)
		}
		for _, same := range []Contract{original, contractOf(listing.text(t)), lock.Servers["s"].Contract} {
			if changes := Diff(original, same); len(changes) > 0 || lockText(same) != lockText(original) {
				t.Fatalf("%s\n%s\n%s", lines(changes), lockText(original), lockText(same))
			}
		}
	})
}

func TestEveryMutationIsReported(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		listing := drawListing(t)
		original := contractOf(listing.text(nil))
		v := rapid.SampledFrom(listing.descendants()[1:]).Draw(t, "where")
		mutation := pick(t, "replace", "remove", "add", "reverse")
		switch {
		case v.leaf != "" || mutation == "replace":
			v.leaf = pick(t, `"mutated"`, "9007199254740992", "null")
		case mutation == "remove":
			v.children = v.children[1:]
		case mutation == "reverse" && v.ordered && v.children[0].leaf != "":
			slices.Reverse(v.children)
		default:
			v.children = append(v.children, leaf(`"mutated"`).as("mutated"))
		}
		mutated := contractOf(listing.text(t))
		diffsBothWays := len(Diff(original, mutated)) > 0 && len(Diff(mutated, original)) > 0
		if !diffsBothWays || lockText(original) == lockText(mutated) {
			t.Fatalf("no change from %v to %v", original, mutated)
		}
	})
}

// A changed description must outweigh a compatible change in the same schema,
// or --fail-on review would pass it.
func TestNewWordingIsNeverCompatible(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema := drawSchema(t, 3)
		limit := leaf("1").as("maxItems")
		root := object(object(object(limit).as("widened"), schema.as("a")).as("properties"))
		before := withInput(root.text(nil))
		limit.leaf = "2"
		for _, v := range schema.descendants() {
			if v.name != "description" || v.leaf == "" {
				continue
			}
			was := v.leaf
			v.leaf = `"mutated"`
			if changes := Diff(before, withInput(root.text(nil))); changes[0].Severity == Compatible {
				t.Fatalf("%s gave only %s", root.text(nil), lines(changes))
			}
			v.leaf = was
		}
	})
}

func isJSONOrEmpty(text string) bool { return text == "" || jsonrpc.Validate(text) == nil }

func FuzzDiff(f *testing.F) {
	f.Add(
		`{"properties":{"a":{"$ref":"#"}},"required":["a"]}`,
		`{"properties":{"a":{"type":["null","string"],"maxLength":1e2}}}`,
	)
	f.Add(
		chain(3, `{"anyOf":[NEXT,{"items":NEXT}]}`, `{"enum":[1,"\ud800\u0041"]}`),
		`{"oneOf":[{"const":1},false],"not":{"pattern":"a"}}`,
	)
	f.Add(
		`{"description":"a\u200b","multipleOf":0.1,"dependencies":{"a":["b"]}}`,
		"{\"description\":\"\xff\",\"prefixItems\":[{}]",
	)
	f.Fuzz(func(t *testing.T, a, b string) {
		build := func(text string) Contract {
			return Contract{
				Tools:   []string{fmt.Sprintf(`{"name":"t","inputSchema":%s,"outputSchema":%s}`, text, text)},
				Prompts: []string{`{"name":"p","arguments":` + text + `}`, text},
			}
		}
		before, after := build(a), build(b)
		changes := Diff(before, after)
		if (len(changes) == 0) != (lockText(before) == lockText(after)) {
			t.Fatalf("the lock and the diff disagree: %s", lines(changes))
		}
		if lock, fileErr := parseLock("lock", lockText(before)); fileErr != nil || lock.Text() != lockText(before) {
			t.Fatalf("the lock is not read back: %v", fileErr)
		}
		shown := append(Faults(before), checkValue(a, b))
		for _, c := range Fold(changes) {
			shown = append(shown, c.Path)
			if len(c.Text) == 0 {
				shown = append(shown, c.Message)
			}
			if whole := c.Message + strings.Join(c.TextLines(), ""); render.Line(whole) != whole {
				t.Fatalf("not visible: %q", whole)
			}
			if !isJSONOrEmpty(c.Old) || !isJSONOrEmpty(c.New) {
				t.Fatalf("not JSON: %+v", c)
			}
		}
		for _, line := range shown {
			if render.Line(line) != line || len(line) > 8*maxMessage {
				t.Fatalf("not one short, visible line: %q", line)
			}
		}
	})
}
