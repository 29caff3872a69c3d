package oauth

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const schemeBearer = "Bearer"

// challenge is what a refusal's WWW-Authenticate headers say of the Bearer and DPoP schemes.
type challenge struct {
	status           int // 0 if the server has not refused
	isBearer, isDPoP bool
	metadataURL      string
	scopes           []string
	reasons          []string // the error parameter of each scheme
	description      string
}

// needsScope reports whether the token is valid, but lacks a scope.
func (c challenge) needsScope() bool { return slices.Contains(c.reasons, "insufficient_scope") }

func (c challenge) needsNonce() bool { return slices.Contains(c.reasons, reasonNonce) }

func (c challenge) asksForToken() bool { return c.isBearer || c.isDPoP }

func (c challenge) String() string {
	var schemes []string
	if c.isBearer {
		schemes = append(schemes, schemeBearer)
	}
	if c.isDPoP {
		schemes = append(schemes, schemeDPoP)
	}
	switch {
	case c.status == 0:
		return "none: the server lists its tools without a token"
	case len(schemes) == 0:
		return fmt.Sprintf("HTTP %d, with no Bearer challenge", c.status)
	}
	return fmt.Sprintf("HTTP %d, asking for a %s token", c.status, strings.Join(schemes, " or "))
}

// parseChallenge reads headers that may each hold several challenges.
func parseChallenge(status int, header http.Header) challenge {
	found := challenge{status: status}
	for _, value := range header.Values("WWW-Authenticate") {
		found.read(value)
	}
	return found
}

func (c *challenge) read(rest string) {
	scheme := ""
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
			scheme = name
			c.isBearer = c.isBearer || name == "bearer"
			c.isDPoP = c.isDPoP || name == "dpop"
			continue
		}
		var value string
		value, rest = cutValue(strings.TrimLeft(rest, " \t"))
		switch {
		case scheme != "bearer" && scheme != "dpop":
		case name == "resource_metadata" && (scheme == "bearer" || c.metadataURL == ""):
			c.metadataURL = value
		case name == "scope" && (scheme == "bearer" || c.scopes == nil):
			c.scopes = strings.Fields(value)
		case name == "error":
			c.reasons = append(c.reasons, value)
		case name == "error_description":
			c.description = value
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
