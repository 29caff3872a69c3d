package steps

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

const saving = `{"tool":"a","save":{"v":"n"}}` + "\n"

// wrongLines are what may not follow saving, with a part of each one's error.
var wrongLines = map[string]string{
	`{"tool":"a"}}`:                       "must start here",
	`{"tool":"a"} x`:                      "more text after the end",
	`{"tool":"a"` + "\n" + `{"tool":"b"}`: "ends early",
	`{"tool":"a","args":{"n":[1}}`:        "unexpected",
	`{"tool":"a}`:                         "a line break",
	`[{"tool":"a"}`:                       "array is never closed",
	`/* {"tool":"a"}`:                     "comment is never closed",
	`["a"]`:                               "must start here",
	`{"version":3}`:                       "the number 1 or 2",
	`{"version":2,"tool":"a"}`:            "takes no other key",
	`{"version":2} {"tool":"a","args":{"n":"{{w}}"}}`:        `has saved "w"`,
	`{"tool":"a","wait":0}`:                                  "a time above zero",
	`{"tool":"a","wait":"soon"}`:                             "a time above zero",
	`{"tool":"a","poll":true}`:                               "a time above zero",
	`{"tool":"a","poll":{"interval":1}}`:                     `"poll.timeout" must be`,
	`{"tool":"a","poll":{"timeout":1,"interval":"1ms"}}`:     "10ms or more",
	`{"tool":"a","answer":"yes"}`:                            `"answer" must be`,
	`{"tool":"a","answer":{"n":{"$saved":"w"}}}`:             `has saved "w"`,
	`{"tool":"a","expect":{"matches":["a","(?=b)"]}}`:        "no regular expression",
	`{"tool":"a","expect":{"notContains":[]}}`:               `"notContains" must be`,
	`{"tool":"a","expect":{"maxMs":"5"}}`:                    "a number above zero",
	`{"tool":"a","expect":{"notification":[]}}`:              `"notification" must be`,
	`{"tool":"a","expect":{"notification":{"params":{}}}}`:   `unknown key "params"`,
	`{"method":"a","expect":{"unknownTool":true}}`:           "calls a tool",
	`{"tool":"a","save":{"w":{"regex":"("}}}`:                "no regular expression",
	`{"tool":"a","save":{"w":{}}}`:                           "needs a path",
	`{`:                                                      "ends early",
	`[[{"tool":"a"}]]`:                                       "must start here",
	`{}`:                                                     `either "tool" or "method"`,
	`{"tool":"a","method":"b"}`:                              `either "tool" or "method"`,
	`{"tool":7}`:                                             "must be a string",
	`{"tool":"a","tool":"b"}`:                                "stands twice",
	`{"tool":"a","arguments":{}}`:                            `unknown key "arguments"`,
	`{"tool":"a","params":{}}`:                               `"args" goes with "tool"`,
	`{"tool":"a","args":"{}"}`:                               "must be an object",
	`{"method":"notifications/initialized"}`:                 "gets an answer",
	`{"tool":"a","expect":{"contain":"x"}}`:                  `unknown key "contain"`,
	`{"tool":"a","expect":{"contains":""}}`:                  `"contains" must be`,
	`{"tool":"a","expect":{"contains":[]}}`:                  `"contains" must be`,
	`{"tool":"a","expect":{"contains":["x",1]}}`:             `"contains" must be`,
	`{"tool":"a","expect":{"contains":{"$saved":"v"}}}`:      `"contains" must be`,
	`{"tool":"a","expect":{"isError":"true"}}`:               "true or false",
	`{"tool":"a","expect":{"paths":["n"]}}`:                  `"paths" must be`,
	`{"tool":"a","expect":{"paths":{"n":{"$saved":"w"}}}}`:   `has saved "w"`,
	`{"tool":"a","args":{"n":{"$saved":"v","x":1}}}`:         "with no other key",
	`{"tool":"a","args":{"$saved":"w"},"save":{"w":"path"}}`: `has saved "w"`,
	`{"tool":"a","save":{"w":1}}`:                            "needs a path",
}

func TestWrongLines(t *testing.T) {
	for line, want := range wrongLines {
		_, err := Parse("f", saving+"\r\n# comment\r"+line, nil)
		if fault, ok := errors.AsType[*textfile.Error](err); !ok || fault.Line != 4 || !strings.Contains(fault.Cause, want) {
			t.Errorf("%s: got %v, want line 4 and %q", line, err, want)
		}
	}
}

func TestSavedValues(t *testing.T) {
	const using = `{"tool":"b","args":{"z":1.10,"s":"$saved","in":[{"$saved":"v"}]},` +
		`"expect":{"paths":{"n":{"$saved":"v"}}}}`
	all, err := Parse("f", saving+using, nil)
	if err != nil {
		t.Fatal(err)
	}
	saved := Saved{}
	all[0].Judge(Answer{JSON: `{"n":{ "id": 9007199254740993, "$saved": "v" }}`}, saved)
	if got, err := all[1].Input(saved); got != `{"z":1.10,"s":"$saved","in":[{"id":9007199254740993,"$saved":"v"}]}` {
		t.Errorf("the input is %s, %v", got, err)
	}
	for answer, want := range map[string]int{
		`{"n":{"$saved":"v","id":9007199254740993}}`: 0,
		`{"n":{"$saved":"v","id":9007199254740992}}`: 1,
	} {
		if got := all[1].Judge(Answer{JSON: answer}, saved); len(got) != want {
			t.Errorf("%s has the mismatches %v", answer, got)
		}
	}
	// A later step must not go on with the older value.
	all[0].Judge(Answer{JSON: `{}`}, saved)
	if got, err := all[1].Input(saved); err == nil {
		t.Errorf("the input is still %s", got)
	}
}

// A file is refused with its place, or its steps can be sent, and are the same
// as Windows would save them.
func FuzzParse(f *testing.F) {
	for line := range wrongLines {
		f.Add(saving + line)
	}
	f.Add("# only a comment")
	for _, version := range []string{"1", "2"} {
		sample, err := os.ReadFile("../../../testdata/formats/steps-v" + version + ".jsonl")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(sample))
	}
	f.Add(saving + "\n" + ` { "method": "m", "params": {"a": [{"$saved": "v"}, "é"]}, ` +
		`"expect": {"contains": "x", "paths": {"a.#": 1}} }`)
	f.Fuzz(func(t *testing.T, text string) {
		all, err := Parse("f", text, nil)
		if err != nil {
			fileErr, ok := errors.AsType[*textfile.Error](err)
			if !ok || fileErr.File != "f" || fileErr.Line == 0 && fileErr.Cause != "holds no steps" {
				t.Fatalf("no place in %v", err)
			}
			return
		}
		saved := Saved{}
		for _, step := range all {
			if input, err := step.Input(saved); err != nil || input[0] != '{' || jsonrpc.Validate(input) != nil {
				t.Fatalf("line %d sends %q, %v", step.Line, input, err)
			}
			for _, each := range step.save {
				saved[each.name] = "{}"
			}
		}
		again, err := Parse("f", strings.ReplaceAll(textfile.UnixLines(text), "\n", "\r\n"), nil)
		same := func(a, b Step) bool { return a.Line == b.Line && a.Label() == b.Label() && a.input == b.input }
		if !slices.EqualFunc(all, again, same) {
			t.Fatalf("with CRLF it is %v, %v", again, err)
		}
	})
}
