package jsonrpc

import (
	"runtime/debug"
	"strings"
)

const (
	pieceSize    = 256 << 10 // a Buffer grows by pieces of this size
	releaseEvery = 16 << 20  // String frees memory after copying this much
)

// Buffer gathers a frame of unknown length. Where a strings.Builder leaves several
// copies behind as it grows, a Buffer's memory peaks near one. The zero value is
// ready, and must not be copied after use.
type Buffer struct {
	full []string
	last strings.Builder
	size int
}

// Write appends p, and never fails.
func (b *Buffer) Write(p []byte) (int, error) {
	rest := p
	if room := b.last.Cap() - b.last.Len(); len(p) > room && b.last.Cap() >= pieceSize {
		b.last.Write(p[:room])
		rest = p[room:]
		b.full = b.pieces()
		b.last.Reset()
		b.last.Grow(pieceSize)
	}
	b.last.Write(rest)
	b.size += len(p)
	return len(p), nil
}

func (b *Buffer) pieces() []string { return append(b.full, b.last.String()) }

// String returns all that has been written. While it joins a very large frame, it
// hands the pieces that it has copied back to the system.
func (b *Buffer) String() string {
	if b.full == nil {
		return b.last.String()
	}
	pieces := b.pieces()
	released := 0
	b.full = nil
	b.last.Reset()
	b.last.Grow(b.size)
	for i, piece := range pieces {
		b.last.WriteString(piece)
		pieces[i] = ""
		if b.last.Len()-released >= releaseEvery {
			released = b.last.Len()
			debug.FreeOSMemory()
		}
	}
	return b.last.String()
}
