package jsontext

import (
	"encoding/json"
	"strings"
)

// Marshal returns one of mcpcall's own report structs as compact JSON, with its
// strings escaped as jsonrpc.Quote does. A server's JSON belongs in a
// json.RawMessage, which keeps its key order and its numbers.
func Marshal[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only a struct that cannot be JSON fails, which is a bug
	}
	asQuoteDoes := strings.NewReplacer(
		`\\`, `\\`, // so that the letter after an escaped backslash is left alone
		`\b`, `\u0008`,
		`\f`, `\u000c`,
		`\u2028`, "\u2028",
		`\u2029`, "\u2029",
		`\ufffd`, "\ufffd",
	)
	return asQuoteDoes.Replace(strings.TrimSuffix(text.String(), "\n"))
}
