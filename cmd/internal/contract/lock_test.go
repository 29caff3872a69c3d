package contract

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/textfile"
)

const samplePath = "../../../testdata/formats/lock-v1.json"

func sample(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile(samplePath)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func readLock(path string) (Lock, error) {
	text, err := textfile.Read(path, MaxLockSize)
	if err != nil {
		return Lock{}, err
	}
	return ParseLock(path, text)
}

func readText(t *testing.T, text string) (Lock, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mcp.lock.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return readLock(path)
}

func lockText(c Contract) string {
	approval := Approval{Approved: "2026-12-25", Contract: c}
	return Lock{Servers: map[string]Approval{"s": approval}}.Text()
}

func TestVersion1Sample(t *testing.T) {
	lock, err := readLock(samplePath)
	if err != nil {
		t.Fatal(err)
	}
	notes, remote := lock.Servers["notes"], lock.Servers["remote"]
	for _, c := range []struct{ got, want string }{
		{notes.Approved, "2026-12-25"},
		{notes.Name, "notes"},
		{notes.Version, "1.2.0"},
		{notes.Revision, "2026-07-28"},
		{notes.Instructions, "Search first.\n\u200b笔记"},
		{notes.Launch.Transport, "stdio"},
		{notes.Launch.Dir, "servers"},
		{notes.Launch.EnvFile, ".env"},
		{jsontext.Strings(notes.Launch.Command), `["notes-server","--root","${NOTES}"]`},
		{jsontext.Strings(notes.Launch.Env), `["LANG","TOKEN"]`},
		{remote.Launch.URL, "https://example.com/mcp"},
		{jsontext.Strings(remote.Launch.Headers), `["Authorization"]`},
	} {
		if c.got != c.want {
			t.Errorf("read %q, want %q", c.got, c.want)
		}
	}
	counts := []int{len(notes.Tools), len(notes.Prompts), len(notes.ResourceTemplates), len(remote.Tools)}
	if !slices.Equal(counts, []int{1, 1, 1, 2}) {
		t.Errorf("read %v definitions from %+v", counts, lock)
	}
	if text := lock.Text(); text != sample(t) {
		t.Errorf("written back as:\n%s", text)
	}
}

func TestVersion2Sample(t *testing.T) {
	const path = "../../../testdata/formats/lock-v2.json"
	lock, err := readLock(path)
	if err != nil {
		t.Fatal(err)
	}
	notes := lock.Servers["notes"]
	for _, c := range []struct{ got, want string }{
		{jsontext.Strings(lock.Version1Servers()), `["remote"]`},
		{jsontext.Strings(notes.ClientCapabilities), `["elicitation","roots"]`},
		{notes.Settle.String(), "1.5s"},
		{notes.Launch.Digests["env.READ_ONLY"], "eb079afaa4d03b5bd494f20ebb6912a8"},
		{notes.Packages["@example/notes"], "1.2.0"},
		{jsontext.Compact(notes.Capabilities), `{"prompts":{},"resources":{},"tools":{"listChanged":true}}`},
	} {
		if c.got != c.want {
			t.Errorf("read %q, want %q", c.got, c.want)
		}
	}
	if stored, _ := os.ReadFile(path); lock.Text() != string(stored) {
		t.Errorf("written back as:\n%s", lock.Text())
	}
}

func TestLockAsPeopleSaveIt(t *testing.T) {
	clean := sample(t)
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"BOM":      "\ufeff" + clean,
		"CRLF":     strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":   string(wide),
		"one line": strings.ReplaceAll(clean, "\n", ""),
		"tabs":     "\n" + strings.ReplaceAll(clean, "  ", "\t"),
	} {
		if lock, err := readText(t, text); err != nil || lock.Text() != clean {
			t.Errorf("%s: %v\n%s", name, err, lock.Text())
		}
	}
}

func TestRefusedLocks(t *testing.T) {
	entry := func(fields string) string {
		return "{\"version\":1,\n\"servers\":{\n\"a\":{\"approved\":\"2026-12-25\",\n" + fields + "}}}"
	}
	for text, want := range map[string]string{
		"":                                 "empty",
		`{"version":3,"everything":[]}`:    "version 3, newer than",
		`{"mcpServers":{}}`:                "not an mcpcall lock",
		`{"version":"1","servers":{}}`:     "not an mcpcall lock",
		`[]`:                               "not an mcpcall lock",
		`{"version":1,"servers":null}`:     `"servers" is not an object`,
		`{"version":1,"servers":{"a":{`:    "ends early",
		`{"version":1,"servers":{"a":{}}}`: `server "a" needs "approved", a date`,
		"{\r\n<<<<<<< HEAD\r\n=======\r\n>>>>>>> b\r\n}": "line 2: the lock has merge conflict markers",
		entry(`"tools":{}`):                               `line 4: the lock is damaged: "tools" is not an array`,
		entry(`"launch":{"command":[1]}`):                 `line 4: the lock is damaged: "command" holds something other`,
		entry(`"settle":"1s"`):                            `unknown field "settle"`,
		`{"version":2,"servers":{"a":{"settle":"soon"}}}`: `"settle" is not a time`,
		entry(`"tool\u001b":[]`):                          `unknown field "tool\x1b"`,
		entry(`"name":"a"},` + "\n" + `"a":{`):            `line 5: the lock is damaged: "servers" has "a" twice`,
	} {
		_, err := readText(t, text)
		fileErr, ok := errors.AsType[*textfile.Error](err)
		if !ok || !strings.Contains(err.Error(), want) || fileErr.Fix == "" {
			t.Errorf("%s: got %v, want %s and a fix", text, err, want)
		}
	}
	path := filepath.Join(t.TempDir(), "big")
	if _, err := readLock(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, MaxLockSize+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := readLock(path); err == nil || !strings.Contains(err.Error(), "limit of 128 MiB") {
		t.Errorf("a large file: %v", err)
	}
}

func TestDeepestDefinitionsAreReadBack(t *testing.T) {
	for _, depth := range []int{maxDefinitionDepth, 1000} {
		deep := tools(`{"name":"t","x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}")
		lock, err := readText(t, lockText(deep))
		if err != nil {
			t.Fatal(err)
		}
		wantDiff(t, lock.Servers["s"].Contract, deep)
	}
}
