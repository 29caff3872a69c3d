package config

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"mcpcall/cmd/internal/sorting"
	"mcpcall/cmd/internal/textfile"
)

// Read returns the servers of a config file. The path tells which client's it
// is, or else the content does. It must be a regular file. The error is a *textfile.Error.
func Read(path string) (File, error) {
	file, err := textfile.OpenRegular(path)
	if err != nil {
		return File{Path: path}, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	read, err := readFrom(path, file)
	if identify(path).format.IgnoresServers { // so they are no servers of the project's or the user's
		read.Entries = nil
		err = nil
	}
	return read, err
}

// ReadNamed is Read for a path that the user typed, which may be a pipe.
func ReadNamed(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{Path: path}, textfile.SystemError(path, err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	return readFrom(path, file)
}

func readFrom(path string, file io.Reader) (File, error) {
	r := fileReader{File: File{Path: path}, origin: identify(path), expanded: new(atomic.Int64)}
	r.outer = sync.OnceValue(r.readOuterVariables)
	source, err := r.load(file)
	if err != nil {
		return File{Path: path}, err
	}
	top, err := r.parse(source)
	if err == nil {
		err = r.collect(top)
	}
	if err != nil && !r.isOnlyOtherSettings(source) {
		return File{Path: path}, err
	}
	sorting.By(r.Notes, byLine)
	r.shareRefusals()
	return r.File, nil
}

// fileReader fills in one File.
type fileReader struct {
	File
	origin
	inputs   map[string]input
	expanded *atomic.Int64 // which its entries share
	isYAML   bool
	outer    func() outerVariables // which its entries share
	lastList int                   // the index in Entries at which the list that the client reads starts
}

// isOnlyOtherSettings reports whether source is a settings file with no sign of a
// server. An error in such a file is not mcpcall's to report.
func (r *fileReader) isOnlyOtherSettings(source string) bool {
	if !r.format.IsSettingsFile {
		return false
	}
	lower := strings.ToLower(source)
	const escape = `\u00` // which may hide the key
	signs := []string{"servers", strings.ToLower(r.format.ServersKey), escape}
	if !r.format.IsManifest { // whose name and description are likely to say MCP
		signs = append(signs, "mcp")
	}
	return !slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(lower, sign) })
}

func (r *fileReader) load(file io.Reader) (string, error) {
	start := make([]byte, len(byteOrderMark))
	length, _ := io.ReadFull(file, start) // the next read fails again, and reports it
	start = start[:length]
	r.noteEncoding(start)
	whole := io.MultiReader(bytes.NewReader(start), file)
	source, err := textfile.ReadFrom(r.Path, whole, maxFileBytes)
	return textfile.UnixLines(source), err
}

const byteOrderMark = "\ufeff"

// noteEncoding notes an encoding that the client refuses, given the file's first bytes.
func (r *fileReader) noteEncoding(start []byte) {
	client := r.format.ClientName
	hasUTF16Mark := len(start) > 0 && start[0] >= 0xfe
	isUTF16 := hasUTF16Mark || bytes.IndexByte(start, 0) >= 0
	switch {
	case isUTF16 && r.format.HasClient():
		r.noteRefusal(1, "the file is UTF-16, and "+client+" expects UTF-8", "save it as UTF-8")
	case string(start) == byteOrderMark && r.format.RefusesByteOrderMark:
		message := client + " refuses a file that starts with a byte order mark"
		r.noteRefusal(1, message, "save it as UTF-8 without BOM")
	}
}

func (r *fileReader) parse(source string) (node, error) {
	if isTOML(r.Path, source) {
		return parseTOML(r.Path, source)
	}
	if isYAML(r.Path, source) {
		r.isYAML = true
		return parseYAML(r.Path, source)
	}
	top, extensions, err := parseJSON(r.Path, source)
	client := r.format.ClientName
	if extensions.CommentLine > 0 && r.format.RefusesComments {
		r.noteRefusal(extensions.CommentLine, client+" refuses a file with comments", "remove them")
	}
	if extensions.TrailingCommaLine > 0 && r.format.RefusesTrailingCommas {
		message := client + " refuses a comma after the last item"
		r.noteRefusal(extensions.TrailingCommaLine, message, "remove that comma")
	}
	return top, err
}

// isTOML goes by the file's extension, and by its content where that says nothing.
func isTOML(path, source string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	if strings.HasPrefix(extension, ".json") {
		return false
	}
	return extension == ".toml" || strings.Contains("\n"+source, "\n[mcp_servers")
}

// isYAML is like isTOML.
func isYAML(path, source string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	if strings.HasPrefix(extension, ".json") {
		return false
	}
	hasKey := func(key string) bool { return strings.Contains("\n"+source, "\n"+key+":") }
	isJSON := strings.HasPrefix(strings.TrimSpace(source), "{")
	return extension == ".yaml" || extension == ".yml" || !isJSON && (hasKey("extensions") || hasKey("mcpServers"))
}
