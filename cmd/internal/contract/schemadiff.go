package contract

import (
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/schema"
)

// maxPlaces is at how many paths a change to a shared definition is reported.
const maxPlaces = 5

// place is a pair of schemas to compare.
type place struct {
	path          string
	way           direction
	before, after allOf
	parent        *place
	identity      string // the same wherever references lead to the same pair
}

// schemaDiffer compares two schemas breadth first, so that what references
// share is reported at its shortest paths.
type schemaDiffer struct {
	differ
	before, after expander
	work          *schema.Budget
	pending       []*place
	visits        map[string]int // by place.identity
}

// schema compares two schemas that differ as text, and reports at least one change.
func (d *differ) schema(path string, way direction, before, after *node) {
	was, is := before.Text(), after.Text()
	work := schema.NewBudget(len(was)+len(is), diffStepsPerByte)
	s := schemaDiffer{
		before:  expander{schema.NewDocument(before), work},
		after:   expander{schema.NewDocument(after), work},
		work:    work,
		pending: []*place{{path: path, way: way, before: present(before), after: present(after)}},
		visits:  map[string]int{},
	}
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		s.compare(s.pending[0])
		if work.Exhausted() {
			const message = "the schema changed, and branches too much to compare from here on; " +
				"a breaking change may be missing"
			s.add(Breaking, s.pending[0].path, message, was, is)
			break
		}
	}
	s.unusedDefinitions(path)
	if len(s.changes) == 0 {
		s.add(Review, path, "rewritten: "+WordDiff(was, is), was, is)
	}
	s.hiddenText(path, was, is)
	d.addDistinct(s.changes)
}

// hiddenText asks for a review of new hidden text, which a compatible change
// such as a new branch could otherwise bring in unseen.
func (s *schemaDiffer) hiddenText(path, was, is string) {
	if slices.ContainsFunc(s.changes, func(c Change) bool { return c.Severity != Compatible }) {
		return
	}
	if _, tags := hidden(is); tags == "" {
		return
	}
	if note := hiddenNote(was, is); note != "" {
		s.add(Review, path, "changed"+note, was, is)
	}
}

// addDistinct drops repeated changes. Each branch of a union repeats those in
// the keywords beside the union.
func (d *differ) addDistinct(changes []Change) {
	type line struct{ path, message string }
	seen := map[line]bool{}
	for _, change := range changes {
		key := line{change.Path, change.Message}
		if !seen[key] {
			seen[key] = true
			d.changes = append(d.changes, change)
		}
	}
}

// present returns a list of the one schema, or an empty list if it is absent.
func present(root *node) allOf {
	if root == nil {
		return nil
	}
	return allOf{root}
}

// descend queues a pair of subschemas, unless they are certainly the same.
func (s *schemaDiffer) descend(from *place, path string, way direction, before, after allOf) {
	was, is := before.text(), after.text()
	if was == is {
		s.work.Spend(len(was) / schema.BytesPerStep)
		if !s.work.Exhausted() && !strings.Contains(was, `"$ref"`) {
			return
		}
	}
	next := &place{path: path, way: way, before: before, after: after, parent: from}
	s.pending = append(s.pending, next)
}

func (s *schemaDiffer) compare(at *place) {
	before := s.before.forms(at.before)
	after := s.after.forms(at.after)
	if s.work.Exhausted() {
		return
	}
	if isNew := s.visit(at, before, after); !isNew {
		return
	}
	was, is := choicesOf(before), choicesOf(after)
	s.choices(at, was, is)
	switch {
	case len(before) != 1 || len(after) != 1:
		s.union(at, before, after)
	case before[0].possible()&after[0].possible() != 0 || was.types() == is.types():
		s.form(at, before[0], after[0])
	default:
		s.wording(at, before[0], after[0])
	}
}

// visit counts a visit to this pair of schemas. It returns false if the pair
// closes a cycle of references, or has been reported often enough.
func (s *schemaDiffer) visit(at *place, before, after []*form) bool {
	if !s.before.HasTargets() && !s.after.HasTargets() {
		return true
	}
	at.identity = identityOf(at.way, slices.Concat(before, after))
	visits := s.visits[at.identity]
	if visits >= maxPlaces || visits > 0 && s.closesCycle(at) {
		return false
	}
	s.visits[at.identity]++
	return true
}

