package present

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"testing"

	"mcpcall/cmd/internal/content"
	"mcpcall/cmd/internal/render"
)

// BenchmarkSaveEqualNames should take about 4 times as long for 4 times the
// blocks, whether they can be saved or not.
func BenchmarkSaveEqualNames(b *testing.B) {
	for _, data := range []string{"AAAA", "!!"} {
		for _, count := range []int{1000, 4000} {
			blocks := slices.Repeat([]content.Block{{Type: "image", QuotedData: `"` + data + `"`}}, count)
			b.Run(fmt.Sprintf("data=%s/blocks=%d", data, count), func(b *testing.B) {
				out := &render.Streams{Out: bufio.NewWriter(io.Discard)}
				for b.Loop() {
					err := New(out, Options{SaveDir: b.TempDir()}).blocks(blocks, "shot")
					if (err == nil) != (data == "AAAA") {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
