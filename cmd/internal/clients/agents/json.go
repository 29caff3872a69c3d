package agents

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"mcpcall/cmd/internal/jsontext"
)

func isAbsent(value *jsontext.Node) bool {
	return value == nil || value.Kind() == jsontext.KindNull
}

// stringsOf returns those of an array's elements that are strings.
func stringsOf(array *jsontext.Node) []string {
	var texts []string
	for _, element := range array.Elements() {
		if element.Kind() == jsontext.KindString {
			texts = append(texts, element.Str())
		}
	}
	return texts
}

// distinct keeps the first of equal values, in place.
func distinct[T comparable](values []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(values, func(value T) bool {
		wasSeen := seen[value]
		seen[value] = true
		return wasSeen
	})
}

const escapeLength = len(`\u0000`)

// halfPairs returns the offset of each escape in JSON text that is half a surrogate pair on its own.
func halfPairs(text string) []int {
	var offsets []int
	for at := 0; at < len(text); at++ {
		if text[at] != '\\' {
			continue
		}
		if unit := escapedUnit(text[at:]); utf16.IsSurrogate(unit) {
			if utf16.DecodeRune(unit, escapedUnit(text[at+escapeLength:])) == unicode.ReplacementChar {
				offsets = append(offsets, at)
			} else {
				at += escapeLength
			}
		}
		at++
	}
	return offsets
}

// escapedUnit returns the UTF-16 unit of the \u escape that text starts with, or 0.
func escapedUnit(text string) rune {
	if len(text) < escapeLength || !strings.HasPrefix(text, `\u`) {
		return 0
	}
	unit, _ := strconv.ParseUint(text[2:escapeLength], 16, 16) // 0 if it is none
	return rune(unit)
}
