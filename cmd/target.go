package cmd

import (
	"os"
	"slices"
	"strings"

	"mcpcall/cmd/internal/secret"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/session/transport"
)

// target is one server, and how to reach it.
type target struct {
	command []string
	env     []string // NAME=VALUE, on top of what is inherited
	dir     string
}

// label names the target for a person who waits for it.
func (t target) label() string { return secret.MaskURL(t.command[0]) }

// resolveTarget returns the server that the command line names.
func (a *app) resolveTarget(options *connectOptions) (target, error) {
	if len(options.command) == 0 || options.command[0] == "" {
		return target{}, withHint(usagef("no server given"), targetHelp, "for example: mcpcall -- npx -y @modelcontextprotocol/server-memory")
	}
	return a.applyFlags(target{command: options.command}, options)
}

// applyFlags lays the command line's settings over a target's own, and tells
// the masker of its secrets.
func (a *app) applyFlags(t target, options *connectOptions) (target, error) {
	t.env = slices.Clone(t.env)
	for _, path := range options.envFiles {
		entries, err := textfile.ReadEnv(path)
		if err != nil {
			return target{}, err
		}
		t.env = append(t.env, entries...)
	}
	for _, entry := range options.env {
		if name, _, assigns := strings.Cut(entry, "="); !assigns || name == "" {
			return target{}, withHint(usagef("--env takes NAME=VALUE"), `to pass on a variable of yours, write --env NAME="$NAME"`)
		}
		t.env = append(t.env, entry)
	}
	if options.dir != "" {
		if info, err := os.Stat(options.dir); err != nil || !info.IsDir() {
			return target{}, usagef("--cwd %s: no such folder", options.dir)
		}
		t.dir = options.dir
	}
	for _, entry := range t.env {
		name, value, _ := strings.Cut(entry, "=")
		a.secrets.AddSetting(name, value)
	}
	a.secrets.AddWords(t.command)
	return t, nil
}

func (a *app) dialer(t target, options *connectOptions) transport.Dialer {
	a.adoptOrphans()
	return transport.Command{
		Name:       t.command[0],
		Args:       t.command[1:],
		Env:        append(inheritedEnv(options.cleanEnv), t.env...),
		Dir:        t.dir,
		MaxMessage: int(options.maxMessage),
	}.Dial
}

// inheritedEnv returns our environment, or if clean the few variables that the
// strictest clients pass on.
func inheritedEnv(clean bool) []string {
	if !clean {
		return os.Environ()
	}
	names := []string{"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"}
	if onWindows {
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
