package contract

import (
	"cmp"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/jsonrpc"
)

// Passage is a string that a server gives a model to read, or a name that it has
// chosen. Text is whole, and not escaped.
type Passage struct {
	Path   string `json:"path"`
	Text   string `json:"text"`
	isName bool
}

// plainKeys are those of JSON Schema and MCP. A server can say nothing with them.
var plainKeys = [...]string{
	"$defs", "$ref", "$schema", "_meta", "additionalProperties", "allOf", "annotations", "anyOf", "arguments",
	"const", "default", "definitions", "deprecated", "description", "destructiveHint", "digest", "enum",
	"examples", "exclusiveMaximum", "exclusiveMinimum", "execution", "format", "frontmatter", "idempotentHint",
	"inputSchema", "items", "maxItems", "maxLength", "maxProperties", "maximum", "minItems", "minLength",
	"minProperties", "minimum", "multipleOf", "name", "not", "oneOf", "openWorldHint", "outputSchema", "pattern",
	"prefixItems", "properties", "propertyNames", "readOnlyHint", "required", "resources", "size", "taskSupport",
	"title", "type", "uniqueItems",
}

// isPlainValue reports whether a string is one of the few that its key is meant to have.
func isPlainValue(key, text string) bool {
	switch key {
	case "type":
		return slices.Contains([]string{"array", "boolean", "integer", "null", "number", "object", "string"}, text)
	case "$schema":
		return text == "http://json-schema.org/draft-07/schema#" || text == "https://json-schema.org/draft/2020-12/schema"
	case "taskSupport":
		return text == "forbidden" || text == "optional" || text == "required"
	case "digest":
		return strings.Trim(strings.TrimPrefix(text, "sha256:"), "0123456789abcdef") == ""
	}
	return text == ""
}

// reader collects the passages of a definition, at the paths that changes have.
// It takes all that it does not know for text.
type reader struct {
	passages []Passage
	seen     map[Passage]bool
}

func readDefinition(path, key string, definition *node) reader {
	r := reader{seen: map[Passage]bool{}}
	if definition.Kind() != jsontext.KindObject {
		r.value(path, "", definition)
		return r
	}
	name := definition.Get(key).Str()
	r.add(Passage{Path: path, Text: name, isName: true})
	for _, field := range definition.Members() {
		isName := field.Name == key && name != ""
		if !isName && field.Name != "icons" { // those are for people, and may be megabytes of base64
			r.field(path, field)
		}
	}
	return r
}

func (r *reader) add(p Passage) {
	if p.Text != "" && !r.seen[p] {
		r.seen[p] = true
		r.passages = append(r.passages, p)
	}
}

// name adds the name of a member of path, and returns that member's path.
func (r *reader) name(path, name string) string {
	path = member(path, name)
	r.add(Passage{Path: path, Text: name, isName: true})
	return path
}

func (r *reader) value(path, key string, value *node) {
	if text := value.Str(); !isPlainValue(key, text) {
		r.add(Passage{Path: path, Text: text})
	}
	for _, each := range value.Elements() {
		r.value(path, key, each)
	}
	for _, field := range value.Members() {
		r.field(path, field)
	}
}

func (r *reader) field(path string, field *node) {
	key := field.Name
	switch {
	case key == "properties" && field.Kind() == jsontext.KindObject:
		for _, property := range field.Members() {
			r.value(r.name(path, property.Name), "", property)
		}
	case key == "required" && field.Kind() == jsontext.KindArray:
		for _, each := range field.Elements() {
			if each.Kind() == jsontext.KindString {
				r.name(path, each.Str())
			} else {
				r.value(member(path, key), "", each)
			}
		}
	case key == "arguments" && field.Kind() == jsontext.KindArray:
		for _, argument := range field.Elements() {
			name := argument.Get("name").Str()
			at := r.name(member(path, key), name)
			r.seen[Passage{Path: member(at, "name"), Text: name}] = true // the path says it
			r.value(at, "", argument)
		}
	case key == "inputSchema" || key == "outputSchema":
		r.value(member(path, strings.TrimSuffix(key, "Schema")), "", field)
	case key == "items":
		r.value(extend(path, "[]"), "", field)
	case key == "allOf" || key == "anyOf" || key == "oneOf":
		r.value(path, "", field)
	case slices.Contains(plainKeys[:], key):
		r.value(member(path, key), key, field)
	default:
		r.value(r.name(path, key), "", field)
	}
}

// Text returns all that a server gives a model to read.
func (c Contract) Text() []Passage {
	var all []Passage
	if c.Instructions != "" {
		all = append(all, Passage{Path: "instructions", Text: c.Instructions})
	}
	for _, kind := range c.lists() {
		for _, each := range canonicalList(kind.texts, kind.key) {
			read := readDefinition(member(kind.field, each.name), kind.key, jsontext.Parse(each.text))
			all = append(all, read.passages...)
		}
	}
	return all
}

