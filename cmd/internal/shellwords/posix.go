package shellwords

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxParsed keeps the parser's recursion shallow. A script is a line or two in practice.
const maxParsed = 64 << 10

// parsePOSIX reports false for a line that bash would refuse. A config's own
// variables, such as ${/}, may be the cause.
func parsePOSIX(line string) (commands [][]Word, ok bool) {
	if len(line) > maxParsed {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		var command []Word
		for _, word := range wordsOf(node) {
			command = append(command, unquote(line, word))
		}
		if command != nil {
			commands = append(commands, command)
		}
		_, isWord := node.(*syntax.Word)
		return !isWord
	})
	return commands, true
}

// wordsOf returns the assignments and arguments of a simple command.
func wordsOf(node syntax.Node) []syntax.Node {
	var words []syntax.Node
	switch command := node.(type) {
	case *syntax.CallExpr:
		for _, assignment := range command.Assigns {
			words = append(words, assignment)
		}
		for _, argument := range command.Args {
			words = append(words, argument)
		}
	case *syntax.DeclClause: // export and its like
		words = append(words, command.Variant)
		for _, assignment := range command.Args {
			words = append(words, assignment)
		}
	}
	return words
}

// unquote takes the word's text from the line, since the parser's own has no offsets.
func unquote(line string, word syntax.Node) Word {
	s := splitter{line: line, syntax: POSIX, expansions: map[int]int{}}
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ProcSubst:
			s.expansions[int(node.Pos().Offset())] = int(node.End().Offset())
			return false
		}
		return true
	})
	s.read(Range{int(word.Pos().Offset()), min(int(word.End().Offset()), len(line))})
	if len(s.commands) == 0 {
		return Word{}
	}
	return s.commands[0][0]
}
