package launcher

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/shellwords"
	"mcpcall/cmd/internal/wordlist"
)

// setupCommands are the commands of a script that start no server.
const setupCommands = "source . set unset echo printf true : mkdir sleep nvm tee cat umask ulimit trap chcp wait"

func isWrapper(name string) bool {
	return shellwords.IsShell(name) || wordlist.Has("cmd env wsl ssh exec command nohup sudo", name)
}

// unwrap returns what a wrapper runs.
func (s scope) unwrap(name string, args []Word) (runs []Run, unwrapped bool) {
	switch {
	case !isWrapper(name):
		return nil, false
	case shellwords.IsShell(name):
		return s.unwrapShell(args)
	case name == "cmd":
		return s.unwrapCmd(args)
	case name == "env":
		return s.unwrapEnv(args), true
	case name == "wsl":
		return s.unwrapWSL(args), true
	case name == "ssh":
		return s.unwrapSSH(args), true
	}
	sudo := syntax{
		values:   "-a -u -g --user --group",
		switches: "-E --preserve-env -H --set-home -i --login -n --non-interactive -S -l -k -A -b -P",
		clusters: true,
	}
	_, command := sudo.scan(s.guesses, args)
	return s.parseWithVariables(command), true
}

// parseWithVariables parses a command that may start with NAME=VALUE words.
func (s scope) parseWithVariables(words []Word) []Run {
	command := s.assign(words)
	return s.parse(command)
}

func (s scope) unwrapEnv(args []Word) []Run {
	env := syntax{
		values:   "-u --unset -C --chdir -S --split-string",
		switches: "-i --ignore-environment -0 -v",
		clusters: true,
	}
	found, rest := env.scan(s.guesses, args)
	rest, _ = cut(rest, "-")
	if found.has("-C --chdir") {
		s.dir = Within(s.dir, found.last("-C --chdir"))
	}
	lines := found.values("-S --split-string")
	if len(lines) == 0 {
		return s.parseWithVariables(rest)
	}
	// The words of -S are further arguments of env itself.
	program := []Word{{"env", lines[0].Index}}
	words := slices.Concat(split(lines[0], shellwords.POSIX)...)
	return s.parse(slices.Concat(program, words, rest))
}

func (s scope) unwrapWSL(args []Word) []Run {
	s.elsewhere = "wsl"
	wsl := syntax{values: "-d --distribution -u --user --cd --shell-type --distribution-id", switches: "-e --exec"}
	args, _ = cut(args, "~")
	found, command := wsl.scan(s.guesses, args)
	if !found.has("-e --exec") && len(command) == 1 {
		return s.parseScript(command[0], shellwords.POSIX)
	}
	return s.parseWithVariables(command)
}

func (s scope) unwrapSSH(args []Word) []Run {
	s.elsewhere = "ssh"
	ssh := syntax{
		values:   "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -R -S -W -w",
		switches: "-4 -6 -A -a -C -g -K -k -M -n -q -T -t -v -X -x -Y -y",
		clusters: true,
	}
	_, hostAndCommand := ssh.scan(s.guesses, args)
	command := afterFirst(hostAndCommand)
	if len(command) == 1 {
		return s.parseScript(command[0], shellwords.POSIX)
	}
	return s.parse(command)
}

func (s scope) unwrapShell(args []Word) ([]Run, bool) {
	shell := syntax{
		values: "-o -O --rcfile --init-file",
		switches: "-a -b -c -d -e -f -g -h -i -j -k -l -m -n -p -q -r -s -t -u -v -w -x -y -z " +
			"-A -B -C -D -E -F -G -H -I -J -K -L -M -N -P -Q -R -S -T -U -V -W -X -Y -Z",
		clusters: true,
	}
	found, rest := shell.scan(nil, args)
	if !found.has("-c") || len(rest) == 0 {
		return nil, false
	}
	return s.parseScript(rest[0], shellwords.POSIX), true
}

func (s scope) unwrapCmd(args []Word) ([]Run, bool) {
	at := slices.IndexFunc(args, func(w Word) bool {
		return len(w.Text) >= 2 && wordlist.Has("/c /k", strings.ToLower(w.Text[:2]))
	})
	if at < 0 {
		return nil, false
	}
	rest := args[at+1:]
	attached := strings.TrimSpace(args[at].Text[2:])
	switch {
	case attached != "":
		words := slices.Concat(split(Word{attached, args[at].Index}, shellwords.Cmd)...)
		rest = append(words, rest...)
	case len(rest) == 1:
		line := Word{withoutOuterQuotes(rest[0].Text), rest[0].Index}
		return s.parseScript(line, shellwords.Cmd), true
	}
	return s.parseCommands(splitAtOperators(rest)), true
}

// withoutOuterQuotes drops a pair of quotes around a whole line, as cmd does.
func withoutOuterQuotes(line string) string {
	isEnclosed := strings.HasPrefix(line, `"`) && strings.HasSuffix(line, `"`)
	if strings.HasPrefix(line, `""`) || isEnclosed && strings.Count(line, `"`) == 2 {
		return strings.TrimSuffix(line[1:], `"`)
	}
	return line
}

func splitAtOperators(words []Word) [][]Word {
	commands := [][]Word{nil}
	for _, word := range words {
		if wordlist.Has("&& & || |", word.Text) {
			commands = append(commands, nil)
		} else {
			last := len(commands) - 1
			commands[last] = append(commands[last], word)
		}
	}
	return commands
}

// assign adds the leading NAME=VALUE words to the environment, and returns the rest.
func (s *scope) assign(words []Word) []Word {
	count := 0
	for ; count < len(words); count++ {
		name, _, assigns := strings.Cut(words[count].Text, "=")
		if !assigns || !wordlist.IsVariable(name) {
			break
		}
	}
	if count > 0 {
		s.env = slices.Concat(s.env, words[:count])
	}
	return words[count:]
}

func (s scope) parseScript(script Word, style shellwords.Syntax) []Run {
	return s.parseCommands(split(script, style))
}

// maxCommands bounds the work on a script, which is a line or two in practice.
const maxCommands = 100

func (s scope) parseCommands(commands [][]Word) []Run {
	if len(commands) > maxCommands {
		return []Run{{Unknown: "its script has too many commands"}}
	}
	var runs []Run
	for _, command := range commands {
		own := s // NAME=VALUE before a command is set for that command alone
		command = own.assign(command)
		name := first(command)
		switch {
		case len(command) == 0:
			s = own
		case name == "cd" || name == "pushd":
			if rest, _ := cut(command[1:], "/d /D --"); len(rest) > 0 {
				s.dir = Within(s.dir, rest[0].Text)
			}
		case name == "export" || name == "set":
			s.assign(command[1:])
		case !wordlist.Has(setupCommands, name):
			runs = append(runs, own.parse(command)...)
		}
	}
	return runs
}
