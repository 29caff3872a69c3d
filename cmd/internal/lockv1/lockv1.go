// Package lockv1 masks a server as version 1 of the lock did, so that check can compare
// it with such a lock. Nothing else may use it: these rules miss secrets, and hide more
// than secrets. They must never change, or unchanged servers would drift.
package lockv1

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/sorting"
	"mcpcall/cmd/internal/variable"
)

const mask = "***"

// Mask returns an entry's command and URL.
func Mask(entry config.Entry) (command []string, url string) {
	var secrets []string
	for _, setting := range slices.Concat(entry.Env, entry.Headers) {
		value := withoutScheme(setting.Value)
		if !isOnlyVariables(value) && isName(setting.Name) && len(value) >= 8 {
			secrets = append(secrets, value)
		}
	}
	return maskWords(entry.Command, secrets), maskWords([]string{entry.URL}, secrets)[0]
}

// Secrets returns the values that were masked in a server's definitions, longest first.
// headers holds NAME=VALUE for each header that was sent.
func Secrets(launch config.Launch, headers []string) []string {
	values := textsAt(launch.URL, spansInURL(launch.URL))
	for i, word := range launch.Command {
		values = append(values, textsAt(word, spansInWord(launch.Command, i))...)
	}
	given := slices.Concat(launch.Env, headers)
	for i, assignment := range slices.Concat(given, os.Environ()) {
		name, value, _ := strings.Cut(assignment, "=")
		values = append(values, textsAt(value, spansInURL(value))...)
		isPath := filepath.IsAbs(value) && !strings.ContainsAny(value, "+=")
		isLong := i < len(given) && len(value) >= 20 && !strings.Contains(value, "://")
		if !isPath && (isName(name) || isLong) {
			values = append(values, withoutScheme(value))
		}
	}
	values = slices.DeleteFunc(append(values, launch.Secrets...), func(value string) bool {
		return len(value) < 8 || len(value) < 12 && strings.TrimFunc(value, unicode.IsLetter) == ""
	})
	sorting.By(values, func(a, b string) int { return len(b) - len(a) })
	return values
}

// MaskValues masks each of values in text.
func MaskValues(text string, values []string) string {
	for _, value := range values {
		text = strings.ReplaceAll(text, value, mask)
	}
	return text
}

func maskWords(words, secrets []string) []string {
	masked := make([]string, len(words))
	for i, word := range words {
		spans := spansInWord(words, i)
		hasLiteral := slices.ContainsFunc(textsAt(word, spans), func(text string) bool { return !isOnlyVariables(text) })
		if hasLiteral && !isOnlyVariables(word) {
			for _, each := range slices.Backward(spans) {
				word = word[:each.start] + mask + word[each.end:]
			}
		}
		word = maskJSON(word)
		if inner := strings.Split(word, " "); len(inner) > 1 {
			word = strings.Join(maskScript(inner), " ")
		}
		masked[i] = MaskValues(maskFallbacks(word), secrets)
	}
	return masked
}

func maskScript(words []string) []string {
	masked := maskWords(words, nil)
	for i, word := range words[:len(words)-1] {
		if withoutScheme(word[strings.LastIndexAny(word, `:="'`)+1:]+" x") != "x" {
			continue
		}
		masked[i] = word
		if !variable.In(words[i+1]) {
			masked[i+1] = mask
		}
	}
	return masked
}

func maskFallbacks(word string) string {
	for found := range variable.References(word) {
		if found.Fallback != "" && found.Fallback != mask && (isName(found.Name) || isToken(found.Fallback)) {
			return word[:found.FallbackStart()] + mask + "}" + maskFallbacks(word[found.End:])
		}
	}
	return word
}

func isOnlyVariables(value string) bool { return value != "" && variable.IsAll(value) }

func maskJSON(text string) string {
	var out strings.Builder
	copied := 0
	hide := func(start, end int) {
		out.WriteString(text[copied:start] + `"` + mask + `"`)
		copied = end
	}
	start, nameStart, nameEnd := -1, 0, 0
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && start >= 0:
			i++
		case text[i] == '"' && start < 0:
			start = i
		case text[i] == '"':
			end := i + 1
			value := text[start+1 : i]
			isNamed := nameEnd > 0 && nameEnd-nameStart < 80 && strings.TrimSpace(text[nameEnd:start]) == ":"
			if value != "" && (isNamed && isName(text[nameStart:nameEnd]) || isToken(value)) {
				hide(start, end)
			}
			number, isMember := strings.CutPrefix(text[end:], ":")
			number = strings.TrimLeft(number, " ")
			digits := len(number) - len(strings.TrimLeft(number, "0123456789.eE+-"))
			if isMember && end-start < 80 && digits >= 4 && isName(value) {
				hide(len(text)-len(number), len(text)-len(number)+digits)
			}
			nameStart = start
			nameEnd = end
			start = -1
		}
	}
	return out.String() + text[copied:]
}
