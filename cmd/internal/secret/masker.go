package secret

import (
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// Shorter values than these are left alone in running text, where they would
// match by chance.
const (
	minSecretLength  = 4
	minSettingLength = 8
)

// Masker hides the values that it has been told of wherever they turn up, as
// when a server repeats one in an error. It also knows the secret-looking
// variables of the environment. The zero value is ready for concurrent use.
type Masker struct {
	mu        sync.Mutex
	values    map[string]bool // each in every spelling
	inherited bool
	replacer  *strings.Replacer // nil when values has changed
}

// Add registers credentials.
func (m *Masker) Add(values ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, value := range values {
		m.add(value)
	}
}

func (m *Masker) add(value string) {
	if len(value) < minSecretLength || m.values[value] {
		return
	}
	m.replacer = nil
	if m.values == nil {
		m.values = map[string]bool{}
	}
	quoted := jsonrpc.Quote(value)
	for _, spelling := range []string{value, quoted[1 : len(quoted)-1], url.QueryEscape(value)} {
		m.values[spelling] = true
	}
	if decoded, err := url.PathUnescape(value); err == nil && decoded != value {
		m.add(decoded)
	}
	if strings.Contains(value, "\n") { // a key in PEM form reaches stderr line by line
		for line := range strings.Lines(value) {
			m.add(strings.TrimSpace(line))
		}
	}
}

// AddSetting registers the value of a variable or header that was set for a
// server. Under an innocent name, a path or a plain word is not hidden: error
// messages need those.
func (m *Masker) AddSetting(name, value string) {
	isWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	switch {
	case IsName(name) && !isPath(value):
		m.Add(WithoutScheme(value))
	case strings.Contains(value, "://"):
		m.Add(InURL(value)...)
	case len(value) >= minSettingLength && !isWord && !isPath(value):
		m.Add(value)
	}
}

func isPath(value string) bool {
	if strings.HasPrefix(value, "/") { // so may a key in base64
		return !strings.ContainsAny(value, "+=") && (strings.Count(value, "/") > 1 || len(value) < 16)
	}
	isRelative := strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") || strings.HasPrefix(value, "~/")
	return isRelative || strings.Index(value, `:\`) == 1
}

// AddWords registers the credentials in a command line.
func (m *Masker) AddWords(words []string) {
	for i := range words {
		m.Add(InWord(words, i)...)
		m.AddJSON(words[i])
	}
}

// AddJSON registers the strings and numbers that stand under secret-looking names.
func (m *Masker) AddJSON(text string) {
	eachSecret(text, func(start, end int) { m.Add(gjson.Parse(text[start:end]).String()) })
}

// Text returns text with every registered value masked.
func (m *Masker) Text(text string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.inherited { // late, since most runs print nothing that needs masking
		m.inherited = true
		for _, entry := range os.Environ() {
			name, value, _ := strings.Cut(entry, "=")
			if len(value) >= minSettingLength && IsName(name) && !isPath(value) {
				m.add(value)
			}
		}
	}
	if m.replacer == nil {
		// Longest first, or a value that begins another would leave its end showing.
		var pairs []string
		values := slices.SortedFunc(maps.Keys(m.values), func(a, b string) int { return len(b) - len(a) })
		for _, value := range values {
			pairs = append(pairs, value, Mask)
		}
		m.replacer = strings.NewReplacer(pairs...)
	}
	return m.replacer.Replace(text)
}

// Redact is Text for text that may or may not be JSON, such as an error or a
// line of a trace.
func (m *Masker) Redact(text string) string { return m.Text(m.JSON(text)) }

// JSON is Text for valid JSON text, which stays valid. It also masks the
// strings under secret-looking names.
func (m *Masker) JSON(text string) string { return m.Strings(MaskJSON(text)) }

// Strings masks registered values inside the strings of valid JSON text.
func (m *Masker) Strings(text string) string { return ReplaceStrings(text, m.Text) }

// ReplaceStrings passes each string of valid JSON text through replace, and
// respells only those that change.
func ReplaceStrings(text string, replace func(string) string) string {
	return replaceSpans(text, eachString, func(quoted string) string {
		plain := gjson.Parse(quoted).Str
		if masked := replace(plain); masked != plain {
			return jsonrpc.Quote(masked)
		}
		return quoted
	})
}

// MaskJSON masks the values under secret-looking names in JSON text, or in
// text that holds some.
func MaskJSON(text string) string {
	return replaceSpans(text, eachSecret, func(string) string { return `"` + Mask + `"` })
}

func replaceSpans(text string, each func(string, func(start, end int)), replace func(string) string) string {
	var out strings.Builder
	copied := 0
	each(text, func(start, end int) {
		if replacement := replace(text[start:end]); replacement != text[start:end] {
			out.WriteString(text[copied:start])
			out.WriteString(replacement)
			copied = end
		}
	})
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// eachString visits the span of each JSON string in text, with its quotes.
func eachString(text string, visit func(start, end int)) {
	start := -1
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && start >= 0:
			i++
		case text[i] == '"' && start >= 0:
			visit(start, i+1)
			start = -1
		case text[i] == '"':
			start = i
		}
	}
}

func eachSecret(text string, visit func(start, end int)) {
	const maxNameLength = 80
	nameStart, nameEnd := 0, 0
	eachString(text, func(start, end int) {
		value := text[start+1 : end-1]
		named := nameEnd > 0 && nameEnd-nameStart < maxNameLength && strings.TrimSpace(text[nameEnd:start]) == ":"
		if value != "" && (named && IsName(text[nameStart:nameEnd]) || IsToken(value)) {
			visit(start, end)
		}
		nameStart, nameEnd = start, end
		// A PIN or a numeric key is written without quotes.
		if number, isName := strings.CutPrefix(text[end:], ":"); isName && end-start < maxNameLength {
			number = strings.TrimLeft(number, " ")
			digits := len(number) - len(strings.TrimLeft(number, "0123456789.eE+-"))
			if digits >= minSecretLength && IsName(value) {
				visit(len(text)-len(number), len(text)-len(number)+digits)
			}
		}
	})
}
