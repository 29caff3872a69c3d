package contract

import (
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/schema"
)

func boundOf(f *form, limit schema.Limit) (bound schema.Bound, wellFormed bool) {
	if limit.Exclusive == "" {
		return limit.Tightest(f.keywords[limit.Keyword], nil)
	}
	return limit.Tightest(f.keywords[limit.Keyword], f.keywords[limit.Exclusive])
}

func describeBound(bound schema.Bound) string {
	switch {
	case bound.Number == "":
		return "none"
	case bound.Exclusive:
		return brief(bound.Number) + " (exclusive)"
	}
	return brief(bound.Number)
}

// limits compares minimum, maxLength and their like. It returns the keywords
// that it has dealt with, which leaves out any that are malformed.
func (s *schemaDiffer) limits(at *place, before, after *form) (handled []string) {
	sharedTypes := before.possible() & after.possible()
	for _, limit := range schema.Limits {
		was, wasWellFormed := boundOf(before, limit)
		is, isWellFormed := boundOf(after, limit)
		if !wasWellFormed || !isWellFormed {
			continue
		}
		handled = append(handled, limit.Keyword)
		if limit.Exclusive != "" {
			handled = append(handled, limit.Exclusive)
		}
		if sharedTypes&limit.Types == 0 || was == is {
			continue
		}
		message := limit.Keyword + " from " + describeBound(was) + " to " + describeBound(is)
		if at.way != unknown && sharedTypes&schema.TypeFraction == 0 && isSafeBound(limit, was, is) {
			s.add(Compatible, at.path, message+", which is JavaScript's own", was.Number, is.Number)
			s.last().isSafeBound = true
		} else {
			s.addLimitChange(at, limit.Compare(is, was), message, was.Number, is.Number)
		}
	}
	return handled
}

const maxSafeInteger = "9007199254740991"

// isSafeBound reports whether a bound only came or went, and is the one that zod 4 writes
// for every integer. A server in JavaScript could hold no larger one before.
func isSafeBound(limit schema.Limit, was, is schema.Bound) bool {
	number := was.Number + is.Number
	if was.Number != "" && is.Number != "" || was.Exclusive || is.Exclusive {
		return false
	}
	return limit.Keyword == "maximum" && jsontext.Equal(number, maxSafeInteger) ||
		limit.Keyword == "minimum" && jsontext.Equal(number, "-"+maxSafeInteger)
}

// restrictions compares the other keywords that narrow a type. It returns
// those that it has dealt with.
func (s *schemaDiffer) restrictions(at *place, before, after *form) (handled []string) {
	sharedTypes := before.possible() & after.possible()
	for _, keyword := range []struct {
		name  string
		types schema.TypeSet
	}{
		{"pattern", schema.TypeString},
		{"multipleOf", schema.TypeNumber},
		{"uniqueItems", schema.TypeArray},
	} {
		name := keyword.name
		if len(before.keywords[name]) > 1 || len(after.keywords[name]) > 1 {
			continue
		}
		was, is := allOf(before.keywords[name]).text(), allOf(after.keywords[name]).text()
		order := compareRestriction(name, was, is)
		if order == 0 {
			continue
		}
		handled = append(handled, name)
		if sharedTypes&keyword.types != 0 {
			s.addLimitChange(at, order, name+" "+fromTo(was, is), was, is)
		}
	}
	return handled
}

// addLimitChange reports a narrowing if order is positive, and a widening if negative.
func (s *schemaDiffer) addLimitChange(at *place, order int, message, was, is string) {
	s.work.Spend((len(was) + len(is)) / schema.BytesPerStep)
	switch {
	case order > 0:
		s.add(at.way.narrowed(), at.path, "narrowed: "+message, was, is)
	case order < 0:
		s.add(at.way.widened(Review), at.path, "widened: "+message, was, is)
	}
}

// compareRestriction is positive where a keyword's new value refuses something
// that the old one allowed, negative where it only allows more, and 0 if unknown.
func compareRestriction(keyword, before, after string) int {
	isNumber := func(text string) bool { return jsontext.Parse(text).Kind() == jsontext.KindNumber }
	switch {
	case before == after:
		return 0
	case keyword == "uniqueItems":
		if after == "true" {
			return 1
		}
		if before == "true" {
			return -1
		}
	case before == "":
		return 1
	case after == "":
		return -1
	case keyword == "multipleOf" && isNumber(before) && isNumber(after):
		finer, known := jsontext.IsMultiple(before, after)
		if finer {
			return -1
		}
		if known {
			return 1
		}
	}
	return 0
}
