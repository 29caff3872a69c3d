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

// substitute replaces each {"$saved":NAME} in JSON text without white space.
// There a quote after { or , and before $ can only open a string.
func substitute(text string, lookUp func(name string) (string, bool)) (string, error) {
	const key = `"` + savedKey + `":`
	if !strings.Contains(text, key) {
		return text, nil
	}
	misused := fmt.Errorf(`a saved value is used as {%s"NAME"}, with no other key`, key)
	if strings.Contains(text, ","+key) {
		return "", misused
	}
	var filled strings.Builder
	for {
		before, rest, found := strings.Cut(text, "{"+key)
		filled.WriteString(before)
		if !found {
			return filled.String(), nil
		}
		if rest[0] != '"' {
			return "", misused
		}
		name := gjson.Parse(rest)
		text, found = strings.CutPrefix(rest[len(name.Raw):], "}")
		if !found {
			return "", misused
		}
		value, found := lookUp(name.Str)
		if !found {
			return "", fmt.Errorf("no earlier step has saved %q", name.Str)
		}
		filled.WriteString(value)
	}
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
		found := jsontext.Get(answer.JSON, member.Name)
		switch {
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
		if found := jsontext.Get(answer.JSON, member.Value); jsonrpc.Validate(found.Raw) == nil {
			saved[member.Name] = jsontext.Compact(found.Raw)
		} else {
			mismatches = append(mismatches, Mismatch{member.Value, "a value to save as " + member.Name, nothing})
		}
	}
	return mismatches
}
