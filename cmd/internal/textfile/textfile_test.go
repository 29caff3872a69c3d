package textfile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := "{" + rapid.StringOf(rapid.RuneFrom([]rune("a\r\né中😀"))).Draw(t, "text")
		for _, marked := range []string{text, "\ufeff" + text} {
			little, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(marked)))
			big, _ := binary.Append(nil, binary.BigEndian, utf16.Encode([]rune(marked)))
			for _, data := range [][]byte{[]byte(marked), little, big} {
				if got, err := Decode("f", data); got != text {
					t.Fatalf("% x gave %q, %v", data, got, err)
				}
			}
		}
	})
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"a\ncaf\xe9":     "f, line 2, column 4: not UTF-8 or UTF-16 text",
		"\ufffd\n\xe9":   "f, line 2, column 1: not UTF-8 or UTF-16 text",
		"PK\x03\x04\x00": "f, line 1, column 5: not UTF-8 or UTF-16 text",
		"123456789":      "f: larger than the limit of 8 bytes",
	} {
		if _, err := ReadFrom("f", strings.NewReader(text), 8); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if got, err := ReadFrom("f", strings.NewReader("12345678"), 8); got != "12345678" {
		t.Errorf("at the limit: got %q, %v", got, err)
	}
}

var envFiles = []struct {
	text    string
	want    []string
	badLine int
}{
	{text: "# c\n\n A = 1 \nexport B=2\nexport\tC=\nexport=4", want: []string{"A=1", "B=2", "C=", "export=4"}},
	{text: "A=a#b # c\nB= # c\nC=x=$y", want: []string{"A=a#b", "B=", "C=x=$y"}},
	{text: `A="a\n\"b\" # \\" # c` + "\nB='\\n\"'", want: []string{"A=a\n\"b\" # \\", `B=\n"`}},
	{text: "A=\"one\ntwo\"\n\ufeffB=it's", want: []string{"A=one\ntwo", "B=it's"}},
	{text: `A="C:\new\"` + "\n" + `B="C:\\new"`, want: []string{`A=C:\new\`, `B=C:\new`}},
	{text: "A=1\nB: 2", want: []string{"A=1"}, badLine: 2},
	{text: "A=1\n\n=2", want: []string{"A=1"}, badLine: 3},
	{text: `$env:A = "1"`, badLine: 1},
	{text: "A=\"open\nB=\"2\"", want: []string{"B=2"}, badLine: 1},
	{text: "A='x' y", badLine: 1},
	{text: "A=1\n<<<<<<< HEAD\nB=2", want: []string{"A=1", "B=2"}, badLine: 2},
}

func TestEnv(t *testing.T) {
	for _, c := range envFiles {
		got, err := ParseEnv("f", c.text)
		line := 0
		if fault, ok := errors.AsType[*Error](err); ok {
			line = fault.Line
		}
		if !slices.Equal(got, c.want) || line != c.badLine {
			t.Errorf("%q: got %q, %v", c.text, got, err)
		}
	}
}

func TestQuotedValuesReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.RuneFrom([]rune("an é#='\"\\\n$"))).Draw(t, "value")
		got, err := ParseEnv("f", `A="`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value)+"\"\nB=2")
		if !slices.Equal(got, []string{"A=" + value, "B=2"}) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

var brokenJSON = []struct {
	text         string
	line, column int
	cause        string
}{
	{" ", 0, 0, "empty"},
	{strings.Repeat("[", 2000), 0, 0, "levels deep"},
	{`{"a":1` + "\n", 1, 7, "ends early"},
	{`{"a":tru`, 1, 9, "ends early"},
	{`{"中":'b'}`, 1, 6, "single quotes"},
	{`{“a”:1}`, 1, 2, "curly quotes"},
	{`{a:1}`, 1, 2, "without double quotes"},
	{`{"a":test}`, 1, 7, "without double quotes"},
	{`{\"a\":1}`, 1, 2, "backslash outside"},
	{`{"a":"C:\Users"}`, 1, 10, "single backslash"},
	{"{\"a\":\"x\ny\"}", 1, 8, "line break"},
	{"{\u00a0}", 1, 2, "U+00A0"},
	{"{\n// c\n}", 2, 1, "comment"},
	{"```json\n{}", 1, 1, "code fence"},
	{"{\n<<<<<<< HEAD", 2, 1, "merge conflict"},
	{"[1,\n]", 2, 1, "comma after"},
	{`{"a":1 "b":2}`, 1, 8, "comma is missing"},
	{`{"a":True}`, 1, 6, "Python"},
	{`[NaN]`, 1, 2, "NaN or Infinity"},
	{`[-Infinity]`, 1, 3, "NaN or Infinity"},
	{`{}{}`, 1, 3, "after the end"},
	{`{"a"=1}`, 1, 5, "unexpected '='"},
}

func TestCheckJSON(t *testing.T) {
	for _, c := range brokenJSON {
		got := CheckJSON("f", c.text)
		if got == nil || got.Line != c.line || got.Column != c.column || !strings.Contains(got.Cause, c.cause) {
			t.Errorf("%.40q: got %v; want %d:%d, %s", c.text, got, c.line, c.column, c.cause)
		}
	}
}

func FuzzInputFiles(f *testing.F) {
	for _, c := range brokenJSON {
		f.Add(c.text)
	}
	for _, c := range envFiles {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, data string) {
		text, err := Decode("f", []byte(data))
		if err != nil {
			return
		}
		if fault := CheckJSON("f", text); len(text) < 1000 && (fault == nil) != json.Valid([]byte(text)) {
			t.Fatalf("encoding/json disagrees on %q: %v", text, fault)
		}
		entries, _ := ParseEnv("f", text)
		if slices.ContainsFunc(entries, func(entry string) bool { return strings.Index(entry, "=") < 1 }) {
			t.Fatalf("%q gave %q", text, entries)
		}
	})
}
