package spec

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
)

// maxQuoted bounds the server's text in a message. What is longer is left out and
// not cut, since half of a secret would no longer be recognised and masked.
const maxQuoted = 64

// checkScalar reports whether a value has a type that is no shape, and names that type.
// For a shape, want is "".
func checkScalar(typeName, value string) (want string, ok bool) {
	kind := kindOf(value)
	isInteger := kind == jsontext.KindNumber && jsontext.IsInteger(value)
	switch typeName {
	case "any":
		return "a value", true
	case "string", "number", "boolean", "object", "null":
		return describeKind(jsontext.Kind(typeName)), kind == jsontext.Kind(typeName)
	case "integer":
		return "an integer", isInteger
	case "count":
		return "an integer of 0 or more", isInteger && jsontext.CompareNumbers(value, "0") >= 0
	case "fraction":
		return "a number from 0 to 1", kind == jsontext.KindNumber &&
			jsontext.CompareNumbers(value, "0") >= 0 && jsontext.CompareNumbers(value, "1") <= 0
	case "id":
		return "a string or an integer", isInteger || kind == jsontext.KindString
	case "uri": // that it has a scheme is only advised
		return "a string", kind == jsontext.KindString
	case "url":
		return "a URL", hasScheme(stringOf(value))
	case "base64":
		return "base64", kind == jsontext.KindString && isBase64(stringOf(value))
	}
	if list, isList := strings.CutPrefix(typeName, "'"); isList {
		words := strings.Split(strings.TrimSuffix(list, "'"), ",")
		return oneOf(words), slices.Contains(words, stringOf(value))
	}
	return "", false
}

func kindOf(value string) jsontext.Kind {
	if value == "" {
		return ""
	}
	return jsontext.Parse(value[:1]).Kind()
}

// stringOf returns what a JSON string says, and "" for any other value.
func stringOf(value string) string { return gjson.Parse(value).Str }

func describeKind(kind jsontext.Kind) string {
	switch kind {
	case jsontext.KindNull:
		return "null"
	case jsontext.KindObject, jsontext.KindArray:
		return "an " + string(kind)
	}
	return "a " + string(kind)
}

// describe says what was found in place of a type. It shows the value only where the
// kind would not explain, so that alike mistakes read alike.
func describe(value, want string) string {
	kind := kindOf(value)
	wantsWord := strings.HasPrefix(want, `"`)
	wantsNumber := strings.Contains(want, "integer") || strings.Contains(want, "number")
	switch {
	case kind == jsontext.KindString && (wantsWord || want == "base64" || want == "a URL"):
		if wantsWord && len(value) <= maxQuoted {
			return value
		}
		return "other text"
	case kind == jsontext.KindNumber && wantsNumber && len(value) <= maxQuoted:
		return value
	}
	return describeKind(kind)
}

func oneOf(words []string) string {
	last := `"` + words[len(words)-1] + `"`
	if len(words) == 1 {
		return last
	}
	return `"` + strings.Join(words[:len(words)-1], `", "`) + `" or ` + last
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isAlphanumeric(r rune) bool { return isLetter(r) || '0' <= r && r <= '9' }

// consistsOf reports whether text has only letters, digits and the others.
func consistsOf(text, others string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !isAlphanumeric(r) && !strings.ContainsRune(others, r)
	})
}

func hasScheme(uri string) bool {
	scheme, _, found := strings.Cut(uri, ":")
	return found && scheme != "" && isLetter(rune(scheme[0])) && consistsOf(scheme, "+-.")
}

// isBase64 allows line breaks and missing padding, as the decoders of clients do.
func isBase64(text string) bool { return consistsOf(strings.TrimRight(text, "=\r\n"), "+/\r\n") }

// isMetaKey reports whether key is a name, after an optional prefix such as com.example/.
func isMetaKey(key string) bool {
	isWord := func(word, inner string) bool {
		return consistsOf(word, inner) && strings.Trim(word, inner) == word
	}
	prefix, name, hasPrefix := strings.Cut(key, "/")
	if !hasPrefix {
		return isWord(key, "-_.")
	}
	for label := range strings.SplitSeq(prefix, ".") {
		if label == "" || !isLetter(rune(label[0])) || !isWord(label, "-") {
			return false
		}
	}
	return isWord(name, "-_.")
}
