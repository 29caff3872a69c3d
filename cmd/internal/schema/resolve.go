package schema

import (
	"net/url"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

type node = jsontext.Node

// Document is a whole schema with its references resolved, each once. It
// follows JSON Pointers, $id and $anchor within the schema, and fetches nothing.
type Document struct {
	root    *node
	targets map[int]*node   // by the offset of the $ref keyword's value
	bases   map[*node]*node // for each schema, the one that "#" means there
	named   map[anchor]*node
}

// anchor is a name given by $anchor within base, or by $id where base is nil.
type anchor struct {
	base *node
	name string
}

// NewDocument resolves the references in root.
func NewDocument(root *jsontext.Node) *Document {
	d := &Document{root: root}
	if strings.Contains(root.Text(), `"$ref"`) {
		d.resolveAll()
	}
	return d
}

// Root returns the whole schema.
func (d *Document) Root() *jsontext.Node { return d.root }

// HasTargets reports whether any $ref leads to a schema.
func (d *Document) HasTargets() bool { return len(d.targets) > 0 }

// Target returns the schema that one of the document's keywords leads to. It
// returns nil if the keyword is not a $ref, or leads to no schema.
func (d *Document) Target(keyword *jsontext.Node) *jsontext.Node {
	return d.targets[keyword.Offset()]
}

func (d *Document) resolveAll() {
	d.targets = map[int]*node{}
	d.bases = map[*node]*node{}
	d.named = map[anchor]*node{}
	for pending := d.index(d.root, d.root, nil); len(pending) > 0; pending = pending[1:] {
		ref := pending[0].Get("$ref")
		base := d.bases[pending[0]]
		target := d.resolve(base, ref.Str())
		if target == nil {
			// Some generators add an $id without meaning it as a new base.
			target = d.resolve(d.root, ref.Str())
		}
		if IsSchema(target) {
			d.targets[ref.Offset()] = target
			pending = d.index(target, base, pending)
		}
	}
}

// index records each $id and $anchor within schema, and appends the schemas
// that have a $ref to referring.
func (d *Document) index(schema, base *node, referring []*node) []*node {
	if schema.Kind() != jsontext.KindObject || d.bases[schema] != nil {
		return referring
	}
	id, fragment, _ := strings.Cut(schema.Get("$id").Str(), "#")
	if id != "" {
		base = schema
		d.named[anchor{name: id}] = schema
	} else if fragment != "" {
		d.named[anchor{base, fragment}] = schema
	}
	d.bases[schema] = base
	for _, keyword := range schema.Members() {
		switch keyword.Name {
		case "$anchor", "$dynamicAnchor":
			d.named[anchor{base, keyword.Str()}] = schema
		case "$ref":
			if keyword.Str() != "" {
				referring = append(referring, schema)
			}
		}
		for _, child := range Subschemas(keyword) {
			referring = d.index(child, base, referring)
		}
	}
	return referring
}

// resolve returns the value that ref names, seen from base, or nil.
func (d *Document) resolve(base *node, ref string) *node {
	id, fragment, _ := strings.Cut(ref, "#")
	if id != "" {
		base = d.named[anchor{name: id}]
	}
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	switch {
	case base == nil || fragment == "":
		return base
	case fragment[0] == '/':
		return followPointer(base, fragment)
	}
	return d.named[anchor{base, fragment}]
}

// followPointer returns the value that a JSON Pointer leads to, or nil.
func followPointer(value *node, pointer string) *node {
	for token := range strings.SplitSeq(pointer[1:], "/") {
		if value.Kind() == jsontext.KindObject {
			name := strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")
			value = value.Get(name)
			continue
		}
		i, err := strconv.Atoi(token)
		if err != nil || i < 0 || i >= len(value.Elements()) {
			return nil
		}
		value = value.Elements()[i]
	}
	return value
}

// lookUp returns the value that the $ref at offset names, schema or not. It is
// for a Document that is resolved on demand: most schemas have only JSON
// Pointers from the root, and those need no index.
func (d *Document) lookUp(offset int, ref string, hasIDs bool) *node {
	if ref == "" {
		return nil
	}
	needsIndex := hasIDs || !strings.HasPrefix(ref, "#/")
	if needsIndex && d.targets == nil {
		d.resolveAll()
	}
	if target := d.targets[offset]; target != nil {
		return target
	}
	return d.resolve(d.root, ref)
}

// Reachable returns the schemas that the root leads to. That leaves out the
// definitions that nothing refers to.
func (d *Document) Reachable() map[*jsontext.Node]bool {
	reached := map[*node]bool{}
	for pending := []*node{d.root}; len(pending) > 0; pending = pending[1:] {
		if reached[pending[0]] {
			continue
		}
		reached[pending[0]] = true
		for _, keyword := range pending[0].Members() {
			if target := d.Target(keyword); target != nil {
				pending = append(pending, target)
			} else if !IsDefinitions(keyword) {
				pending = append(pending, Subschemas(keyword)...)
			}
		}
	}
	return reached
}
