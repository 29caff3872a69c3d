package secret

import (
	"path"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/wordlist"
)

const (
	digits         = "0123456789"
	minTokenLength = 20
)

// tokenPrefixes start the credentials of well-known services.
const tokenPrefixes = "sk- sk_live_ sk_test_ rk_live_ ghp_ gho_ ghs_ ghu_ ghr_ github_pat_ glpat- " +
	"xoxb- xoxp- xapp- AKIA AIza ya29. eyJ hf_ npm_ pypi- ntn_ secret_ lin_api_ sbp_ napi_ figd_ dop_v1_ " +
	"shpat_ sntrys_ sntryu_ glsa_ gsk_ xai- pplx- tvly- fc- r8_ SG."

// IsToken reports whether value has the form of a credential, whatever stands before it.
func IsToken(value string) bool {
	const minRandomPart, minUnknownBody = 12, 32
	if len(value) < minTokenLength || strings.ContainsFunc(value, func(r rune) bool { return !isInToken(r) }) {
		return false
	}
	body := longestAlphanumeric(value)
	// One digit at the end is a version's, as in secret_manager2.
	hasDigits := strings.ContainsAny(value[:len(value)-1], digits) || body != strings.ToLower(body)
	// A package may be called sk-tools-for-mcp-v2, but no word in its name is long.
	if len(body) < minRandomPart || wordlist.Has(".py .js .ts .json", path.Ext(value)) {
		return false
	}
	for prefix := range strings.FieldsSeq(tokenPrefixes) {
		if strings.HasPrefix(value, prefix) && (hasDigits || len(body) >= minUnknownBody) {
			return true
		}
	}
	prefix, hasPrefix := strings.CutSuffix(value, "_"+body)
	isShortWord := len(prefix) <= minRandomPart && strings.Trim(prefix, "abcdefghijklmnopqrstuvwxyz_") == ""
	return hasPrefix && isShortWord && len(body) >= minUnknownBody && !isHex(body) && looksRandom(body)
}

func isInToken(r rune) bool {
	return r < unicode.MaxASCII && (isAlphanumeric(r) || r == '_' || r == '-' || r == '.')
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isHex(text string) bool { return strings.Trim(text, digits+"abcdef") == "" }

func longestAlphanumeric(text string) string {
	longest := ""
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlphanumeric(r) }) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// looksRandom tells a generated string from a name by how often a capital or a digit
// breaks a run of letters.
func looksRandom(text string) bool {
	const minLength, minPart = 24, 16
	if len(text) < minLength || len(longestAlphanumeric(text)) < minPart || !strings.ContainsAny(text, digits) {
		return false
	}
	changes := 0
	for i := 1; i < len(text); i++ {
		before, now := rune(text[i-1]), rune(text[i])
		if unicode.IsDigit(before) != unicode.IsDigit(now) || unicode.IsLower(before) && unicode.IsUpper(now) {
			changes++
		}
	}
	return changes*4 >= len(text)
}

// inTokens returns what is a secret by its form alone.
func (d detector) inTokens(text string) []Span {
	var spans []Span
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && isInToken(rune(text[at])) {
			at++
		}
		run := strings.TrimRight(text[start:at], ".")
		switch {
		case IsToken(run):
			spans = append(spans, certain(text, start, start+len(run))...)
		case strings.EqualFold(run, "bearer") || run == "Basic":
			spans = append(spans, d.afterScheme(text, start, at)...)
		case !d.skipsRandom && looksRandom(run) && !isDigest(text[:start], run):
			spans = append(spans, guess(text, start, start+len(run))...)
		}
	}
	return append(spans, inPrivateKey(text)...)
}

// afterScheme returns what follows the "Bearer" at text[start:end], unless that is prose.
func (d detector) afterScheme(text string, start, end int) []Span {
	const minLength = 8
	rest := strings.TrimLeft(text[end:], " ")
	value := rest[:indexOrEnd(rest, " \t\r\n\"',;")]
	isHeader := value == rest && (start == 0 || hasSuffix(text[:start], ":", ": ")) && text[start:end] != "Basic"
	looksGenerated := len(value) >= minLength && strings.ContainsAny(value, digits+"=")
	if d.certainOnly && value != rest {
		looksGenerated = looksRandom(value)
	}
	if len(rest) == len(text[end:]) || !isHeader && !looksGenerated {
		return nil
	}
	return shift(d.inValue("token", value), len(text)-len(rest))
}

// isDigest reports whether run, which follows before, is a commit, an image's digest or an id.
func isDigest(before, run string) bool {
	const commitLength = 40
	return isHex(run) && (len(run) == commitLength || hasSuffix(before, "#", "@")) ||
		hasSuffix(before, "=", ":") && namesAnID(before)
}

func inPrivateKey(text string) []Span {
	const label = "PRIVATE KEY-----"
	first := strings.Index(text, label)
	if first < 0 {
		return nil
	}
	start := max(0, strings.LastIndex(text[:first], "-----BEGIN"))
	end := len(text)
	if last := strings.LastIndex(text, label); last > first {
		end = last + len(label)
	}
	return certain(text, start, end)
}

func indexOrEnd(text, characters string) int {
	if at := strings.IndexAny(text, characters); at >= 0 {
		return at
	}
	return len(text)
}
