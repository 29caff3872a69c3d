package cmd

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/secret"
)

// launchOf returns how an entry is started, as its file spells it, less its secrets.
func launchOf(entry config.Entry) contract.Launch {
	entry = entry.Masked()
	names := func(settings []config.Setting) (names []string) {
		for _, setting := range settings {
			names = append(names, setting.Name)
		}
		return names
	}
	return contract.Launch{
		Transport: entry.Transport,
		Command:   entry.Command,
		URL:       entry.URL,
		Dir:       entry.Dir,
		EnvFile:   entry.EnvFile,
		Env:       names(entry.Env),
		Headers:   names(entry.Headers),
	}
}

// redactor takes out of a server's definitions what belongs to this machine:
// secrets and paths that the server repeats. It is more cautious than the
// masker, and knows only its own server, because a chance match would show as
// drift on another machine.
type redactor struct {
	secrets []string    // longest first
	paths   [][2]string // a folder, and what stands for it
}

func newRedactor(t target, launch contract.Launch) redactor {
	const shortestSecret, shortestSetting = 8, 20
	values := secret.InURL(t.url)
	for i := range t.command {
		values = append(values, secret.InWord(t.command, i)...)
	}
	add := func(name, value string, wasGiven bool) {
		values = append(values, secret.InURL(value)...)
		if !filepath.IsAbs(value) && (secret.IsName(name) || wasGiven && len(value) >= shortestSetting && !strings.Contains(value, "://")) {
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
	r := redactor{secrets: slices.DeleteFunc(values, func(value string) bool {
		isWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
		return len(value) < shortestSecret || isWord && len(value) < shortestSetting
	})}
	slices.SortFunc(r.secrets, func(a, b string) int { return len(b) - len(a) })

	here, _ := os.Getwd()
	resolved, _ := filepath.EvalSymlinks(here)
	home, _ := os.UserHomeDir()
	for _, path := range [][2]string{{here, "${workspaceFolder}"}, {resolved, "${workspaceFolder}"}, {home, "${userHome}"}} {
		// A folder at the top, such as /app or /tmp, may stand in anyone's prose.
		isSpecific := strings.Count(filepath.ToSlash(path[0]), "/") > 1
		if isSpecific && !strings.Contains(strings.Join(launch.Command, " ")+launch.Dir, path[0]) {
			r.paths = append(r.paths, path)
		}
	}
	return r
}

func (r redactor) text(text string) string {
	for _, value := range r.secrets {
		text = strings.ReplaceAll(text, value, secret.Mask)
	}
	for _, path := range r.paths {
		text = strings.ReplaceAll(text, path[0], path[1])
	}
	return text
}

func (r redactor) json(definition string) string { return secret.ReplaceStrings(definition, r.text) }
