package calllog

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpcall/cmd/internal/secret"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

// chunkedReader hands out a stream in pieces. It fails the test if it is asked
// for more before all that it gave has been passed on.
type chunkedReader struct {
	t      *rapid.T
	stream string
	given  int
	passed bytes.Buffer
}

func (c *chunkedReader) Read(buffer []byte) (int, error) {
	if c.passed.Len() != c.given {
		c.t.Fatalf("%d bytes were read, and %d passed on", c.given, c.passed.Len())
	}
	size := rapid.OneOf(rapid.IntRange(1, 3), rapid.IntRange(1, 3000)).Draw(c.t, "piece")
	n := copy(buffer, c.stream[c.given:min(c.given+size, len(c.stream))])
	c.given += n
	isLast := c.given == len(c.stream)
	if n == 0 || isLast && rapid.Bool().Draw(c.t, "EOF with the last piece") {
		return n, io.EOF
	}
	return n, nil
}

func relayInChunks(t *rapid.T, stream string, limit int, whole func(string), partial func(unparsed)) {
	source := &chunkedReader{t: t, stream: stream}
	relay(&source.passed, source, limit, whole, partial)
	if source.passed.String() != stream {
		t.Fatalf("passed on %q", source.passed.String())
	}
}

func TestAnyStreamPassesAsItArrives(t *testing.T) {
	fragment := rapid.OneOf(
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 20), func(raw []byte) string { return string(raw) }),
		rapid.SampledFrom([]string{
			"{", "}", "[", "]", `"`, `\`, ",", "\n", "\r\n", " ", "\xef\xbb\xbf", "\xef",
			`"id"`, `"id":1}`, strings.Repeat("[", 1001),
			`{"id":1,"method":"tools/call","params":{"name":"a","arguments":`,
			`{"id":1,"result":{"content":[`,
			`{"id":1,"error":`,
			`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"arguments":{"a":"b"}}}`,
			`{"jsonrpc":"2.0","id":1,"result":{}}`,
		}))
	rapid.Check(t, func(t *rapid.T) {
		stream := strings.Join(rapid.SliceOf(fragment).Draw(t, "stream"), "")
		limit := rapid.SampledFrom([]int{1, 30, 100, maxInspected}).Draw(t, "limit")
		r := &Recorder{Secrets: new(secret.Masker), LogsArgs: true, Write: func(record Record) {
			if line := record.Line(); !json.Valid([]byte(line)) || strings.Count(line, "\n") != 1 {
				t.Fatalf("wrote %q", line)
			}
		}}
		relayInChunks(t, stream, limit, r.Sent, r.sentUnparsed)
		relayInChunks(t, stream, limit, r.Received, r.receivedUnparsed)
		r.Close()
	})
}

// Messages lie on both sides of the limit, with their members in any order.
func TestRecordsDoNotDependOnPiecesOrOrder(t *testing.T) {
	const limit = 2500
	rapid.Check(t, func(t *rapid.T) {
		object := func(members ...string) string {
			return "{" + strings.Join(rapid.Permutation(members).Draw(t, "order"), ",") + "}"
		}
		bulk := func() string {
			size := rapid.OneOf(rapid.IntRange(0, 2*limit), rapid.IntRange(limit-100, limit)).Draw(t, "size")
			return `{"id":0,"text":"` + strings.Repeat("x", size) + `","method":"decoy","name":"decoy"}`
		}
		between := rapid.SampledFrom([]string{"", "\n", "\r\n", "\n[info] noise {\n"})
		var requests, answers string
		var want, got []string
		for id := range rapid.IntRange(1, 4).Draw(t, "calls") {
			const version = `"jsonrpc":"2.0"`
			idMember := fmt.Sprintf(`"id":%d`, id+1)
			params := object(fmt.Sprintf(`"name":"tool%d"`, id), `"arguments":`+bulk())
			requests += object(version, idMember, `"method":"tools/call"`, `"params":`+params)
			requests += between.Draw(t, "between")
			body := `"result":` + bulk()
			outcome := OK
			if rapid.Bool().Draw(t, "fails") {
				body = `"error":{"code":-1,"data":` + bulk() + "}"
				outcome = Failed
			}
			answer := object(version, idMember, body)
			if len(answer) > limit && outcome == OK {
				outcome = Uninspected
			}
			serverRequest := object(version, idMember, `"method":"roots/list"`, `"params":`+bulk())
			answers += serverRequest + answer + between.Draw(t, "between")
			want = append(want, fmt.Sprintf("tool%d %s", id, outcome))
		}
		r := &Recorder{Secrets: new(secret.Masker), Write: func(record Record) {
			got = append(got, record.Tool+" "+string(record.Outcome))
		}}
		relayInChunks(t, requests, limit, r.Sent, r.sentUnparsed)
		relayInChunks(t, answers, limit, r.Received, r.receivedUnparsed)
		r.Close()
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
