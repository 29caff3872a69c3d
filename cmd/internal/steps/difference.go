package steps

import (
	"sort"
	"strings"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

const (
	// maxObvious is the length up to which two values can be compared by eye.
	maxObvious = 40
	// maxCompared bounds what is aligned, from the first difference on.
	maxCompared = 64 << 10
	// lead is how much is kept before that difference. It is more than is shown.
	lead = 200
)

// difference shows how what came departs from what was expected, or is "" where
// that would add nothing. Mask the mismatch first: half a secret is not found.
func (m Mismatch) difference() string {
	if m.compared == nil || max(len(m.Expected), len(m.Actual)) <= maxObvious {
		return ""
	}
	expected, actual := normalize(m.Expected), normalize(m.Actual)
	switch m.compared.kind {
	case contains:
		actual = nearest(actual, expected)
		if actual == "" {
			return ""
		}
	case notContains:
		expected = strings.Replace(actual, expected, "", 1)
	}
	if expected == actual {
		return ""
	}
	same := 0
	for same < min(len(expected), len(actual)) && expected[same] == actual[same] {
		same++
	}
	from := max(same-lead, 0)
	return contract.WordDiff(excerpt(expected, from, maxCompared), excerpt(actual, from, maxCompared))
}

// normalize returns a string's text, and any other value with its keys in order.
func normalize(value string) string {
	if jsonrpc.Validate(value) != nil || value[0] == '"' {
		return plain(value)
	}
	return jsontext.Key(value)
}

// nearest returns the part of text that starts or ends most like wanted, or "" if none comes near.
func nearest(text, wanted string) string {
	prefix := wanted[:sort.Search(len(wanted), func(n int) bool { return !strings.Contains(text, wanted[:n+1]) })]
	suffix := wanted[sort.Search(len(wanted), func(n int) bool { return strings.Contains(text, wanted[n:]) }):]
	const minShared = 4
	if len(prefix)+len(suffix) < len(wanted)/2 || max(len(prefix), len(suffix)) < minShared {
		return ""
	}
	// The longer end says where. The other is sought near it, since the middles may differ in length.
	if len(prefix) >= len(suffix) {
		text = excerpt(text, strings.Index(text, prefix), 2*len(wanted))
		if at := strings.Index(text[min(len(prefix), len(text)):], suffix); at >= 0 && len(suffix) >= minShared {
			return excerpt(text, 0, len(prefix)+at+len(suffix))
		}
		return excerpt(text, 0, len(wanted))
	}
	end := strings.Index(text, suffix) + len(suffix)
	window := max(end-2*len(wanted), 0)
	start := max(end-len(wanted), 0)
	if at := strings.LastIndex(text[window:end-len(suffix)], prefix); at >= 0 && len(prefix) >= minShared {
		start = window + at
	}
	return excerpt(text, start, end-start)
}

// excerpt cuts text between characters.
func excerpt(text string, from, length int) string {
	return strings.ToValidUTF8(text[from:min(from+length, len(text))], "")
}
