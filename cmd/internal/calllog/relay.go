package calllog

import (
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// maxInspected is the largest message, in bytes, that a relay looks into.
const maxInspected = 32 << 20

// RelayRequests copies a client's stream to its server, byte for byte, and
// records it. It reads to the stream's end even if writing fails.
func (r *Recorder) RelayRequests(server io.Writer, client io.Reader) {
	relay(server, client, maxInspected, r.Sent, r.sentUnread)
}

// RelayAnswers is RelayRequests for the other direction.
func (r *Recorder) RelayAnswers(client io.Writer, server io.Reader) {
	relay(client, server, maxInspected, r.Received, r.receivedUnread)
}

func relay(to io.Writer, from io.Reader, limit int, whole func(frame string), partial func(glimpse)) {
	frames := jsonrpc.NewReader(&forwarder{from: from, to: to}, limit)
	for {
		frame, err := frames.Next()
		if large, ok := errors.AsType[*jsonrpc.TooLargeError](err); ok {
			size, tail := frames.Skip()
			partial(glimpse{large.Head, tail, size, err})
		} else if err != nil {
			return
		} else {
			whole(frame)
		}
	}
}

// forwarder passes on all that is read through it, whatever its reader makes of
// it. It holds each piece until the next Read, which comes as soon as the frames
// in it have been looked at: a message must be noted before the other side can
// react to it.
type forwarder struct {
	from io.Reader
	to   io.Writer
	held []byte
	err  error // it stays, since a terminal can be read past its end
}

func (f *forwarder) Read(buffer []byte) (n int, err error) {
	if len(f.held) > 0 {
		_, _ = f.to.Write(f.held) // the stream is still recorded, and its end seen
	}
	if f.err == nil {
		n, f.err = f.from.Read(buffer)
	}
	if f.held = append(f.held[:0], buffer[:n]...); n > 0 {
		return n, nil
	}
	return 0, f.err
}

// glimpse is the two ends of a message that is too large or too deep to parse.
type glimpse struct {
	head, tail string
	size       int
	cause      error
}

// get finds a member, or one of params, where writers put it: before the bulk,
// or after it.
func (g glimpse) get(path string) gjson.Result {
	if value := gjson.Get(g.head, path); value.Exists() {
		return value
	}
	opening, name := "{", path
	if inner, nested := strings.CutPrefix(path, "params."); nested {
		opening, name = `{"params":{`, inner
	}
	// The tail's braces fit the opening only if the name stands at that depth.
	start := strings.LastIndex(g.tail, `"`+name+`"`)
	if start < 0 || jsonrpc.Validate(opening+g.tail[start:]) != nil {
		return gjson.Result{}
	}
	return gjson.Get(opening+g.tail[start:], path)
}

func (r *Recorder) sentUnread(message glimpse) {
	r.skipped(message)
	record, id := Record{Method: message.get("method").Str}, message.get("id")
	if record.Method == "tools/call" {
		record.Tool = bounded(message.get("params.name").Str)
	}
	if record.Method != "" && id.Type != gjson.Null {
		r.begin(id.Raw, record)
	}
}

func (r *Recorder) receivedUnread(message glimpse) {
	r.skipped(message)
	if message.get("method").Exists() {
		return
	}
	ending := Record{Outcome: Uninspected, Bytes: message.size}
	if failure := gjson.Get(message.head, "error"); failure.Type != gjson.Null {
		ending = Record{Outcome: Failed, Code: bounded(failure.Get("code").String())}
	}
	r.end(message.get("id").Raw, ending)
}

func (r *Recorder) skipped(message glimpse) {
	if r.Skipped != nil {
		r.Skipped(message.cause)
	}
}
