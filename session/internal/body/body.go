// Package body decodes the body of an HTTP response, and names the encoding or the
// framing that keeps one from being read. net/http would say only "unexpected EOF".
package body

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Gzip is the one encoding that Decode reads, as Accept-Encoding spells it.
const Gzip = "gzip"

// ErrCompression marks an Error that an uncompressed answer would not have.
var ErrCompression = errors.New("the server's compression cannot be read")

// Error is a body that is not what its headers say.
type Error struct {
	Problem      string
	IsCompressed bool
}

func (e *Error) Error() string { return e.Problem }

// Is reports whether target is ErrCompression, and applies.
func (e *Error) Is(target error) bool { return e.IsCompressed && target == ErrCompression }

// Decode replaces a response's body with one that is decoded. The request must have had
// an Accept-Encoding header, or net/http has done that.
func Decode(response *http.Response) {
	raw := &counter{source: response.Body}
	decoded := &decoder{
		Closer:   response.Body,
		raw:      raw,
		length:   response.ContentLength,
		encoding: strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ", ")),
	}
	// An event stream may well be dropped before its first event, and is then just empty.
	isStream := strings.Contains(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
	decoded.wantsChunks = len(response.TransferEncoding) > 0 && !isStream
	response.Body = decoded
	if decoded.isGzip() {
		response.ContentLength = -1 // it does not say how much will be read
	}
}

// counter counts the bytes that came, and keeps the error that ended them.
type counter struct {
	source io.Reader
	count  int64
	err    error
}

func (c *counter) Read(buffer []byte) (int, error) {
	n, err := c.source.Read(buffer)
	c.count += int64(n)
	c.err = err
	return n, err
}

type decoder struct {
	io.Closer
	raw         *counter
	length      int64 // as announced, or -1
	wantsChunks bool
	encoding    string

	packed   *bufio.Reader
	member   gzip.Reader
	inMember bool
	unpacked int64
	err      error
}

func (d *decoder) isGzip() bool { return d.encoding == Gzip || d.encoding == "x-gzip" }

// isText looks at the start of a body whose encoding is unknown. That is often a
// charset, or a compression which a proxy has undone.
func isText(start []byte) bool {
	const enough = 4
	for at, r := range string(start[:min(len(start), enough+utf8.UTFMax)]) {
		if at <= enough && (r == utf8.RuneError || unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r)) {
			return false
		}
	}
	return true
}

func (d *decoder) Read(buffer []byte) (n int, err error) {
	if !d.isGzip() {
		isStart := d.raw.count == 0
		n, err = d.raw.Read(buffer)
		if isStart && d.encoding != "" && d.encoding != "identity" && !isText(buffer[:n]) {
			return 0, compressed("the server's answer has the Content-Encoding %q, and only gzip can be read", d.encoding)
		}
		return n, d.explainFraming(err)
	}
	for n == 0 && d.err == nil && len(buffer) > 0 {
		n, d.err = d.unpack(buffer)
	}
	return n, d.err
}

// unpack reads one gzip member at a time. Left to itself, gzip.Reader would hold back
// the end of one until the next came, which after a wrong length is never.
func (d *decoder) unpack(buffer []byte) (int, error) {
	if !d.inMember {
		if err := d.beginMember(); err != nil {
			return 0, err
		}
	}
	n, err := d.member.Read(buffer)
	d.unpacked += int64(n)
	if !errors.Is(err, io.EOF) {
		return n, d.explainGzip(err)
	}
	d.inMember = false
	if d.unpacked == d.length && d.raw.count < d.length && d.packed.Buffered() == 0 {
		const format = "the server sends %d bytes of gzip, but its Content-Length is %d, the uncompressed size"
		return n, compressed(format, d.raw.count, d.length)
	}
	return n, nil
}

func (d *decoder) beginMember() error {
	if d.packed == nil {
		d.packed = bufio.NewReader(d.raw)
	}
	const magic = 0x1f
	first, err := d.packed.Peek(1)
	if err != nil {
		return d.explainFraming(err)
	}
	if d.unpacked > 0 && first[0] != magic {
		return io.EOF // gzip itself ignores what trails its members
	}
	err = d.member.Reset(d.packed)
	d.member.Multistream(false)
	d.inMember = true
	return d.explainGzip(err)
}

func (d *decoder) explainGzip(err error) error {
	isCut := errors.Is(err, io.ErrUnexpectedEOF)
	switch {
	case err == nil:
		return nil
	case isCut && d.raw.count == d.length:
		const format = "the server's gzip is cut off at its Content-Length of %d, which may be the uncompressed size"
		return compressed(format, d.length)
	case isCut && d.length < 0: // the server has ended there, so a stream may be resumed
		return &Error{Problem: fmt.Sprintf("the server's gzip broke off after %d bytes", d.raw.count)}
	case d.raw.err != nil && errors.Is(err, d.raw.err):
		return d.explainFraming(err)
	case errors.Is(err, gzip.ErrHeader):
		return compressed("the server's answer has the Content-Encoding gzip, but is not gzip")
	}
	return compressed("the server's gzip is damaged (%v)", err)
}

func (d *decoder) explainFraming(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF) && d.length > 0:
		const format = "the server's answer broke off after %d bytes, where its Content-Length is %d"
		return &Error{Problem: fmt.Sprintf(format, d.raw.count, d.length), IsCompressed: d.isGzip()}
	case errors.Is(err, io.ErrUnexpectedEOF) && d.wantsChunks:
		const format = "the server's answer broke off after %d bytes, or lacks the chunks that its Transfer-Encoding names"
		return &Error{Problem: fmt.Sprintf(format, d.raw.count)}
	case strings.Contains(err.Error(), "chunk"): // net/http has no type for these
		return &Error{Problem: "the server's Transfer-Encoding is chunked, but its answer is not: " + err.Error()}
	}
	return err
}

func compressed(format string, values ...any) error {
	return &Error{Problem: fmt.Sprintf(format, values...), IsCompressed: true}
}
