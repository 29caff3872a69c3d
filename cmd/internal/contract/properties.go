package contract

import "fmt"

// properties compares the properties of two forms, and which are required.
func (s *schemaDiffer) properties(at *place, before, after *form) {
	var removed, added []string
	for _, name := range keysOfBoth(before.properties, after.properties) {
		was, is := before.properties[name], after.properties[name]
		switch {
		case is == nil:
			removed = append(removed, name)
		case was == nil:
			added = append(added, name)
		default:
			s.descend(at, member(at.path, name), at.way, was, is)
		}
	}
	for _, name := range keysOfBoth(before.required, after.required) {
		addedOrRemoved := (before.properties[name] == nil) != (after.properties[name] == nil)
		if !addedOrRemoved {
			s.requirement(member(at.path, name), at.way, before.required[name], after.required[name])
		}
	}
	renamed := matchByTraits(propertyTraits(before, removed), propertyTraits(after, added))
	for i, name := range removed {
		was := before.properties[name]
		message := fmt.Sprintf("%s removed (%s)", at.way.noun(), summary(s.before.forms(was)))
		if to, found := renamed[i]; found {
			message += "; renamed to " + displayName(added[to]) + "?"
		}
		s.add(at.way.removed(), member(at.path, name), message, was.text(), "")
	}
	for _, name := range added {
		s.addedProperty(at, name, after)
	}
}

func (s *schemaDiffer) addedProperty(at *place, name string, after *form) {
	path := member(at.path, name)
	is := after.properties[name]
	message := fmt.Sprintf("%s added (%s)", at.way.noun(), summary(s.after.forms(is)))
	message += described(is[0].Get("description"))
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

func propertyTraits(f *form, names []string) []traits {
	found := make([]traits, len(names))
	for i, name := range names {
		property := f.properties[name]
		found[i] = traits{looseName(name), property.text(), property[0].Get("description").Str()}
	}
	return found
}
