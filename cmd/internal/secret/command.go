package secret

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/launcher"
	"mcpcall/cmd/internal/shellwords"
	"mcpcall/cmd/internal/wordlist"
)

// commandPlace follows what the words so far say of the next.
type commandPlace struct {
	previous, beforePrevious string
	// These say which programs have been named.
	shell, remoteShell, cmd, curl, container bool
	assigning                                bool // the words are the NAME=VALUE before a program
}

func (p *commandPlace) pass(word string) {
	program := shellwords.ProgramName(word)
	p.shell = p.shell || shellwords.IsShell(program) || wordlist.Has("env su npx", program)
	p.remoteShell = p.remoteShell || wordlist.Has("ssh wsl cmd", program)
	p.cmd = p.cmd || program == "cmd"
	p.curl = p.curl || program == "curl"
	p.container = p.container || wordlist.Has("docker podman nerdctl", program)
	p.assigning = wordlist.Has("env export set", program) || p.assigning && isAssignment(word)
	p.beforePrevious = p.previous
	p.previous = word
}

// takesSetting reports whether the next word is one variable or header. To node, -e gives code.
func (p *commandPlace) takesSetting() bool {
	isFlagged := wordlist.Has("--env -H --header --headers --set --build-arg", p.previous)
	return p.assigning || isFlagged || p.container && p.previous == "-e"
}

// takesScript reports whether word, which comes next, is a line for a shell.
func (p *commandPlace) takesScript(word string) bool {
	switch {
	case p.shell && isScriptFlag(p.previous):
		return true
	case p.cmd:
		return wordlist.Has("/c /k", strings.ToLower(p.previous))
	}
	isValue := strings.HasPrefix(p.previous, "-") && p.previous != "--" || p.assigning || isFlag(word)
	return p.remoteShell && !isValue && strings.ContainsAny(word, " \n")
}

// followsName reports whether the last word was a secret's name, parted from its value.
func (p *commandPlace) followsName() bool {
	name, rest, hasColon := strings.Cut(p.previous, ":")
	if isScheme(p.previous) && strings.HasSuffix(p.beforePrevious, ":") {
		name, rest, hasColon = strings.Cut(p.beforePrevious, ":")
	}
	if len(name) > maxNameLength || strings.ContainsFunc(name, func(r rune) bool { return !isInToken(r) }) {
		return false
	}
	if hasColon {
		return (rest == "" || isScheme(strings.TrimSpace(rest))) && IsName(name)
	}
	// A container's -e NAME passes a variable on, and the image may come next.
	return !p.container && wordlist.Has("-e --env -H --headers", p.beforePrevious) && IsName(name)
}

// inCommand returns the secrets in each word of one command.
func (d detector) inCommand(words []string) [][]Span {
	found := make([][]Span, len(words))
	place := commandPlace{assigning: d.isAssignment}
	for i, word := range words {
		found[i] = d.inArgument(&place, word)
		if place.remoteShell && !place.takesScript(word) {
			found[i] = upToOperators(word, found[i])
		}
		place.pass(word)
	}
	if d.fingerprints && slices.ContainsFunc(found, func(spans []Span) bool { return len(spans) > 0 }) {
		doubtPackages(words, found)
	}
	return found
}

// doubtPackages makes a guess of what was found in a package or an image, such as the
// tag of token:dev. That decides what runs, so a lock must notice its change.
func doubtPackages(words []string, found [][]Span) {
	for _, run := range launcher.Parse(words) {
		for _, p := range run.Packages {
			word := words[p.Index]
			isOwnWord := word == p.Text || isFlag(word) && strings.HasSuffix(word, p.Text)
			if !isOwnWord || strings.Contains(p.Text, "://") {
				continue
			}
			for i, span := range found[p.Index] {
				found[p.Index][i].IsGuess = span.IsGuess || !IsToken(span.Value)
			}
		}
	}
}

// MayBeValue reports whether a command's candidate for a package is a secret in another
// reading, as the word after --password is.
func MayBeValue(command []string, candidate launcher.Package) bool {
	isWhole := func(span Span) bool { return span.Value == candidate.Text }
	return slices.ContainsFunc(Shown.InWords(command)[candidate.Index], isWhole)
}

func (d detector) inArgument(place *commandPlace, word string) []Span {
	previous := place.previous
	d.isAssignment = place.takesSetting()
	switch {
	case place.cmd && wordlist.Has("/c /k", strings.ToLower(previous)):
		return d.nested(word, detector.inCmdScript)
	case place.takesScript(word):
		return d.nested(word, detector.inShellScript)
	case isSecretFlag(previous) && !isFlag(word):
		return d.inValue(previous, word)
	case place.followsName() && !isFlag(word) && !isScheme(word):
		return d.inValue("token", word)
	case place.curl && wordlist.Has("-u --user", previous):
		return d.inUserInfo(noScheme, word+"@")
	case strings.HasPrefix(previous, "-"):
		return d.after(previous).inText(word)
	}
	return d.inText(word)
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

// upToOperators is for the words that ssh, wsl or cmd joins for a shell to read again.
// What follows an operator in one of them is run, so it must stay in sight.
func upToOperators(word string, spans []Span) []Span {
	var cut []Span
	for _, span := range spans {
		operator := span.Start + indexOrEnd(word[span.Start:span.End], ";|&`(<>\n ")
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
	// JSON is often written into a script as if no shell took its quotes off.
	members := d
	members.namesOnly = true
	spans := members.inJSON(script)
	if !strings.ContainsAny(script, `"'`) {
		spans = append(spans, d.inSplitURLs(script)...)
	}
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
