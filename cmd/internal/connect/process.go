package connect

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"mcpcall/session/transport"
)

func (c *Connector) processRoute(target Target) route {
	c.Cleanup.AdoptOrphans()
	env := append(ownEnv(), target.Ambient...)
	if c.Options.CleanEnv {
		env = cleanEnv()
	}
	env = slices.DeleteFunc(env, target.withholds)
	env = withoutVariables(append(env, target.Inherited...), target.Unset...)
	command := transport.Command{
		Name:       target.Command[0],
		Args:       target.Command[1:],
		Env:        append(env, target.Env...),
		Dir:        target.Dir,
		MaxMessage: c.Options.MaxMessage,
	}
	return route{dial: command.Dial}
}

// ownEnv returns our environment, less the credentials that are meant for a URL.
func ownEnv() []string {
	return withoutVariables(os.Environ(), ClientSecretVariable, IDPSecretVariable, tokenVariable)
}

// cleanEnv returns the few variables that the strictest clients pass on.
func cleanEnv() []string {
	names := []string{"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"}
	if runtime.GOOS == "windows" {
		names = []string{
			"APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PROCESSOR_ARCHITECTURE",
			"PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE",
		}
	}
	env := []string{} // not nil, which would inherit everything
	for _, name := range names {
		if value, isSet := os.LookupEnv(name); isSet {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func withoutVariables(env []string, names ...string) []string {
	return slices.DeleteFunc(env, func(assignment string) bool {
		name, _, _ := strings.Cut(assignment, "=")
		return slices.ContainsFunc(names, func(other string) bool {
			return other == name || runtime.GOOS == "windows" && strings.EqualFold(other, name)
		})
	})
}
