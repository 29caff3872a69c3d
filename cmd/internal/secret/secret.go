// Package secret finds credentials, and keeps them out of what is printed or stored.
//
// There is one detector, which returns spans. A Policy says how far it looks, and a
// Set finds the same values again where a server repeats them.
package secret

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Mask stands where a secret was.
const Mask = "***"

// Span is where a secret stands in a text.
type Span struct {
	Start, End int
	// Value is the secret as its program gets it, less quotes and escapes.
	Value string
	// IsGuess is set where the text may as well be an id or a part of a command.
	IsGuess bool

	isNumber bool // in JSON, so its mask needs quotes
}

// Policy says what counts as a secret for one purpose.
type Policy struct {
	namesOnly    bool // only JSON members are looked at, and not into their text
	isProse      bool // a value ends at white space
	skipsRandom  bool // a string is not guessed at for looking random
	certainOnly  bool // no guess and no placeholder counts
	fingerprints bool // a guess leaves its digest behind

	// A Set leaves out shorter values, which would match by chance. The second limit
	// is for values that are only letters.
	minLength, minWordLength int
	// minSetting is the length from which a variable's value is a guess, whatever its name.
	minSetting int
}

// The policies.
var (
	// Shown is for commands, URLs and settings that are printed.
	Shown = Policy{minLength: 4, minWordLength: 4, minSetting: 8}
	// Locked is for what a lock stores. To hide a guess outright would hide a change
	// too, and a chance match would be drift on another machine.
	Locked = Policy{fingerprints: true, minLength: 8, minWordLength: 12, minSetting: 20}
	// Audited is for what the audit reports, and so must be sure of.
	Audited = Policy{certainOnly: true, minLength: 8, minWordLength: 16}
	// Logged is for the text of arguments, which an agent wrote and nobody reviews.
	Logged = Policy{isProse: true, skipsRandom: true}
	// Traced is for messages, which may be huge and are read to debug a server.
	Traced = Policy{namesOnly: true, skipsRandom: true}
)

// InText returns the secrets in a URL, an argument, JSON or prose. Spans may overlap.
func (p Policy) InText(text string) []Span {
	d := detector{Policy: p}
	blanked, defaults := d.blankVariables(text)
	return d.finish(text, blanked, append(defaults, d.inText(blanked)...))
}

// InSetting returns the secrets in the value of a variable or a header.
func (p Policy) InSetting(name, value string) []Span {
	d := detector{Policy: p}
	blanked, defaults := d.blankVariables(value)
	if IsName(name) {
		return d.finish(value, blanked, append(defaults, d.inValue(name, blanked)...))
	}
	return d.finish(value, blanked, append(defaults, d.after(name).inText(blanked)...))
}

// InWords returns the secrets in each word of a command line.
func (p Policy) InWords(words []string) [][]Span {
	d := detector{Policy: p}
	blanked := make([]string, len(words))
	found := make([][]Span, len(words))
	for i, word := range words {
		blanked[i], found[i] = d.blankVariables(word)
	}
	for i, spans := range d.inCommand(blanked) {
		found[i] = d.finish(words[i], blanked[i], append(found[i], spans...))
	}
	return found
}

// MaskText returns text with its secrets masked.
func (p Policy) MaskText(text string) string { return p.Hide(text, p.InText(text)) }

// MaskWords returns a command line with its secrets masked.
func (p Policy) MaskWords(words []string) []string {
	var masked []string
	for i, spans := range p.InWords(words) {
		masked = append(masked, p.Hide(words[i], spans))
	}
	return masked
}

// mark is what becomes of a byte. Where spans overlap, the greater wins.
type mark byte

const (
	kept mark = iota
	guessed
	hidden
	hiddenNumber
)

// Hide returns text with a mask in place of each span.
func (p Policy) Hide(text string, spans []Span) string {
	if len(spans) == 0 {
		return text
	}
	marks := make([]mark, len(text))
	for _, span := range spans {
		becomes := p.markOf(span, text[span.Start:span.End])
		for i := span.Start; i < span.End; i++ {
			marks[i] = max(marks[i], becomes)
		}
	}
	var out strings.Builder
	for start, end := 0, 0; start < len(text); start = end {
		for end < len(text) && marks[end] == marks[start] {
			end++
		}
		switch marks[start] {
		case kept:
			out.WriteString(text[start:end])
		case guessed:
			out.WriteString(Mask + "#" + Digest(text[start:end]))
		case hidden:
			out.WriteString(Mask)
		case hiddenNumber:
			out.WriteString(`"` + Mask + `"`)
		}
	}
	return out.String()
}

func (p Policy) markOf(span Span, text string) mark {
	mayRun := strings.Contains(text, "$(") || strings.Contains(text, "`") // if some shell reads it
	switch {
	case span.isNumber:
		return hiddenNumber
	case p.fingerprints && (span.IsGuess || mayRun):
		return guessed
	}
	return hidden
}

const digestLength = 32

// Digest returns the first half of text's SHA-256, in hexadecimal.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])[:digestLength]
}

// Values returns the secrets of spans.
func Values(spans []Span) []string {
	var values []string
	for _, span := range spans {
		values = append(values, span.Value)
	}
	return values
}
