package survey

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/variable"
)

// redactor takes out of a server's definitions what belongs to this machine: the
// secrets and paths that the server repeats. It knows only its own server's, because
// a chance match would show as drift on another machine.
type redactor struct {
	secrets *secret.Set
	paths   placeholders
}

func newRedactor(target connect.Target) redactor {
	secrets := secret.Locked.NewSet()
	secrets.AddEnvironment()
	secrets.AddWords(target.Command)
	secrets.AddWords([]string{target.URL})
	for _, value := range expandedSecrets(target) {
		// A file that the entry names may hold a prompt, whose change must show.
		secrets.AddSpans([]secret.Span{{Value: value, IsGuess: strings.ContainsAny(value, " \n")}})
	}
	paths := pathsOf(target)
	for _, setting := range target.Settings() {
		spans := secret.Locked.InSetting(setting.Name, setting.Value)
		if isFromVariable(target.Entry, setting.Name) { // so it differs by machine, and may be rotated
			secrets.Add(secret.Values(spans)...)
		}
		if paths.replaceIn(setting.Value) == setting.Value {
			secrets.AddSetting(setting.Name, setting.Value)
		} else { // its digest would be this machine's
			secrets.AddSpans(spans)
		}
	}
	return redactor{secrets: secrets, paths: paths}
}

func isFromVariable(entry config.Entry, name string) bool {
	isIt := func(s config.Setting) bool { return strings.EqualFold(s.Name, name) && variable.IsAll(s.Value) }
	return slices.ContainsFunc(entry.Env, isIt) || slices.ContainsFunc(entry.Headers, isIt)
}

// expandedSecrets returns the secrets that the entry's variables stand for.
func expandedSecrets(target connect.Target) []string {
	if target.Entry.OnCommandLine() {
		return target.Entry.ReferencedSecrets()
	}
	return target.Secrets
}

func (r redactor) text(text string) string { return r.paths.replaceIn(r.secrets.Mask(text)) }
