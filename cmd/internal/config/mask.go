package config

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/variable"
)

// Masked returns the entry with the credentials in Command and URL masked by policy.
// The values of Env and Headers are hidden whole, unless they only name variables.
func (e Entry) Masked(policy secret.Policy) Entry {
	repeated := e.settingSecrets()
	mask := func(words []string) []string {
		masked := slices.Clone(words)
		for i, spans := range policy.InWords(words) {
			masked[i] = policy.Hide(words[i], append(spans, repeated.Find(words[i])...))
		}
		return masked
	}
	e.Command = mask(e.Command)
	e.URL = mask([]string{e.URL})[0]
	e.Env = withoutValues(e.Env)
	e.Headers = withoutValues(e.Headers)
	e.OAuth = OAuth{}
	return e
}

// settingSecrets returns the secrets of Env and Headers, which an argument may repeat.
// Any text can be made such a value, so one that could be run is only a guess.
func (e Entry) settingSecrets() *secret.Set {
	const minLength = 8 // a shorter one would blank parts of other words
	known := secret.Shown.NewSet()
	var started []string
	for _, setting := range slices.Concat(e.Env, e.Headers) {
		for _, span := range secret.Audited.InSetting(setting.Name, setting.Value) {
			if len(span.Value) < minLength || !secret.IsName(setting.Name) {
				continue
			}
			if started == nil {
				started = startedBy(e.Command)
			}
			isStarted := slices.ContainsFunc(started, func(name string) bool { return strings.Contains(name, span.Value) })
			span.IsGuess = isStarted || strings.ContainsAny(span.Value, " \t\n;|&<>'\"") || span.Value[0] == '-'
			known.AddSpans([]secret.Span{span})
		}
	}
	return known
}

// startedBy returns the programs, packages and scripts of a command.
func startedBy(command []string) []string {
	var names []string
	for _, run := range launcher.Parse(command) {
		names = append(names, run.Program, run.Module)
		for _, p := range run.Packages {
			names = append(names, p.Text)
		}
		if run.Source != nil {
			names = append(names, run.Source.Script)
		}
	}
	return names
}

func withoutValues(settings []Setting) []Setting {
	settings = slices.Clone(settings)
	for i, setting := range settings {
		if !variable.IsAll(secret.WithoutScheme(setting.Value)) {
			settings[i].Value = secret.Mask
		}
	}
	return settings
}

// Digests returns a digest of each value that a lock must notice and may not hold, by
// a key such as env.NAME, headers.NAME or fields.NAME. Secrets have no part in it, so
// they can be rotated, and cannot be guessed from it.
func (e Entry) Digests() map[string]string {
	repeated := e.settingSecrets()
	values := map[string][]string{}
	add := func(group string, settings []Setting, find func(Setting) []secret.Span) {
		for _, setting := range settings {
			key := group + "." + setting.Name
			spans := append(find(setting), repeated.Find(setting.Value)...)
			values[key] = append(values[key], secret.Locked.Hide(setting.Value, spans))
		}
	}
	inSetting := func(s Setting) []secret.Span { return secret.Locked.InSetting(s.Name, s.Value) }
	add("env", e.Env, inSetting)
	add("headers", e.Headers, inSetting)
	add("fields", e.Fields, func(s Setting) []secret.Span { return secret.Locked.InText(s.Value) })

	digests := make(map[string]string, len(values))
	for key, all := range values {
		slices.Sort(all) // several files may define the server
		digests[key] = secret.Digest(key + "=" + strings.Join(slices.Compact(all), "\x00"))
	}
	return digests
}
