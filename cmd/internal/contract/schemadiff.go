package contract

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// maxPlaces is at how many paths a change to a shared definition is reported.
const maxPlaces = 5

// direction is which way a schema's values travel, which decides whom a
// narrower or a wider schema hurts.
type direction int

const (
	input direction = iota
	output
	unknown // under not, if and their like
)

func (w direction) narrowed() Severity { return [...]Severity{Breaking, Compatible, Review}[w] }

func (w direction) widened(inOutput Severity) Severity {
	return [...]Severity{Compatible, inOutput, Review}[w]
}

func (w direction) noun() string { return [...]string{"parameter", "output field", "property"}[w] }

// place is a pair of schemas to compare.
type place struct {
	path          string
	way           direction
	before, after all
	parent        *place
	identity      string // the same wherever references lead to the same pair
}

// schemaDiffer compares two schemas breadth first, so that what references
// share is reported at its shortest paths.
type schemaDiffer struct {
	differ
	before, after *document
	work          *budget
	pending       []*place
	visits        map[string]int
}

func (d *differ) schema(path string, way direction, before, after *node) {
	s := schemaDiffer{
		before: newDocument(before), after: newDocument(after),
		work: budgetFor(len(before.Text())+len(after.Text()), diffSteps), visits: map[string]int{},
	}
	s.pending = []*place{{path: path, way: way, before: present(before), after: present(after)}}
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		if s.compare(s.pending[0]); s.work.spent() {
			s.add(Review, s.pending[0].path, "the schema changed, and branches too much to compare from here on; a breaking change may be missing", before.Text(), after.Text())
			break
		}
	}
	s.unusedDefinitions(path)
	if len(s.changes) == 0 {
		s.add(Review, path, "rewritten: "+changedWords(before.Text(), after.Text()), before.Text(), after.Text())
	}
	grave := slices.ContainsFunc(s.changes, func(c Change) bool { return c.Severity != Compatible })
	if _, tags := hidden(after.Text()); tags != "" && !grave { // a new branch may hold them
		if note := hiddenNote(before.Text(), after.Text()); note != "" {
			s.add(Review, path, "changed"+note, before.Text(), after.Text())
		}
	}
	// The branches of a union repeat what is written beside it.
	reported := map[[2]string]bool{}
	for _, change := range s.changes {
		if key := [2]string{change.Path, change.Message}; !reported[key] {
			reported[key], d.changes = true, append(d.changes, change)
		}
	}
}

func present(schema *node) all {
	if schema == nil {
		return nil
	}
	return all{schema}
}

func (s *schemaDiffer) descend(from *place, path string, way direction, before, after all) {
	was, is := before.text(), after.text()
	if was == is && s.work.spend(len(was)/bytesPerStep) && !strings.Contains(was, `"$ref"`) {
		return
	}
	s.pending = append(s.pending, &place{path: path, way: way, before: before, after: after, parent: from})
}

func (s *schemaDiffer) compare(at *place) {
	before, after := s.before.forms(at.before, s.work), s.after.forms(at.after, s.work)
	if s.work.spent() || s.repeats(at, before, after) {
		return
	}
	was, is := choicesOf(before), choicesOf(after)
	s.choices(at, was, is)
	if len(before) == 1 && len(after) == 1 {
		if before[0].possible()&after[0].possible() != 0 || was.types() == is.types() {
			s.form(at, before[0], after[0])
		} else {
			s.wording(at, before[0], after[0])
		}
		return
	}
	s.union(at, before, after)
}

// repeats reports whether this pair is a cycle, or has been seen often enough.
func (s *schemaDiffer) repeats(at *place, before, after []*form) bool {
	if len(s.before.targets) == 0 && len(s.after.targets) == 0 {
		return false
	}
	identity := []byte{byte(at.way)}
	for _, f := range slices.Concat(before, after) {
		for _, part := range f.parts {
			identity = fmt.Appendf(identity, "%p", part)
		}
		identity = append(identity, '|')
	}
	at.identity = string(identity)
	if s.visits[at.identity] >= maxPlaces {
		return true
	}
	for above := at.parent; above != nil && s.visits[at.identity] > 0 && s.work.spend(1); above = above.parent {
		if above.identity == at.identity {
			return true
		}
	}
	s.visits[at.identity]++
	return false
}

