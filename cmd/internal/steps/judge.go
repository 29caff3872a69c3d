package steps

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

const savedKey = "$saved"

// Saved holds, as JSON text, the values that steps have saved.
type Saved map[string]string

func (s Saved) lookUp(name string) (string, bool) {
	value, found := s[name]
	return value, found
}

// Input returns the step's args or params, with saved values filled in.
func (s Step) Input(saved Saved) (string, error) { return substitute(s.input, saved.lookUp) }

// Forget drops what the step is about to save, so that after a failure no later
// step goes on with an older value.
func (s Step) Forget(saved Saved) {
	for _, member := range s.save {
		delete(saved, member.Name)
	}
}

// substitute replaces each {"$saved":NAME} in JSON text.
func substitute(text string, lookUp func(name string) (string, bool)) (string, error) {
	if !strings.Contains(text, savedKey) || text[0] != '{' && text[0] != '[' {
		return text, nil
	}
	var err error
	if text[0] == '[' {
		var elements []string
		for element := range gjson.Parse(text).Values() {
			if element.Raw, err = substitute(element.Raw, lookUp); err != nil {
				return "", err
			}
			elements = append(elements, element.Raw)
		}
		return jsontext.Array(elements), nil
	}
	object := jsonrpc.ParseObject(text)
	if reference := gjson.Parse(object.Get(savedKey)); reference.Exists() {
		if len(object) > 1 || reference.Type != gjson.String {
			return "", fmt.Errorf(`a saved value is used as {%q:"NAME"}, with no other key`, savedKey)
		}
		if value, found := lookUp(reference.Str); found {
			return value, nil
		}
		return "", fmt.Errorf("no earlier step has saved %q", reference.Str)
	}
	for i, member := range object {
		if object[i].Value, err = substitute(member.Value, lookUp); err != nil {
			return "", err
		}
	}
	return object.String(), nil
}

// Answer is what a server said to a step.
type Answer struct {
	JSON    string // the result, or {"error":{...}} for a JSON-RPC error
	Refused bool   // a JSON-RPC error, or isError
	// Text returns what "contains" searches. It is not called unless needed.
	Text func() string
}

// Mismatch is one way in which an answer is not what its step expects.
type Mismatch struct {
	What, Expected, Actual string
}

// Judge compares an answer with the step's expectations, and saves what the
// step asks for. Unless told otherwise, a step expects success.
func (s Step) Judge(answer Answer, saved Saved) []Mismatch {
	var expect expectation
	if s.expect != nil {
		expect = *s.expect
	}
	var mismatches []Mismatch
	switch {
	case answer.Refused && !expect.isError:
		s.Forget(saved)
		return []Mismatch{{"isError", "success", "an error: " + answer.Text()}} // the rest would only repeat it
	case !answer.Refused && expect.isError:
		mismatches = append(mismatches, Mismatch{"isError", "an error", "success: " + answer.Text()})
	}
	for _, wanted := range expect.contains {
		if text := answer.Text(); !strings.Contains(text, wanted) {
			mismatches = append(mismatches, Mismatch{"contains", jsonrpc.Quote(wanted), jsonrpc.Quote(text)})
		}
	}
	const nothing = "nothing at that path"
	for _, member := range expect.paths {
		wanted, err := substitute(member.Value, saved.lookUp)
		switch found := gjson.Get(answer.JSON, member.Name); {
		case err != nil:
			mismatches = append(mismatches, Mismatch{member.Name, member.Value, err.Error()})
		case !found.Exists():
			mismatches = append(mismatches, Mismatch{member.Name, wanted, nothing})
		case !jsontext.Equal(found.Raw, wanted):
			mismatches = append(mismatches, Mismatch{member.Name, wanted, found.Raw})
		}
	}
	s.Forget(saved)
	for _, member := range s.save {
		if found := gjson.Get(answer.JSON, member.Value); jsonrpc.Validate(found.Raw) == nil {
			saved[member.Name] = found.Get("@ugly").Raw
		} else {
			mismatches = append(mismatches, Mismatch{member.Value, "a value to save as " + member.Name, nothing})
		}
	}
	return mismatches
}
