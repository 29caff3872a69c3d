// Package steps reads files of requests, makes them in order, and judges their
// results.
package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

// MaxFile is the largest steps file, in bytes.
const MaxFile = 64 << 20

// The pause between the attempts of a step that polls.
const (
	defaultInterval = time.Second
	minInterval     = 10 * time.Millisecond
)

// Step is one request of a steps file.
type Step struct {
	Line   int
	Name   string // a label for reports, if the file gives one
	Server string // the server that it is for, if the file says
	Tool   string // one of Tool and Method is set
	Method string

	input  string       // args or params
	expect *expectation // nil if the step has none
	save   []capture
	answer string // a JSON object, or "" to go by --answer

	wait           time.Duration // 0 to go by --wait
	poll, interval time.Duration // 0 for a single attempt

	isVersion2 bool
	variables  []variable // those of the environment that it uses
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

// parser reads steps line by line, and knows what the earlier ones save.
type parser struct {
	objects    textfile.Splitter
	warn       func(string)
	isVersion2 bool
	saved      Saved // with values that only stand in
}

func newParser(file string, warn func(string)) *parser {
	return &parser{objects: textfile.Splitter{File: file, Limit: MaxFile}, warn: warn, saved: Saved{}}
}

// Parse reads a whole file's text. It fails at the first wrong step, and for a
// file without steps.
func Parse(file, text string, warn func(string)) ([]Step, error) {
	p := newParser(file, warn)
	var all []Step
	var firstErr error
	keep := func(step Step, err error) bool {
		all = append(all, step)
		firstErr = err
		return err == nil
	}
	for line := range strings.Lines(textfile.UnixLines(text)) {
		if !p.next(line, keep) {
			return nil, firstErr
		}
	}
	if err := p.objects.End(); err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, &textfile.Error{File: file, Cause: "holds no steps", Fix: `write one such as {"tool":"NAME","args":{}}`}
	}
	return all, nil
}

// next yields the steps that end on a line, and reports whether to go on.
func (p *parser) next(line string, yield func(Step, error) bool) bool {
	objects, syntaxErr := p.objects.Next(line)
	if syntaxErr != nil {
		return yield(Step{Line: syntaxErr.Line}, syntaxErr) && !p.objects.IsLost
	}
	for _, object := range objects {
		fields := jsonrpc.ParseObject(jsontext.Compact(object.Text))
		step := Step{Line: object.Line, isVersion2: p.isVersion2}
		isVersion := fields.Get("version") != ""
		var err *textfile.Error
		if isVersion {
			err = p.parseVersion(fields)
		} else {
			err = p.parseStep(&step, fields)
		}
		if err != nil {
			err.File = p.objects.File
			err.Line = object.Line
			// What follows an unknown version may mean anything.
			if !yield(Step{Line: object.Line}, err) || isVersion {
				return false
			}
		} else if !isVersion && !yield(step, nil) {
			return false
		}
	}
	return true
}

func (p *parser) parseVersion(fields jsonrpc.Object) *textfile.Error {
	version := gjson.Parse(fields.Get("version")).Num
	switch {
	case len(fields) > 1:
		return &textfile.Error{Cause: `"version" takes no other key`, Fix: `put {"version":2} by itself, before the steps`}
	case version != 1 && version != 2:
		const fix = `write {"version":2}; a later one needs a newer mcpcall`
		return &textfile.Error{Cause: `"version" must be the number 1 or 2`, Fix: fix}
	}
	p.isVersion2 = version == 2
	return nil
}

func (p *parser) parseStep(step *Step, fields jsonrpc.Object) *textfile.Error {
	err := checkKeys("a step", fields,
		"tool", "args", "method", "params", "expect", "save", "server", "name", "answer", "wait", "poll")
	if err != nil {
		return err
	}
	for _, field := range fields {
		if err := step.parseField(field); err != nil {
			return err
		}
	}
	step.input = cmp.Or(step.input, "{}")
	switch {
	case (step.Tool == "") == (step.Method == ""):
		return errorf(`a step needs either "tool" or "method"`)
	case step.Tool != "" && fields.Get("params") != "", step.Method != "" && fields.Get("args") != "":
		return errorf(`"args" goes with "tool", and "params" with "method"`)
	case strings.HasPrefix(step.Method, "notifications/"):
		const fix = `to wait for one, write "expect":{"notification":"METHOD"}`
		return &textfile.Error{Cause: "a step is a request, so it needs a method that gets an answer", Fix: fix}
	case step.Expects() && step.expect.unknownTool && step.Tool == "" && step.Method != "tools/call":
		return errorf(`"unknownTool" is for a step that calls a tool`)
	}
	if err := p.checkReferences(step, fields); err != nil {
		return err
	}
	for _, each := range step.save {
		p.saved[each.name] = "null"
	}
	return nil
}

