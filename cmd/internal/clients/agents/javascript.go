package agents

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/jsonrpc"
)

// jsLength counts UTF-16 units, as a string's length does.
func jsLength(s string) int {
	length := 0
	for _, r := range s {
		length += utf16.RuneLen(r)
	}
	return length
}

// jsHead returns the first units of s. Half a surrogate pair becomes U+FFFD, as it
// does for whoever decodes the text.
func jsHead(s string, units int) string {
	for at, r := range s {
		if units <= 0 {
			return s[:at]
		}
		units -= utf16.RuneLen(r)
		if units < 0 {
			return s[:at] + "\uFFFD"
		}
	}
	return s
}

// jsSafeName keeps ASCII letters, digits and punctuation, and puts an underscore for
// each other UTF-16 unit, as a regular expression without the u flag does.
func jsSafeName(name, punctuation string) string {
	var safe strings.Builder
	for _, r := range name {
		isAlphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		if isAlphanumeric || strings.ContainsRune(punctuation, r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString("__"[:utf16.RuneLen(r)])
		}
	}
	return safe.String()
}

// jsNumber returns a JSON number after JSON.parse and JSON.stringify: the nearest
// double, or null for one that is too large.
func jsNumber(text string) string {
	number, _ := strconv.ParseFloat(text, 64) // out of range gives an infinity
	size := math.Abs(number)
	switch {
	case math.IsInf(number, 0):
		return "null"
	case size == 0:
		return "0"
	case size >= 1e-6 && size < 1e21:
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strings.Replace(strconv.FormatFloat(number, 'e', -1, 64), "e-0", "e-", 1)
}

// jsStringify returns a value after JSON.parse and JSON.stringify, and a change for each
// number that is then another. path is the value's own pointer. Members keep the
// server's order, though JavaScript would put those with whole numbers as names first.
func jsStringify(value *jsontext.Node, path string) (string, []Change) {
	w := jsWriter{root: path}
	w.out.Grow(len(value.Text()))
	w.write(value)
	return w.out.String(), w.changes
}

// jsMaxChanges bounds the changes of one value, since each has a path of any length.
const jsMaxChanges = 100

// jsWriter writes JSON as JavaScript does.
type jsWriter struct {
	// members, if set, returns what to write of an object in place of jsMembers.
	members func(w *jsWriter, object *jsontext.Node) []*jsontext.Node

	out     strings.Builder
	root    string   // the pointer of the whole value
	steps   []string // from there to the value being written
	changes []Change
}

// note records a change at the value being written, or at the steps below it.
func (w *jsWriter) note(change Change, steps ...string) {
	if len(w.changes) < jsMaxChanges {
		change.Path = w.root + jsontext.Pointer(w.steps...) + jsontext.Pointer(steps...)
		w.changes = append(w.changes, change)
	}
}

func (w *jsWriter) write(value *jsontext.Node) {
	switch value.Kind() {
	case jsontext.KindObject:
		if w.members != nil {
			w.writeChildren("{", w.members(w, value), "}")
		} else {
			w.writeChildren("{", jsMembers(value), "}")
		}
	case jsontext.KindArray:
		w.writeChildren("[", value.Elements(), "]")
	case jsontext.KindNumber:
		w.writeNumber(value.Text())
	case jsontext.KindString:
		w.writeString(value)
	default:
		w.out.WriteString(value.Text())
	}
}

func (w *jsWriter) writeChildren(start string, children []*jsontext.Node, end string) {
	w.out.WriteString(start)
	for i, child := range children {
		if i > 0 {
			w.out.WriteByte(',')
		}
		step := child.Name
		if start == "{" {
			w.out.WriteString(jsonrpc.Quote(step))
			w.out.WriteByte(':')
		} else {
			step = strconv.Itoa(i)
		}
		w.steps = append(w.steps, step)
		w.write(child)
		w.steps = w.steps[:len(w.steps)-1]
	}
	w.out.WriteString(end)
}

func (w *jsWriter) writeNumber(text string) {
	number := jsNumber(text)
	w.out.WriteString(number)
	// A fraction with more digits than a double has was a double to its author too.
	isRounded := number != text && jsontext.IsInteger(text) && !jsontext.Equal(number, text)
	if isRounded || number == "null" {
		w.note(Change{
			Rule:    "number-rounded",
			Message: "a number that JavaScript cannot hold is rounded, or becomes null",
			Fix:     "Keep numbers within ±9007199254740991, and give larger ones as strings.",
		})
	}
}

func (w *jsWriter) writeString(value *jsontext.Node) {
	text := value.Text()
	if strings.Contains(text, `\u`) || strings.Contains(text, `\/`) {
		text = jsonrpc.Quote(value.Str())
	}
	w.out.WriteString(text)
}

// jsMembers returns a new slice of an object's members, in the server's order.
func jsMembers(object *jsontext.Node) []*jsontext.Node {
	members := slices.Clone(object.Members())
	sorting.By(members, func(a, b *jsontext.Node) int { return cmp.Compare(a.Offset(), b.Offset()) })
	return members
}

// jsMember returns a member for a jsWriter to write, from its value's JSON text.
func jsMember(name, value string) *jsontext.Node {
	member := jsontext.Parse(value)
	member.Name = name
	return member
}

// jsSet replaces the member that has the same name, or else adds it at the end.
func jsSet(members []*jsontext.Node, member *jsontext.Node) []*jsontext.Node {
	at := slices.IndexFunc(members, func(old *jsontext.Node) bool { return old.Name == member.Name })
	if at < 0 {
		return append(members, member)
	}
	members[at] = member
	return members
}

// protoRemoved is the change for a member that is lost when JavaScript copies its object.
func protoRemoved() Change {
	return Change{
		Rule:    "property-name",
		Message: "a member called __proto__ is removed",
		Fix:     "Give it another name.",
		IsLoss:  true,
	}
}