func identityOf(way direction, forms []*form) string {
	identity := []byte{byte(way)}
	for _, f := range forms {
		for _, part := range f.parts {
			identity = fmt.Appendf(identity, "%p", part)
		}
		identity = append(identity, '|')
	}
	return string(identity)
}

func (s *schemaDiffer) closesCycle(at *place) bool {
	for above := at.parent; above != nil; above = above.parent {
		if !s.work.TrySpend(1) {
			break
		}
		if above.identity == at.identity {
			return true
		}
	}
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
	lost := lostTypes != 0 || len(lostValues) > 0
	gained := newTypes != 0 || len(newValues) > 0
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
	if !s.work.TrySpend(before.size() + after.size()) {
		return
	}
	s.properties(at, before, after)
	handled := s.limits(at, before, after)
	handled = append(handled, s.restrictions(at, before, after)...)
	for _, name := range keysOfBoth(before.keywords, after.keywords) {
		if !slices.Contains(handled, name) {
			s.keyword(at, name, before.keywords[name], after.keywords[name])
		}
	}
}

// keyword compares a keyword that says nothing of type, properties or limits.
func (s *schemaDiffer) keyword(at *place, name string, before, after allOf) {
	path := member(at.path, name)
	notSchema := func(value *node) bool { return !schema.IsSchema(value) }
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

func (s *schemaDiffer) additional(at *place, before, after allOf) {
	const (
		closed = "unlisted properties are no longer allowed (additionalProperties: false)"
		opened = "unlisted properties are now allowed (was additionalProperties: false)"
	)
	was, is := before.text(), after.text()
	allowsAnything := is == "" || is == "true" || is == "{}"
	switch {
	case was != "false" && is == "false":
		s.add(at.way.narrowed(), at.path, closed, was, is)
	case was == "false" && allowsAnything:
		s.add(at.way.widened(Compatible), at.path, opened, was, is)
	default:
		s.descend(at, extend(at.path, ".*"), at.way, before, after)
	}
}

// nested compares a keyword that both sides have, through any schemas in it.
func (s *schemaDiffer) nested(at *place, before, after *node) {
	was, is := schema.Subschemas(before), schema.Subschemas(after)
	sameName := func(a, b *node) bool { return a.Name == b.Name }
	alike := before.Kind() == after.Kind() && slices.EqualFunc(was, is, sameName)
	if len(was) == 0 || !alike {
		s.data(member(at.path, before.Name), allOf{before}, allOf{after})
		return
	}
	way := unknown
	switch before.Name {
	case "items", "prefixItems", "additionalItems", "unevaluatedItems",
		"patternProperties", "propertyNames", "dependentSchemas", "unevaluatedProperties",
		"then", "else":
		way = at.way
	}
	for i := range was {
		path := subschemaPath(at.path, before, was[i], i)
		if schema.IsSchema(was[i]) && schema.IsSchema(is[i]) {
			s.descend(at, path, way, allOf{was[i]}, allOf{is[i]})
		} else {
			s.data(path, allOf{was[i]}, allOf{is[i]})
		}
	}
}

// data compares the values given for one keyword, of which a schema and those
// that it refers to may each have one.
func (s *schemaDiffer) data(path string, before, after []*node) {
	was, is := textsOf(before), textsOf(after)
	for _, text := range slices.Concat(was, is) {
		s.work.Spend(len(text) / schema.BytesPerStep)
	}
	was, is = without(was, is), without(is, was)
	for i := 0; i < max(len(was), len(is)) && !s.work.Exhausted(); i++ {
		var from, to *node
		if i < len(was) {
			from = jsontext.Parse(was[i])
		}
		if i < len(is) {
			to = jsontext.Parse(is[i])
		}
		s.work.Spend(len(from.Text()) + len(to.Text()))
		s.value(path, from, to)
	}
}
