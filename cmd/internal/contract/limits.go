package contract

import (
	"slices"
	"strconv"
	"strings"

	"mcpcall/cmd/internal/jsontext"
)

// scale is a pair of keywords that bound a value, or its size, on one side.
type scale struct {
	inclusive, exclusive string
	types                typeSet // that it applies to
	tighter              int     // 1 where a greater number allows less, else -1
}

var scales = [...]scale{
	{"minimum", "exclusiveMinimum", typeNumber, 1}, {"maximum", "exclusiveMaximum", typeNumber, -1},
	{"minLength", "", typeString, 1}, {"maxLength", "", typeString, -1},
	{"minItems", "", typeArray, 1}, {"maxItems", "", typeArray, -1},
	{"minProperties", "", typeObject, 1}, {"maxProperties", "", typeObject, -1},
}

// bound is a limit on a scale. With no number there is no limit.
type bound struct {
	number    string
	exclusive bool
}

// compare is positive where a allows less than b, and negative where more.
func (sc scale) compare(a, b bound) int {
	if a.number == "" || b.number == "" {
		return len(a.number) - len(b.number)
	}
	if order := jsontext.CompareNumbers(a.number, b.number); order != 0 || a.exclusive == b.exclusive {
		return order * sc.tighter
	}
	if a.exclusive {
		return 1
	}
	return -1
}

// tightest returns the bound that the values of the two keywords amount to.
func (sc scale) tightest(inclusive, exclusive []*node) (tightest bound, wellFormed bool) {
	// In draft 4 the exclusive keyword is a switch on the other.
	switched := slices.ContainsFunc(exclusive, func(n *node) bool { return n.Text() == "true" })
	for i, value := range slices.Concat(inclusive, exclusive) {
		isExclusive := i >= len(inclusive)
		switch b := (bound{value.Text(), switched || isExclusive}); {
		case isExclusive && value.Kind() == jsontext.KindBoolean:
		case value.Kind() != jsontext.KindNumber:
			return bound{}, false
		case sc.exclusive == "" && sc.tighter > 0 && b.number == "0": // no size is less
		case sc.compare(b, tightest) > 0:
			tightest = b
		}
	}
	return tightest, true
}

func (sc scale) boundOf(f *form) (bound, bool) {
	if sc.exclusive == "" {
		return sc.tightest(f.keywords[sc.inclusive], nil)
	}
	return sc.tightest(f.keywords[sc.inclusive], f.keywords[sc.exclusive])
}

func (b bound) String() string {
	switch {
	case b.number == "":
		return "none"
	case b.exclusive:
		return brief(b.number) + " (exclusive)"
	}
	return brief(b.number)
}

// limits compares the keywords that narrow a type, and returns their names,
// less any that are malformed.
func (s *schemaDiffer) limits(at *place, before, after *form) (settled []string) {
	shared := before.possible() & after.possible()
	report := func(order int, message, was, is string) {
		if s.work.spend((len(was) + len(is)) / bytesPerStep); order > 0 {
			s.add(at.way.narrowed(), at.path, "narrowed: "+message, was, is)
		} else if order < 0 {
			s.add(at.way.widened(Review), at.path, "widened: "+message, was, is)
		}
	}
	for _, sc := range scales {
		was, wasWellFormed := sc.boundOf(before)
		is, isWellFormed := sc.boundOf(after)
		if !wasWellFormed || !isWellFormed {
			continue
		}
		if settled = append(settled, sc.inclusive); sc.exclusive != "" {
			settled = append(settled, sc.exclusive)
		}
		if shared&sc.types != 0 && was != is {
			report(sc.compare(is, was), sc.inclusive+" from "+was.String()+" to "+is.String(), was.number, is.number)
		}
	}
	for _, name := range []string{"pattern", "multipleOf", "uniqueItems"} {
		if len(before.keywords[name]) > 1 || len(after.keywords[name]) > 1 {
			continue
		}
		was, is := all(before.keywords[name]).text(), all(after.keywords[name]).text()
		if order := restriction(name, was, is); order != 0 {
			if settled = append(settled, name); shared&restricted(name) != 0 {
				report(order, name+" "+fromTo(was, is), was, is)
			}
		}
	}
	return settled
}

func restricted(keyword string) typeSet {
	switch keyword {
	case "pattern":
		return typeString
	case "multipleOf":
		return typeNumber
	}
	return typeArray
}

// restriction is positive where a keyword's new value refuses something that
// the old one allowed, negative where it only allows more, and 0 if unknown.
func restriction(keyword, before, after string) int {
	isNumber := func(text string) bool { return jsontext.Parse(text).Kind() == jsontext.KindNumber }
	switch {
	case before == after:
		return 0
	case keyword == "uniqueItems":
		return strings.Compare(strconv.FormatBool(after == "true"), strconv.FormatBool(before == "true"))
	case before == "" || after == "":
		return len(after) - len(before)
	case keyword == "multipleOf" && isNumber(before) && isNumber(after):
		if finer, known := jsontext.IsMultiple(before, after); finer {
			return -1
		} else if known {
			return 1
		}
	}
	return 0
}
