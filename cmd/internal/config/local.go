package config

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/wordlist"
)

func (e *Entry) readLocal(server, command node) {
	args, env := server.get("args"), e.field(server, "env", "environment")
	if command.kind == object { // Zed's older form
		if command.get("env").isSet() {
			env = command.get("env")
		}
		command, args = command.get("path"), command.get("args")
	}
	e.Env, e.unset = e.settings(env)
	for _, name := range e.field(server, "env_vars").children {
		e.forwarded = append(e.forwarded, cmp.Or(name.text, name.get("name").text))
	}
	dir, envFile := e.textField(server, "cwd"), e.textField(server, "envFile")
	if dir.isSet() {
		e.Dir = e.scalar(dir, "cwd")
	}
	if envFile.isSet() {
		e.EnvFile = e.scalar(envFile, "envFile")
	}
	e.readCommand(command, args)

	for i, word := range e.Command {
		e.noteVariables(word, e.CommandLines[i], e.placeOfWord(i))
		if e.client.has(startsAnywhere) && (strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../")) {
			e.note(e.CommandLines[i], e.Client+" starts servers in no fixed folder, so a relative path may not be found", "write the whole path")
		}
	}
	for _, setting := range e.Env {
		e.noteVariables(setting.Value, setting.Line, inValue)
	}
	e.noteVariables(e.Dir, dir.line, inPath)
	e.noteVariables(e.EnvFile, envFile.line, inPath)
}

func (e *Entry) readCommand(command, args node) {
	add := func(word string, line int) {
		e.Command, e.CommandLines = append(e.Command, word), append(e.CommandLines, line)
	}
	switch command.kind {
	case list:
		if e.Client != "" && e.Client != "OpenCode" {
			e.note(command.line, e.Client+" refuses a list as the command", `keep the program in "command", and move the rest to "args"`)
		}
		for _, word := range command.children {
			add(e.scalar(word, "a word of command"), word.line)
		}
	case text:
		for _, word := range e.commandWords(command, len(args.children) > 0) {
			add(word, command.line)
		}
	}
	if len(e.Command) == 0 || e.Command[0] == "" {
		e.fail(max(command.line, e.Line), "its command names no program", `write the program's name or path in double quotes`)
	}
	if args.isSet() && args.kind != list {
		e.fail(args.line, fmt.Sprintf("args is %s, where a list belongs", args.kind), `write each argument apart, as in ["-y", "package"]`)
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
	words, balanced := splitWords(whole)
	switch {
	case len(words) == 1 && words[0] == whole, e.isProgram(whole):
		return []string{whole}
	case hasArgs && len(words) > 0 && strings.HasPrefix(whole, words[0]) && strings.ContainsAny(words[0], `/\`):
		return []string{whole}
	case !balanced:
		e.fail(command.line, "the quotes in its command do not pair up", `keep the program in "command", and move the rest to "args"`)
	case !e.client.has(splitsCommand):
		e.note(command.line, e.Client+" takes the whole command, with its spaces and quotes, for a program's name", `keep the program in "command", and move the rest to "args"`)
	}
	return words
}

func (e *Entry) isProgram(command string) bool {
	x := expander{entry: e, readsNothing: true}
	path := x.value(command, e.Line, inPath)
	if filepath.Base(path) != path {
		path = within(within(e.Root, x.value(e.Dir, e.Line, inPath)), path)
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

// splitWords splits at spaces outside quotes and ${...}. A backslash is an
// ordinary character, for the sake of Windows paths.
func splitWords(line string) (words []string, balanced bool) {
	var word strings.Builder
	var quote, previous rune
	inWord, inVariable := false, false
	for _, r := range line {
		switch {
		case r == quote && quote != 0:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, inWord = r, true
		case quote == 0 && !inVariable && unicode.IsSpace(r):
			if inWord {
				words, inWord = append(words, word.String()), false
				word.Reset()
			}
		default:
			inWord, inVariable = true, r == '{' && previous == '$' || inVariable && r != '}'
			word.WriteRune(r)
		}
		previous = r
	}
	if inWord {
		words = append(words, word.String())
	}
	return words, quote == 0
}

// placeOfWord tells the words of a command that another program will expand.
func (e *Entry) placeOfWord(i int) place {
	if i == 0 {
		return inPath
	}
	program := strings.TrimSuffix(strings.ToLower(filepath.Base(e.Command[0])), ".exe")
	before := e.Command[i-1]
	switch {
	case wordlist.Has("sh bash zsh dash", program) && strings.HasPrefix(before, "-") && strings.HasSuffix(before, "c"):
		return inScript
	case program == "ssh" || program == "wsl":
		return inScript
	}
	return inArgument
}
