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
	relay(server, client, maxInspected, r.Sent, r.sentUnparsed)
}

// RelayAnswers is RelayRequests for the other direction.
func (r *Recorder) RelayAnswers(client io.Writer, server io.Reader) {
	relay(client, server, maxInspected, r.Received, r.receivedUnparsed)
}

// relay copies a stream. It passes each frame within the limit to whole, and the
// two ends of a larger one to partial.
func relay(to io.Writer, from io.Reader, limit int, whole func(string), partial func(unparsed)) {
	frames := jsonrpc.NewReader(&forwarder{from: from, to: to}, limit)
	for {
		frame, err := frames.Next()
		large, isTooLarge := errors.AsType[*jsonrpc.TooLargeError](err)
		switch {
		case isTooLarge:
			size, tail := frames.Skip()
			partial(unparsed{head: large.Head, tail: tail, size: size, cause: err})
		case err != nil:
			return
		default:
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
	f.held = append(f.held[:0], buffer[:n]...)
	if n > 0 {
		return n, nil
	}
	return 0, f.err
}

// unparsed is the two ends of a message that is too large or too deep to parse.
type unparsed struct {
	head, tail string
	size       int
	cause      error
}

// get finds a member of the message or of its params. It looks in the tail before
// the head, since a repeated key means its last value.
func (u unparsed) get(path string) gjson.Result {
	opening := "{"
	members := jsonrpc.ParseObject(u.head[max(0, strings.IndexAny(u.head, "{[")):]) // past any banner
	name, inParams := strings.CutPrefix(path, "params.")
	if inParams {
		opening = `{"params":{`
		members = jsonrpc.ParseObject(members.Get("params"))
	}
	// The tail's braces fit the opening only if the name stands at that depth.
	start := strings.LastIndex(u.tail, `"`+name+`"`)
	if start >= 0 && jsonrpc.Validate(opening+u.tail[start:]) == nil {
		if value := gjson.Get(opening+u.tail[start:], path); value.Exists() {
			return value
		}
	}
	return gjson.Parse(members.Get(name))
}

func (r *Recorder) sentUnparsed(message unparsed) {
	r.skipped(message)
	record := Record{Method: message.get("method").Str}
	id := message.get("id")
	if record.Method == "tools/call" {
		record.Tool = truncate(message.get("params.name").Str)
	}
	if record.Method != "" && id.Type != gjson.Null {
		r.begin(id.Raw, record)
	}
}

func (r *Recorder) receivedUnparsed(message unparsed) {
	r.skipped(message)
	if message.get("method").Exists() {
		return
	}
	ending := Record{Outcome: Uninspected, Bytes: message.size}
	if failure := message.get("error"); failure.Type != gjson.Null {
		code := gjson.Parse(jsonrpc.ParseObject(failure.Raw).Get("code"))
		ending = Record{Outcome: Failed, Code: truncate(code.String())}
	}
	r.end(message.get("id").Raw, ending)
}

func (r *Recorder) skipped(message unparsed) {
	if r.Skipped != nil {
		r.Skipped(message.cause)
	}
}
