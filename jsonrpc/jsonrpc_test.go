package jsonrpc_test

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"mcpcall/jsonrpc"
)

func frames(source io.Reader, limit int) ([]string, error) {
	reader := jsonrpc.NewReader(source, limit)
	var all []string
	for {
		frame, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return all, err
		}
		all = append(all, frame)
	}
}

var framings = []struct {
	name, stream string
	want         []string
}{
	{"lines", "{\"a\":1}\n{\"b\":2}\n", []string{`{"a":1}`, `{"b":2}`}},
	{"CRLF and blanks", "\r\n\r\nready\r\n{\"a\":1}\r\n", []string{"ready", `{"a":1}`}},
	{"byte order mark", "\xef\xbb\xbf{\"a\":1}\n", []string{`{"a":1}`}},
	{"no newlines", `{"a":"}\"\\"}{"b":[{}]}`, []string{`{"a":"}\"\\"}`, `{"b":[{}]}`}},
	{"indented", "{\n  \"a\": [\n    1\n  ]\n}\n", []string{"{\n  \"a\": [\n    1\n  ]\n}"}},
	{"indent of zero", "{\n\"a\": [\n{},\n{}\n]\n}", []string{"{\n\"a\": [\n{},\n{}\n]\n}"}},
	{"bracketed banner", "[info] ready {\n{\"a\":1}\n", []string{"[info] ready {", `{"a":1}`}},
	{"unclosed brace", "{\n{\"a\":1}\n", []string{"{", `{"a":1}`}},
	{"cut short", "{\"a\":1\n{\"b\":\"x\n{\"c\":3}", []string{`{"a":1`, `{"b":"x`, `{"c":3}`}},
}

func TestReaderFrames(t *testing.T) {
	for _, c := range framings {
		got, err := frames(strings.NewReader(c.stream), 100)
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestReaderLimit(t *testing.T) {
	if got, err := frames(strings.NewReader("12345\n"), 5); err != nil || len(got) != 1 {
		t.Errorf("a frame at the limit: got %q, %v", got, err)
	}
	var tooLarge *jsonrpc.TooLargeError
	if _, err := frames(strings.NewReader("123456\n"), 5); !errors.As(err, &tooLarge) {
		t.Errorf("a frame past the limit: got %v", err)
	}
}

func FuzzReader(f *testing.F) {
	for _, c := range framings {
		f.Add(c.stream)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		whole, err := frames(strings.NewReader(stream), len(stream))
		if err != nil {
			t.Fatal(err)
		}
		byteByByte, _ := frames(iotest.OneByteReader(strings.NewReader(stream)), len(stream))
		if !slices.Equal(whole, byteByByte) {
			t.Fatalf("frames depend on how bytes arrive: %q and %q", whole, byteByByte)
		}
		for _, frame := range whole {
			_, _ = jsonrpc.Parse(frame) // must not panic
		}
	})
}

func TestParse(t *testing.T) {
	for text, want := range map[string]jsonrpc.Message{
		`{"result":{"n":1.10},"id":1,"jsonrpc":"2.0"}`:   {ID: "1", Result: `{"n":1.10}`},
		`{"id":1,"result":{},"error":null}`:              {ID: "1", Result: `{}`},
		`{"id":1,"method":"a","result":{}}`:              {ID: "1", Result: `{}`},
		`{"id":1,"result":null,"error":"boom"}`:          {ID: "1", Error: &jsonrpc.Error{Message: "boom"}},
		`{"id":1,"error":{"why":1}}`:                     {ID: "1", Error: &jsonrpc.Error{Data: `{"why":1}`}},
		`{"jsonrpc":"2.0","id":"a"}`:                     {ID: `"a"`},
		`[{"jsonrpc":"2.0","method":"a","params" : []}]`: {Method: "a", Params: "[]"},
	} {
		got, err := jsonrpc.Parse(text)
		if err != nil || !reflect.DeepEqual(got, []jsonrpc.Message{want}) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{`{"level":30,"error":"x"}`, `{"id":1,"method":"GET"}`, `[]`, `[1]`, `7`} {
		if _, err := jsonrpc.Parse(text); !errors.Is(err, jsonrpc.ErrNotMessage) {
			t.Errorf("%s: got %v, want ErrNotMessage", text, err)
		}
	}
	if _, err := jsonrpc.Parse(strings.Repeat("[", 20_000_000)); !errors.Is(err, jsonrpc.ErrTooDeep) {
		t.Errorf("deep nesting: got %v", err)
	}
}

func FuzzObject(f *testing.F) {
	f.Add(`{"a":1,"b\u0041":"\\","a":[{"x":"]"}] , "c" : null }`, "\x00\"\\é<")
	f.Add(`{}`, "")
	f.Fuzz(func(t *testing.T, text, plain string) {
		var unquoted string
		err := json.Unmarshal([]byte(jsonrpc.Quote(plain)), &unquoted)
		if err != nil || unquoted != string([]rune(plain)) {
			t.Fatalf("Quote(%q) reads back as %q, %v", plain, unquoted, err)
		}
		object := jsonrpc.ParseObject(text)
		var want, got map[string]json.RawMessage
		if jsonrpc.Validate(text) != nil || json.Unmarshal([]byte(text), &want) != nil || want == nil {
			return
		}
		err = json.Unmarshal([]byte(object.String()), &got)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s became %s, %v", text, object, err)
		}
	})
}

func TestPendingMatchesRespelledIDs(t *testing.T) {
	for _, spelling := range []string{`1`, `"1"`, `1.0`} {
		var pending jsonrpc.Pending
		answer := pending.Add(jsonrpc.Message{ID: "1", Method: "a"})
		if pending.Resolve("1.5", jsonrpc.Message{}) {
			t.Error("1.5 matched 1")
		}
		if !pending.Resolve(spelling, jsonrpc.Message{Result: "{}"}) || (<-answer).Result != "{}" {
			t.Errorf("%s did not match 1", spelling)
		}
		if left := pending.Requests(); len(left) != 0 {
			t.Errorf("still waiting: %v", left)
		}
	}
}
