package launcher

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/shellwords"
	"mcpcall/cmd/internal/wordlist"
)

// Tapped returns the command that "mcpcall tap" wraps, or nil if command is no tap.
func Tapped(command []string) []string {
	dash := slices.Index(command, "--")
	if dash < 2 || dash+1 == len(command) || shellwords.ProgramName(command[0]) != "mcpcall" || command[1] != "tap" {
		return nil
	}
	for i := 2; i < dash; i++ {
		name, _, hasValue := strings.Cut(command[i], "=")
		switch {
		case !wordlist.Has("--log --name --log-args --log-errors", name):
			return nil
		case !strings.HasPrefix(name, "--log-") && !hasValue:
			i++
		}
		if i == dash { // the dashes are a flag's value, and what follows is still the tap's
			return nil
		}
	}
	return command[dash+1:]
}
