package render

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestBeforeWriteComesBeforeEitherStream(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "both"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close() //nolint:errcheck // its size has been read
	streams := NewStreams(file, file, file)
	var sizes []int64
	streams.BeforeWrite = func() {
		info, _ := file.Stat()
		sizes = append(sizes, info.Size())
	}
	streams.Note("e")
	streams.Print("o")
	if err := streams.Flush(); err != nil || !slices.Equal(sizes, []int64{0, 1}) {
		t.Errorf("called at the sizes %v, with the error %v", sizes, err)
	}
}
