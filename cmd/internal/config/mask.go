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
	var own []string // a secret from env may be repeated in an argument
	hide := func(settings []Setting) []Setting {
		settings = slices.Clone(settings)
		for i, setting := range settings {
			if value := secret.WithoutScheme(setting.Value); value != "" && !isOnlyVariables(value) {
				if settings[i].Value = secret.Mask; secret.IsName(setting.Name) && len(value) >= shortestRepeated {
					own = append(own, value)
				}
			}
		}
		return settings
	}
	e.Env, e.Headers = hide(e.Env), hide(e.Headers)
	e.Command, e.URL = maskWords(e.Command, own), maskWords([]string{e.URL}, own)[0]
	return e
}

// shortestRepeated keeps a value such as "true" from being blanked in other words.
const shortestRepeated = 8

func maskWords(words, own []string) []string {
	masked := secret.MaskWords(words)
	for i, word := range words {
		found := secret.InWord(words, i)
		if len(found) > 0 && !slices.ContainsFunc(found, func(value string) bool { return !isOnlyVariables(value) }) || isOnlyVariables(word) {
			masked[i] = secret.MaskJSON(word)
		}
		// A script, or a command that was not split, holds a command line of its own.
		if inner := strings.Split(masked[i], " "); len(inner) > 1 {
			masked[i] = strings.Join(maskInner(inner), " ")
		}
		masked[i] = maskFallbacks(masked[i])
		for _, value := range own {
			masked[i] = strings.ReplaceAll(masked[i], value, secret.Mask)
		}
	}
	return masked
}

func maskInner(words []string) []string {
	masked := maskWords(words, nil)
	for i, word := range words {
		if scheme := word[strings.LastIndexAny(word, `:="'`)+1:]; secret.WithoutScheme(scheme+" x") == "x" && i+1 < len(words) {
			if masked[i] = word; !HasVariable(words[i+1]) {
				masked[i+1] = secret.Mask
			}
		}
	}
	return masked
}

// maskFallbacks hides the default in ${API_KEY:-default}.
func maskFallbacks(word string) string {
	for found := range references(word) {
		if found.fallback != "" && found.fallback != secret.Mask && (secret.IsName(found.name) || secret.IsToken(found.fallback)) {
			return word[:found.end-len(found.fallback)-1] + secret.Mask + "}" + maskFallbacks(word[found.end:])
		}
	}
	return word
}

// isOnlyVariables is true of "${TOKEN}", but not of "${TOKEN:-a default}".
func isOnlyVariables(value string) bool {
	covered := 0
	for found := range references(value) {
		if found.start != covered || found.fallback != "" || found.form == bareForm && !found.standsAlone(value) {
			return false
		}
		covered = found.end
	}
	return covered > 0 && covered == len(value)
}
