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

// Get follows a path that a person gave. Its @fromstr may turn a string into JSON
// that was not checked with its message. There too a repeated key means its last
// value, and what is nested too deeply matches nothing, since gjson would recurse
// into it without bound.
func Get(text, path string) gjson.Result {
	const unquote = "@fromstr"
	if !strings.Contains(path, unquote) {
		return gjson.Get(text, path)
	}
	gjson.AddModifier("checked", checkQuoted)
	pieces := strings.Split(path, unquote)
	for i, before := range pieces[:len(pieces)-1] {
		// After any other character, @fromstr is part of a name.
		isModifier := before == "" || strings.ContainsAny(before[len(before)-1:], ".|[{,:(")
		if isModifier {
			pieces[i] += "@checked."
		}
	}
	return gjson.Get(text, strings.Join(pieces, unquote))
}

// checkQuoted is the gjson modifier that Get puts before each @fromstr.
func checkQuoted(quoted, _ string) string {
	inner := gjson.Parse(quoted).String()
	err := jsonrpc.Validate(inner)
	if errors.Is(err, jsonrpc.ErrTooDeep) {
		return ""
	}
	if err != nil {
		return quoted
	}
	if unique := jsonrpc.DropRepeatedKeys(inner); unique != inner {
		return jsonrpc.Quote(unique)
	}
	return quoted
}
