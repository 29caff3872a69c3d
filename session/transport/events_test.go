package transport

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"mcpcall/jsonrpc"
)

func readEvents(source io.Reader, limit int) (stream *eventStream, events []event, err error) {
	stream = newEventStream(source, limit)
	for {
		next, err := stream.next()
		if err != nil {
			return stream, events, err
		}
		events = append(events, next)
	}
}

// wholeAndByteByByte returns two readers of text, since how it arrives must not matter.
func wholeAndByteByByte(text string) []io.Reader {
	return []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))}
}

func messageEvent(data string) event { return event{kind: "message", data: data} }

var eventCases = []struct {
	text   string
	want   []event
	lastID string
	retry  time.Duration
}{
	{
		text: "data: a\n\ndata:b\r\rdata: c\r\n\r\n",
		want: []event{messageEvent("a"), messageEvent("b"), messageEvent("c")},
	},
	{text: "\ufeffdata: a\r\ndata\rdata:  b: c\n\n", want: []event{messageEvent("a\n\n b: c")}},
	{text: ": data: a\n\nDATA: b\n\ndata : c\n\n"},
	{
		text: "event: x\n\ndata: a\n\nevent: y\ndata: b\n\n",
		want: []event{messageEvent("a"), {kind: "y", data: "b"}},
	},
	{text: "id: 1\ndata:\n\nid: 2\x00\n\nid: 3\ndata: {", lastID: "1"},
	{text: "id: 1\n\nid\n\n"},
	{text: "retry: 5\nretry: -1\nretry: 1s\nretry: 99999999999999999999\n", retry: 5 * time.Millisecond},
	{text: "data: {}\nid: 7\n\n", want: []event{messageEvent("{}")}, lastID: "7"},
	{text: "data: {\ndata: }", want: []event{{kind: "message", data: "{\n}", unterminated: true}}},
}

func TestEventStream(t *testing.T) {
	for _, each := range eventCases {
		for _, source := range wholeAndByteByByte(each.text) {
			stream, got, err := readEvents(source, 100)
			resumesRight := stream.lastID == each.lastID && stream.retry == each.retry
			if !errors.Is(err, io.EOF) || !slices.Equal(got, each.want) || !resumesRight {
				t.Errorf("%q gave %+v, id %q, retry %v, %v", each.text, got, stream.lastID, stream.retry, err)
			}
		}
	}
}

// Any bytes end in EOF or at the limit, with no event that is blank or past it.
func FuzzEventStream(f *testing.F) {
	const limit = 64
	for _, each := range eventCases {
		f.Add(each.text)
	}
	f.Add("data: " + strings.Repeat("x", limit+1) + "\n\n")
	f.Add("data:" + strings.Repeat("x", limit+1) + "\n\n")
	f.Add(strings.Repeat("data: x\n", limit) + "\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, events, err := readEvents(strings.NewReader(text), limit)
		if _, tooLarge := errors.AsType[*jsonrpc.TooLargeError](err); !tooLarge && !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
		for _, each := range events {
			if each.data == "" || len(each.data) > limit {
				t.Fatalf("an event of %d bytes", len(each.data))
			}
		}
	})
}

// What a server writes comes back, whatever ends its lines and however it is cut.
func FuzzEventRoundTrip(f *testing.F) {
	f.Add("plain", uint8(0))
	f.Add(strings.Repeat("a\n", 2*linesInRun), uint8(0))
	f.Add("a\n\n: b\ndata: c", uint8(1))
	f.Add("中\n \xff\nid: 2", uint8(2))
	f.Fuzz(func(t *testing.T, data string, style uint8) {
		data = "<" + strings.ReplaceAll(data, "\r", "") + ">"
		end := []string{"\n", "\r", "\r\n"}[style%3]
		text := strings.Repeat("id: 1"+end+"data: "+strings.ReplaceAll(data, "\n", end+"data: ")+end+end, 2)
		want := event{kind: "message", data: data}
		for _, source := range wholeAndByteByByte(text) {
			stream, got, _ := readEvents(source, len(text))
			if !slices.Equal(got, []event{want, want}) || stream.lastID != "1" {
				t.Fatalf("%q gave %+v, id %q", text, got, stream.lastID)
			}
		}
	})
}
