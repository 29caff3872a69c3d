package steps

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"mcpcall/cmd/internal/textfile"
	"mcpcall/jsonrpc"
)

const saving = `{"tool":"a","save":{"v":"n"}}` + "\n"

// wrongLines are what may not follow saving, with a part of each one's error.
var wrongLines = map[string]string{
	`{"tool":"a"},`:                                          "not valid JSON",
	`{`:                                                      "ends early",
	`[{"tool":"a"}]`:                                         "must be a JSON object",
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
		_, err := Parse("f", saving+"\r\n# comment\r"+line)
		if fault, ok := errors.AsType[*textfile.Error](err); !ok || fault.Line != 4 || !strings.Contains(fault.Cause, want) {
			t.Errorf("%s: got %v, want line 4 and %q", line, err, want)
		}
	}
}

func TestSavedValues(t *testing.T) {
	const using = `{"tool":"b","args":{"z":1.10,"s":"$saved","in":[{"$saved":"v"}]},` +
		`"expect":{"paths":{"n":{"$saved":"v"}}}}`
	all, err := Parse("f", saving+using)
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
	f.Add(saving + "\n" + ` { "method": "m", "params": {"a": [{"$saved": "v"}, "é"]}, ` +
		`"expect": {"contains": "x", "paths": {"a.#": 1}} }`)
	f.Fuzz(func(t *testing.T, text string) {
		all, err := Parse("f", text)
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
			for _, member := range step.save {
				saved[member.Name] = "{}"
			}
		}
		again, err := Parse("f", strings.ReplaceAll(textfile.UnixLines(text), "\n", "\r\n"))
		same := func(a, b Step) bool { return a.Line == b.Line && a.Label() == b.Label() && a.input == b.input }
		if !slices.EqualFunc(all, again, same) {
			t.Fatalf("with CRLF it is %v, %v", again, err)
		}
	})
}
