package survey

import (
	"strings"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/secret"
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
	for _, setting := range target.Settings() {
		secrets.AddSetting(setting.Name, setting.Value)
	}
	return redactor{secrets: secrets, paths: pathsOf(target)}
}

// expandedSecrets returns the secrets that the entry's variables stand for.
func expandedSecrets(target connect.Target) []string {
	if target.Entry.OnCommandLine() {
		return target.Entry.ReferencedSecrets()
	}
	return target.Secrets
}

func (r redactor) text(text string) string { return r.paths.replaceIn(r.secrets.Mask(text)) }
