package jsontext

import (
	"encoding/json"
	"strings"
)

// Marshal returns one of mcpcall's own report structs as compact JSON. A server's
// JSON belongs in a json.RawMessage, which keeps its key order, numbers and escapes.
func Marshal[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only a struct that cannot be JSON fails, which is a bug
	}
	return strings.TrimSuffix(text.String(), "\n")
}
