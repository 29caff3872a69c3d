package cmd

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/secret"
)

// launchOf returns how an entry is started, as its file spells it, less its secrets.
func launchOf(entry config.Entry, portable redactor) contract.Launch {
	if entry = entry.Masked(); entry.File == "" { // the shell has filled in secrets and paths
		for i, word := range entry.Command {
			entry.Command[i] = portable.text(word)
		}
		entry.URL, entry.Dir = portable.text(entry.URL), portable.text(entry.Dir)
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

// redactor takes out of a server's definitions what belongs to this machine:
// secrets and paths that the server repeats. It is more cautious than the
// masker, and knows only its own server, because a chance match would show as
// drift on another machine.
type redactor struct {
	secrets []string  // longest first
	paths   []standIn // likewise
}

// standIn is what a lock says in place of a path.
type standIn struct{ path, name string }

// newRedactor takes an entry, and the target that it was expanded to.
func newRedactor(entry config.Entry, t target) redactor {
	r := redactor{append(secretsOf(t), t.secrets...), pathsOf(entry, t)}
	r.secrets = slices.DeleteFunc(r.secrets, func(value string) bool {
		const shortestSecret, shortestWord = 8, 12
		isWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
		return len(value) < shortestSecret || isWord && len(value) < shortestWord
	})
	slices.SortStableFunc(r.secrets, func(a, b string) int { return len(b) - len(a) })
	slices.SortStableFunc(r.paths, func(a, b standIn) int { return len(b.path) - len(a.path) })
	return r
}

// withTokens adds the OAuth tokens that a server has been sent.
func (r redactor) withTokens(server *peer) redactor {
	if server.auth != nil {
		r.secrets = append(server.auth.Sent(), r.secrets...)
	}
	return r
}

func secretsOf(t target) []string {
	const shortestSetting = 20
	values := secret.InURL(t.url)
	for i := range t.command {
		values = append(values, secret.InWord(t.command, i)...)
	}
	add := func(name, value string, wasGiven bool) {
		values = append(values, secret.InURL(value)...)
		isPath := filepath.IsAbs(value) && !strings.ContainsAny(value, "+=") // a key in base64 may start with /
		if !isPath && (secret.IsName(name) || wasGiven && len(value) >= shortestSetting && !strings.Contains(value, "://")) {
			values = append(values, secret.WithoutScheme(value))
		}
	}
	for i, entry := range slices.Concat(t.env, os.Environ()) {
		name, value, _ := strings.Cut(entry, "=")
		add(name, value, i < len(t.env))
	}
	for name := range t.header {
		add(name, t.header.Get(name), true)
	}
	return values
}

// pathsOf returns the paths that a server knows of and its config does not spell out.
func pathsOf(entry config.Entry, t target) []standIn {
	here, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	paths := []standIn{{cmp.Or(entry.Root, here), "${workspaceFolder}"}, {home, "${userHome}"}}
	for _, assignment := range t.env {
		name, value, _ := strings.Cut(assignment, "=")
		paths = append(paths, standIn{value, "${" + name + "}"})
	}
	var spelt []string
	if entry.File != "" { // a command line comes expanded by the shell
		for i, word := range entry.Masked().Command {
			if config.HasVariable(word) && i < len(t.command) {
				paths = append(paths, standIn{t.command[i], word})
			}
		}
		spelt = append(slices.Clone(entry.Command), entry.Dir)
		for _, setting := range entry.Env {
			spelt = append(spelt, setting.Value)
		}
	}
	paths = slices.DeleteFunc(paths, func(each standIn) bool {
		// A folder at the top, such as /app or /tmp, may stand in anyone's prose.
		isSpecific := filepath.IsAbs(each.path) && strings.Count(filepath.ToSlash(filepath.Clean(each.path)), "/") > 1
		return !isSpecific || slices.ContainsFunc(spelt, func(word string) bool { return strings.Contains(word, each.path) })
	})
	for _, each := range paths {
		if resolved, err := filepath.EvalSymlinks(each.path); err == nil && resolved != each.path {
			paths = append(paths, standIn{resolved, each.name})
		}
	}
	return paths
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

// replaceIn leaves a longer name alone: /home/bob is not in /home/bobby.
func (s standIn) replaceIn(text string) string {
	inName := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' }
	path := filepath.Clean(s.path)
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, path)
		if out.WriteString(before); !found {
			return out.String()
		}
		if text = after; inName(utf8.DecodeLastRuneInString(before)) || inName(utf8.DecodeRuneInString(after)) {
			out.WriteString(path)
		} else {
			out.WriteString(s.name)
		}
	}
}

func (r redactor) json(definition string) string { return secret.ReplaceStrings(definition, r.text) }
