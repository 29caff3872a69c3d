package doctor

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcpcall/cmd/internal/config"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/wordlist"
)

const (
	// systemFolders are in the PATH of a program that no shell has started.
	systemFolders = "/usr/local/sbin /usr/local/bin /usr/sbin /usr/bin /sbin /bin /snap/bin"
	// managerFolders are what version and package managers call the folders that they
	// add to PATH in a shell's profile.
	managerFolders = "nvm fnm fnm_multishells volta nodenv asdf mise pyenv rbenv rvm goenv jenv sdkman " +
		"conda miniconda3 anaconda3 miniforge3 micromamba venv node_modules homebrew linuxbrew " +
		"bun deno cargo nix-profile pnpm shims"
	// desktopClients are those whose users report that it lacks their shell's PATH.
	desktopClients = "vscode claude-desktop"
	// desktopEvidence has one such report for each.
	desktopEvidence = "reported: modelcontextprotocol/servers#436, 2024-12; microsoft/vscode-copilot-release#9779, 2025-05"
)

// judgeShellPath reports a command that a client finds only if a shell started it.
// Windows gives every program the user's PATH.
func (e *examination) judgeShellPath() {
	setsPath := slices.Contains(config.Names(config.Assignments(e.target.Env)), "PATH")
	program := e.target.Command[0]
	if !strings.Contains(program, "/") {
		program, _ = exec.LookPath(program) // it was started, so only an entry's own PATH can hide it
	} else if !filepath.IsAbs(program) {
		program = filepath.Join(e.target.Dir, program)
	}
	if runtime.GOOS == "windows" || setsPath || program == "" {
		return
	}
	f := finding{Rule: ruleShellPath, Severity: diagnosis.Warning, Evidence: desktopEvidence}
	for _, c := range e.consumers {
		if wordlist.Has(desktopClients, c.ID) {
			f.Clients = append(f.Clients, c.ID)
		}
	}
	if len(f.Clients) == 0 {
		f.Severity = diagnosis.Note
		f.Clients = strings.Fields(desktopClients)
	}
	var found, fixes []string
	isWanted := func(path string) bool { return path != "" && (f.Severity != diagnosis.Note || isPersonal(path)) }
	if path := onlyInShell(e.target.Command[0]); isWanted(path) {
		found = append(found, e.target.Command[0])
		fixes = append(fixes, "write the command as "+path)
	}
	// The absolute path of npx is no help, if npx then looks for node.
	interpreter := interpreterOf(program)
	if path := onlyInShell(interpreter); isWanted(path) {
		found = append(found, "the interpreter "+interpreter)
		fixes = append(fixes, "set PATH to "+filepath.Dir(path)+`:/usr/bin:/bin in the entry's "env"`)
	}
	if len(found) > 0 {
		f.Message = "only your shell's PATH has " + render.List(found) +
			", and a client started from the desktop may lack that"
		f.Fix = strings.Join(fixes, ", and ")
		e.add(f)
	}
}

// onlyInShell returns the absolute path of a program that PATH has outside the
// system's folders, or else "". A copy of the system's would be another version.
func onlyInShell(name string) string {
	if name == "" || strings.Contains(name, "/") {
		return ""
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	found, _ := os.Stat(path) // if it is gone, it is the same as no other
	for folder := range strings.FieldsSeq(systemFolders) {
		if ofSystem, err := os.Stat(filepath.Join(folder, name)); err == nil && os.SameFile(found, ofSystem) {
			return ""
		}
	}
	// fnm makes a link to the folder for each shell, and removes it afterwards.
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && strings.Contains(path, "fnm_multishells") {
		return filepath.Join(folder, name)
	}
	return path
}

// isPersonal reports whether a program is in the home folder, or a manager's.
func isPersonal(path string) bool {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, filepath.Clean(home)+"/") {
		return true
	}
	return slices.ContainsFunc(strings.Split(filepath.Dir(path), "/"), func(folder string) bool {
		return folder != "" && wordlist.Has(managerFolders, strings.TrimPrefix(folder, "."))
	})
}

// interpreterOf returns NAME for a script that starts with "#!/usr/bin/env NAME".
func interpreterOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }() // it was only read
	const maxLine = 256
	line, _ := bufio.NewReader(io.LimitReader(file, maxLine)).ReadString('\n') // a part will do
	line, isScript := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	if !isScript || len(words) == 0 || filepath.Base(words[0]) != "env" {
		return ""
	}
	for _, word := range words[1:] {
		if !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}
