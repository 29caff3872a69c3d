// Package jsontext compares and reshapes valid JSON text without decoding it,
// so that no number is ever rounded.
package jsontext

import (
	"strings"

	"github.com/tidwall/pretty"

	"mcpcall/cmd/internal/sorting"
	"mcpcall/jsonrpc"
)

// Equal reports whether two texts are the same JSON value, whatever their key
// order, white space and spelling of strings and numbers.
func Equal(a, b string) bool { return a == b || Key(a) == Key(b) }

// Key returns a text that is the same for equal values, and only for those.
func Key(text string) string { return Parse(text).Canonical() }

// SortedMembers returns an object's members by name.
func SortedMembers(object string) jsonrpc.Object {
	members := jsonrpc.ParseObject(object)
	sorting.By(members, func(a, b jsonrpc.Member) int { return strings.Compare(a.Name, b.Name) })
	return members
}

// Compact removes the white space between tokens, and changes nothing else.
func Compact(text string) string { return string(pretty.UglyInPlace([]byte(text))) }

// Array joins JSON texts into an array.
func Array(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }

// Strings returns an array of strings.
func Strings(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = jsonrpc.Quote(text)
	}
	return Array(quoted)
}
