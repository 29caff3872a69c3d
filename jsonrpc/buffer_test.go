package jsonrpc

import (
	"math/rand/v2"
	"testing"
)

func TestBufferKeepsWhatWasWritten(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	for range 10 {
		var buffer Buffer
		text := make([]byte, 8*pieceSize)
		_, _ = source.Read(text)
		for written := 0; written < len(text); {
			size := random.IntN(2 * pieceSize >> random.IntN(20))
			piece := text[written:min(len(text), written+size)]
			if n, err := buffer.Write(piece); n != len(piece) || err != nil {
				t.Fatalf("wrote %d of %d bytes: %v", n, len(piece), err)
			}
			written += len(piece)
			shouldCheck := random.IntN(20) == 0 || written == len(text)
			if shouldCheck && buffer.String() != string(text[:written]) {
				t.Fatalf("the text differs after %d bytes", written)
			}
		}
	}
}
