// Package versions tells how far a version range of npm, Python or Cargo may
// float. It knows no registry, so it never knows which versions exist.
package versions

import (
	"strconv"
	"strings"
)

// Reach is how far a range may float.
type Reach int

// The reaches, from the widest.
const (
	Unreadable Reach = iota
	Open             // no upper bound
	Bounded
	Exact
)

// Range is the verdict on a range.
type Range struct {
	Reach Reach
	// Capped is an Open range with an upper bound added, just past the release
	// line of its lower bound. It is "" where there is no lower bound to go by.
	Capped string
}

// dialect is what differs between the ecosystems.
type dialect struct {
	bareIsExact  bool // 1.2.3 is that version; to Cargo it is ^1.2.3
	shortIsExact bool // 1.2 is 1.2.0; to the others it is 1.2.*
	minorBreaks  bool // 0.4 may break what 0.3 did
	join         string
}

// NPM judges a range or a tag, as in package.json.
func NPM(text string) Range {
	text = strings.TrimSpace(text)
	if isTag(text) {
		return Range{Reach: Open}
	}
	return dialect{bareIsExact: true, minorBreaks: true, join: " "}.judge(text)
}

// Python judges a PEP 440 specifier, or one of Poetry's.
func Python(text string) Range {
	return dialect{bareIsExact: true, shortIsExact: true, join: ","}.judge(text)
}

// Cargo judges a requirement of Cargo.toml.
func Cargo(text string) Range { return dialect{minorBreaks: true, join: ", "}.judge(text) }

func isTag(text string) bool {
	_, isVersion := parseVersion(text)
	return !isVersion && text != "" && isLetter(rune(text[0])) && !strings.ContainsFunc(text, isOutsideVersion)
}

func (d dialect) judge(text string) Range {
	text = strings.TrimSpace(text)
	alternatives := strings.Split(strings.ReplaceAll(text, "||", "|"), "|")
	widest, limit := Exact, ""
	for _, alternative := range alternatives {
		var reach Reach
		reach, limit = d.judgeAll(alternative)
		widest = min(widest, reach)
	}
	switch {
	case len(alternatives) > 1:
		return Range{Reach: min(widest, Bounded)}
	case widest == Open && limit != "":
		return Range{Open, strings.TrimRight(text, ", ") + d.join + "<" + limit}
	}
	return Range{Reach: widest}
}

// judgeAll takes comparisons that must all hold. limit is the first version
// past the release line of the highest lower bound.
func (d dialect) judgeAll(text string) (reach Reach, limit string) {
	const operators = "<>=!~^"
	reach = Open
	var floor *version
	for rest, isEnd := strings.TrimLeft(text, " \t,"), false; rest != ""; rest = strings.TrimLeft(rest, " \t,") {
		if after, spans := strings.CutPrefix(rest, "- "); spans { // 1.2.3 - 2
			rest, reach, isEnd = after, Open, true
			continue
		}
		operand := strings.TrimLeft(rest, operators)
		operator := rest[:len(rest)-len(operand)]
		operand = strings.TrimLeft(operand, " \t")
		end := strings.IndexAny(operand+" ", " \t,"+"<>=~^")
		v, valid := parseVersion(operand[:end])
		if rest = operand[end:]; !valid {
			return Unreadable, ""
		}
		if isEnd {
			operator = "<="
		}
		one := d.reachOf(operator, v)
		if one == Unreadable {
			return Unreadable, ""
		}
		reach = max(reach, one)
		if operator != "" && operator[0] == '>' && len(v.numbers) > 0 && (floor == nil || v.isAbove(*floor)) {
			// To npm and Cargo, >1 starts at 2.
			if v.numbers = append([]int{}, v.numbers...); operator == ">" && !d.shortIsExact && len(v.numbers) < 3 {
				v.numbers[len(v.numbers)-1]++
			}
			floor = &v
		}
	}
	if floor != nil {
		limit = d.nextLine(*floor)
	}
	return reach, limit
}

func (d dialect) reachOf(operator string, v version) Reach {
	switch operator {
	case ">", ">=", "!=":
		return Open
	case "", "=", "==", "===", "<", "<=", "^", "~", "~=", "~>":
	default:
		return Unreadable
	}
	isEquality := strings.Trim(operator, "=") == "" && (operator != "" || d.bareIsExact)
	switch {
	case len(v.numbers) == 0:
		return Open
	case isEquality && !v.wild && (d.shortIsExact || len(v.numbers) >= 3):
		return Exact
	}
	return Bounded
}

func (d dialect) nextLine(floor version) string {
	switch {
	case floor.epoch || floor.numbers[0] == 0 && floor.minor() == 0: // >=0 names no line
		return ""
	case floor.numbers[0] == 0 && d.minorBreaks:
		return "0." + strconv.Itoa(floor.minor()+1)
	}
	return strconv.Itoa(floor.numbers[0] + 1)
}

// version is the numbers that a version starts with.
type version struct {
	numbers []int
	wild    bool // x or * follows them
	epoch   bool // as in 1!2.0
}

func (v version) minor() int {
	if len(v.numbers) < 2 {
		return 0
	}
	return v.numbers[1]
}

func (v version) isAbove(other version) bool {
	return v.numbers[0] > other.numbers[0] || v.numbers[0] == other.numbers[0] && v.minor() > other.minor()
}

func parseVersion(text string) (v version, valid bool) {
	const longestNumber = 15
	if epoch, rest, has := strings.Cut(text, "!"); has && epoch != "" && strings.Trim(epoch, "0123456789") == "" {
		text, v.epoch = rest, true
	}
	if strings.ContainsFunc(strings.ReplaceAll(text, "*", ""), isOutsideVersion) {
		return v, false
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(text, "v"), ".") {
		if part == "*" || part == "x" || part == "X" {
			v.wild = true
			return v, true
		}
		digits := len(part) - len(strings.TrimLeft(part, "0123456789"))
		if digits == 0 || digits > longestNumber {
			return v, digits == 0 && part != "" && len(v.numbers) > 0 // 1.2.post1
		}
		number, _ := strconv.Atoi(part[:digits]) // it is short, and all digits
		if v.numbers = append(v.numbers, number); digits < len(part) {
			break // a pre-release or a build follows
		}
	}
	return v, true
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isOutsideVersion(r rune) bool {
	return !isLetter(r) && (r < '0' || r > '9') && !strings.ContainsRune(".-+_", r)
}

// IsCommit reports whether a Git reference is a whole commit hash. A shorter
// one could be a branch's name.
func IsCommit(reference string) bool {
	return (len(reference) == 40 || len(reference) == 64) && IsHex(reference)
}

// IsHex reports whether text is hexadecimal digits, and nothing else.
func IsHex(text string) bool {
	return text != "" && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}
