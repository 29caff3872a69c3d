// Package jsontext compares and reshapes valid JSON text without decoding it,
// so that no number is ever rounded.
package jsontext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// Equal reports whether two texts are the same JSON value, whatever their key
// order, white space and spelling of strings and numbers.
func Equal(a, b string) bool { return a == b || Key(a) == Key(b) }

// Key returns a text that is the same for equal values, and only for those.
func Key(text string) string {
	var key strings.Builder
	writeKey(&key, gjson.Parse(text))
	return key.String()
}

func writeKey(key *strings.Builder, value gjson.Result) {
	switch {
	case value.IsObject():
		key.WriteByte('{')
		for _, member := range SortedMembers(value.Raw) {
			key.WriteString(jsonrpc.Quote(member.Name))
			key.WriteByte(':')
			writeKey(key, gjson.Parse(member.Value))
			key.WriteByte(',')
		}
		key.WriteByte('}')
	case value.IsArray():
		key.WriteByte('[')
		for element := range value.Values() {
			writeKey(key, element)
			key.WriteByte(',')
		}
		key.WriteByte(']')
	case value.Type == gjson.String:
		key.WriteString(jsonrpc.Quote(value.Str))
	case value.Type == gjson.Number:
		key.WriteString(numberKey(value.Raw))
	default:
		key.WriteString(value.Raw)
	}
}

// numberKey spells a number as its significant digits and a power of ten.
func numberKey(number string) string {
	unsigned, negative := strings.CutPrefix(strings.ToLower(number), "-")
	mantissa, power, scaled := strings.Cut(unsigned, "e")
	exponent, err := strconv.ParseInt(power, 10, 32)
	if scaled && err != nil {
		return number
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	exponent += int64(len(whole) - len(digits))
	if digits = strings.TrimLeft(digits, "0"); digits == "" {
		return "0"
	}
	if negative {
		digits = "-" + digits
	}
	return digits + "e" + strconv.FormatInt(exponent, 10)
}

// SortedMembers returns an object's members by name. Of several with one name
// it keeps the last, as most readers do.
func SortedMembers(object string) jsonrpc.Object {
	members := jsonrpc.ParseObject(object)
	slices.Reverse(members)
	slices.SortStableFunc(members, func(a, b jsonrpc.Member) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(members, func(a, b jsonrpc.Member) bool { return a.Name == b.Name })
}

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
