package contract

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mcpcall/cmd/internal/schema"
	"mcpcall/cmd/internal/sorting"
)

// union compares the branches of anyOf and oneOf, each with its likeliest
// counterpart. Their types and values have been compared already.
func (s *schemaDiffer) union(at *place, before, after []*form) {
	oldKeyword, newKeyword := before[0].union, after[0].union
	if oldKeyword != newKeyword && oldKeyword != "" && newKeyword != "" {
		s.add(Review, at.path, fromTo(oldKeyword, newKeyword), at.before.text(), at.after.text())
	}
	pairs := s.pairUp(before, after)
	taken := map[int]bool{}
	for _, to := range pairs {
		taken[to] = true
	}
	was, is := choicesOf(before), choicesOf(after)
	for from, f := range before {
		if to, paired := pairs[from]; paired {
			s.form(at, f, after[to])
		} else if wider := s.covering(f, after); wider != nil {
			s.form(at, f, wider)
		} else if f.values == nil && f.types&is.free != 0 {
			s.add(at.way.narrowed(), at.path, "alternative removed: "+f.label(), f.parts.text(), "")
		}
	}
	for to, f := range after {
		if taken[to] {
			continue
		}
		if wider := s.covering(f, before); wider != nil {
			s.form(at, wider, f)
		} else if f.values == nil && f.types&was.free != 0 {
			s.add(at.way.widened(Breaking), at.path, "alternative added: "+f.label(), "", f.parts.text())
		} else if len(pairs) == 0 {
			s.wording(at, before[0], f)
		}
	}
}

func (f *form) label() string {
	if len(f.properties) == 0 && f.branch != "" {
		return brief(f.branch)
	}
	return summary([]*form{f})
}

// covering returns a form that stands for f and for more, as one enum stands for
// several const branches, and "type":["string","null"] for two.
func (s *schemaDiffer) covering(f *form, others []*form) *form {
	for _, other := range others {
		if !s.work.TrySpend(1 + len(f.values)) {
			break
		}
		neitherIsEnum := f.values == nil && other.values == nil
		hasAllTypes := f.types&^other.types == 0
		hasMoreTypes := other.types&^f.types&^schema.TypeFraction != 0
		if neitherIsEnum && hasAllTypes && hasMoreTypes {
			return other
		}
		for value, t := range f.values {
			if other.values[value] != 0 || other.values == nil && t&other.types != 0 {
				return other
			}
		}
	}
	return nil
}

// pairUp matches the indexes of branches: first those that something singles
// out, then the most alike of the rest.
func (s *schemaDiffer) pairUp(before, after []*form) map[int]int {
	pairs := matchByTraits(formTraits(before), formTraits(after))
	taken := map[int]bool{}
	for _, to := range pairs {
		taken[to] = true
	}
	type candidate struct{ from, to, score int }
	var candidates []candidate
	for from, was := range before {
		if _, paired := pairs[from]; paired {
			continue
		}
		for to, is := range after {
			if !s.work.TrySpend(1 + len(was.properties) + len(was.values) + len(is.values)) {
				return pairs
			}
			if score := similarity(was, is); score > 0 && !taken[to] {
				candidates = append(candidates, candidate{from: from, to: to, score: score})
			}
		}
	}
	sorting.By(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range candidates {
		if _, paired := pairs[c.from]; !paired && !taken[c.to] {
			pairs[c.from] = c.to
			taken[c.to] = true
		}
	}
	return pairs
}

func formTraits(forms []*form) []traits {
	found := make([]traits, len(forms))
	for i, f := range forms {
		var tags []string
		for name, property := range f.properties {
			if tag := tagOf(property); tag != "" {
				tags = append(tags, name, tag)
			}
		}
		slices.Sort(tags)
		values := slices.Sorted(maps.Keys(f.values))
		found[i] = traits{f.branch, strings.Join(values, ","), strings.Join(tags, ",")}
	}
	return found
}

// similarity is 0 for forms that share no value, and grows with what they share.
func similarity(a, b *form) int {
	was, is := a.possible(), b.possible()
	if was == 0 && is == 0 {
		return 1 // neither allows anything, but their wording may differ
	}
	if was&is == 0 {
		return 0
	}
	score := 0
	for value := range a.values {
		if b.values[value] != 0 {
			score += 2
		}
	}
	if score == 0 && a.values != nil && b.values != nil {
		return 0
	}
	for name := range a.properties {
		if b.properties[name] != nil {
			score += 2
		}
	}
	if a.types == b.types && (a.values == nil) == (b.values == nil) {
		score++
	}
	return score + 1
}
