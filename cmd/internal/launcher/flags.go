package launcher

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/wordlist"
)

// syntax is how a launcher reads the flags before its first plain word, which
// is a word that is neither a flag nor a flag's value.
type syntax struct {
	values   string      // the flags that take a value, with spaces between
	switches string      // those that take none
	others   flagReading // for any other flag, if a plain word follows
	clusters bool        // -it is -i -t, and -p80 is -p 80
}

// flagReading is what a flag does with the word after it.
type flagReading int

const (
	takesNoValue flagReading = iota
	takesNextWord
	isAmbiguous // the word may be its value or the package
)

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

// scan splits words into the leading flags and the rest. The rest is empty
// after an ambiguous flag.
func (s syntax) scan(words []Word) (found flags, rest []Word) {
	for len(words) > 0 && isFlag(words[0].Text) {
		word := words[0]
		words = words[1:]
		if word.Text == "--" {
			break
		}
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
		value := Word{text, word.Index}
		if !hasValue && len(words) > 0 {
			switch s.reading(name, words[0].Text) {
			case takesNextWord:
				value = words[0]
				words = words[1:]
			case isAmbiguous:
				return found, nil
			}
		}
		found = append(found, flag{name, value})
	}
	return found, words
}

// reading says what a flag without an attached value does with the next word.
func (s syntax) reading(name, next string) flagReading {
	switch {
	case wordlist.Has(s.values, name):
		return takesNextWord
	case wordlist.Has(s.switches, name), strings.HasPrefix(name, "--no-"), isFlag(next):
		return takesNoValue
	}
	return s.others
}

// scanSubcommand is scan for a launcher that reads flags both before and after
// a subcommand, such as run. isNamed reports whether that is one of names.
func (s syntax) scanSubcommand(words []Word, names string) (found flags, rest []Word, isNamed bool) {
	found, rest = s.scan(words)
	rest, isNamed = cut(rest, names)
	more, rest := s.scan(rest)
	return append(found, more...), rest, isNamed
}

// scanAll is scan for a program that also reads flags after plain words, as far as "--".
func (s syntax) scanAll(words []Word) (found flags, plain []Word) {
	dash := indexOf(words, "--")
	if dash < 0 {
		dash = len(words)
	}
	for rest := words[:dash]; len(rest) > 0; {
		var more flags
		more, rest = s.scan(rest)
		found = append(found, more...)
		if len(rest) > 0 {
			plain = append(plain, rest[0])
			rest = rest[1:]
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
