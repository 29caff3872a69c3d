package tomlwalk

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// recorder lists each scalar with its line and its path.
type recorder struct{ scalars []string }

func (r *recorder) Key(table string, key Key) (string, error) {
	path := table + "/" + strings.Join(key.Names, "/")
	if key.Kind == ArrayTableHeader {
		path += "[]"
	}
	return path, nil
}

func (r *recorder) Array(string) {}

func (r *recorder) Item(array string, _ int) string { return array + "[]" }

func (r *recorder) Scalar(path string, value Scalar) {
	r.scalars = append(r.scalars, fmt.Sprintf("%d %s=%s", value.Line, path, value.Text))
}

func TestWalk(t *testing.T) {
	const source = `a = 1.10
[b."c.d"]
e = [
  'x', # a comment
  [true], {f.g = "\u00e9"},
]
[[h]]
i = """
j"""
k = 2020-01-02`
	want := []string{
		"1 /a=1.10",
		"4 /b/c.d/e[]=x",
		"5 /b/c.d/e[][]=true",
		"5 /b/c.d/e[]/f/g=é",
		"8 /h[]/i=j",
		"10 /h[]/k=2020-01-02",
	}
	var r recorder
	if err := Walk(source, "", &r); err != nil || !slices.Equal(r.scalars, want) {
		t.Errorf("got %q, %v", r.scalars, err)
	}
}

func TestSyntaxErrorHasItsOffset(t *testing.T) {
	const source = "a = 1\nb = ?"
	err := Walk(source, "", &recorder{})
	syntaxErr, ok := errors.AsType[*SyntaxError](err)
	if !ok || syntaxErr.Offset != strings.Index(source, "?") {
		t.Errorf("got %#v", err)
	}
}
