package secret

import (
	"strings"

	"mcpcall/cmd/internal/shellwords"
	"mcpcall/cmd/internal/wordlist"
)

// inCommand returns the secrets in each word of one command.
func (d detector) inCommand(words []string) [][]Span {
	found := make([][]Span, len(words))
	var afterShell, afterRemoteShell, afterCurl bool
	assigning := d.isAssignment // while the words are the NAME=VALUE before a program
	previous := ""
	for i, word := range words {
		d.isAssignment = assigning || wordlist.Has("-e --env -H --header --set --build-arg", previous)
		switch {
		case afterShell && isScriptFlag(previous):
			found[i] = d.nested(word, detector.inShellScript)
		case afterRemoteShell && wordlist.Has("/c /k", strings.ToLower(previous)):
			found[i] = d.nested(word, detector.inCmdScript)
		case isSecretFlag(previous) && !isFlag(word):
			found[i] = d.inValue(previous, word)
		case endsInScheme(previous):
			found[i] = d.inValue("token", word)
		case afterCurl && wordlist.Has("-u --user", previous):
			found[i] = d.inUserInfo(noScheme, word+"@")
		case afterRemoteShell && strings.ContainsAny(word, " \n") && !d.isAssignment:
			found[i] = d.nested(word, detector.inShellScript)
		case strings.HasPrefix(previous, "-"):
			found[i] = d.after(previous).inText(word)
		default:
			found[i] = d.inText(word)
		}
		if afterRemoteShell {
			found[i] = upToOperators(word, found[i])
		}
		program := shellwords.ProgramName(word)
		afterShell = afterShell || shellwords.IsShell(program) || wordlist.Has("env su npx", program)
		afterRemoteShell = afterRemoteShell || wordlist.Has("ssh wsl cmd", program)
		afterCurl = afterCurl || program == "curl"
		assigning = wordlist.Has("env export set", program) || assigning && isAssignment(word)
		previous = word
	}
	return found
}

func isScriptFlag(word string) bool {
	const longest = len("-euxlc")
	isCluster := len(word) <= longest && hasPrefix(word, "-") && !hasPrefix(word, "--") && hasSuffix(word, "c")
	return isCluster || wordlist.Has("-S --split-string --call --command", word)
}

func isAssignment(word string) bool {
	length := wordlist.VariableLength(word)
	return length > 0 && strings.HasPrefix(word[length:], "=")
}

// endsInScheme finds a header that was split from its token, as "Authorization:Bearer" is.
func endsInScheme(word string) bool {
	name, scheme, _ := strings.Cut(word, ":")
	return isScheme(strings.TrimSpace(scheme)) && IsName(name)
}

// upToOperators is for the words that ssh, wsl or cmd joins for a shell to read again.
// What follows an operator in one of them is run, so it must stay in sight.
func upToOperators(word string, spans []Span) []Span {
	var cut []Span
	for _, span := range spans {
		operator := span.Start + indexOrEnd(word[span.Start:span.End], ";|&`(\n")
		if operator == span.End {
			cut = append(cut, span)
			continue
		}
		cut = append(cut, certain(word, span.Start, operator)...)
		cut = append(cut, guess(word, operator, span.End)...)
	}
	return cut
}

func (d detector) inShellScript(script string) []Span { return d.inScript(script, shellwords.POSIX) }

func (d detector) inCmdScript(script string) []Span { return d.inScript(script, shellwords.Cmd) }

func (d detector) inFields(text string) []Span { return d.inScript(text, shellwords.Plain) }

// inScript splits a line as its shell would, so that a secret ends where its word does.
func (d detector) inScript(script string, syntax shellwords.Syntax) []Span {
	var spans []Span
	searched := 0
	searchUpTo := func(end int) { // comments, here-documents and redirections are in no word
		if syntax != shellwords.Plain && end > searched {
			spans = append(spans, shift(d.inGap(script[searched:end]), searched)...)
		}
	}
	for _, command := range shellwords.Split(script, syntax) {
		for i, inWord := range d.inWordsOfScript(command) {
			word := command[i]
			if word.Text == "" {
				continue
			}
			whole := word.Source(shellwords.Range{End: len(word.Text)})
			searchUpTo(whole.Start)
			searched = max(searched, whole.End)
			for _, span := range inWord {
				source := word.Source(shellwords.Range{Start: span.Start, End: span.End})
				spans = append(spans, Span{Start: source.Start, End: source.End, Value: span.Value, IsGuess: span.IsGuess})
			}
		}
	}
	searchUpTo(len(script))
	return spans
}

func (d detector) inGap(gap string) []Span {
	if !strings.ContainsFunc(gap, isAlphanumeric) {
		return nil
	}
	d.isProse = true
	return d.inText(gap)
}

// inWordsOfScript takes no variable or substitution for a secret, but looks into each.
func (d detector) inWordsOfScript(command []shellwords.Word) [][]Span {
	blanked := make([]string, len(command))
	for i, word := range command {
		text := []byte(word.Text)
		for _, expansion := range word.Expansions {
			fillBlank(text[expansion.Start:expansion.End])
		}
		blanked[i] = string(text)
	}
	d.isAssignment = true
	found := d.inCommand(blanked)
	for i, word := range command {
		if len(word.Expansions) > 0 && !d.certainOnly {
			found[i] = withoutBlanks(word.Text, blanked[i], found[i])
		}
		for _, expansion := range word.Expansions {
			found[i] = append(found[i], shift(d.inExpansion(word.Text[expansion.Start:expansion.End]), expansion.Start)...)
		}
	}
	return found
}

func (d detector) inExpansion(expansion string) []Span {
	inside := strings.TrimLeft(expansion[:min(len(expansion), 2)], "$(`{<>") + expansion[min(len(expansion), 2):]
	offset := len(expansion) - len(inside)
	if strings.IndexAny(expansion[len(expansion)-1:], ")`}") == 0 && inside != "" {
		inside = inside[:len(inside)-1]
	}
	return shift(d.nested(inside, detector.inShellScript), offset)
}
