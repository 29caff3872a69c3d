package launcher

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/wordlist"
)

// syntax is how a launcher reads the flags before its first plain word, which
// is a word that is neither a flag nor a flag's value.
type syntax struct {
	values string // the flags that take a value, with spaces between
	// switches take none. --x stands for --no-x too, and --x-* for all that start so.
	switches string
	final    string // the flags after which all is the program's own
	clusters bool   // -it is -i -t, and -p80 is -p 80
	// npm takes the x of --switch=x for a plain word. npx also reads on past the plain word
	// after a flag that it does not know, as --no-audit is to it.
	isNPM, isNpx bool
}

// flag is a flag and its value, if it has one.
type flag struct {
	name  string
	value Word
}

type flags []flag

// values returns the values of the flags that have one of names.
func (f flags) values(names string) []Word {
	var values []Word
	for _, each := range f {
		if wordlist.Has(names, each.name) {
			values = append(values, each.value)
		}
	}
	return values
}

func (f flags) has(names string) bool {
	return slices.ContainsFunc(f, func(each flag) bool { return wordlist.Has(names, each.name) })
}

// last returns the value of the last flag that has one of names, or "".
func (f flags) last(names string) string {
	values := f.values(names)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1].Text
}

// scan splits words into the leading flags and the rest. g decides on those that s lacks.
func (s syntax) scan(g *guesses, words []Word) (found flags, rest []Word) {
	var passed []Word // plain words that did not end the flags
	for len(words) > 0 && isFlag(words[0].Text) && words[0].Text != "--" {
		word := words[0]
		words = words[1:]
		name, text, hasValue := strings.Cut(word.Text, "=")
		if s.clusters && len(name) > 1 && name[1] != '-' {
			at := 1
			for ; at < len(name)-1 && wordlist.Has(s.switches, "-"+name[at:at+1]); at++ {
				found = append(found, flag{"-" + name[at:at+1], Word{"", word.Index}})
			}
			name = "-" + name[at:at+1]
			text = strings.TrimPrefix(word.Text[at+1:], "=")
			hasValue = text != ""
		}
		if s.isNPM && wordlist.Has(s.values, "-"+name) { // it takes -package for --package
			name = "-" + name
		}
		value := Word{text, word.Index}
		switch {
		case hasValue && s.isNPM && s.npmDrops(name, text):
			passed = append(passed, value)
		case hasValue || len(words) == 0:
		case s.takesValue(g, name, words[0].Text):
			value = words[0]
			words = words[1:]
		case s.isNpx && !isFlag(words[0].Text) && (name == "--no" || !wordlist.Has(s.switches, name)):
			passed = append(passed, words[0])
			words = words[1:]
		}
		found = append(found, flag{name, value})
		if len(passed) > 0 {
			g = nil
		}
		if wordlist.Has(s.final, name) {
			return found, words
		}
	}
	words, _ = cut(words, "--")
	if len(passed) > 0 {
		words = append(passed, words...)
	}
	return found, words
}

// npmDrops reports whether npm takes the text after a flag's = for a plain word, since the flag has no value.
func (s syntax) npmDrops(name, text string) bool {
	const switchLetters = "adfglnpqsyBDEOPS"
	long := "--" + strings.TrimLeft(name, "-") // npm does not count the dashes
	switch {
	case isBoolean(text), wordlist.Has(s.values, name):
		return false
	case long == "--color":
		return text != "always"
	}
	return s.isSwitch(long) || strings.HasPrefix(long, "--no-") || strings.Trim(long[2:], switchLetters) == ""
}

// takesValue reports whether a flag without an attached value takes the next word.
func (s syntax) takesValue(g *guesses, name, next string) bool {
	switch {
	case wordlist.Has(s.values, name):
		return true
	case isFlag(next), s.isSwitch(name) && !isBoolean(next):
		return false
	}
	return g.takesValue(name)
}

func (s syntax) isSwitch(name string) bool {
	if wordlist.Has(s.values, name) {
		return false
	}
	family, _, _ := strings.Cut(strings.TrimPrefix(name, "--"), "-")
	negated, isNegation := strings.CutPrefix(name, "--no-")
	return wordlist.Has(s.switches, name) || wordlist.Has(s.switches, "--"+family+"-*") ||
		isNegation && wordlist.Has(s.switches, "--"+negated)
}

// isBoolean is true of the words that some launchers take as a value even of a switch.
func isBoolean(text string) bool { return wordlist.Has("true false null", text) }

// scanSubcommand is scan for a launcher that reads flags both before and after
// a subcommand, such as run. isNamed reports whether that is one of names.
func (s syntax) scanSubcommand(g *guesses, words []Word, names string) (found flags, rest []Word, isNamed bool) {
	found, rest = s.scan(g, words)
	rest, isNamed = cut(rest, names)
	if !isNamed {
		return found, rest, false
	}
	more, rest := s.scan(g, rest)
	return append(found, more...), rest, true
}

// scanAll is scan for a program that also reads flags after plain words, as far as "--".
func (s syntax) scanAll(g *guesses, words []Word) (found flags, plain []Word) {
	dash := indexOf(words, "--")
	if dash < 0 {
		dash = len(words)
	}
	for rest := words[:dash]; len(rest) > 0; {
		var more flags
		more, rest = s.scan(g, rest)
		found = append(found, more...)
		if len(rest) > 0 {
			plain = append(plain, rest[0])
			rest = rest[1:]
			g = nil // the first plain word is what runs
		}
	}
	return found, append(plain, words[min(dash+1, len(words)):]...)
}

func isFlag(text string) bool { return len(text) > 1 && text[0] == '-' }

// cut takes a subcommand off the front of words, if it is one of names.
func cut(words []Word, names string) (rest []Word, found bool) {
	if len(words) > 0 && wordlist.Has(names, words[0].Text) {
		return words[1:], true
	}
	return words, false
}

// first returns the text of the first word, or "".
func first(words []Word) string {
	if len(words) == 0 {
		return ""
	}
	return words[0].Text
}

// afterFirst returns all words but the first, if there is one.
func afterFirst(words []Word) []Word { return words[min(1, len(words)):] }

func indexOf(words []Word, text string) int {
	return slices.IndexFunc(words, func(w Word) bool { return w.Text == text })
}

// moveTo follows a flag that changes the working folder.
func (r *Run) moveTo(folder string) {
	if folder != "" {
		r.Dir = Within(r.Dir, folder)
	}
}