// choices compares type, enum and const, over all branches at once.
func (s *schemaDiffer) choices(at *place, before, after choices) {
	lostValues, lostTypes := before.beyond(after)
	newValues, newTypes := after.beyond(before)
	report := func(severity Severity, message string) {
		s.add(severity, at.path, message, at.before.text(), at.after.text())
	}
	retyped := after.types()&^before.types() != 0
	widened := at.way.widened(Review)
	if retyped {
		widened = at.way.widened(Breaking)
	}
	lost, gained := lostTypes != 0 || len(lostValues) > 0, newTypes != 0 || len(newValues) > 0
	switch {
	case lostTypes == 0 && newTypes == 0:
		if lost {
			report(at.way.narrowed(), fmt.Sprintf("enum lost %s; now %s", listed(lostValues), after))
		}
		if gained {
			report(widened, fmt.Sprintf("enum gained %s; was %s", listed(newValues), before))
		}
	case !gained:
		report(at.way.narrowed(), fmt.Sprintf("type narrowed from %s to %s", before, after))
	case !lost:
		report(widened, fmt.Sprintf("type widened from %s to %s", before, after))
	case widened.AtLeast(at.way.narrowed()):
		report(widened, fmt.Sprintf("type changed from %s to %s", before, after))
	default:
		report(at.way.narrowed(), fmt.Sprintf("type changed from %s to %s", before, after))
	}
}

// wording compares what a model is told about a value whose type was replaced,
// where the rest of the old form has no bearing on the new one.
func (s *schemaDiffer) wording(at *place, before, after *form) {
	for _, name := range []string{"default", "description", "title"} {
		s.data(member(at.path, name), before.keywords[name], after.keywords[name])
	}
}

func (s *schemaDiffer) form(at *place, before, after *form) {
	if !s.work.spend(len(before.properties) + len(after.properties) + len(before.required) + len(after.required) + len(before.keywords) + len(after.keywords)) {
		return
	}
	s.properties(at, before, after)
	settled := s.limits(at, before, after)
	for _, name := range keysOfBoth(before.keywords, after.keywords) {
		if !slices.Contains(settled, name) {
			s.keyword(at, name, before.keywords[name], after.keywords[name])
		}
	}
}

func (s *schemaDiffer) properties(at *place, before, after *form) {
	var removed, added []string
	for _, name := range keysOfBoth(before.properties, after.properties) {
		switch was, is := before.properties[name], after.properties[name]; {
		case is == nil:
			removed = append(removed, name)
		case was == nil:
			added = append(added, name)
		default:
			s.descend(at, member(at.path, name), at.way, was, is)
		}
	}
	for _, name := range keysOfBoth(before.required, after.required) {
		if (before.properties[name] == nil) == (after.properties[name] == nil) {
			s.requirement(member(at.path, name), at.way, before.required[name], after.required[name])
		}
	}
	renamed := matchByTraits(propertyTraits(before, removed), propertyTraits(after, added))
	for i, name := range removed {
		message := fmt.Sprintf("%s removed (%s)", at.way.noun(), summary(s.before.forms(before.properties[name], s.work)))
		if to, found := renamed[i]; found {
			message += "; renamed to " + word(added[to]) + "?"
		}
		s.add([...]Severity{Breaking, Breaking, Review}[at.way], member(at.path, name), message, before.properties[name].text(), "")
	}
	for _, name := range added {
		path, is := member(at.path, name), after.properties[name]
		message := fmt.Sprintf("%s added (%s)%s", at.way.noun(), summary(s.after.forms(is, s.work)), described(is[0].Get("description")))
		switch {
		case at.way == unknown:
			s.add(Review, path, message, "", is.text())
		case at.way == output:
			s.addition(path, message, is.text())
		case after.required[name]:
			s.add(Breaking, path, "required "+message, "", is.text())
		default:
			s.addition(path, "optional "+message, is.text())
		}
	}
}

func propertyTraits(f *form, names []string) []traits {
	found := make([]traits, len(names))
	for i, name := range names {
		found[i] = traits{looseName(name), f.properties[name].text(), f.properties[name][0].Get("description").Str()}
	}
	return found
}