func (s *Step) parseField(field jsonrpc.Member) (err *textfile.Error) {
	value := gjson.Parse(field.Value)
	switch field.Name {
	case "tool":
		s.Tool, err = parseName(field)
	case "method":
		s.Method, err = parseName(field)
	case "server":
		s.Server, err = parseName(field)
	case "name":
		s.Name, err = parseName(field)
	case "wait":
		s.wait, err = parseTime("wait", value)
	case "poll":
		err = s.parsePoll(value)
	case "answer":
		err = s.parseAnswer(value)
	default:
		switch {
		case !value.IsObject():
			err = errorf("%q must be an object", field.Name)
		case field.Name == "expect":
			err = s.parseExpectation(field.Value)
		case field.Name == "save":
			err = s.parseSave(field.Value)
		default:
			s.input = field.Value
		}
	}
	return err
}

func parseName(field jsonrpc.Member) (string, *textfile.Error) {
	name := gjson.Parse(field.Value).Str
	if name == "" {
		return "", errorf("%q must be a string that is not empty", field.Name)
	}
	return name, nil
}

func parseTime(key string, value gjson.Result) (time.Duration, *textfile.Error) {
	parsed, err := textfile.ParseDuration(value.String())
	if err != nil || parsed <= 0 {
		const fix = `write one such as 30 (seconds), "500ms" or "2m"`
		return 0, &textfile.Error{Cause: fmt.Sprintf("%q must be a time above zero", key), Fix: fix}
	}
	return parsed, nil
}

func (s *Step) parsePoll(value gjson.Result) (err *textfile.Error) {
	s.interval = defaultInterval
	if !value.IsObject() {
		s.poll, err = parseTime("poll", value)
		return err
	}
	if err := checkKeys(`"poll"`, jsonrpc.ParseObject(value.Raw), "timeout", "interval"); err != nil {
		return err
	}
	s.poll, err = parseTime("poll.timeout", value.Get("timeout"))
	if interval := value.Get("interval"); err == nil && interval.Exists() {
		s.interval, err = parseTime("poll.interval", interval)
	}
	if err == nil && s.interval < minInterval {
		return errorf(`"poll.interval" must be %s or more`, minInterval)
	}
	return err
}

func (s *Step) parseAnswer(value gjson.Result) *textfile.Error {
	if slices.Contains([]string{"accept", "decline", "cancel"}, value.Str) {
		s.answer = `{"action":` + value.Raw + "}"
		return nil
	}
	if !value.IsObject() {
		return errorf(`"answer" must be an object of a form's fields, or "accept", "decline" or "cancel"`)
	}
	s.answer = value.Raw
	for _, field := range jsonrpc.ParseObject(value.Raw) {
		if field.Name == "" || strings.Contains(field.Name, "=") {
			return errorf(`"answer" takes no field whose name is empty or has a "="`)
		}
	}
	return nil
}

// checkKeys refuses unknown and repeated keys: either would be a check that
// silently never runs.
func checkKeys(what string, fields jsonrpc.Object, known ...string) *textfile.Error {
	for i, field := range fields {
		if !slices.Contains(known, field.Name) {
			fix := what + " takes " + strings.Join(known, ", ")
			return &textfile.Error{Cause: fmt.Sprintf("unknown key %q", field.Name), Fix: fix}
		}
		if fields[:i].Get(field.Name) != "" {
			return errorf("%q stands twice", field.Name)
		}
	}
	return nil
}

func errorf(format string, values ...any) *textfile.Error {
	return &textfile.Error{Cause: fmt.Sprintf(format, values...)}
}
