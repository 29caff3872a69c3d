package launcher

import (
	"strings"

	"mcpcall/cmd/internal/wordlist"
)

// quoting is a shell's way to read a line.
type quoting bool

const (
	posix   quoting = true
	windows quoting = false // a backslash and a single quote are ordinary
)

// Words returns the words of a command line that is written as one text.
func Words(line string) []string {
	var texts []string
	for _, command := range split(Word{Text: line}, posix) {
		for _, word := range command {
			texts = append(texts, word.Text)
		}
	}
	return texts
}

// splitter cuts a script into commands and words. It drops redirections, and
// leaves variables and substitutions in their words as they are written.
type splitter struct {
	index      int
	commands   [][]Word
	command    []Word
	word       strings.Builder
	inWord     bool
	redirected bool // the next word is a file to redirect to
}

func split(script Word, style quoting) [][]Word {
	s := splitter{index: script.Index}
	var quote byte
	for rest := script.Text; rest != ""; {
		c := rest[0]
		length := 1 // of what this step reads
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == '\'':
			s.write(rest[:1])
		case style == posix && (c == '`' || hasPrefix(rest, "$(", "${")):
			length = substitutionLength(rest)
			s.write(rest[:length])
		case style == posix && startsEscape(rest, quote != 0):
			length = 2
			if rest[1] != '\n' {
				s.write(rest[1:2])
			}
		case quote != 0:
			s.write(rest[:1])
		case c == '"' || c == '\'' && style == posix:
			quote = c
			s.inWord = true
		case c == '#' && style == posix && !s.inWord:
			length = strings.IndexByte(rest+"\n", '\n')
		case c == '<' || c == '>' || strings.HasPrefix(rest, "&>"):
			length = len(rest) - len(strings.TrimLeft(rest, "<>&"))
			s.redirect()
		case c == ' ' || c == '\t' || c == '\r':
			s.endWord()
		case strings.IndexByte("&|\n", c) >= 0, style == posix && strings.IndexByte(";()", c) >= 0:
			s.endCommand()
		default:
			s.write(rest[:1])
		}
		rest = rest[length:]
	}
	s.endCommand()
	return s.commands
}

// startsEscape reports whether text starts with a backslash that escapes the
// next character. Within double quotes, only a few can be escaped.
func startsEscape(text string, inQuotes bool) bool {
	if len(text) < 2 || text[0] != '\\' {
		return false
	}
	return !inQuotes || strings.ContainsAny(text[1:2], "\"\\$`")
}

// substitutionLength measures the `...`, $(...) or ${...} that text starts with.
func substitutionLength(text string) int {
	if text[0] == '`' {
		inside, _, _ := strings.Cut(text[1:], "`")
		return min(len(inside)+2, len(text))
	}
	depth := 0
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func (s *splitter) write(text string) {
	s.word.WriteString(text)
	s.inWord = true
}

func (s *splitter) redirect() {
	if s.inWord && wordlist.Has("0 1 2", s.word.String()) { // the 2 of 2>file
		s.word.Reset()
		s.inWord = false
	}
	s.endWord()
	s.redirected = true
}

func (s *splitter) endWord() {
	if !s.inWord {
		return
	}
	if !s.redirected {
		s.command = append(s.command, Word{s.word.String(), s.index})
	}
	s.word.Reset()
	s.inWord = false
	s.redirected = false
}

func (s *splitter) endCommand() {
	s.endWord()
	if len(s.command) > 0 {
		s.commands = append(s.commands, s.command)
		s.command = nil
	}
	s.redirected = false
}