// keyword compares a keyword that says nothing of type, properties or limits.
func (s *schemaDiffer) keyword(at *place, name string, before, after all) {
	path := member(at.path, name)
	notSchema := func(value *node) bool { return !isSchema(value) }
	schemas := !slices.ContainsFunc(before, notSchema) && !slices.ContainsFunc(after, notSchema)
	switch {
	case schemas && name == "items":
		s.descend(at, extend(at.path, "[]"), at.way, before, after)
	case schemas && name == "additionalProperties":
		s.additional(at, before, after)
	case len(before) == 0 || len(before) != len(after):
		s.data(path, before, after)
	default:
		for i := range before {
			s.nested(at, before[i], after[i])
		}
	}
}

func (s *schemaDiffer) additional(at *place, before, after all) {
	was, is := before.text(), after.text()
	switch {
	case was != "false" && is == "false":
		s.add(at.way.narrowed(), at.path, "unlisted properties are no longer allowed (additionalProperties: false)", was, is)
	case was == "false" && (is == "" || is == "true" || is == "{}"):
		s.add(at.way.widened(Compatible), at.path, "unlisted properties are now allowed (was additionalProperties: false)", was, is)
	default:
		s.descend(at, extend(at.path, ".*"), at.way, before, after)
	}
}

// nested compares a keyword that both sides have, through any schemas in it.
func (s *schemaDiffer) nested(at *place, before, after *node) {
	was, is := subschemas(before), subschemas(after)
	alike := before.Kind() == after.Kind() && slices.EqualFunc(was, is, func(a, b *node) bool { return a.Name == b.Name })
	if len(was) == 0 || !alike {
		s.data(member(at.path, before.Name), all{before}, all{after})
		return
	}
	way := unknown
	switch before.Name {
	case "items", "prefixItems", "additionalItems", "patternProperties", "propertyNames", "dependentSchemas", "then", "else",
		"unevaluatedItems", "unevaluatedProperties":
		way = at.way
	}
	for i := range was {
		if path := subschemaPath(at.path, before, was[i], i); isSchema(was[i]) && isSchema(is[i]) {
			s.descend(at, path, way, all{was[i]}, all{is[i]})
		} else {
			s.data(path, all{was[i]}, all{is[i]})
		}
	}
}

// data compares the values given for one keyword, of which a schema and those
// that it refers to may each have one.
func (s *schemaDiffer) data(path string, before, after []*node) {
	was, is := textsOf(before), textsOf(after)
	for _, text := range slices.Concat(was, is) {
		s.work.spend(len(text) / bytesPerStep)
	}
	was, is = without(was, is), without(is, was)
	for i := 0; i < max(len(was), len(is)) && !s.work.spent(); i++ {
		var from, to *node
		if i < len(was) {
			from = jsontext.Parse(was[i])
		}
		if i < len(is) {
			to = jsontext.Parse(is[i])
		}
		s.work.spend(len(from.Text()) + len(to.Text()))
		s.value(path, from, to)
	}
}

// unusedDefinitions compares the $defs that nothing refers to. They constrain
// nothing, but a model reads them all the same.
func (s *schemaDiffer) unusedDefinitions(path string) {
	before, beforeUnused := definitionsIn(path, s.before)
	after, afterUnused := definitionsIn(path, s.after)
	maps.DeleteFunc(beforeUnused, func(at string, _ bool) bool { return after[at] != nil })
	for _, at := range keysOfBoth(beforeUnused, afterUnused) {
		s.value(at, before[at], after[at])
	}
}

func definitionsIn(path string, d *document) (byPath map[string]*node, unused map[string]bool) {
	if text := d.root.Text(); !strings.Contains(text, `"$defs"`) && !strings.Contains(text, `"definitions"`) {
		return nil, nil
	}
	byPath, unused = map[string]*node{}, map[string]bool{}
	used := d.used()
	walk(path, d.root, func(at string, schema *node) bool {
		for byPath[at] != nil { // shortened paths can coincide
			at = fmt.Sprintf("%s (%d)", at, len(byPath))
		}
		byPath[at] = schema
		if !used[schema] {
			unused[at] = true
		}
		return used[schema]
	})
	return byPath, unused
}
