// Package shellwords splits a command line into commands and words, and says
// where in the line each word's bytes came from. It expands and runs nothing.
package shellwords

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Syntax is a way to read a line.
type Syntax int

const (
	// POSIX is that of sh and bash.
	POSIX Syntax = iota
	// Cmd is that of cmd.exe, to which a backslash and a single quote are ordinary.
	Cmd
	// Plain has both kinds of quote and ${...}, but no escapes and no operators.
	// Clients read a config's command so, for the sake of Windows paths.
	Plain
)

// Range is the bytes from Start up to End.
type Range struct{ Start, End int }

// Word is one word, less its quotes and escapes.
type Word struct {
	Text string
	// Expansions are the variables and substitutions in Text, which stand as written.
	Expansions []Range

	offsets []int // in the line, of each byte of Text
}

// Source returns where a part of the word's text, which must not be empty, stands in the line.
func (w Word) Source(part Range) Range {
	return Range{w.offsets[part.Start], w.offsets[part.End-1] + 1}
}

// Split returns the commands of a line, each as its words. Redirections, comments
// and the commands within substitutions are left out. What a shell would refuse is
// split as well as may be.
func Split(line string, syntax Syntax) [][]Word {
	if syntax == POSIX {
		if commands, ok := parsePOSIX(line); ok {
			return commands
		}
	}
	s := splitter{line: line, syntax: syntax}
	s.read(Range{0, len(line)})
	return s.commands
}

// Fields returns the words of a Plain line, and whether its quotes pair up.
func Fields(line string) (words []string, balanced bool) {
	s := splitter{line: line, syntax: Plain}
	s.read(Range{0, len(line)})
	for _, command := range s.commands {
		words = append(words, Texts(command)...)
	}
	return words, s.quote == 0
}

// Texts returns the text of each word.
func Texts(words []Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return texts
}

// splitter takes off quotes, and finds the words where no parser has.
type splitter struct {
	line   string
	syntax Syntax
	// expansions holds the end of each by its start, if a parser has found them.
	expansions map[int]int

	commands   [][]Word
	command    []Word
	word       Word
	text       strings.Builder
	quote      byte
	inWord     bool
	redirected bool // the next word is a file to redirect to
}

func (s *splitter) read(part Range) {
	for at := part.Start; at < part.End; {
		at += s.step(at, s.line[at:part.End])
	}
	s.endCommand()
}

// step reads what rest starts with, and returns its length.
func (s *splitter) step(at int, rest string) int {
	c := rest[0]
	if length := s.expansionLength(at, rest); length > 0 {
		s.word.Expansions = append(s.word.Expansions, Range{s.text.Len(), s.text.Len() + length})
		s.write(at, length)
		return length
	}
	switch {
	case s.quote != 0 && c == s.quote:
		s.quote = 0
	case s.quote != '\'' && s.syntax == POSIX && startsEscape(rest, s.quote != 0):
		if rest[1] != '\n' {
			s.write(at+1, 1)
		}
		return 2
	case s.quote != 0:
		s.write(at, 1)
	case c == '"' || c == '\'' && s.syntax != Cmd:
		s.quote = c
		s.inWord = true
	case s.expansions != nil: // the parser has said where the word ends
		s.write(at, 1)
	case s.syntax == Plain:
		r, length := utf8.DecodeRuneInString(rest)
		if unicode.IsSpace(r) {
			s.endWord()
		} else {
			s.write(at, length)
		}
		return length
	default:
		return s.stepUnquoted(at, rest)
	}
	return 1
}

func (s *splitter) stepUnquoted(at int, rest string) int {
	c := rest[0]
	switch {
	case c == '#' && s.syntax == POSIX && !s.inWord:
		comment, _, _ := strings.Cut(rest, "\n")
		return len(comment)
	case c == '<' || c == '>' || strings.HasPrefix(rest, "&>"):
		s.redirect()
		return len(rest) - len(strings.TrimLeft(rest, "<>&"))
	case c == ' ' || c == '\t' || c == '\r':
		s.endWord()
	case strings.IndexByte("&|\n", c) >= 0, s.syntax == POSIX && strings.IndexByte(";()", c) >= 0:
		s.endCommand()
	default:
		s.write(at, 1)
	}
	return 1
}

// startsEscape reports whether text starts with a backslash that escapes the
// next character. Within double quotes, only a few can be escaped.
func startsEscape(text string, inQuotes bool) bool {
	if len(text) < 2 || text[0] != '\\' {
		return false
	}
	return !inQuotes || strings.ContainsAny(text[1:2], "\"\\$`\n")
}

// expansionLength measures the `...`, $(...) or ${...} that rest starts with, if it does.
func (s *splitter) expansionLength(at int, rest string) int {
	switch {
	case s.expansions != nil:
		return min(max(s.expansions[at]-at, 0), len(rest))
	case s.syntax == Cmd || s.quote == '\'' || s.syntax == Plain && s.quote != 0:
		return 0
	case strings.HasPrefix(rest, "${"), s.syntax == POSIX && strings.HasPrefix(rest, "$("):
		return bracketedLength(rest)
	case s.syntax == POSIX && rest[0] == '`':
		inside, _, _ := strings.Cut(rest[1:], "`")
		return min(len(inside)+2, len(rest))
	}
	return 0
}

func bracketedLength(text string) int {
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

func (s *splitter) write(at, length int) {
	s.text.WriteString(s.line[at : at+length])
	for i := range length {
		s.word.offsets = append(s.word.offsets, at+i)
	}
	s.inWord = true
}

func (s *splitter) redirect() {
	descriptor := s.text.String()
	if descriptor == "0" || descriptor == "1" || descriptor == "2" { // as in 2>file
		s.redirected = true
	}
	s.endWord()
	s.redirected = true
}

func (s *splitter) endWord() {
	if !s.inWord {
		return
	}
	if !s.redirected {
		s.word.Text = s.text.String()
		s.command = append(s.command, s.word)
	}
	s.word = Word{}
	s.text.Reset()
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
