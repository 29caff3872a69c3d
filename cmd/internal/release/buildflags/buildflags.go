// Package buildflags holds the flags of a released binary, so that tests and benchmarks run the same one.
package buildflags

// inlined are the packages that large jobs spend their time in.
var inlined = []string{
	"runtime", "internal/...", "sync/...", "bufio", "bytes", "strings", "unicode/...", "math/bits", "encoding/binary",
	"github.com/tidwall/gjson", "mcpcall/jsonrpc", "mcpcall/cmd/internal/calllog",
}

// Release returns the flags for go build. They trade some speed on large input for size,
// by the amounts in docs/performance.md.
func Release(arch string) []string {
	alignment := "4" // the size of an instruction
	if arch == "amd64" {
		alignment = "1"
	}
	const shortNames = "-d=maxshapelen=64" // a generic function's name would spell out whole structs
	flags := []string{"-trimpath", "-ldflags=-s -w -funcalign=" + alignment, "-gcflags=all=-l " + shortNames}
	for _, pattern := range inlined {
		flags = append(flags, "-gcflags="+pattern+"="+shortNames)
	}
	return flags
}
