package secret

import (
	"os"
	"strings"
	"unicode"
)

// Set finds known secrets wherever they turn up, however much of them is escaped for
// JSON or a URL. Adding one takes no longer for the many before it.
type Set struct {
	policy Policy
	root   prefixNode
}

// NewSet returns an empty Set, which takes the values that are long enough for p.
func (p Policy) NewSet() *Set { return &Set{policy: p} }

// prefixNode is a node of a radix tree.
type prefixNode struct {
	label    string
	children map[byte]*prefixNode
	ends     mark // kept, unless a secret ends here
}

// Add takes credentials.
func (s *Set) Add(values ...string) {
	for _, value := range values {
		s.add(value, hidden)
	}
}

// AddSpans takes what a Policy has found.
func (s *Set) AddSpans(spans []Span) {
	for _, span := range spans {
		if span.IsGuess {
			s.add(span.Value, guessed)
		} else {
			s.add(span.Value, hidden)
		}
	}
}

// AddWords takes the secrets of a command line.
func (s *Set) AddWords(words []string) {
	for _, spans := range s.policy.InWords(words) {
		s.AddSpans(spans)
	}
}

// AddSetting takes the secrets of a variable or header that was set for a server. Under
// any name a long value may be one, but not a path or a word, which messages need.
func (s *Set) AddSetting(name, value string) {
	const maxWordLength = 20
	s.AddSpans(s.policy.InSetting(name, value))
	isProse := s.policy.fingerprints && strings.ContainsAny(value, spaces) // which a reviewer must read
	isPlain := isWord(value) && len(value) < maxWordLength || isProse
	isAddress := isPath(ordinary, value) || strings.Contains(value, "://")
	isFolder := strings.HasPrefix(value, "/") && isWord(value[1:])
	if len(value) >= s.policy.minSetting && !isPlain && !isAddress && !isFolder && !IsName(name) {
		s.add(value, guessed)
	}
}

// AddEnvironment takes the secrets that a server inherits.
func (s *Set) AddEnvironment() {
	const minLength = 8
	for _, assignment := range os.Environ() {
		name, value, _ := strings.Cut(assignment, "=")
		for _, span := range s.policy.InSetting(name, value) {
			if len(span.Value) >= minLength && (!span.IsGuess || IsName(name)) {
				s.AddSpans([]Span{span})
			}
		}
	}
}

func isWord(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
}

func (s *Set) add(value string, certainty mark) {
	if len(value) < s.policy.minLength || len(value) < s.policy.minWordLength && isWord(value) {
		return
	}
	s.root.insert(value, certainty)
	if decoded := decode(value, '%', readPercent, nil); decoded != value && len(decoded) >= s.policy.minLength {
		s.root.insert(decoded, certainty)
	}
	s.root.insert(strings.ReplaceAll(value, " ", "+"), certainty) // as in a query
	if strings.Contains(value, "\n") {                            // a key in PEM form reaches stderr line by line
		for line := range strings.Lines(value) {
			s.add(strings.TrimSpace(line), certainty)
		}
	}
}

func (n *prefixNode) insert(value string, certainty mark) {
	for value != "" {
		child := n.children[value[0]]
		if child == nil {
			child = &prefixNode{label: strings.Clone(value)} // or it would keep a whole message alive
			if n.children == nil {
				n.children = map[byte]*prefixNode{}
			}
			n.children[value[0]] = child
		}
		shared := 0
		for shared < min(len(value), len(child.label)) && value[shared] == child.label[shared] {
			shared++
		}
		if shared < len(child.label) {
			rest := &prefixNode{label: child.label[shared:], children: child.children, ends: child.ends}
			*child = prefixNode{label: child.label[:shared], children: map[byte]*prefixNode{rest.label[0]: rest}}
		}
		n = child
		value = value[shared:]
	}
	n.ends = max(n.ends, certainty)
}

func (n *prefixNode) appendValues(values []string, prefix string) []string {
	if n.ends != kept {
		values = append(values, prefix+n.label)
	}
	for _, child := range n.children {
		values = child.appendValues(values, prefix+n.label)
	}
	return values
}

// longest returns the length of the longest secret that text starts with. A shorter
// one would leave the end of the longer showing.
func (n *prefixNode) longest(text string) (length int, certainty mark) {
	for at := 0; at < len(text); {
		n = n.children[text[at]]
		if n == nil || !strings.HasPrefix(text[at:], n.label) {
			break
		}
		at += len(n.label)
		if n.ends != kept {
			length = at
			certainty = n.ends
		}
	}
	return length, certainty
}

// Find returns where the secrets stand in text.
func (s *Set) Find(text string) []Span {
	if s.root.children == nil {
		return nil
	}
	spans := s.findInURL(text)
	if strings.Contains(text, `\`) {
		spans = append(spans, inEscaped(text, s.findInURL)...)
	}
	return spans
}

func (s *Set) findInURL(text string) []Span {
	spans := s.findPlain(text)
	if strings.Contains(text, "%") {
		spans = append(spans, inDecoded(text, '%', readPercent, s.findPlain)...)
	}
	return spans
}

func (s *Set) findPlain(text string) []Span {
	var spans []Span
	for at := 0; at < len(text); {
		length, certainty := s.root.longest(text[at:])
		if length > 0 {
			spans = append(spans, Span{Start: at, End: at + length, IsGuess: certainty == guessed})
		}
		at += max(length, 1)
	}
	return spans
}

// Mask returns text with the secrets masked.
func (s *Set) Mask(text string) string { return s.policy.Hide(text, s.Find(text)) }
