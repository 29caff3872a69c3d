package shellwords

import (
	"path"
	"strings"

	"mcpcall/cmd/internal/wordlist"
)

// ProgramName returns the name of a program, whichever system its path is for.
func ProgramName(program string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/")))
	if extension := path.Ext(name); wordlist.Has(".exe .cmd .bat .ps1", extension) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// IsShell reports whether the program of that name takes a script after -c.
func IsShell(name string) bool { return wordlist.Has("sh bash zsh dash ksh ash fish", name) }
