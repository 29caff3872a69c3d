package jsonrpc_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"mcpcall/jsonrpc"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

// spellings has a row for each name.
var spellings = [][]string{
	{``}, {`a`, `\u0061`}, {`A`}, {`é`, `\u00e9`, `\u00E9`}, {`/`, `\/`}, {`\n`, `\u000a`}, {`n`},
	{`\"`, `\u0022`}, {`\\`, `\u005c`}, {`\\u0061`}, {`:{`, `\u003a{`}, {`😀`, `\ud83d\ude00`},
	{`\ud83d`, `\uD83D`}, {`\ud83e`}, {`\ud83da`, `\ud83d\u0061`}, {`\ufffd`, "\ufffd"}, {strings.Repeat("long", 9)},
}

// drawValue returns a value as it is sent, and as it is to be read.
func drawValue(t *rapid.T, depth int) (sent, read string) {
	kind := rapid.IntRange(0, 3).Draw(t, "kind")
	if kind == 0 || depth == 0 {
		scalar := rapid.SampledFrom([]string{`1.10`, `null`, `"a"`, `"\\"`, `"{\"a\":1,\"a\":2}"`}).Draw(t, "scalar")
		return scalar, scalar
	}
	if kind == 1 {
		sent, read = drawValue(t, depth-1)
		return "[" + sent + ", " + sent + "]", "[" + read + ", " + read + "]"
	}
	space := rapid.SampledFrom([]string{"", " ", "\r\n\t"}).Draw(t, "space")
	count := rapid.SampledFrom([]int{0, 1, 2, 3, 16, 17}).Draw(t, "count")
	if count > 3 {
		depth = min(depth, 2)
	}
	var all, kept []string
	seen := map[int]bool{}
	for range count { // from the last member to the first
		name := rapid.IntRange(0, len(spellings)-1).Draw(t, "name")
		key := `"` + rapid.SampledFrom(spellings[name]).Draw(t, "spelling") + `"` + space + ":" + space
		sent, read = drawValue(t, depth-1)
		all = append([]string{key + sent}, all...)
		if !seen[name] {
			kept = append([]string{key + read}, kept...)
		}
		seen[name] = true
	}
	object := func(members []string) string {
		return "{" + space + strings.Join(members, space+","+space) + space + "}"
	}
	return object(all), object(kept)
}

func TestParseKeepsTheLastOfARepeatedKey(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent, read := drawValue(t, 4)
		frame := `{"id":1,"result":` + sent + "}"
		messages, err := jsonrpc.Parse("[" + frame + "]")
		if err != nil {
			t.Fatal(err)
		}
		got := messages[0]
		if got.Result != read || got.OriginalResult() != sent || (got.Original != "") != (sent != read) {
			t.Fatalf("got %+v, want the result %s", got, read)
		}
	})
}

// wideObject returns an object in which each of so many names comes so many times.
func wideObject(names, times int) string {
	var members []string
	for i := range names * times {
		members = append(members, fmt.Sprintf(`"k%d":{"a":1,"b":2}`, i%names))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestParseCopiesNothingWithoutARepeatedKey(t *testing.T) {
	const opening = `{"id":1,"result":`
	frame := opening + wideObject(10_000, 1) + "}"
	messages, err := jsonrpc.Parse(frame)
	if err != nil || unsafe.StringData(messages[0].Result) != unsafe.StringData(frame[len(opening):]) {
		t.Errorf("the result is no slice of its frame; error %v", err)
	}
}

func FuzzDropRepeatedKeys(f *testing.F) {
	f.Add(`{"a":{"b":1,"b":2} , "\u0061":[{"c":1,"c":{}}]}`)
	f.Add(wideObject(10, 2))
	f.Add(`}{::}{"\u12":"`)
	f.Fuzz(func(t *testing.T, text string) {
		unique := jsonrpc.DropRepeatedKeys(text) // must not panic, valid or not
		var want, got any
		if json.Unmarshal([]byte(text), &want) != nil {
			return
		}
		err := json.Unmarshal([]byte(unique), &got)
		if err != nil || !reflect.DeepEqual(got, want) || jsonrpc.DropRepeatedKeys(unique) != unique {
			t.Fatalf("%s became %s, %v", text, unique, err)
		}
	})
}

// BenchmarkDropRepeatedKeys should show about the same MB/s at both sizes.
func BenchmarkDropRepeatedKeys(b *testing.B) {
	for _, times := range []int{1, 2} {
		for _, names := range []int{25_000, 100_000} {
			text := wideObject(names, times)
			b.Run(fmt.Sprintf("names=%d/times=%d", names, times), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					jsonrpc.DropRepeatedKeys(text)
				}
			})
		}
	}
}
