package jsontext

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// maxPath bounds a path that a person gives, since gjson recurses along it.
const maxPath = 4096

// CheckPath refuses a gjson path that is past the limit.
func CheckPath(path string) error {
	if len(path) > maxPath {
		return fmt.Errorf("a path is longer than the limit of %d bytes", maxPath)
	}
	return nil
}

// Get follows a path that a person gave. Its @fromstr may turn a string into
// JSON that was not validated with its message, and gjson would recurse into
// that without bound, so what is nested too deeply matches nothing.
func Get(text, path string) gjson.Result {
	const unquote = "@fromstr"
	if !strings.Contains(path, unquote) {
		return gjson.Get(text, path)
	}
	gjson.AddModifier("shallow", func(quoted, _ string) string {
		if errors.Is(jsonrpc.Validate(gjson.Parse(quoted).String()), jsonrpc.ErrTooDeep) {
			return ""
		}
		return quoted
	})
	pieces := strings.Split(path, unquote)
	for i, before := range pieces[:len(pieces)-1] {
		// After any other character, @fromstr is part of a name.
		isModifier := before == "" || strings.ContainsAny(before[len(before)-1:], ".|[{,:(")
		if isModifier {
			pieces[i] += "@shallow."
		}
	}
	return gjson.Get(text, strings.Join(pieces, unquote))
}
