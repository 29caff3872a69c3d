package diagnosis

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/cmd/internal/wordlist"
)

type node = jsontext.Node

// MaxPlaces bounds the findings of one rule in one definition.
const MaxPlaces = 20

// Offer is what a server puts before a model.
type Offer struct {
	Server       string // as the client's config calls it
	OwnName      string // its title, or else its name, as it announces them
	Instructions string
	Pages        []string // the results of tools/list, as JSON text
	// These hold one definition each, as JSON text.
	Prompts, Resources, Templates []string
}

// tools returns the definitions on every page. What is no object is a fault of the
// specification, and not judged here.
func (o Offer) tools() []*node {
	var tools []*node
	for _, page := range o.Pages {
		tools = append(tools, jsontext.Parse(page).Get("tools").Elements()...)
	}
	return slices.DeleteFunc(tools, func(tool *node) bool { return !isObject(tool) })
}

func isObject(value *node) bool { return value.Kind() == jsontext.KindObject }

func nameOf(definition *node) string { return definition.Get("name").Str() }

func isUndescribed(tool *node) bool { return strings.TrimSpace(tool.Get("description").Str()) == "" }

// quote makes a server's text fit to stand in a message.
func quote(text string) string {
	const maxColumns = 100
	return `"` + render.Truncate(render.Prose(text), maxColumns) + `"`
}

// schemasIn returns root and the schemas written within it, if they are objects. It
// looks into the keywords of within, or into all if that is "", and follows no $ref.
func schemasIn(root *node, within string) []*node {
	var schemas []*node
	for pending := []*node{root}; len(pending) > 0; pending = pending[1:] {
		if !isObject(pending[0]) {
			continue
		}
		schemas = append(schemas, pending[0])
		for _, keyword := range pending[0].Members() {
			if within == "" || wordlist.Has(within, keyword.Name) {
				pending = append(pending, schema.Subschemas(keyword)...)
			}
		}
	}
	sorting.By(schemas, func(a, b *node) int { return cmp.Compare(a.Offset(), b.Offset()) })
	return schemas
}

// textsIn yields every name and string within a value, each with the value that has it.
func textsIn(root *node) iter.Seq2[*node, string] {
	return func(yield func(*node, string) bool) {
		for pending := []*node{root}; len(pending) > 0; pending = pending[1:] {
			value := pending[0]
			if !yield(value, value.Name) || !yield(value, value.Str()) {
				return
			}
			pending = append(pending, value.Children()...)
		}
	}
}
