// Package steps reads files of requests, makes them in order, and judges their
// results.
package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

// maxFile is the largest steps file, in bytes.
const maxFile = 64 << 20

// Step is one line of a steps file.
type Step struct {
	Line   int
	Name   string // a label for reports, if the file gives one
	Server string // the server that it is for, if the file says
	Tool   string // one of Tool and Method is set
	Method string

	input  string         // args or params, which may refer to saved values
	expect *expectation   // nil if the step has none
	save   jsonrpc.Object // names and gjson paths
}

type expectation struct {
	isError  bool
	contains []string
	paths    jsonrpc.Object
}

// Label names the step in a report.
func (s Step) Label() string { return cmp.Or(s.Name, s.Tool, s.Method) }

// CalledTool returns the tool that the step calls in either form, or "".
func (s Step) CalledTool() string {
	if s.Method == "tools/call" {
		return gjson.Get(s.input, "name").Str
	}
	return s.Tool
}

// Expects reports whether the step says what its result must be.
func (s Step) Expects() bool { return s.expect != nil }

// Parser reads steps line by line, and knows what the earlier ones save.
type Parser struct {
	File  string
	line  int
	saved map[string]bool
}

// Parse reads a whole file's text. It fails at the first wrong line, and for a
// file without steps.
func Parse(file, text string) ([]Step, error) {
	parser := Parser{File: file}
	var all []Step
	for line := range strings.Lines(textfile.UnixLines(text)) {
		step, found, err := parser.Next(line)
		if err != nil {
			return nil, err
		}
		if found {
			all = append(all, step)
		}
	}
	if len(all) == 0 {
		return nil, &textfile.Error{File: file, Cause: "holds no steps", Fix: oneOnEachLine}
	}
	return all, nil
}

const oneOnEachLine = `write one whole JSON object on each line, as in {"tool":"NAME","args":{}}`

// Next reads one line. A blank line or a comment holds no step.
func (p *Parser) Next(line string) (step Step, found bool, err error) {
	p.line++
	line = strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), " \t\r\n")
	trimmed := strings.TrimSpace(line)
	if trimmed == "" || trimmed[0] == '#' {
		return Step{}, false, nil
	}
	lineErr := textfile.CheckJSON(p.File, line)
	if lineErr != nil && (strings.HasSuffix(line, "{") || strings.HasSuffix(line, ",") || trimmed[0] == '[') {
		lineErr.Fix = oneOnEachLine + ", with no commas between them"
	} else if lineErr == nil {
		step, lineErr = p.parseStep(jsontext.Compact(line))
	}
	step.Line = p.line
	if lineErr != nil {
		lineErr.File = p.File
		lineErr.Line = p.line
		return step, false, lineErr
	}
	return step, true, nil
}

func (p *Parser) parseStep(text string) (Step, *textfile.Error) {
	fields, lineErr := members("a step", text, "tool", "args", "method", "params", "expect", "save", "server", "name")
	if lineErr != nil {
		return Step{}, lineErr
	}
	var step Step
	texts := map[string]*string{"tool": &step.Tool, "method": &step.Method, "server": &step.Server, "name": &step.Name}
	for _, field := range fields {
		value := gjson.Parse(field.Value)
		destination := texts[field.Name]
		switch {
		case destination != nil && value.Str == "":
			return Step{}, errorf("%q must be a string that is not empty", field.Name)
		case destination != nil:
			*destination = value.Str
		case !value.IsObject():
			return Step{}, errorf("%q must be an object", field.Name)
		}
	}
	switch {
	case (step.Tool == "") == (step.Method == ""):
		return Step{}, errorf(`a step needs either "tool" or "method"`)
	case step.Tool != "" && fields.Get("params") != "", step.Method != "" && fields.Get("args") != "":
		return Step{}, errorf(`"args" goes with "tool", and "params" with "method"`)
	case strings.HasPrefix(step.Method, "notifications/"):
		return Step{}, errorf("a step is a request, so it needs a method that gets an answer")
	}
	step.input = cmp.Or(fields.Get("args"), fields.Get("params"), "{}")
	if text := fields.Get("expect"); text != "" {
		step.expect, lineErr = parseExpectation(text)
		if lineErr != nil {
			return Step{}, lineErr
		}
	}
	mayReferToSaved := "[" + step.input + "," + cmp.Or(fields.Get("expect"), "{}") + "]"
	if lineErr := p.checkReferences(mayReferToSaved); lineErr != nil {
		return Step{}, lineErr
	}
	return step, p.parseSave(&step, fields.Get("save"))
}

func (p *Parser) checkReferences(text string) *textfile.Error {
	_, err := substitute(text, func(name string) (string, bool) { return "null", p.saved[name] })
	if err != nil {
		return &textfile.Error{Cause: err.Error(), Fix: `an earlier step saves a value with "save":{"NAME":"PATH"}`}
	}
	return nil
}

func (p *Parser) parseSave(step *Step, text string) *textfile.Error {
	for _, member := range jsonrpc.ParseObject(text) {
		path := gjson.Parse(member.Value).Str
		if path == "" {
			return errorf(`"save" needs a path as a string for %q`, member.Name)
		}
		if err := jsontext.CheckPath(path); err != nil {
			return errorf("%v", err)
		}
		if p.saved == nil {
			p.saved = map[string]bool{}
		}
		p.saved[member.Name] = true
		step.save = append(step.save, jsonrpc.Member{Name: member.Name, Value: path})
	}
	return nil
}

func parseExpectation(text string) (*expectation, *textfile.Error) {
	fields, lineErr := members(`"expect"`, text, "isError", "contains", "paths")
	if lineErr != nil {
		return nil, lineErr
	}
	isError, paths := gjson.Parse(fields.Get("isError")), gjson.Parse(fields.Get("paths"))
	switch {
	case isError.Exists() && !isError.IsBool():
		return nil, errorf(`"isError" must be true or false`)
	case paths.Exists() && !paths.IsObject():
		return nil, errorf(`"paths" must be an object of paths and their values`)
	}
	expect := &expectation{isError: isError.Bool(), paths: jsonrpc.ParseObject(paths.Raw)}
	for _, member := range expect.paths {
		if err := jsontext.CheckPath(member.Name); err != nil {
			return nil, errorf("%v", err)
		}
	}
	contains := gjson.Parse(fields.Get("contains"))
	for _, text := range contains.Array() {
		expect.contains = append(expect.contains, text.Str)
	}
	if contains.Exists() && len(expect.contains) == 0 || slices.Contains(expect.contains, "") {
		return nil, errorf(`"contains" must be a string that is not empty, or a list of those`)
	}
	return expect, nil
}

// members refuses unknown and repeated keys: either would be a check that
// silently never runs.
func members(what, text string, known ...string) (jsonrpc.Object, *textfile.Error) {
	fields := jsonrpc.ParseObject(text)
	if fields == nil {
		return nil, &textfile.Error{Cause: what + " must be a JSON object", Fix: oneOnEachLine}
	}
	for i, field := range fields {
		if !slices.Contains(known, field.Name) {
			fix := what + " takes " + strings.Join(known, ", ")
			return nil, &textfile.Error{Cause: fmt.Sprintf("unknown key %q", field.Name), Fix: fix}
		}
		if fields[:i].Get(field.Name) != "" {
			return nil, errorf("%q stands twice", field.Name)
		}
	}
	return fields, nil
}

func errorf(format string, values ...any) *textfile.Error {
	return &textfile.Error{Cause: fmt.Sprintf(format, values...)}
}
