package present

import (
	"bufio"
	"encoding/json"
	"flag"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"mcpcall/cmd/internal/render"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

func TestUnquotedAgreesWithEncodingJSON(t *testing.T) {
	parts := strings.Fields(`a u é \" \\ \/ \b \f \n \r \t \u000A \u0000 \u00e9 \ufffd \ud83d \uD83D \ude00`)
	part := rapid.SampledFrom(parts)
	rapid.Check(t, func(t *rapid.T) {
		quoted := `"` + strings.Join(rapid.SliceOf(part).Draw(t, "parts"), "") + `"`
		var want string
		if err := json.Unmarshal([]byte(quoted), &want); err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		out := &render.Streams{Out: bufio.NewWriter(&got)}
		endsLine := New(out, Options{}).unquoted(quoted)
		if err := out.Flush(); err != nil || got.String() != want || endsLine != strings.HasSuffix(want, "\n") {
			t.Fatalf("got %q, ending a line: %t, error %v; want %q", &got, endsLine, err, want)
		}
	})
}

func TestPlainStringAgreesWithGjson(t *testing.T) {
	const result = `{"a":"first\n","list":[{"text":"x"},"y"],` +
		`"n":{"0":"z","":"blank","b":1},"s":"{\"a\":\"inner\"}"}`
	for path, plain := range map[string]bool{
		"a": true, "list.0.text": true, "n.0": true, "s": true,
		"": false, "list": false, "list.1": false, "n.": false,
		"n.b": false, "n.c": false, "s.a": false, "..0.a": false,
		"list.#.text": false, "n.*": false, "none.a": false,
	} {
		want := ""
		if plain {
			want = gjson.Get(result, path).Raw
		}
		if got := plainString(result, path); got != want || plain && got == "" {
			t.Errorf("%q: got %s, want %s", path, got, want)
		}
	}
}
