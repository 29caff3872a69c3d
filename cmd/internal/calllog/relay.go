package calllog

import (
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

// MaxInspected is the largest message, in bytes, that a relay looks into.
const MaxInspected = 32 << 20

// RelayRequests copies a client's stream to its server, byte for byte, and
// records it. It returns the error of writing, or nil at the stream's end.
// tooLarge is told of each message that is passed on unread.
func (r *Recorder) RelayRequests(server io.Writer, client io.Reader, tooLarge func()) error {
	// A request must be noted before the server can answer it.
	return relay(&forwarder{from: client, to: server, late: true}, r.Sent, func(message glimpse) {
		tooLarge()
		if method := gjson.Get(message.head, "method").Str; method != "" && message.id() != "" {
			name := jsonrpc.Object{{Name: "name", Value: jsonrpc.Quote(gjson.Get(message.head, "params.name").Str)}}
			r.begin(jsonrpc.Message{ID: message.id(), Method: method, Params: name.String()})
		}
	})
}

// RelayAnswers is RelayRequests for the other direction.
func (r *Recorder) RelayAnswers(client io.Writer, server io.Reader, tooLarge func()) error {
	return relay(&forwarder{from: server, to: client}, r.Received, func(message glimpse) {
		tooLarge()
		if !gjson.Get(message.head, "method").Exists() && message.id() != "" {
			r.end(message.id(), Record{Outcome: Uninspected, Bytes: message.size})
		}
	})
}

func relay(stream *forwarder, whole func(frame string), partial func(glimpse)) error {
	frames := jsonrpc.NewReader(stream, MaxInspected)
	for {
		frame, err := frames.Next()
		if large, ok := errors.AsType[*jsonrpc.TooLargeError](err); ok {
			size, tail := frames.Skip()
			partial(glimpse{large.Head, tail, size})
			continue
		} else if err != nil {
			return stream.writeErr
		}
		whole(frame)
	}
}

// glimpse is the two ends of a message that is too large to hold.
type glimpse struct {
	head, tail string
	size       int
}

// id finds the id where writers put it: before the bulk, or last.
func (g glimpse) id() string {
	if id := gjson.Get(g.head, "id"); id.Exists() {
		return id.Raw
	}
	start := strings.LastIndex(g.tail, `"id"`)
	if start < 0 || jsonrpc.Validate("{"+g.tail[start:]) != nil {
		return ""
	}
	return gjson.Get("{"+g.tail[start:], "id").Raw
}

// forwarder passes on all that is read through it, whatever its reader makes of it.
type forwarder struct {
	from io.Reader
	to   io.Writer
	// late holds each piece until the next Read, which comes as soon as the
	// frames in it have been looked at.
	late     bool
	held     []byte
	writeErr error
}

func (f *forwarder) Read(buffer []byte) (int, error) {
	if f.forward(f.held); f.writeErr != nil {
		return 0, f.writeErr
	}
	n, err := f.from.Read(buffer)
	if f.held = f.held[:0]; f.late && err == nil {
		f.held = append(f.held, buffer[:n]...)
	} else {
		f.forward(buffer[:n])
	}
	return n, err
}

func (f *forwarder) forward(piece []byte) {
	if len(piece) > 0 && f.writeErr == nil {
		_, f.writeErr = f.to.Write(piece)
	}
}
