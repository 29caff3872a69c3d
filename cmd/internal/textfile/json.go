package textfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpcall/jsonrpc"
)

// CheckJSON returns nil for valid JSON, and else where it goes wrong and the
// likely cause. It quotes one character at most, as the text may hold secrets.
func CheckJSON(name, text string) *Error {
	err := jsonrpc.Validate(text)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, jsonrpc.ErrTooDeep):
		return &Error{File: name, Cause: err.Error()}
	case strings.TrimSpace(text) == "":
		return &Error{File: name, Cause: "empty, where JSON was expected"}
	}
	fileErr := &Error{File: name, Cause: err.Error()}
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return fileErr
	}
	offset := int(syntax.Offset) - 1
	// At the end of the text, encoding/json may blame a space that is not there.
	blamesMissingSpace := strings.Contains(syntax.Error(), "' '") && text[offset] != ' '
	if strings.HasPrefix(syntax.Error(), "unexpected end") || blamesMissingSpace {
		fileErr.Line, fileErr.Column = Position(text, len(strings.TrimRight(text, " \t\r\n")))
		fileErr.Cause = "the JSON ends early"
		fileErr.Fix = "close every brace, bracket and quote"
		return fileErr
	}
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	fileErr.Line, fileErr.Column = Position(text, offset)
	fileErr.Cause, fileErr.Fix = diagnose(text, offset, syntax.Error())
	return fileErr
}

// CauseBareWord is the Cause where a name or text stands without quotes.
const CauseBareWord = "not valid JSON: a word without double quotes"

func diagnose(text string, offset int, complaint string) (cause, fix string) {
	const invalid = "not valid JSON: "
	found, _ := utf8.DecodeRuneInString(text[offset:])
	rest := text[offset:]
	before := strings.TrimRight(text[:offset], " \t\r\n")
	starts := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(rest, prefix) {
				return true
			}
		}
		return false
	}
	switch {
	case strings.Contains(complaint, "escape"):
		return invalid + "a single backslash in a string", `double each backslash, as in "C:\\Users"`
	case strings.Contains(complaint, "in string literal"):
		return invalid + "a line break or control character in a string", `close the quote, or write the break as \n`
	case found == '\'':
		return invalid + "single quotes", `JSON takes double quotes, as in {"name":"value"}`
	case strings.ContainsRune("“”„‘’", found):
		return invalid + "curly quotes", `retype them as plain double quotes (")`
	case found == '\\':
		return invalid + "a backslash outside a string", "remove the backslashes before the quotes"
	case found >= utf8.RuneSelf && (unicode.IsSpace(found) || !unicode.IsGraphic(found)):
		return fmt.Sprintf("%san invisible character (%U)", invalid, found), "replace it with a plain space"
	case starts("<<<<<<<", "=======", ">>>>>>>"):
		return invalid + "merge conflict markers", "resolve the conflict"
	case starts("```"):
		return invalid + "a Markdown code fence", "remove the ``` lines"
	case starts("//", "/*", "#"):
		return invalid + "a comment", "remove it"
	case starts("}", "]") && strings.HasSuffix(before, ","):
		return invalid + "a comma after the last item", "remove that comma"
	case strings.Contains(complaint, "after top-level value"):
		return invalid + "more text after the end", "keep one value; look for a brace that closes too early"
	case strings.Contains(complaint, "after object key:value") && starts(`"`),
		strings.Contains(complaint, "after array element") && starts(`"`, "{", "["):
		return invalid + "a comma is missing before this", "add the comma"
	case starts("NaN", "Infinity"):
		return invalid + "NaN or Infinity", "JSON has no such number; write a finite one, or null"
	case starts("True", "False", "None"):
		return invalid + "a Python word", "write true, false or null"
	case strings.Contains(complaint, "in literal"),
		strings.Contains(complaint, "looking for beginning") &&
			(unicode.IsLetter(found) || strings.ContainsRune("_/.$", found)):
		return CauseBareWord, `put names and text in double quotes, as in {"name":"value"}`
	}
	return fmt.Sprintf("%sunexpected %q", invalid, found), "look for a missing comma, colon, quote or bracket"
}