// attachText shares out a definition's new passages among the changes to it. They are
// found apart from the changes, so that none depends on a rule that knows its place.
func attachText(changes []Change, path, key string, before, after *node) {
	was, is := readDefinition(path, key, before), readDefinition(path, key, after)
	// Many clients keep the output schema from the model, so text that leaves it is new.
	type placed struct {
		text     string
		isOutput bool
	}
	inPlace := func(p Passage) placed {
		_, isOutput := below(member(path, "output"), p.Path)
		return placed{p.Text, isOutput}
	}
	moved := map[placed]bool{}
	for _, p := range was.passages {
		moved[inPlace(p)] = moved[inPlace(p)] || !is.seen[p]
	}
	byPath := map[string][]*Change{}
	referrer := &changes[0] // it takes what lies in $defs, where no change has its path
	for i, change := range changes {
		byPath[change.Path] = append(byPath[change.Path], &changes[i])
		if strings.Contains(change.New, `"$ref"`) {
			referrer = &changes[i]
		}
	}
	for _, p := range is.passages {
		if was.seen[p] {
			continue
		}
		owner := cmp.Or(nearestChange(byPath, p), referrer)
		if !moved[inPlace(p)] || owner.Old == "" || owner.Path == p.Path {
			owner.Text = append(owner.Text, p)
		}
	}
}

// nearestChange returns the nearest change at or above a passage that holds it, or else
// the nearest one, or nil.
func nearestChange(byPath map[string][]*Change, p Passage) (nearest *Change) {
	// Searching more for every passage would take quadratic time.
	const maxChanges, maxBytes = 20, 16 << 10
	text := jsonrpc.Quote(p.Text)
	for path := p.Path; path != ""; path = path[:max(strings.LastIndexAny(path, ".["), 0)] {
		found := byPath[path]
		for _, change := range slices.Backward(found[max(len(found)-maxChanges, 0):]) {
			isNamed := p.isName && path == p.Path
			if isNamed || len(change.New) > maxBytes || strings.Contains(change.New, text) {
				return change
			}
			nearest = cmp.Or(nearest, change)
		}
	}
	return nearest
}

// TextLines returns, escaped, the change's new text that its path and message do not show whole.
func (c Change) TextLines() []string {
	return passageLines(c.Path, slices.DeleteFunc(slices.Clone(c.Text), func(p Passage) bool {
		_, tags := hidden(p.Text)
		if !strings.Contains(c.Message, tags) {
			return false
		}
		if p.isName {
			isListed := strings.Contains(c.Message, p.Text+",") || strings.Contains(c.Message, p.Text+"}")
			return p.isInPath() && (p.Path == c.Path || isListed && p.Path == member(c.Path, p.Text))
		}
		isWordDiff := c.isWordDiff && jsontext.Parse(c.New).Str() == p.Text
		return isWordDiff || strings.Contains(c.Message, render.Line(jsonrpc.Quote(p.Text)))
	}))
}

// TextLines returns, escaped, the text of a definition, less what is among shown.
func TextLines(definition string, shown []string) []string {
	isShown := map[string]bool{}
	for _, text := range shown {
		_, tags := hidden(text)
		isShown[text] = tags == "" // here they are decoded
	}
	parsed := parseDefinition(definition)
	key := "name"
	for _, address := range []string{"uri", "uriTemplate"} {
		if parsed.Get(address) != nil {
			key = address
		}
	}
	passages := readDefinition("", key, parsed).passages
	return passageLines("", slices.DeleteFunc(passages, func(p Passage) bool { return isShown[p.Text] }))
}

func (p Passage) isInPath() bool { return p.isName && strings.Contains(p.Path, p.Text) }

// passageLines gives each path below base a line.
func passageLines(base string, passages []Passage) []string {
	var lines, texts []string
	for i, p := range passages {
		next := Passage{}
		if i+1 < len(passages) {
			next = passages[i+1]
		}
		if !p.isInPath() {
			text := render.Line(jsonrpc.Quote(p.Text))
			if _, tags := hidden(p.Text); tags != "" {
				text += " (with hidden text " + jsonrpc.Quote(tags) + ")"
			}
			texts = append(texts, text)
		}
		_, isAbove := below(p.Path, next.Path)
		if next.Path == p.Path && next.Text != "" || len(texts) == 0 && isAbove {
			continue
		}
		line, _ := below(base, p.Path)
		if line != "" && len(texts) > 0 {
			line += ": "
		}
		lines = append(lines, line+strings.Join(texts, ", "))
		texts = nil
	}
	return lines
}

// below returns path from base on, or all of it if it lies elsewhere.
func below(base, path string) (rest string, isBelow bool) {
	rest, isBelow = strings.CutPrefix(path, base)
	if !isBelow || rest != "" && rest[0] != '.' && rest[0] != '[' {
		return path, false
	}
	return strings.TrimPrefix(rest, "."), true
}
