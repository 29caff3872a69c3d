// Package wordlist holds the small tests of words that configs and command
// lines both need.
package wordlist

import "strings"

// Has reports whether word is in a list that has spaces between its words. Tables
// keep such lists as strings, which cost nothing at start-up.
func Has(list, word string) bool {
	if !strings.Contains(list, word) { // a fast path for the usual case
		return false
	}
	for candidate := range strings.FieldsSeq(list) {
		if candidate == word {
			return true
		}
	}
	return false
}

// IsVariable reports whether name is a variable's name, by the rules of a POSIX shell.
func IsVariable(name string) bool { return name != "" && VariableLength(name) == len(name) }

// VariableLength returns the length of the variable's name that source starts with.
func VariableLength(source string) int {
	for i := range len(source) {
		c := source[i]
		isLetter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		isLaterDigit := i > 0 && '0' <= c && c <= '9'
		if !isLetter && !isLaterDigit {
			return i
		}
	}
	return len(source)
}
