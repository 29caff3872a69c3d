package secret

// MaskURL is Shown.MaskText.
func MaskURL(url string) string { return Shown.MaskText(url) }

// MaskWords is Shown.MaskWords.
func MaskWords(words []string) []string { return Shown.MaskWords(words) }

// InURL returns the secrets in a text.
func InURL(url string) []string { return Values(Audited.InText(url)) }
