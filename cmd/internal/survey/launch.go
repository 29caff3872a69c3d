package survey

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/installed"
	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/secret"
)

// CompareLaunch returns an approval and today's launch of its server, in the form in
// which they are compared. It starts nothing.
func CompareLaunch(
	resolver *connect.Resolver, entry config.Entry, approval contract.Approval,
) (contract.Approval, contract.Launch, error) {
	target := connect.Target{Entry: entry}
	r := redactor{secrets: secret.Locked.NewSet()} // an entry is recorded as its file spells it
	if entry.OnCommandLine() {
		var err error
		target, err = resolver.Resolve(entry)
		if err != nil {
			return approval, contract.Launch{}, err
		}
		r = newRedactor(target)
	}
	if !approval.IsVersion1 {
		return approval, r.launch(target), nil
	}
	was, is := newVersion1(target, r).launches(approval.Launch)
	approval.Launch = was
	return approval, is, nil
}

// launch returns how a server is started, less its secrets.
func (r redactor) launch(target connect.Target) contract.Launch {
	entry := target.Entry
	entry.Command = withoutTap(entry.Command, entry.Root)
	launch := launchOf(entry.Masked(secret.Locked), r.text)
	if entry.OnCommandLine() {
		entry.Env, entry.Headers = r.flagSettings(target)
		launch.Env = config.Names(entry.Env)
		launch.Headers = config.Names(entry.Headers)
	}
	launch.Digests = entry.Digests()
	return launch
}

// launchOf takes an entry that has been masked. redact is for a command line, where
// the shell has filled in secrets and paths.
func launchOf(entry config.Entry, redact func(string) string) contract.Launch {
	if !entry.OnCommandLine() {
		redact = func(text string) string { return text }
	}
	launch := contract.Launch{
		Transport: entry.Transport,
		URL:       redact(entry.URL),
		Dir:       redact(entry.Dir),
		EnvFile:   entry.EnvFile,
		Env:       config.Names(entry.Env),
		Headers:   config.Names(entry.Headers),
	}
	for _, word := range entry.Command {
		launch.Command = append(launch.Command, redact(word))
	}
	return launch
}

// flagSettings returns what --env and -H say of a server on the command line. A
// credential is left out even by name, since another machine may get it another way.
func (r redactor) flagSettings(target connect.Target) (env, headers []config.Setting) {
	folders := slices.DeleteFunc(slices.Clone(r.paths), func(p placeholder) bool { return p.isVariable })
	for _, setting := range target.FlagSettings {
		masked := secret.Locked.Hide(setting.Value, secret.Locked.InSetting(setting.Name, setting.Value))
		if secret.WithoutScheme(masked) == secret.Mask {
			continue
		}
		setting.Value = folders.replaceIn(setting.Value)
		if target.IsRemote() {
			headers = append(headers, setting)
		} else {
			env = append(env, setting)
		}
	}
	return env, headers
}

// withoutTap returns the command that mcpcall tap wraps. A file in the project that is
// merely called mcpcall could be anything, so that stays a part of the command.
func withoutTap(command []string, root string) []string {
	wrapped := launcher.Tapped(command)
	if wrapped == nil {
		return command
	}
	program := command[0]
	for _, home := range []string{"~", "${userHome}", "${HOME}", "${env:HOME}"} {
		if rest, inHome := strings.CutPrefix(program, home+"/"); inHome {
			folder, _ := os.UserHomeDir()
			program = filepath.Join(folder, rest)
		}
	}
	isOnPath := !strings.ContainsAny(program, `/\`)
	isOutside := launcher.IsAbsolute(program) && !launcher.IsHidden(program) && !isWithin(root, program)
	if isOnPath || isOutside || isThisProgram(launcher.Within(root, program)) {
		return wrapped
	}
	return command
}

func isThisProgram(path string) bool {
	own, _ := os.Executable() // on failure, the next step fails too
	ownInfo, ownErr := os.Stat(own)
	info, err := os.Stat(path)
	return cmp.Or(ownErr, err) == nil && os.SameFile(ownInfo, info)
}

// isWithin follows links, where the paths exist.
func isWithin(folder, path string) bool {
	resolve := func(path string) string {
		resolved, _ := filepath.EvalSymlinks(path)
		return cmp.Or(resolved, path)
	}
	relative, err := filepath.Rel(resolve(folder), resolve(path))
	return err == nil && filepath.IsLocal(relative)
}

// packagesOf returns the version of each installed package that a server runs, and
// whether one of them is the project's own.
func packagesOf(target connect.Target) (versions map[string]string, inProject bool) {
	if target.IsRemote() {
		return nil, false
	}
	path := os.Getenv("PATH")
	for _, setting := range config.Assignments(target.Env) {
		if setting.Name == "PATH" {
			path = setting.Value
		}
	}
	dir, _ := filepath.Abs(target.Dir) // on failure, nothing is found
	command := target.Command
	if wrapped := launcher.Tapped(command); wrapped != nil {
		command = wrapped
	}
	versions = map[string]string{}
	for _, found := range installed.Find(command, dir, path) {
		versions[found.Name] = found.Version
		inProject = inProject || isWithin(target.Entry.Root, found.Folder)
	}
	return versions, inProject
}
