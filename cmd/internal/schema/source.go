package schema

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
)

const (
	maxSize = 4 << 20
	// maxReading bounds the bytes that are read of one schema. A definition
	// counts each time that a reference leads to it.
	maxReading = 128 << 20
	// valueCost is what one value of an enum adds to the bytes read, since it
	// takes far more memory than its text.
	valueCost = 32
)

var errTooLarge = fmt.Errorf(
	"the schema is past the limit of %d MiB, or of %d MiB with its references followed",
	maxSize>>20, maxReading>>20)

// source is the text that the parts of one Schema share, and how much of it
// has been read. It is for one goroutine.
type source struct {
	root gjson.Result
	read int
	// document is nil until a $ref is met, so other schemas do not pay for it.
	document *Document
	hasIDs   bool
}

func (s *source) isExhausted() bool { return len(s.root.Raw) > maxSize || s.read > maxReading }

// charge counts value as read.
func (s *source) charge(value gjson.Result) { s.read += len(value.Raw) }

// resolve returns what the value of a $ref keyword names. The result does not
// exist if that is nothing in this schema.
func (s *source) resolve(ref gjson.Result) gjson.Result {
	if s.isExhausted() {
		return gjson.Result{}
	}
	if s.document == nil {
		s.charge(s.root)
		s.document = &Document{root: jsontext.ParseLazily(s.root.Raw)}
		s.hasIDs = strings.Contains(s.root.Raw, `"$id"`)
	}
	// gjson counts from the start of the message, and the document from the schema's.
	target := s.document.lookUp(ref.Index-s.root.Index, ref.Str, s.hasIDs)
	if target == nil {
		return gjson.Result{}
	}
	result := gjson.Parse(target.Text())
	result.Index = s.root.Index + target.Offset()
	return result
}
