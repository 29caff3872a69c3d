package launcher

import (
	"slices"
	"strings"

	"mcpcall/cmd/internal/wordlist"
)

// syntax is how a launcher reads the flags before its first plain word.
type syntax struct {
	values, switches string // names, with spaces between
	others           treatment
	clusters         bool // -it is -i -t, and -p80 is -p 80
}

// treatment is what a flag that is in neither list does.
type treatment int

const (
	standsAlone treatment = iota
	takesPlainWord
	isInDoubt // if a plain word follows, that may be its value or the package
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

// last returns the value that counts, or "".
func (f flags) last(names string) string {
	values := f.values(names)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1].Text
}

// scan splits words into the leading flags and the rest. The rest is empty
// where it is in doubt.
func (s syntax) scan(words []Word) (found flags, rest []Word) {
	for len(words) > 0 && isFlag(words[0].Text) {
		word := words[0]
		if words = words[1:]; word.Text == "--" {
			break
		}
		name, value, hasValue := strings.Cut(word.Text, "=")
		if s.clusters && name[1:] != "" && name[1] != '-' {
			at := 1
			for ; at < len(name)-1 && wordlist.Has(s.switches, "-"+name[at:at+1]); at++ {
				found = append(found, flag{"-" + name[at:at+1], Word{"", word.Index}})
			}
			name, value = "-"+name[at:at+1], strings.TrimPrefix(word.Text[at+1:], "=")
			hasValue = value != ""
		}
		isListed := wordlist.Has(s.values, name)
		isOpen := !isListed && !wordlist.Has(s.switches, name) && !strings.HasPrefix(name, "--no-") && len(words) > 0 && !isFlag(words[0].Text)
		switch {
		case hasValue || len(words) == 0:
		case isListed, isOpen && s.others == takesPlainWord:
			value, word, words = words[0].Text, words[0], words[1:]
		case isOpen && s.others == isInDoubt:
			return found, nil
		}
		found = append(found, flag{name, Word{value, word.Index}})
	}
	return found, words
}

// scanAll is scan for a program that also reads flags after plain words, as far as "--".
func (s syntax) scanAll(words []Word) (found flags, plain []Word) {
	dash := slices.IndexFunc(words, func(w Word) bool { return w.Text == "--" })
	if dash < 0 {
		dash = len(words)
	}
	for rest := words[:dash]; len(rest) > 0; {
		var more flags
		more, rest = s.scan(rest)
		taken := min(1, len(rest))
		found, plain, rest = append(found, more...), append(plain, rest[:taken]...), rest[taken:]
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

// moveTo follows a flag that changes the working folder.
func (r *Run) moveTo(folder string) {
	if folder != "" {
		r.Dir = Within(r.Dir, folder)
	}
}
