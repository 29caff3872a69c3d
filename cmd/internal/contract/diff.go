package contract

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/sorting"
)

// Severity is how much a change matters.
type Severity string

// The severities, from the most severe.
const (
	Breaking   Severity = "breaking"   // what worked may now fail
	Review     Severity = "review"     // a person has to judge it
	Compatible Severity = "compatible" // what worked still does
)

// NewText is a level to fail on, and no change's severity. It lies between Review and
// Compatible, and takes in the compatible changes that give a model more to read.
const NewText Severity = "text"

func (s Severity) rank() int {
	return slices.Index([]Severity{Breaking, Review, NewText, Compatible}, s)
}

// AtLeast reports whether s is at least as severe as other.
func (s Severity) AtLeast(other Severity) bool { return s.rank() <= other.rank() }

// Change is one difference between two contracts. Path and Message are each one line,
// with hidden characters spelt out. Only the new words of a changed text make one long.
type Change struct {
	Severity      Severity
	Path, Message string
	Old, New      string    // JSON text, or "" where there is none
	Text          []Passage // what a model will newly read

	isWordDiff  bool // Message has every new word of the string in New
	isSafeBound bool // see isSafeBound
}

// Reaches reports whether the change fails a run that fails on level.
func (c Change) Reaches(level Severity) bool {
	return c.Severity.AtLeast(level) || level == NewText && len(c.Text) > 0
}

// ServerChange returns the one change of a server that only one side has.
func ServerChange(message string, text []Passage) []Change {
	return []Change{{Severity: Review, Path: "server", Message: render.Line(message), Text: text}}
}

// Diff returns how live differs from approved, the most severe change first and
// then by path. It is empty exactly when both would be locked as the same text.
func Diff(approved, live Contract) []Change {
	var d differ
	d.metadata(jsontext.Parse(approved.metadata()), jsontext.Parse(live.metadata()))
	liveLists := live.lists()
	for i, before := range approved.lists() {
		was := canonicalList(before.texts, before.key)
		is := canonicalList(liveLists[i].texts, before.key)
		d.list(before, was, is)
	}
	sorting.By(d.changes, func(a, b Change) int {
		if a.Severity != b.Severity {
			return cmp.Compare(a.Severity.rank(), b.Severity.rank())
		}
		return strings.Compare(a.Path, b.Path)
	})
	return d.changes
}

// differ collects changes. The nodes that it compares are parsed from
// canonical text, so equal values have equal Text.
type differ struct {
	changes []Change
}

func (d *differ) add(severity Severity, path, message, before, after string) {
	d.changes = append(d.changes, Change{
		Severity: severity,
		Path:     path,
		Message:  clip(message, maxMessage),
		Old:      before,
		New:      after,
	})
}

func (d *differ) last() *Change { return &d.changes[len(d.changes)-1] }

func (d *differ) metadata(before, after *node) {
	for _, name := range memberNames(before, after) {
		was, is := before.Get(name), after.Get(name)
		switch {
		case was.Text() == is.Text():
		case name == "launch":
			d.launch(was, is)
		case name == "version":
			d.add(Compatible, name, "server version "+fromTo(was.Text(), is.Text()), was.Text(), is.Text())
		case name == "instructions" && is != nil:
			d.value(name, was, is)
			d.last().Text = []Passage{{Path: name, Text: is.Str()}}
		default:
			d.value(name, was, is)
		}
	}
}

// value reports for review how two pieces of plain data differ.
func (d *differ) value(path string, before, after *node) {
	const maxShownWhole = 40 // a longer string reads better word by word
	was, is := before.Text(), after.Text()
	bothAre := func(kind jsontext.Kind) bool { return before.Kind() == kind && after.Kind() == kind }
	switch {
	case was == is:
	case bothAre(jsontext.KindObject):
		for _, name := range memberNames(before, after) {
			d.value(member(path, name), before.Get(name), after.Get(name))
		}
	case bothAre(jsontext.KindString) && max(len(was), len(is)) > maxShownWhole:
		note := hiddenNote(before.Str(), after.Str())
		d.add(Review, path, "changed"+note+": ", was, is)
		d.last().Message += allChangedWords(before.Str(), after.Str())
		d.last().isWordDiff = true
	default:
		d.add(Review, path, fromTo(was, is)+hiddenNote(was, is), was, is)
	}
}

