package secret

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/clients"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/cmd/internal/variable"
)

// maxDepth bounds the scripts, quotes and JSON strings within each other.
const maxDepth = 8

// blank stands for each byte of a variable or a mask while a text is searched. So
// their punctuation misleads nothing, and no secret ever includes them.
const blank = '\x1a'

// detector searches one text. Its methods return spans in the text that they are given.
type detector struct {
	Policy
	depth int
	// isAssignment is set where NAME=VALUE is known to be all of the text.
	isAssignment bool
}

// nested searches a text that stands within another.
func (d detector) nested(text string, search func(detector, string) []Span) []Span {
	if d.depth == maxDepth {
		return guess(text, 0, len(text))
	}
	return search(detector{Policy: d.Policy, depth: d.depth + 1}, text)
}

// after returns the detector for what follows a flag or a name that is not a secret's.
func (d detector) after(name string) detector {
	d.skipsRandom = d.skipsRandom || namesAnID(name)
	return d
}

func certain(text string, start, end int) []Span {
	if start >= end {
		return nil
	}
	return []Span{{Start: start, End: end, Value: text[start:end]}}
}

func guess(text string, start, end int) []Span {
	spans := certain(text, start, end)
	for i := range spans {
		spans[i].IsGuess = true
	}
	return spans
}

// shift moves the spans of a part that starts at offset into the whole.
func shift(spans []Span, offset int) []Span {
	for i := range spans {
		spans[i].Start += offset
		spans[i].End += offset
	}
	return spans
}

func fillBlank(text []byte) {
	for i := range text {
		text[i] = blank
	}
}

// blankVariables returns text with its variables and masks blanked, and the secrets
// that are defaults, as in ${API_KEY:-default}.
func (d detector) blankVariables(text string) (blanked string, defaults []Span) {
	if d.namesOnly || !strings.Contains(text, Mask) && !strings.ContainsAny(text, "${%") {
		return text, nil
	}
	out := []byte(text)
	for found := range variable.References(text) {
		switch {
		case found.Syntax == clients.TildeSyntax || found.Syntax == clients.BareSyntax:
			// A password may hold a dollar sign, so isVariable judges these where they stand.
		case found.Fallback == "":
			fillBlank(out[found.Start:found.End])
		default:
			start := found.FallbackStart()
			fallback, inner := d.blankVariables(found.Fallback)
			if IsName(found.Name) {
				inner = append(inner, d.inValue(found.Name, fallback)...)
			}
			defaults = append(defaults, shift(inner, start)...)
			fillBlank(out[found.Start:found.End])
			copy(out[start:], fallback)
		}
	}
	blankMasks(text, out)
	return string(out), defaults
}

// blankMasks makes masking twice the same as masking once.
func blankMasks(text string, out []byte) {
	for at := 0; ; {
		next := strings.Index(text[at:], Mask)
		if next < 0 {
			return
		}
		start := at + next
		at = len(text) - len(strings.TrimLeft(text[start:], "*"))
		digest, hasDigest := strings.CutPrefix(text[at:], "#")
		if hasDigest && len(digest) >= digestLength && isHex(digest[:digestLength]) {
			at += len("#") + digestLength
		}
		fillBlank(out[start:at])
	}
}

// finish cuts what was blanked out of the spans, and drops what the policy does not count.
func (d detector) finish(text, blanked string, spans []Span) []Span {
	if d.certainOnly {
		spans = slices.DeleteFunc(spans, func(span Span) bool {
			return span.IsGuess || strings.ContainsRune(span.Value, blank) || isPlaceholder(span.Value)
		})
	}
	spans = withoutBlanks(text, blanked, spans)
	sorting.By(spans, func(a, b Span) int { return a.Start - b.Start })
	return slices.Compact(spans)
}

// withoutBlanks splits each span at the bytes that are blank in blanked. Mere
// punctuation between two variables is no secret.
func withoutBlanks(text, blanked string, spans []Span) []Span {
	var parts []Span
	for _, span := range spans {
		covered := blanked[span.Start:span.End]
		if strings.IndexByte(covered, blank) < 0 {
			parts = append(parts, span)
			continue
		}
		start := span.Start
		for literal := range strings.SplitSeq(covered, string(blank)) {
			end := start + len(literal)
			if strings.ContainsFunc(literal, isAlphanumeric) {
				parts = append(parts, Span{Start: start, End: end, Value: text[start:end], IsGuess: span.IsGuess})
			}
			start = end + 1
		}
	}
	return parts
}
