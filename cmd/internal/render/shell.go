package render

import (
	"fmt"
	"strings"
	"unicode"
)

// ShellWords joins words into a command line that a POSIX shell reads back as
// those words. It is the same on every system, as stored text must be.
func ShellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !isBare(word, "@%+=:,./_-") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// isBare reports whether a word is made of letters, digits and those signs.
func isBare(word, signs string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(signs, r)
	})
}

// ShellLine joins the words of a command that is printed to be pasted, for the shell that started us.
func ShellLine(words []string) string { return joinFor(userShell(), words) }

// shell is a way of quoting.
type shell int

const (
	posix shell = iota
	commandPrompt
	powerShell5
	powerShell7
)

func joinFor(reader shell, words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch reader {
		case posix:
			quoted[i] = posixWord(word)
		case commandPrompt:
			quoted[i] = commandPromptWord(Line(word))
		case powerShell5:
			quoted[i] = powerShellWord(powerShell5Argument(Line(word)))
		case powerShell7:
			quoted[i] = powerShellWord(Line(word))
		}
	}
	return strings.Join(quoted, " ")
}

// posixWord puts a word that Line would change in $'...', from which the shell gets its bytes back.
func posixWord(word string) string {
	quoted := ShellWords([]string{word})
	if Line(word) == word && !strings.HasPrefix(quoted, "=") { // zsh expands =name
		return quoted
	}
	var escaped strings.Builder
	for _, c := range []byte(word) {
		if c < ' ' || c > '~' || strings.IndexByte(`'\!#:`, c) >= 0 {
			fmt.Fprintf(&escaped, `\%03o`, c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return "$'" + escaped.String() + "'"
}

// commandPromptWord quotes twice: for the program, which splits its own command line, and for cmd.exe.
func commandPromptWord(word string) string {
	if isBare(word, `@+=:,./\_-`) {
		return word
	}
	const special = `&|<>^%`
	quoted := `"` + escapeQuotes(word, true) + `"`
	if !strings.ContainsAny(word, special) && strings.Count(word, `"`)%2 == 0 {
		return quoted
	}
	// To cmd.exe, \" ends a quotation. So it gets to see none, and each sign is escaped.
	var escaped strings.Builder
	previous := ' '
	for _, r := range quoted {
		// A % has no escape, but no variable's name starts with ^.
		if previous == '%' || r != '%' && strings.ContainsRune(special+`"`, r) {
			escaped.WriteByte('^')
		}
		escaped.WriteRune(r)
		previous = r
	}
	return escaped.String()
}

// escapeQuotes spells a word as Windows programs read it. Backslashes count double before
// a quote, and so at the end of a word that will be put in quotes.
func escapeQuotes(word string, willBeQuoted bool) string {
	parts := strings.Split(word, `"`)
	for i, part := range parts {
		if i < len(parts)-1 || willBeQuoted {
			parts[i] += part[len(strings.TrimRight(part, `\`)):]
		}
	}
	return strings.Join(parts, `\"`)
}

// powerShell5Argument does what PowerShell 5.1 leaves undone. That escapes nothing, and
// puts an argument in quotes only if it has a space outside of quotes.
func powerShell5Argument(word string) string {
	if word == "" {
		return `""`
	}
	hasSpace := strings.ContainsFunc(word, unicode.IsSpace)
	if rest, isJSON := strings.CutPrefix(word, `{"`); isJSON && hasSpace {
		word = `{ "` + rest
	}
	return escapeQuotes(word, hasSpace)
}

func powerShellWord(word string) string {
	isCutShort := strings.HasPrefix(word, "-") && strings.ContainsAny(word, ".:") // as -a.b is
	if isBare(word, `+=:./\_-`) && !isCutShort {
		return word
	}
	// Each of these ends a quotation, unless it is doubled.
	quotes := strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")
	return "'" + quotes.Replace(word) + "'"
}
