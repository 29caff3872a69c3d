package steps

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

// The checks on a text.
const (
	contains    = "contains"
	notContains = "notContains"
	matches     = "matches"
)

// expectation is a step's "expect".
type expectation struct {
	checks        []check
	isError       bool
	unknownTool   bool
	maxMs         float64 // 0 for no limit
	notifications []notification
}

// check is one comparison with an answer, or with the params of a notification.
type check struct {
	kind  string // that of a check on the text, or "" for one on a path
	path  string // a JSON string
	value string // JSON
}

// describesError reports whether the check says more of an error than that it is one.
func (c check) describesError() bool {
	return c.kind == contains || c.kind == "" && plain(c.path) != "isError"
}

// notification is one that must arrive.
type notification struct {
	written string // as the file has it
	method  string
	uri     string // a JSON string, or ""
	checks  []check
}

// capture says which part of an answer to save. Its path and regex are JSON strings, or "".
type capture struct{ name, path, regex string }

func (s *Step) parseExpectation(text string) (err *textfile.Error) {
	fields := jsonrpc.ParseObject(text)
	err = checkKeys(`"expect"`, fields,
		"isError", contains, notContains, matches, "paths", "maxMs", "notification", "unknownTool")
	if err != nil {
		return err
	}
	for _, key := range []string{"isError", "unknownTool"} {
		if value := fields.Get(key); value != "" && value != "true" && value != "false" {
			return errorf("%q must be true or false", key)
		}
	}
	maxMs := gjson.Parse(fields.Get("maxMs"))
	s.expect = &expectation{unknownTool: fields.Get("unknownTool") == "true", maxMs: maxMs.Num}
	s.expect.isError = s.expect.unknownTool || fields.Get("isError") == "true"
	switch {
	case maxMs.Exists() && maxMs.Num <= 0:
		return errorf(`"maxMs" must be a number above zero`)
	case s.expect.unknownTool && fields.Get("isError") == "false":
		return errorf(`"unknownTool" expects an error, so "isError" cannot be false`)
	}
	for _, value := range oneOrMore(fields.Get("notification")) {
		expected, err := s.parseNotification(value)
		if err != nil {
			return err
		}
		s.expect.notifications = append(s.expect.notifications, expected)
	}
	s.expect.checks, err = s.parseChecks(fields)
	return err
}

// oneOrMore returns a list's elements, or else the value. An empty list stays one
// value, for the caller to refuse.
func oneOrMore(text string) []gjson.Result {
	value := gjson.Parse(text)
	switch {
	case text == "":
		return nil
	case value.IsArray() && text != "[]":
		return value.Array()
	}
	return []gjson.Result{value}
}

func (s *Step) parseChecks(fields jsonrpc.Object) ([]check, *textfile.Error) {
	var checks []check
	for _, kind := range []string{contains, notContains, matches} {
		for _, value := range oneOrMore(fields.Get(kind)) {
			if value.Str == "" {
				return nil, errorf("%q must be a string that is not empty, or a list of those", kind)
			}
			if kind == matches {
				if err := s.checkRegex(kind, value.Raw); err != nil {
					return nil, err
				}
			}
			checks = append(checks, check{kind: kind, value: value.Raw})
		}
	}
	paths := gjson.Parse(fields.Get("paths"))
	if paths.Exists() && !paths.IsObject() {
		return nil, errorf(`"paths" must be an object of paths and their values`)
	}
	for path, value := range paths.ForEach {
		if err := jsontext.CheckPath(path.Str); err != nil {
			return nil, errorf("%v", err)
		}
		checks = append(checks, check{path: path.Raw, value: value.Raw})
	}
	return checks, nil
}

func (s *Step) checkRegex(key, quoted string) *textfile.Error {
	if s.isVersion2 {
		quoted = placeholder().ReplaceAllString(quoted, "x")
	}
	_, err := regexp.Compile(gjson.Parse(quoted).Str)
	if syntaxErr, ok := errors.AsType[*syntax.Error](err); ok {
		return &textfile.Error{
			Cause: fmt.Sprintf("%q is no regular expression: %s: %s", key, syntaxErr.Code, syntaxErr.Expr),
			Fix:   `the syntax is RE2's, without lookaround or backreferences; for a plain ( write \\(`,
		}
	}
	return nil
}

func (s *Step) parseNotification(value gjson.Result) (notification, *textfile.Error) {
	fields := jsonrpc.ParseObject(value.Raw)
	if err := checkKeys("a notification", fields, "method", "uri", contains, notContains, matches, "paths"); err != nil {
		return notification{}, err
	}
	method := cmp.Or(value.Str, gjson.Parse(fields.Get("method")).Str)
	uri := fields.Get("uri")
	switch {
	case method == "":
		return notification{}, errorf(`"notification" must be a method, an object with "method", or a list of those`)
	case uri != "" && (gjson.Parse(uri).Str == "" || method != resourceUpdated):
		return notification{}, errorf(`"uri" must be a string, and goes with the method %s`, resourceUpdated)
	}
	checks, err := s.parseChecks(fields)
	if uri != "" {
		checks = append(checks, check{path: `"uri"`, value: uri})
	}
	return notification{written: value.Raw, method: method, uri: uri, checks: checks}, err
}

func (s *Step) parseSave(text string) *textfile.Error {
	for _, member := range jsonrpc.ParseObject(text) {
		fields := jsonrpc.ParseObject(member.Value)
		if err := checkKeys("a value to save", fields, "path", "regex"); err != nil {
			return err
		}
		if len(fields) == 0 {
			fields = jsonrpc.Object{{Name: "path", Value: member.Value}}
		}
		if slices.ContainsFunc(fields, func(field jsonrpc.Member) bool { return gjson.Parse(field.Value).Str == "" }) {
			return errorf(`"save" needs a path as a string, or {"regex":"PATTERN"}, for %q`, member.Name)
		}
		each := capture{name: member.Name, path: fields.Get("path"), regex: fields.Get("regex")}
		if err := jsontext.CheckPath(gjson.Parse(each.path).Str); err != nil {
			return errorf("%v", err)
		}
		if err := s.checkRegex("regex", each.regex); err != nil {
			return err
		}
		s.save = append(s.save, each)
	}
	return nil
}
