package agents

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// jsRegexpProblem returns what makes a pattern a syntax error under JavaScript's u flag,
// or "". That flag forbids much that other engines take, such as \_ or a lone brace.
// The names of Unicode properties and of groups get the benefit of the doubt.
func jsRegexpProblem(pattern string) string {
	r := jsRegexp{rest: pattern, names: map[string]bool{}}
	for r.rest != "" && r.problem == "" {
		r.term()
	}
	isUnknown := func(name string) bool { return !r.names[name] }
	switch {
	case len(r.open) > 0:
		r.fail("a group that is not closed")
	case r.highestReference > r.groups || slices.ContainsFunc(r.namedReferences, isUnknown):
		r.fail("a reference to no group")
	}
	return r.problem
}

type jsRegexp struct {
	rest, problem string
	canRepeat     bool   // what was read last
	open          []bool // for each open group, whether it can repeat

	groups, highestReference int
	names                    map[string]bool
	namedReferences          []string
}

// jsClassEscape stands for an escape such as \d, which is no single character.
const jsClassEscape rune = -1

func (r *jsRegexp) fail(problem string) {
	if r.problem == "" {
		r.problem = problem
	}
}

// next returns utf8.RuneError at the end.
func (r *jsRegexp) next() rune {
	char, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
	return char
}

// skip reads the first of the prefixes that is there, and reports whether one was.
func (r *jsRegexp) skip(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(r.rest, prefix) {
			r.rest = r.rest[len(prefix):]
			return true
		}
	}
	return false
}

// span reads as many of the characters as follow.
func (r *jsRegexp) span(characters string) string {
	before := r.rest
	r.rest = strings.TrimLeft(before, characters)
	return before[:len(before)-len(r.rest)]
}

// number returns -1 if no digit follows.
func (r *jsRegexp) number() int {
	digits := r.span("0123456789")
	if digits == "" {
		return -1
	}
	number, _ := strconv.Atoi(digits) // too large gives the largest
	return number
}

func (r *jsRegexp) term() {
	couldRepeat := r.canRepeat
	r.canRepeat = true
	switch char := r.next(); char {
	case '^', '$', '|':
		r.canRepeat = false
	case '(':
		r.group()
	case ')':
		if len(r.open) == 0 {
			r.fail("a ) that closes nothing")
			return
		}
		r.canRepeat = r.open[len(r.open)-1]
		r.open = r.open[:len(r.open)-1]
	case '[':
		r.class()
	case ']', '}':
		r.fail("a " + string(char) + " that closes nothing")
	case '*', '+', '?', '{':
		if char == '{' {
			r.count()
		}
		if !couldRepeat {
			r.fail("a quantifier with nothing to repeat")
		}
		r.skip("?")
		r.canRepeat = false
	case '\\':
		r.termEscape()
	}
}

func (r *jsRegexp) count() {
	least, most := r.number(), -1
	if r.skip(",") {
		most = r.number()
	}
	if least < 0 || most >= 0 && most < least || !r.skip("}") {
		r.fail("a { that starts no valid count")
	}
}

func (r *jsRegexp) group() {
	isLookaround := r.skip("?=", "?!", "?<=", "?<!")
	r.open = append(r.open, !isLookaround)
	r.canRepeat = false
	switch {
	case isLookaround:
	case r.skip("?<"):
		r.names[r.name(">")] = true
		r.groups++
	case r.skip("?"):
		if r.span("ims-") == "-" || !r.skip(":") {
			r.fail("a kind of group that JavaScript lacks, such as (?P<name>x) or (?i)")
		}
	default:
		r.groups++
	}
}

// name reads up to and including its end.
func (r *jsRegexp) name(end string) string {
	name, rest, found := strings.Cut(r.rest, end)
	r.rest = rest
	if !found || name == "" || unicode.IsDigit(rune(name[0])) || strings.ContainsAny(name, " -^.()[]{}<|*+?,:!") {
		r.fail("a name that is not valid")
	}
	return name
}

func (r *jsRegexp) class() {
	r.skip("^")
	for r.problem == "" && !r.skip("]") {
		low := r.classAtom()
		if strings.HasPrefix(r.rest, "-]") || !r.skip("-") {
			continue
		}
		if high := r.classAtom(); low == jsClassEscape || high < low {
			r.fail(`a range that is not valid, such as [\w-.]`)
		}
	}
}

func (r *jsRegexp) classAtom() rune {
	switch {
	case r.rest == "":
		r.fail("a [ that is not closed")
	case r.skip(`\-`):
		return '-'
	case r.skip(`\b`):
		return '\b'
	case r.skip(`\`):
		return r.escape()
	}
	return r.next()
}

func (r *jsRegexp) termEscape() {
	switch {
	case r.skip("b", "B"):
		r.canRepeat = false
	case r.skip("k<"):
		r.namedReferences = append(r.namedReferences, r.name(">"))
	case r.rest != "" && '1' <= r.rest[0] && r.rest[0] <= '9':
		r.highestReference = max(r.highestReference, r.number())
	default:
		r.escape()
	}
}

// escape reads what follows a backslash, and returns the character that it stands for.
func (r *jsRegexp) escape() rune {
	char := r.next()
	switch {
	case strings.ContainsRune(`^$\.*+?()[]{}|/`, char):
		return char
	case strings.ContainsRune("dDsSwW", char):
		return jsClassEscape
	case strings.ContainsRune("tnvfr", char):
		return '\t' + rune(strings.IndexRune("tnvfr", char))
	case (char == 'p' || char == 'P') && r.skip("{"):
		r.property()
		return jsClassEscape
	case char == '0' && r.number() < 0:
		return 0
	case char == 'c' && r.rest != "" && 'a' <= r.rest[0]|0x20 && r.rest[0]|0x20 <= 'z':
		return r.next() % 32
	case char == 'x':
		return r.hex(2)
	case char == 'u':
		return r.codePoint()
	}
	r.fail(`an escape that JavaScript lacks, such as \_, \A or \- outside brackets`)
	return 0
}

// property knows the names that other engines have: a bare script, and those of Java and POSIX.
func (r *jsRegexp) property() {
	name := r.name("}")
	isForeign := slices.Contains(strings.Fields("Alnum Blank Cntrl Digit Graph Print Punct Space XDigit"), name)
	if isForeign || unicode.Scripts[name] != nil || strings.HasPrefix(name, "Is") {
		r.fail("a Unicode property that JavaScript lacks")
	}
}

func (r *jsRegexp) codePoint() rune {
	if r.skip("{") {
		char := r.hex(strings.IndexByte(r.rest, '}'))
		r.skip("}")
		return char
	}
	char := r.hex(4)
	after := *r
	if utf16.IsSurrogate(char) && after.skip(`\u`) {
		if pair := utf16.DecodeRune(char, after.hex(4)); pair != unicode.ReplacementChar {
			r.rest = after.rest
			return pair
		}
	}
	return char
}

func (r *jsRegexp) hex(digits int) rune {
	if 0 < digits && digits <= len(r.rest) {
		if char, err := strconv.ParseUint(r.rest[:digits], 16, 21); err == nil && char <= unicode.MaxRune {
			r.rest = r.rest[digits:]
			return rune(char)
		}
	}
	r.fail("a character code that is not valid")
	return 0
}
