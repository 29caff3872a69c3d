package spec

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// Limits on the work for one message. What lies past them is not checked.
const (
	maxValues   = 2_000_000
	maxProblems = 10_000
)

// step leads from a value to one within it.
type step struct {
	name  string // a member's name, or an element's index
	label string // the same for all the elements of an array, and all the values of a map
}

func memberStep(name string) step { return step{name: name, label: "." + name} }

// problem is a value that does not fit its shape.
type problem struct {
	path      []step
	tool      string // the listed tool that it is in; then path starts there
	missing   string // the member that the value lacks, or else
	want, got string
	isAdvice  bool // no MUST is certainly broken
}

// walker compares one message with the shapes. No shape contains itself, which bounds the depth.
type walker struct {
	shapes    map[string]shape
	revision  string
	path      []step
	values    int
	problems  []problem
	tool      string
	toolDepth int
}

func (w *walker) isSpent() bool { return w.values > maxValues || len(w.problems) >= maxProblems }

func (w *walker) report(found problem) {
	found.path = slices.Clone(w.path[w.toolDepth:])
	found.tool = w.tool
	w.problems = append(w.problems, found)
}

func (w *walker) mismatch(want, value string) {
	w.report(problem{want: want, got: describe(value, want)})
}

func (w *walker) enter(next step, typeName, value string) {
	w.path = append(w.path, next)
	w.check(typeName, value)
	w.path = w.path[:len(w.path)-1]
}

func (w *walker) check(typeName, value string) {
	w.values++
	switch {
	case strings.HasPrefix(typeName, "[]"):
		w.checkElements(typeName[2:], value)
	case strings.HasPrefix(typeName, "{}"):
		w.checkValues(typeName[2:], value)
	case strings.Contains(typeName, "|"):
		w.checkAlternatives(typeName, value)
	default:
		w.checkNamed(typeName, value)
	}
}

func (w *walker) checkElements(typeName, array string) {
	if kindOf(array) != jsontext.KindArray {
		w.mismatch("an array", array)
		return
	}
	index := 0
	for element := range gjson.Parse(array).Values() {
		if w.isSpent() {
			return
		}
		w.enter(step{name: strconv.Itoa(index), label: "[]"}, typeName, element.Raw)
		index++
	}
}

func (w *walker) checkValues(typeName, object string) {
	if kindOf(object) != jsontext.KindObject {
		w.mismatch("an object", object)
		return
	}
	for name, value := range gjson.Parse(object).All() {
		if w.isSpent() {
			return
		}
		w.enter(step{name: name.Str, label: ".*"}, typeName, value.Raw)
	}
}

func (w *walker) checkNamed(typeName, value string) {
	want, ok := checkScalar(typeName, value)
	switch {
	case ok && typeName == "uri" && !hasScheme(stringOf(value)):
		w.report(problem{want: "a URI, with a scheme", got: "other text", isAdvice: true})
	case ok:
	case want != "":
		w.mismatch(want, value)
	case kindOf(value) != jsontext.KindObject:
		w.mismatch("an object", value)
	case typeName == "Tool" && w.path[0].name == "result" && w.path[1].name == "tools":
		w.checkListedTool(jsonrpc.ParseObject(value))
	default:
		w.checkObject(typeName, jsonrpc.ParseObject(value))
	}
}

func (w *walker) checkListedTool(tool jsonrpc.Object) {
	w.tool = stringOf(tool.Get("name"))
	if w.tool != "" {
		w.toolDepth = len(w.path)
	}
	w.checkObject("Tool", tool)
	w.tool = ""
	w.toolDepth = 0
}

func (w *walker) checkObject(name string, object jsonrpc.Object) {
	if name == "Meta" {
		w.checkMetaKeys(object)
	}
	wanted := w.shapes[name]
	for _, included := range wanted.includes {
		w.checkObject(included, object)
	}
	for _, each := range wanted.members {
		if value := object.Get(each.name); value != "" {
			w.enter(memberStep(each.name), each.typeName, value)
		} else if !each.optional {
			w.report(problem{missing: each.name})
		}
	}
	if wanted.tag != "" {
		w.checkVariant(wanted, object)
	}
}

// checkMetaKeys only advises, since a key that no client knows does no harm.
func (w *walker) checkMetaKeys(meta jsonrpc.Object) {
	isOdd := func(each jsonrpc.Member) bool { return !isMetaKey(each.Name) }
	if i := slices.IndexFunc(meta, isOdd); i >= 0 && w.revision >= revisionJune {
		got := describe(jsonrpc.Quote(meta[i].Name), `"`)
		w.report(problem{want: "keyed by names such as com.example/name", got: got, isAdvice: true})
	}
}

func (w *walker) checkVariant(wanted shape, object jsonrpc.Object) {
	tag := object.Get(wanted.tag)
	var names []string
	for _, variant := range wanted.variants {
		if variant.name == stringOf(tag) || tag == "" && variant.optional {
			w.tryEach(variant.typeName, func(name string) { w.checkObject(name, object) })
			return
		}
		names = append(names, variant.name)
	}
	if tag == "" {
		w.report(problem{missing: wanted.tag})
		return
	}
	w.enter(memberStep(wanted.tag), "'"+strings.Join(names, ",")+"'", tag)
}

func (w *walker) checkAlternatives(typeNames, value string) {
	w.tryEach(typeNames, func(typeName string) { w.check(typeName, value) })
}

// tryEach keeps the problems of the alternative that comes nearest, which is none if one fits.
func (w *walker) tryEach(typeNames string, try func(typeName string)) {
	start := len(w.problems)
	var nearest []problem
	for typeName := range strings.SplitSeq(typeNames, "|") {
		try(typeName)
		found := w.problems[start:]
		if w.distance(found) == 0 {
			return
		}
		switch {
		case nearest == nil || w.distance(found) < w.distance(nearest):
			nearest = slices.Clone(found)
		case w.distance(found) == w.distance(nearest):
			joinMissing(nearest, found)
		}
		w.problems = w.problems[:start]
	}
	w.problems = append(w.problems, nearest...)
}

// distance weighs an alternative's problems. A value of another kind is furthest from
// it, and one that lacks its members is further than one that has them wrong.
func (w *walker) distance(problems []problem) int {
	total := 0
	for _, each := range problems {
		isHere := len(each.path) == len(w.path)-w.toolDepth
		switch {
		case each.isAdvice:
		case isHere && each.missing == "":
			total += 2 * maxProblems
		case isHere:
			total += 2
		default:
			total++
		}
	}
	return total
}

// joinMissing turns "no text" and "no blob" into "no text or blob".
func joinMissing(kept, other []problem) {
	for i := range min(len(kept), len(other)) {
		a, b := &kept[i], other[i]
		if a.missing != "" && b.missing != "" && a.missing != b.missing && slices.Equal(a.path, b.path) {
			a.missing += " or " + b.missing
		}
	}
}
