package spec

import "strings"

// The revisions at which a rule changes. Being dates, they compare as text.
const (
	revision2024    = "2024-11-05"
	revisionMarch   = "2025-03-26"
	revisionJune    = "2025-06-18"
	revisionLegacy  = "2025-11-25" // the last with a handshake
	revisionCurrent = "2026-07-28"
)

// shape is what one revision wants of an object.
type shape struct {
	members  []member
	includes []string
	// The value of the member called tag chooses one of the variants, whose name is that value.
	tag      string
	variants []member
}

type member struct {
	name, typeName string
	optional       bool
}

// shapesOf reads the rows of shapeTable that hold for a revision.
func shapesOf(revision string) map[string]shape {
	month := revision[:len("2006-01")]
	shapes := map[string]shape{}
	for row := range strings.Lines(shapeTable) {
		words := strings.Fields(row)
		if len(words) == 0 {
			continue
		}
		first, last, _ := strings.Cut(words[1], "..")
		if month < first || last != "" && month > last {
			continue
		}
		grown := shapes[words[0]]
		for _, word := range words[2:] {
			grown.add(word)
		}
		shapes[words[0]] = grown
	}
	return shapes
}

func (s *shape) add(word string) {
	if included, isInclude := strings.CutPrefix(word, "+"); isInclude {
		s.includes = append(s.includes, included)
		return
	}
	name, typeName, _ := strings.Cut(word, ":")
	name, value, isVariant := strings.Cut(name, "=")
	name, optional := strings.CutSuffix(name, "?")
	if isVariant {
		s.tag = name
		s.variants = append(s.variants, member{name: value, typeName: typeName, optional: optional})
	} else {
		s.members = append(s.members, member{name: name, typeName: typeName, optional: optional})
	}
}
