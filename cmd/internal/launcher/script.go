package launcher

import "mcpcall/cmd/internal/shellwords"

// split cuts a script into commands, whose words all count as the script's own.
func split(script Word, style shellwords.Syntax) [][]Word {
	var commands [][]Word
	for _, command := range shellwords.Split(script.Text, style) {
		words := make([]Word, len(command))
		for i, word := range command {
			words[i] = Word{word.Text, script.Index}
		}
		commands = append(commands, words)
	}
	return commands
}
