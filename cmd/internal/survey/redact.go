package survey

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/secret"
)

// Shorter values than these are not redacted, since they would match by chance.
const (
	minSecretLength  = 8
	minWordLength    = 12 // of a value that is only letters
	minSettingLength = 20 // of a value whose name does not look secret
)

// LockedLaunch returns how a lock records the way that a server is started.
func LockedLaunch(resolver *connect.Resolver, entry config.Entry) (contract.Launch, error) {
	if !entry.OnCommandLine() {
		return redactor{}.launch(entry), nil // it is recorded as its file spells it
	}
	target, err := resolver.Resolve(entry)
	if err != nil {
		return contract.Launch{}, err
	}
	return newRedactor(target).launch(entry), nil
}

// redactor takes out of a server's definitions what belongs to this machine:
// secrets and paths that the server repeats. It is more cautious than the
// masker, and knows only its own server, because a chance match would show as
// drift on another machine.
type redactor struct {
	secrets []string      // longest first
	paths   []placeholder // likewise
}

// placeholder is the name that a lock has in place of a path.
type placeholder struct{ path, name string }

func newRedactor(target connect.Target) redactor {
	r := redactor{secrets: slices.DeleteFunc(secretsOf(target), isTooCommon), paths: pathsOf(target)}
	slices.SortStableFunc(r.secrets, func(a, b string) int { return len(b) - len(a) })
	slices.SortStableFunc(r.paths, func(a, b placeholder) int { return len(b.path) - len(a.path) })
	return r
}

func isTooCommon(value string) bool {
	isWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	return len(value) < minSecretLength || isWord && len(value) < minWordLength
}

// withTokens adds the OAuth tokens that a server has been sent.
func (r redactor) withTokens(client *connect.Client) redactor {
	r.secrets = slices.Concat(client.SentTokens(), r.secrets)
	return r
}

func secretsOf(target connect.Target) []string {
	values := secret.InURL(target.URL)
	for i := range target.Command {
		values = append(values, secret.InWord(target.Command, i)...)
	}
	add := func(name, value string, wasGiven bool) {
		values = append(values, secret.InURL(value)...)
		isPath := filepath.IsAbs(value) && !strings.ContainsAny(value, "+=") // a key in base64 may start with /
		isLong := wasGiven && len(value) >= minSettingLength && !strings.Contains(value, "://")
		if !isPath && (secret.IsName(name) || isLong) {
			values = append(values, secret.WithoutScheme(value))
		}
	}
	for i, assignment := range slices.Concat(target.Env, os.Environ()) {
		name, value, _ := strings.Cut(assignment, "=")
		add(name, value, i < len(target.Env))
	}
	for name := range target.Header {
		add(name, target.Header.Get(name), true)
	}
	if target.Entry.OnCommandLine() {
		return append(values, target.Entry.ReferencedSecrets()...)
	}
	return append(values, target.Secrets...)
}

// pathsOf returns the paths that a server knows of and its config does not spell out.
func pathsOf(target connect.Target) []placeholder {
	entry := target.Entry
	here, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	paths := []placeholder{{cmp.Or(entry.Root, here), "${workspaceFolder}"}, {home, "${userHome}"}}
	for _, assignment := range target.Env {
		name, value, _ := strings.Cut(assignment, "=")
		paths = append(paths, placeholder{value, "${" + name + "}"})
	}
	var written []string
	if !entry.OnCommandLine() { // the shell has expanded a command line
		for i, word := range entry.Masked().Command {
			if config.HasVariable(word) && i < len(target.Command) {
				paths = append(paths, placeholder{target.Command[i], word})
			}
		}
		written = append(slices.Clone(entry.Command), entry.Dir)
		for _, setting := range entry.Env {
			written = append(written, setting.Value)
		}
	}
	paths = slices.DeleteFunc(paths, func(each placeholder) bool {
		isWritten := slices.ContainsFunc(written, func(word string) bool { return strings.Contains(word, each.path) })
		return isWritten || !isSpecificPath(each.path)
	})
	for _, each := range paths {
		if resolved, err := filepath.EvalSymlinks(each.path); err == nil && resolved != each.path {
			paths = append(paths, placeholder{resolved, each.name})
		}
	}
	return paths
}

// isSpecificPath is false for a folder at the top, such as /app or /tmp, which may
// stand in anyone's prose.
func isSpecificPath(path string) bool {
	return filepath.IsAbs(path) && strings.Count(filepath.ToSlash(filepath.Clean(path)), "/") > 1
}

// launch returns how an entry is started, less its secrets.
func (r redactor) launch(entry config.Entry) contract.Launch {
	entry = entry.Masked()
	if entry.OnCommandLine() { // the shell has filled in secrets and paths
		for i, word := range entry.Command {
			entry.Command[i] = r.text(word)
		}
		entry.URL = r.text(entry.URL)
		entry.Dir = r.text(entry.Dir)
	}
	return contract.Launch{
		Transport: entry.Transport,
		Command:   entry.Command,
		URL:       entry.URL,
		Dir:       entry.Dir,
		EnvFile:   entry.EnvFile,
		Env:       config.Names(entry.Env),
		Headers:   config.Names(entry.Headers),
	}
}

func (r redactor) text(text string) string {
	for _, value := range r.secrets {
		text = strings.ReplaceAll(text, value, secret.Mask)
	}
	for _, each := range r.paths {
		text = each.replaceIn(text)
	}
	return text
}

func (r redactor) json(definition string) string { return secret.ReplaceStrings(definition, r.text) }

// replaceIn leaves a longer name alone: /home/bob is not in /home/bobby.
func (p placeholder) replaceIn(text string) string {
	path := filepath.Clean(p.path)
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, path)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		previous, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		if isInName(previous) || isInName(next) {
			out.WriteString(path)
		} else {
			out.WriteString(p.name)
		}
		text = after
	}
}

func isInName(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' }
