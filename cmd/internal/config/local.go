package config

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mcpcall/cmd/internal/shellwords"
)

const fixMoveToArgs = `keep the program in "command", and move the rest to "args"`

// readLocal reads an entry that starts a program, and names the members that it used.
func (e *Entry) readLocal(server, command node) (used []string) {
	args := server.get("args")
	env := e.field(server, "env", "environment", "envs")
	used = []string{command.name, "args", env.name, "cwd", "envFile"}
	if command.kind == object { // Zed's older form
		used = []string{"command", "cwd", "envFile"}
		if command.get("env").isSet() {
			env = command.get("env")
		}
		args = command.get("args")
		command = command.get("path")
	}
	e.Env, e.unset = e.settings(env)
	e.readForwarded(server)
	dir := e.textField(server, "cwd")
	envFile := e.textField(server, "envFile")
	if dir.isSet() {
		e.Dir = e.scalar(dir, "cwd")
	}
	if envFile.isSet() {
		e.EnvFile = e.scalar(envFile, "envFile")
	}
	e.readCommand(command, args)

	for i, word := range e.Command {
		e.noteVariables(e.withoutLogTilde(i), e.CommandLines[i], e.placeOfWord(i))
		e.noteEmptyVariables(i)
		isRelative := strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../")
		if isRelative && e.Format().StartsInAnyFolder {
			message := e.Client + " starts servers in no fixed folder, so a relative path may not be found"
			e.note(e.CommandLines[i], message, "write the whole path")
		}
	}
	for _, setting := range e.Env {
		e.noteVariables(setting.Value, setting.Line, inValue)
	}
	e.noteVariables(e.Dir, dir.line, inPath)
	e.noteVariables(e.EnvFile, envFile.line, inPath)
	return used
}

func (e *Entry) readForwarded(server node) {
	for _, name := range e.field(server, "env_vars", "env_keys").children {
		e.forwarded = append(e.forwarded, cmp.Or(name.text, name.get("name").text))
	}
}

func (e *Entry) readCommand(command, args node) {
	add := func(word string, line int) {
		e.Command = append(e.Command, word)
		e.CommandLines = append(e.CommandLines, line)
	}
	switch command.kind {
	case list:
		if e.Format().HasClient() && !e.Format().TakesCommandList {
			e.noteRefusal(command.line, e.Client+" refuses a list as the command", fixMoveToArgs)
		}
		for _, word := range command.children {
			add(e.scalar(word, "a word of command"), word.line)
		}
	case text:
		if e.Format().TakesCommandList {
			e.noteRefusal(command.line, e.Client+" refuses text as the command", `write it all as one list: ["npx", "package"]`)
		}
		for _, word := range e.commandWords(command, len(args.children) > 0) {
			add(word, command.line)
		}
	}
	if len(e.Command) == 0 || e.Command[0] == "" {
		const fix = "write the program's name or path in double quotes"
		e.fail(max(command.line, e.Line), "its command names no program", fix)
	}
	if args.isSet() && args.kind != list {
		cause := fmt.Sprintf("args is %s, where a list belongs", args.kind)
		e.fail(args.line, cause, `write each argument apart, as in ["-y", "package"]`)
		return
	}
	for _, word := range args.children {
		add(e.scalar(word, "an item of args"), word.line)
	}
}

// commandWords splits a command that holds its arguments, unless the whole of
// it is a program. Beside args, a path with spaces is taken to be one even
// where it is missing, as on another machine.
func (e *Entry) commandWords(command node, hasArgs bool) []string {
	whole := e.scalar(command, "command")
	words, balanced := shellwords.Fields(whole)
	startsUnquoted := len(words) > 0 && strings.HasPrefix(whole, words[0])
	startsWithPath := startsUnquoted && strings.ContainsAny(words[0], `/\`)
	switch {
	case len(words) == 1 && words[0] == whole, e.isProgram(whole):
		return []string{whole}
	case hasArgs && startsWithPath:
		return []string{whole}
	case !balanced:
		e.fail(command.line, "the quotes in its command do not pair up", fixMoveToArgs)
	case !e.Format().SplitsCommand && !e.Format().TakesCommandList: // which refuses any text
		message := e.Client + " takes the whole command, with its spaces and quotes, for a program's name"
		e.addNote(Note{Line: command.line, Message: message, Fix: fixMoveToArgs, isRefusal: true, sparesOthers: true})
	}
	return words
}

func (e *Entry) isProgram(command string) bool {
	x := expander{entry: e, skipsFiles: true}
	path := x.value(command, e.Line, inPath)
	if filepath.Base(path) != path {
		dir := within(e.Root, x.value(e.Dir, e.Line, inPath))
		path = within(dir, path)
		if info, err := os.Stat(path); err == nil {
			return !info.IsDir()
		}
	}
	_, err := exec.LookPath(path)
	return err == nil
}

// within returns path as seen from folder.
func within(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// withoutLogTilde returns a command's word, less the ~ that mcpcall's own --log expands.
func (e *Entry) withoutLogTilde(i int) string {
	isLog := i > 1 && e.Command[i-1] == "--log" && !slices.Contains(e.Command[:i], "--")
	if isLog && shellwords.ProgramName(e.Command[0]) == "mcpcall" {
		return strings.TrimPrefix(e.Command[i], "~")
	}
	return e.Command[i]
}

// placeOfWord returns the place of a command's word, which decides who expands it.
func (e *Entry) placeOfWord(i int) place {
	if i == 0 {
		return inPath
	}
	program := shellwords.ProgramName(e.Command[0])
	switch {
	case program == "ssh" || program == "wsl":
		return inScript
	case shellwords.IsShell(program):
		before := e.Command[i-1]
		if strings.HasPrefix(before, "-") && strings.HasSuffix(before, "c") { // -c, -lc
			return inScript
		}
	}
	return inArgument
}
