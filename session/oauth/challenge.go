package oauth

import "strings"

// challenge is what a WWW-Authenticate header says of the Bearer scheme.
type challenge struct {
	isBearer    bool
	metadataURL string
	scopes      []string
	reason      string // the error parameter
}

// needsScope reports whether the token is valid, but lacks a scope.
func (c challenge) needsScope() bool { return c.reason == "insufficient_scope" }

// parseChallenge picks the Bearer challenge from headers that may hold several.
func parseChallenge(headers []string) challenge {
	var found challenge
	for _, header := range headers {
		found.read(header)
	}
	return found
}

func (c *challenge) read(rest string) {
	inBearer := false
	for {
		rest = strings.TrimLeft(rest, " \t,=")
		if rest == "" {
			return
		}
		var name string
		name, rest = cutAny(rest, " \t,=")
		name = strings.ToLower(name)
		var isParameter bool
		rest, isParameter = strings.CutPrefix(strings.TrimLeft(rest, " \t"), "=")
		if !isParameter { // the name of a scheme
			inBearer = name == "bearer"
			c.isBearer = c.isBearer || inBearer
			continue
		}
		var value string
		value, rest = cutValue(strings.TrimLeft(rest, " \t"))
		switch {
		case !inBearer:
		case name == "resource_metadata":
			c.metadataURL = value
		case name == "scope":
			c.scopes = strings.Fields(value)
		case name == "error":
			c.reason = value
		}
	}
}

func cutAny(text, stops string) (before, rest string) {
	if end := strings.IndexAny(text, stops); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

// cutValue reads a quoted string, or else everything up to a comma or a space.
func cutValue(text string) (value, rest string) {
	if !strings.HasPrefix(text, `"`) {
		return cutAny(text, ", \t")
	}
	var unquoted strings.Builder
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return unquoted.String(), text[i+1:]
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		unquoted.WriteByte(text[i])
	}
	return unquoted.String(), ""
}
