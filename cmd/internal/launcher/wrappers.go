package launcher

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/wordlist"
)

const (
	shells   = "sh bash zsh dash ksh fish"
	wrappers = shells + " cmd env wsl ssh exec command nohup sudo"
	// idle are the commands of a script that start no server.
	idle = "source . set unset echo printf true : mkdir sleep nvm tee cat umask ulimit trap chcp wait"
)

// unwrap returns what a wrapper runs.
func (s surroundings) unwrap(name string, args []Word) (runs []Run, isWrapper bool) {
	switch {
	case !wordlist.Has(wrappers, name):
		return nil, false
	case wordlist.Has(shells, name):
		return s.unwrapShell(args)
	}
	switch name {
	case "cmd":
		return s.unwrapCmd(args)
	case "env":
		found, rest := syntax{values: "-u --unset -C --chdir -S --split-string", switches: "-i -0 -v", clusters: true}.scan(args)
		if rest, _ = cut(rest, "-"); found.has("-C --chdir") {
			s.dir = Within(s.dir, found.last("-C --chdir"))
		}
		if lines := found.values("-S --split-string"); len(lines) > 0 {
			return s.parse(slices.Concat([]Word{{"env", lines[0].Index}}, slices.Concat(split(lines[0], posix)...), rest)), true
		}
		args = s.assign(rest)
	case "wsl":
		args, _ = cut(args, "~")
		found, rest := syntax{values: "-d --distribution -u --user --cd --shell-type --distribution-id"}.scan(args)
		if s.elsewhere, args = name, rest; !found.has("-e --exec") && len(args) == 1 {
			return s.parseScript(args[0], posix), true
		}
		args = s.assign(args)
	case "ssh":
		_, rest := syntax{switches: "-4 -6 -A -a -C -q -T -t -v -X -x -Y", others: takesPlainWord, clusters: true}.scan(args)
		if s.elsewhere, args = name, rest[min(1, len(rest)):]; len(args) == 1 {
			return s.parseScript(args[0], posix), true
		}
	default:
		_, args = syntax{values: "-a -u -g --user --group"}.scan(args)
		args = s.assign(args)
	}
	return s.parse(args), true
}

func (s surroundings) unwrapShell(args []Word) ([]Run, bool) {
	found, rest := syntax{values: "-o -O --rcfile --init-file"}.scan(args)
	takesScript := slices.ContainsFunc(found, func(f flag) bool { return !strings.HasPrefix(f.name, "--") && strings.Contains(f.name, "c") })
	if !takesScript || len(rest) == 0 {
		return nil, false
	}
	return s.parseScript(rest[0], posix), true
}

func (s surroundings) unwrapCmd(args []Word) ([]Run, bool) {
	at := slices.IndexFunc(args, func(w Word) bool { return len(w.Text) >= 2 && wordlist.Has("/c /k", strings.ToLower(w.Text[:2])) })
	if at < 0 {
		return nil, false
	}
	rest := args[at+1:]
	if attached := strings.TrimSpace(args[at].Text[2:]); attached != "" {
		return s.parseCommands(splitAtOperators(append(slices.Concat(split(Word{attached, args[at].Index}, windows)...), rest...))), true
	}
	if len(rest) == 1 {
		line := rest[0]
		if quotes := strings.Count(line.Text, `"`); strings.HasPrefix(line.Text, `""`) || quotes == 2 && strings.HasPrefix(line.Text, `"`) && strings.HasSuffix(line.Text, `"`) {
			line.Text = strings.TrimSuffix(line.Text[1:], `"`) // cmd drops an outer pair
		}
		return s.parseScript(line, windows), true
	}
	return s.parseCommands(splitAtOperators(rest)), true
}

func splitAtOperators(words []Word) [][]Word {
	commands := [][]Word{nil}
	for _, word := range words {
		if last := len(commands) - 1; wordlist.Has("&& & || |", word.Text) {
			commands = append(commands, nil)
		} else {
			commands[last] = append(commands[last], word)
		}
	}
	return commands
}

// assign takes the leading NAME=VALUE words, and returns the rest.
func (s *surroundings) assign(words []Word) []Word {
	count := 0
	for ; count < len(words); count++ {
		if name, _, assigns := strings.Cut(words[count].Text, "="); !assigns || !wordlist.IsVariable(name) {
			break
		}
	}
	if count > 0 {
		s.env = slices.Concat(s.env, words[:count])
	}
	return words[count:]
}

func (s surroundings) parseScript(script Word, style quoting) []Run {
	return s.parseCommands(split(script, style))
}

// mostCommands bounds the work on a script, which is a line or two in practice.
const mostCommands = 100

func (s surroundings) parseCommands(commands [][]Word) []Run {
	if len(commands) > mostCommands {
		return []Run{{Unknown: "its script has too many commands"}}
	}
	var runs []Run
	for _, command := range commands {
		own := s
		command, _ = cut(command, "if then else do { !")
		command = own.assign(command)
		switch name := first(command); {
		case len(command) == 0:
			s = own
		case name == "cd" || name == "pushd":
			if rest, _ := cut(command[1:], "/d /D --"); len(rest) > 0 {
				s.dir = Within(s.dir, rest[0].Text)
			}
		case name == "export" || name == "set":
			s.assign(command[1:])
		case !wordlist.Has(idle+" fi done }", name):
			runs = append(runs, own.parse(command)...)
		}
	}
	return runs
}

func first(words []Word) string {
	if len(words) == 0 {
		return ""
	}
	return words[0].Text
}
