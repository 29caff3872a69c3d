package config

import "cmp"

// DefaultName is the name of a server that is given by -- or --url.
const DefaultName = "default"

// FromCommand returns the server that a command after "--" starts in dir, or in
// the current folder if dir is "".
func FromCommand(words []string, dir string) Entry {
	return Entry{
		Name:          DefaultName,
		Transport:     Stdio,
		Command:       words,
		Dir:           dir,
		Root:          absolute("."),
		onCommandLine: true,
	}
}

// FromURL returns the server at --url. transport is HTTP, SSE, or "" to detect it.
func FromURL(url, transport string) Entry {
	return Entry{
		Name:          DefaultName,
		Transport:     cmp.Or(transport, HTTP),
		Detect:        transport == "",
		URL:           url,
		Root:          absolute("."),
		onCommandLine: true,
	}
}

// OnCommandLine reports whether the server was given by -- or --url. The shell
// has expanded its variables, so Launch does not.
func (e Entry) OnCommandLine() bool { return e.onCommandLine }

// ReferencedSecrets returns the secrets that the variables in the entry stand for
// here. A bridge such as mcp-remote expands a ${TOKEN} that the shell left alone.
func (e Entry) ReferencedSecrets() []string {
	e.onCommandLine = false
	launch, _ := e.Launch(nil) // it returns the secrets even if it fails
	return launch.Secrets
}
