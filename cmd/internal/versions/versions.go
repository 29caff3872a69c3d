// Package versions tells how far a version range of npm, Python or Cargo may
// float. It knows no registry, so it never knows which versions exist.
package versions

import (
	"slices"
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

// Range is what a version range allows.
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

// NPM classifies a range or a tag, as in package.json.
func NPM(text string) Range {
	text = strings.TrimSpace(text)
	if isTag(text) {
		return Range{Reach: Open}
	}
	return dialect{bareIsExact: true, minorBreaks: true, join: " "}.classify(text)
}

// Python classifies a PEP 440 specifier, or one of Poetry's.
func Python(text string) Range {
	return dialect{bareIsExact: true, shortIsExact: true, join: ","}.classify(text)
}

// Cargo classifies a requirement of Cargo.toml.
func Cargo(text string) Range { return dialect{minorBreaks: true, join: ", "}.classify(text) }

// isTag reports whether text is an npm dist-tag, such as latest.
func isTag(text string) bool {
	if _, isVersion := parseVersion(text); isVersion || text == "" {
		return false
	}
	return isLetter(rune(text[0])) && !strings.ContainsFunc(text, isOutsideVersion)
}

func (d dialect) classify(text string) Range {
	text = strings.TrimSpace(text)
	alternatives := strings.Split(strings.ReplaceAll(text, "||", "|"), "|")
	widest := Exact
	var limit string
	for _, alternative := range alternatives {
		var reach Reach
		reach, limit = d.classifyAll(alternative)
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

// classifyAll takes comparisons that must all hold. limit is the first version
// past the release line of the highest lower bound.
func (d dialect) classifyAll(text string) (reach Reach, limit string) {
	const separators = " \t,"
	reach = Open
	var floor *version
	afterHyphen := false // as the 2 is in "1.2.3 - 2"
	for rest := strings.TrimLeft(text, separators); rest != ""; rest = strings.TrimLeft(rest, separators) {
		if upper, isHyphen := strings.CutPrefix(rest, "- "); isHyphen {
			rest = upper
			reach = Open // what came before was only the lower bound
			afterHyphen = true
			continue
		}
		var operator, operand string
		operator, operand, rest = cutComparison(rest)
		if afterHyphen {
			operator = "<="
		}
		v, valid := parseVersion(operand)
		own := d.reachOf(operator, v)
		if !valid || own == Unreadable {
			return Unreadable, ""
		}
		reach = max(reach, own)
		isLowerBound := strings.HasPrefix(operator, ">") && len(v.numbers) > 0
		if isLowerBound && (floor == nil || v.isAbove(*floor)) {
			floor = d.lowestAllowed(operator, v)
		}
	}
	if floor != nil {
		limit = d.nextLine(*floor)
	}
	return reach, limit
}

// cutComparison takes a comparison such as ">= 1.2" off the front of text.
func cutComparison(text string) (operator, operand, rest string) {
	rest = strings.TrimLeft(text, "<>=!~^")
	operator = text[:len(text)-len(rest)]
	rest = strings.TrimLeft(rest, " \t")
	end := strings.IndexAny(rest+" ", " \t,<>=~^")
	return operator, rest[:end], rest[end:]
}

// lowestAllowed returns where a lower bound starts. To npm and Cargo, >1 starts at 2.
func (d dialect) lowestAllowed(operator string, v version) *version {
	if operator == ">" && !d.shortIsExact && len(v.numbers) < 3 {
		v.numbers = slices.Clone(v.numbers)
		v.numbers[len(v.numbers)-1]++
	}
	return &v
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

// nextLine returns the first version that may break what floor does, or "".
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

// isAbove compares only the major and minor numbers.
func (v version) isAbove(other version) bool {
	if v.numbers[0] != other.numbers[0] {
		return v.numbers[0] > other.numbers[0]
	}
	return v.minor() > other.minor()
}

func parseVersion(text string) (v version, valid bool) {
	const maxDigits = 15
	epoch, rest, hasEpoch := strings.Cut(text, "!")
	if hasEpoch && epoch != "" && strings.Trim(epoch, "0123456789") == "" {
		text = rest
		v.epoch = true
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
		if digits == 0 || digits > maxDigits {
			isSuffix := digits == 0 && part != "" && len(v.numbers) > 0 // as in 1.2.post1
			return v, isSuffix
		}
		number, _ := strconv.Atoi(part[:digits]) // it is short, and all digits
		v.numbers = append(v.numbers, number)
		if digits < len(part) {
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
