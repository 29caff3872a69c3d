// Package held is what a held session's holder and its callers have in common: the
// session's folder and record, the frames on its socket, and the caller's end of it.
package held

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"unsafe"
)

// Version changes whenever an older holder could not serve a newer caller. The frames
// Stop and Recall never change, so that any version can restart any other's session.
const Version = "1"

// Kind says what a frame's fields are.
type Kind byte

// What a caller sends. From Request on, the first field is a key that the Reply repeats.
const (
	Launch  Kind = 'L' // how to start the server, as JSON; the starter's first frame
	Attach  Kind = 'A' // Version, and whether it wants Trace frames
	Stop    Kind = 'X'
	Abandon Kind = 'C' // the key of a request that nobody waits for any more

	Request Kind = 'R' // an outgoing message; the reply has its response
	Send    Kind = 'S' // an outgoing message
	Listen  Kind = 'G' // whether notifications are wanted, and not only questions
	MoreIDs Kind = 'I' // the reply has the first of IDBlock more
	Keep    Kind = 'K' // the start has worked, so the session may outlive its starter
	Recall  Kind = 'Q' // the reply has the starter's folder, arguments and environment
)

// What a holder sends.
const (
	Welcome Kind = 'w' // a Greeting as JSON, and the first of IDBlock ids
	Reply   Kind = 'r' // the key, a Failure or "", and what was asked for
	Ended   Kind = 'x' // a Failure; the last frame

	Secrets  Kind = 's' // values to mask
	Message  Kind = 'm' // a request or notification of the server's
	Unplaced Kind = 'u' // a question was refused that may have been for this caller
	Doubt    Kind = 'd' // the next question may be about a call that another has given up
	Warning  Kind = 'a' // topic, message, and whether it is a fault
	Stderr   Kind = 'e' // a line
	Trace    Kind = 't' // whether it is outgoing, and a message as it was on the wire
	Opening  Kind = 'o' // the same, from before this caller came
	Header   Kind = 'h' // the same, for a line of HTTP
	Note     Kind = 'n' // text for stderr, already masked and escaped
	Pause    Kind = 'p' // whether the user is logging in, so that waits stand still
)

// IDBlock is how many request ids a caller is given at a time. Since no two callers have
// the same id, no message is rewritten on its way.
const IDBlock = 100

// Frame is one message between a caller and a holder. Its fields are exact bytes.
type Frame struct {
	Kind   Kind
	Fields []string
}

// NewFrame is short for a Frame's literal.
func NewFrame(kind Kind, fields ...string) Frame { return Frame{kind, fields} }

// Field returns "" for one that is missing.
func (f Frame) Field(i int) string {
	if i < len(f.Fields) {
		return f.Fields[i]
	}
	return ""
}

// From returns the frame without its fields before i.
func (f Frame) From(i int) Frame { return Frame{f.Kind, f.Fields[min(i, len(f.Fields)):]} }

// Flag spells a boolean as a field, which is true if it is not "".
func Flag(isSet bool) string {
	if isSet {
		return "1"
	}
	return ""
}

// Write buffers the frame. The writer's Flush reports a failure.
func (f Frame) Write(to *bufio.Writer) {
	_, _ = to.Write(binary.AppendUvarint(append(to.AvailableBuffer(), byte(f.Kind)), uint64(len(f.Fields))))
	for _, field := range f.Fields {
		_, _ = to.Write(binary.AppendUvarint(to.AvailableBuffer(), uint64(len(field))))
		_, _ = to.WriteString(field)
	}
}

// ReadFrame returns the next frame.
func ReadFrame(from *bufio.Reader) (Frame, error) {
	const maxFields, maxFieldBytes = 1 << 20, 1 << 32
	kind, err := from.ReadByte()
	if err != nil {
		return Frame{}, err
	}
	frame := Frame{Kind: Kind(kind)}
	count, err := readLength(from, maxFields)
	for ; err == nil && count > 0; count-- {
		var length uint64
		length, err = readLength(from, maxFieldBytes)
		if err == nil {
			field := make([]byte, length)
			_, err = io.ReadFull(from, field)
			// Not copied, since a result may be huge.
			frame.Fields = append(frame.Fields, unsafe.String(unsafe.SliceData(field), len(field)))
		}
	}
	return frame, err
}

func readLength(from *bufio.Reader, limit uint64) (uint64, error) {
	length, err := binary.ReadUvarint(from)
	if length > limit {
		return 0, errors.New("not a frame")
	}
	return length, err
}
