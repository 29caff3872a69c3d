package config

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/secret"
)

// Masked returns the entry fit to be shown or stored. The values of Env and
// Headers are hidden, and so are the credentials in Command and URL. What only
// names a variable is kept, since it gives nothing away.
func (e Entry) Masked() Entry {
	var secrets []string // a secret from env may be repeated in an argument
	mask := func(settings []Setting) []Setting {
		settings = slices.Clone(settings)
		for i, setting := range settings {
			value := secret.WithoutScheme(setting.Value)
			if value == "" || isOnlyVariables(value) {
				continue
			}
			settings[i].Value = secret.Mask
			if secret.IsName(setting.Name) && len(value) >= minRepeatedSecret {
				secrets = append(secrets, value)
			}
		}
		return settings
	}
	e.Env = mask(e.Env)
	e.Headers = mask(e.Headers)
	e.Command = maskWords(e.Command, secrets)
	e.URL = maskWords([]string{e.URL}, secrets)[0]
	return e
}

// minRepeatedSecret keeps a value such as "true" from being blanked in other words.
const minRepeatedSecret = 8

// maskWords hides what looks like a credential in words, and the given secrets.
func maskWords(words, secrets []string) []string {
	masked := secret.MaskWords(words)
	for i, word := range words {
		found := secret.InWord(words, i)
		foundOnlyVariables := len(found) > 0 && !slices.ContainsFunc(found, hasLiteralText)
		if foundOnlyVariables || isOnlyVariables(word) {
			masked[i] = secret.MaskJSON(word)
		}
		// A script, or a command that was not split, holds a command line of its own.
		if inner := strings.Split(masked[i], " "); len(inner) > 1 {
			masked[i] = strings.Join(maskScript(inner), " ")
		}
		masked[i] = maskFallbacks(masked[i])
		for _, value := range secrets {
			masked[i] = strings.ReplaceAll(masked[i], value, secret.Mask)
		}
	}
	return masked
}

// maskScript masks the words of a script. Splitting at spaces has parted a scheme such
// as Bearer from its token, so it keeps the scheme and masks the next word.
func maskScript(words []string) []string {
	masked := maskWords(words, nil)
	for i, word := range words {
		if i+1 == len(words) || !endsInScheme(word) {
			continue
		}
		masked[i] = word
		if !HasVariable(words[i+1]) {
			masked[i+1] = secret.Mask
		}
	}
	return masked
}

// endsInScheme reports whether word ends in an authorization scheme, as X:Bearer does.
func endsInScheme(word string) bool {
	last := word[strings.LastIndexAny(word, `:="'`)+1:]
	return secret.WithoutScheme(last+" x") == "x"
}

// maskFallbacks hides the default in ${API_KEY:-default}.
func maskFallbacks(word string) string {
	for found := range references(word) {
		if found.fallback == "" || found.fallback == secret.Mask {
			continue
		}
		if secret.IsName(found.name) || secret.IsToken(found.fallback) {
			return word[:found.fallbackStart()] + secret.Mask + "}" + maskFallbacks(word[found.end:])
		}
	}
	return word
}

func hasLiteralText(value string) bool { return !isOnlyVariables(value) }

// isOnlyVariables is true of "${TOKEN}", but not of "${TOKEN:-a default}".
func isOnlyVariables(value string) bool {
	covered := 0
	for found := range references(value) {
		if found.start != covered || found.fallback != "" || found.isAccidental(value) {
			return false
		}
		covered = found.end
	}
	return covered > 0 && covered == len(value)
}
