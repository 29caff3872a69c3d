package steps

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

const nothing = "nothing at that path"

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

	compared *check // set where Expected and Actual are both JSON, and so have a difference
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
		// The rest would only repeat it.
		return []Mismatch{{What: "isError", Expected: "success", Actual: "an error: " + answer.Text()}}
	case !answer.Refused && expect.isError:
		mismatches = []Mismatch{{What: "isError", Expected: "an error", Actual: "success: " + answer.Text()}}
	}
	mismatches = append(mismatches, s.compareAll(expect.checks, answer, saved)...)
	if s.save == nil {
		return mismatches
	}
	found := Saved{}
	for _, each := range s.save {
		value, err := s.capture(each, answer, saved)
		if err != nil {
			what := plain(cmp.Or(each.regex, each.path))
			expected := "a value to save as " + each.name
			mismatches = append(mismatches, Mismatch{What: what, Expected: expected, Actual: err.Error()})
			continue
		}
		found[each.name] = value
	}
	s.Forget(saved)
	maps.Copy(saved, found)
	return mismatches
}

func (s Step) compareAll(checks []check, answer Answer, saved Saved) []Mismatch {
	var mismatches []Mismatch
	for i, c := range checks {
		mismatch, holds := s.compare(&checks[i], answer, saved)
		if !holds {
			mismatch.What = cmp.Or(c.kind, plain(c.path))
			mismatches = append(mismatches, mismatch)
		}
	}
	return mismatches
}

func (s Step) compare(c *check, answer Answer, saved Saved) (_ Mismatch, holds bool) {
	if c.kind == matches {
		pattern, err := s.fillRegex(c.value, saved)
		if err != nil {
			return Mismatch{Expected: c.value, Actual: err.Error()}, false
		}
		// The pattern is shown as written, since a secret with its dots escaped would not be masked.
		text := answer.Text()
		isMatch := slices.ContainsFunc(readings(text), pattern.MatchString)
		return Mismatch{Expected: c.value, Actual: jsonrpc.Quote(text)}, isMatch
	}
	wanted, err := s.fill(c.value, saved)
	path, pathErr := s.fillPath(c.path, saved)
	switch {
	case err != nil || pathErr != nil:
		return Mismatch{Expected: c.value, Actual: cmp.Or(err, pathErr).Error()}, false
	case c.kind == "":
		found := jsontext.Get(answer.JSON, path)
		if !found.Exists() {
			return Mismatch{Expected: wanted, Actual: nothing}, false
		}
		return Mismatch{Expected: wanted, Actual: found.Raw, compared: c}, jsontext.Equal(found.Raw, wanted)
	case wanted == `""`: // which every text contains
		return Mismatch{Expected: c.value, Actual: "nothing to look for, since that is empty"}, false
	}
	text := answer.Text()
	searched := []string{text}
	if s.isVersion2 || c.kind == notContains { // in version 1, "contains" keeps its meaning
		searched = readings(text)
	}
	has := func(reading string) bool { return strings.Contains(reading, plain(wanted)) }
	if slices.ContainsFunc(searched, has) == (c.kind == contains) {
		return Mismatch{}, true
	}
	return Mismatch{Expected: wanted, Actual: jsonrpc.Quote(text), compared: c}, false
}

// fillPath checks the limit again, since a saved value may have any length.
func (s Step) fillPath(quoted string, saved Saved) (string, error) {
	path, err := s.fillString(quoted, saved)
	return path, cmp.Or(err, jsontext.CheckPath(path))
}

// capture returns the JSON to save, or as its error what the answer has instead.
func (s Step) capture(c capture, answer Answer, saved Saved) (string, error) {
	text := answer.Text
	if c.path != "" {
		path, err := s.fillPath(c.path, saved)
		if err != nil {
			return "", err
		}
		found := jsontext.Get(answer.JSON, path).Raw
		if jsonrpc.Validate(found) != nil {
			return "", errors.New(nothing)
		}
		if c.regex == "" {
			return jsontext.Compact(found), nil
		}
		text = func() string { return plain(found) }
	}
	pattern, err := s.fillRegex(c.regex, saved)
	if err != nil {
		return "", err
	}
	for _, reading := range readings(text()) {
		bounds := pattern.FindStringSubmatchIndex(reading)
		// The first group that took part, or without groups the whole match.
		for i := 2 * min(1, pattern.NumSubexp()); i < len(bounds); i += 2 {
			if bounds[i] >= 0 {
				return jsonrpc.Quote(reading[bounds[i]:bounds[i+1]]), nil
			}
		}
	}
	return "", errors.New("no match in " + jsonrpc.Quote(text()))
}

// readings returns a text, and before it, if it ends in JSON, the same with that JSON's
// escapes read. A verdict must not depend on whether a server writes é or \u00e9.
func readings(text string) []string {
	at := strings.IndexAny(text, `{["`)
	if at < 0 || !strings.Contains(text, `\`) || jsonrpc.Validate(text[at:]) != nil {
		return []string{text}
	}
	var read strings.Builder
	read.WriteString(text[:at])
	for rest := text[at:]; rest != ""; {
		quote := strings.IndexByte(rest, '"')
		if quote < 0 {
			read.WriteString(rest)
			break
		}
		value := gjson.Parse(rest[quote:])
		read.WriteString(rest[:quote] + `"` + value.Str + `"`)
		rest = rest[quote+len(value.Raw):]
	}
	return []string{read.String(), text}
}
