package config

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// However variables are mixed and nested, what they stand for is never shown, is never
// taken for the file's own text, and is never mcpcall's own token.
func TestExpansionKeepsValuesPrivate(t *testing.T) {
	inProject(t)
	t.Setenv("SET", "private")
	t.Setenv("MCPCALL_TOKEN", "own-token")
	write(t, "key", "private")
	write(t, ".gemini/key", "private")
	paths := []string{"mcp.json", "opencode.json", ".gemini/settings.json"}
	var entries []Entry
	for _, path := range paths {
		entries = append(entries, readEntry(t, path, `"command": "x"`))
	}
	pieces := rapid.SampledFrom([]string{
		"${", "{", "}", "$", ":-", "env:", "file:", "input:", "SET", "UNSET_", "key", "MCPCALL_TOKEN", " ",
		"${SET}", "${UNSET_:-", "${file:key}", "{file:key}", "${input:key}", "${MCPCALL_TOKEN}",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "pieces"), "")
		for _, entry := range entries {
			got, _ := entry.Expand(text, map[string]string{"key": "private"})
			isUnmarked := strings.Contains(got.Value, "private") && !got.IsPrivate
			if isUnmarked || strings.Contains(got.Shown, "private") || strings.Contains(got.Value, "own-token") {
				t.Fatalf("%s in %s gives %+v", text, entry.File, got)
			}
		}
	})
}