func memberNames(before, after *node) []string {
	var names []string
	for _, each := range slices.Concat(before.Members(), after.Members()) {
		names = append(names, each.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func keysOfBoth[V any](before, after map[string]V) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	return slices.Compact(names)
}

// list compares two sorted lists of definitions, name by name.
func (d *differ) list(kind list, before, after []definition) {
	var removed, added []definition
	for len(before) > 0 || len(after) > 0 {
		var name string
		if len(after) == 0 || len(before) > 0 && before[0].name < after[0].name {
			name = before[0].name
		} else {
			name = after[0].name
		}
		was, is := takeNamed(&before, name), takeNamed(&after, name)
		switch {
		case len(is) == 0:
			removed = append(removed, was...)
		case len(was) == 0:
			added = append(added, is...)
		case !slices.Equal(was, is):
			d.sameName(kind, was, is)
		}
	}
	renamed := renames(removed, added, kind.key)
	for i, each := range removed {
		message := kind.noun + " removed"
		if name, found := renamed[i]; found {
			message += "; renamed to " + displayName(name) + "?"
		}
		d.add(Breaking, member(kind.field, each.name), message, each.text, "")
	}
	for _, each := range added {
		tree := jsontext.Parse(each.text)
		path := member(kind.field, each.name)
		if kind.field == "skills" { // it is all instructions, of which only digests are seen here
			message := "skill added" + described(tree.Get("frontmatter").Get("description"))
			d.add(Review, path, message+hiddenNote("", each.text), "", each.text)
		} else {
			d.addition(path, kind.noun+" added"+described(tree.Get("description")), each.text)
		}
		d.last().Text = readDefinition(path, kind.key, tree).passages
	}
}

// addition reports something new and optional. That is compatible, unless it
// brings text that a reviewer could not see.
func (d *differ) addition(path, message, text string) {
	if _, tags := hidden(text); tags != "" {
		d.add(Review, path, message+hiddenNote("", text), "", text)
		return
	}
	d.add(Compatible, path, message+hiddenNote("", text), "", text)
}

// described quotes a description that fits a message. A longer one is left to the change's Text.
func described(description *node) string {
	if description.Str() == "" || len(render.Line(description.Text())) > maxValue {
		return ""
	}
	return ": " + brief(description.Text())
}

// takeNamed removes the leading definitions called name from sorted, and returns them.
func takeNamed(sorted *[]definition, name string) []definition {
	n := 0
	for n < len(*sorted) && (*sorted)[n].name == name {
		n++
	}
	taken := (*sorted)[:n]
	*sorted = (*sorted)[n:]
	return taken
}

// sameName compares the definitions that share a name: one a side, unless the
// server repeats itself.
func (d *differ) sameName(kind list, before, after []definition) {
	path := member(kind.field, before[0].name)
	count := fmt.Sprintf("listed %s; was %s",
		render.Count(len(after), "time"), render.Count(len(before), "time"))
	before, after = without(before, after), without(after, before)
	paired := min(len(before), len(after))
	for i := range paired {
		was, is := jsontext.Parse(before[i].text), jsontext.Parse(after[i].text)
		found := len(d.changes)
		d.definition(kind, path, was, is)
		attachText(d.changes[found:], path, kind.key, was, is)
	}
	for _, each := range before[paired:] {
		d.add(Review, path, count, each.text, "")
	}
	for _, each := range after[paired:] {
		d.add(Review, path, count, "", each.text)
		d.last().Text = readDefinition(path, kind.key, jsontext.Parse(each.text)).passages
	}
}

// without returns items less one occurrence of each of others.
func without[T comparable](items, others []T) []T {
	counts := make(map[T]int, len(others))
	for _, other := range others {
		counts[other]++
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		counts[item]--
		return counts[item] >= 0
	})
}

func (d *differ) definition(kind list, path string, before, after *node) {
	if before.Kind() != jsontext.KindObject || after.Kind() != jsontext.KindObject {
		d.value(path, before, after)
		return
	}
	for _, name := range memberNames(before, after) {
		was, is := before.Get(name), after.Get(name)
		found := len(d.changes)
		field := kind.field + "." + name
		switch {
		case was.Text() == is.Text():
		case field == "tools.inputSchema":
			d.schema(member(path, "input"), input, was, is)
		case field == "tools.outputSchema":
			d.outputSchema(member(path, "output"), was, is)
		case field == "prompts.arguments":
			d.arguments(member(path, name), was, is)
		case field == "skills.resources":
			d.skillFiles(path, was, is)
		}
		if len(d.changes) == found { // no rule knows this difference
			d.value(member(path, name), was, is)
		}
	}
}

func (d *differ) outputSchema(path string, before, after *node) {
	switch {
	case schema.IsSchema(before) && schema.IsSchema(after):
		d.schema(path, output, before, after)
	case schema.IsSchema(before):
		d.add(Breaking, path, "output schema removed; was "+outline(before), before.Text(), after.Text())
	case schema.IsSchema(after):
		d.addition(path, "output schema added: "+outline(after), after.Text())
		d.last().Old = before.Text()
	}
}

// arguments compares the arguments of a prompt.
func (d *differ) arguments(path string, beforeList, afterList *node) {
	before, beforeOrder := argumentsByName(beforeList)
	after, afterOrder := argumentsByName(afterList)
	if len(before) != len(beforeList.Elements()) || len(after) != len(afterList.Elements()) {
		d.value(path, beforeList, afterList) // names are missing or repeat
	}
	required := func(argument *node) bool { return argument.Get("required").Text() == "true" }
	for _, name := range keysOfBoth(before, after) {
		at := member(path, name)
		was, is := before[name], after[name]
		switch {
		case is == nil:
			d.add(Breaking, at, "argument removed", was.Text(), "")
		case was == nil && required(is):
			d.add(Breaking, at, "required argument added"+described(is.Get("description")), "", is.Text())
		case was == nil:
			d.addition(at, "optional argument added"+described(is.Get("description")), is.Text())
		default:
			d.requirement(at, input, required(was), required(is))
			for _, field := range memberNames(was, is) {
				if field != "required" || required(was) == required(is) {
					d.value(member(at, field), was.Get(field), is.Get(field))
				}
			}
		}
	}
	// Some clients take a prompt's arguments by position.
	noneRemoved := len(without(beforeOrder, afterOrder)) == 0
	if noneRemoved && !slices.Equal(beforeOrder, afterOrder[:len(beforeOrder)]) {
		message := "order " + fromTo(listed(beforeOrder), listed(afterOrder))
		d.add(Review, path, message, beforeList.Text(), afterList.Text())
	}
}

func argumentsByName(arguments *node) (byName map[string]*node, order []string) {
	byName = map[string]*node{}
	for _, argument := range arguments.Elements() {
		if name := argument.Get("name").Str(); name != "" {
			byName[name] = argument
			order = append(order, name)
		}
	}
	return byName, order
}

func (d *differ) requirement(path string, way direction, was, is bool) {
	switch {
	case is && !was:
		d.add(way.narrowed(), path, "now required; was optional", "false", "true")
	case was && !is:
		d.add(way.widened(Breaking), path, "now optional; was required", "true", "false")
	}
}
