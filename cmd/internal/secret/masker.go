package secret

import "sync"

// Masker hides the values that it has been told of in all that a run prints, as
// when a server repeats one in an error. It also knows the secrets of the
// environment. The zero value is ready for concurrent use.
type Masker struct {
	mu    sync.Mutex // guards the fields below
	known *Set
	// Searching waits until something must be masked, which in most runs is never.
	pending []func(*Set)
}

func (m *Masker) later(add func(*Set)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pending = append(m.pending, add)
}

// Add registers credentials.
func (m *Masker) Add(values ...string) {
	if len(values) > 0 {
		m.later(func(known *Set) { known.Add(values...) })
	}
}

// AddSetting registers a variable or header that was set for a server.
func (m *Masker) AddSetting(name, value string) {
	m.later(func(known *Set) { known.AddSetting(name, value) })
}

// AddWords registers the credentials in a command line, or in URLs.
func (m *Masker) AddWords(words []string) {
	m.later(func(known *Set) { known.AddWords(words) })
}

// AddJSON registers the strings and numbers that stand under secret-looking names.
func (m *Masker) AddJSON(text string) { m.Add(Values(Traced.InText(text))...) }

// Text returns text with every registered value masked.
func (m *Masker) Text(text string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.search().Mask(text)
}

// Words is Text for each word of a command line. It comes before quoting, which would
// respell a secret that holds a quote.
func (m *Masker) Words(words []string) []string {
	masked := make([]string, len(words))
	for i, word := range words {
		masked[i] = m.Text(word)
	}
	return masked
}

// Values returns what is masked, for the Masker of another process.
func (m *Masker) Values() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.search().root.appendValues(nil, "")
}

// search needs m.mu.
func (m *Masker) search() *Set {
	if m.known == nil {
		m.known = Shown.NewSet()
		m.known.AddEnvironment()
	}
	for _, add := range m.pending {
		add(m.known)
	}
	m.pending = nil
	return m.known
}

// Redact is Text for text that may or may not be JSON, such as an error or a
// line of a trace.
func (m *Masker) Redact(text string) string { return m.Text(m.JSON(text)) }

// JSON is Text for valid JSON text, which stays valid. It also masks the
// strings under secret-looking names.
func (m *Masker) JSON(text string) string { return m.Strings(Traced.MaskText(text)) }

// Strings masks registered values inside the strings of valid JSON text.
func (m *Masker) Strings(text string) string { return ReplaceStrings(text, m.Text) }
