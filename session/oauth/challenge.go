package oauth

import "strings"

// challenge is what a WWW-Authenticate header says of the Bearer scheme.
type challenge struct {
	isBearer    bool
	metadataURL string
	scopes      []string
	reason      string // the error parameter
}

// parseChallenge picks the Bearer challenge from headers that may hold several.
func parseChallenge(headers []string) challenge {
	var found challenge
	inBearer := false
	for rest := strings.Join(headers, ","); ; {
		if rest = strings.TrimLeft(rest, " \t,="); rest == "" {
			return found
		}
		end := strings.IndexAny(rest+" ", " \t,=")
		name := strings.ToLower(rest[:end])
		var isParameter bool
		if rest, isParameter = strings.CutPrefix(strings.TrimLeft(rest[end:], " \t"), "="); !isParameter {
			inBearer = name == "bearer"
			found.isBearer = found.isBearer || inBearer
			continue
		}
		var value string
		value, rest = cutValue(strings.TrimLeft(rest, " \t"))
		switch {
		case !inBearer:
		case name == "resource_metadata":
			found.metadataURL = value
		case name == "scope":
			found.scopes = strings.Fields(value)
		case name == "error":
			found.reason = value
		}
	}
}

// cutValue reads a quoted string, or else everything up to a comma or a space.
func cutValue(text string) (value, rest string) {
	if !strings.HasPrefix(text, `"`) {
		end := strings.IndexAny(text+",", ", \t")
		return text[:end], text[end:]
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
