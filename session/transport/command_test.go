package transport

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") } // the command line may name another

func TestFindProgramAsOnWindows(t *testing.T) {
	root := t.TempDir()
	for _, file := range []string{
		"Program Files/npx", "Program Files/npx.cmd", "Program Files/both.cmd", "Program Files/both.exe",
		"later/npx.exe", "later/python3.12.exe", "later/dir.exe/x", "later/server.py",
	} {
		path := filepath.Join(root, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	folders := []string{filepath.Join(root, "Program Files"), "later"}
	for name, want := range map[string]string{
		"npx":        "Program Files/npx.cmd", // not the shell script beside it, nor a later .exe
		"both":       "Program Files/both.exe",
		"both.cmd":   "Program Files/both.cmd",
		"python3.12": "later/python3.12.exe",
	} {
		got, err := findProgram(name, root, folders, windowsExtensions(".EXE;;.CMD"))
		if got != filepath.Join(root, want) {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, want)
		}
	}
	for name, want := range map[string]error{
		"absent":    exec.ErrNotFound,
		"dir":       exec.ErrNotFound,
		"server.py": syscall.ENOEXEC,
	} {
		got, err := findProgram(name, root, folders, windowsExtensions(""))
		if !errors.Is(err, want) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

const batchPrefix = `cmd.exe /e:on /v:off /d /s /c "`

func TestBatchCommandLine(t *testing.T) {
	got, err := batchCommandLine(`C:\Program Files\npx.cmd`, []string{"", `a&b`, `say "hi"`, `dir\`, `%PATH%`})
	want := batchPrefix + `"C:\Program Files\npx.cmd" "" "a&b" "say ""hi""" "dir\\" "%%cd:~,%PATH%%cd:~,%""`
	if got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
	if got, err := batchCommandLine("a.cmd", []string{"one\ntwo"}); err == nil {
		t.Errorf("a line break gave %s", got)
	}
}

func TestBatchArgumentsStayText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune(`a "\%&|^<>!`))), 1, 4).Draw(t, "words")
		line, err := batchCommandLine(words[0], words[1:])
		if err != nil {
			t.Fatal(err)
		}
		line = line[len(batchPrefix) : len(line)-1]
		for i, piece := range strings.Split(line, `"`) {
			if outside := i%2 == 0; outside && strings.TrimSpace(piece) != "" {
				t.Fatalf("cmd.exe would act on %s in %s", piece, line)
			}
		}
		if strings.Contains(strings.ReplaceAll(line, "%%cd:~,%", ""), "%") {
			t.Fatalf("cmd.exe may expand a variable in %s", line)
		}
		if got := splitAsTheCRuntime(strings.ReplaceAll(line, "%%cd:~,%", "%")); !slices.Equal(got, words) {
			t.Fatalf("%s is read as %q", line, got)
		}
	})
}

// splitAsTheCRuntime follows Microsoft's rules for a program's arguments.
func splitAsTheCRuntime(line string) []string {
	words := []string{""}
	quoted := false
	for line != "" {
		word := &words[len(words)-1]
		rest := strings.TrimLeft(line, `\`)
		slashes := len(line) - len(rest)
		switch {
		case slashes > 0 && strings.HasPrefix(rest, `"`):
			*word += strings.Repeat(`\`, slashes/2) + rest[:slashes%2]
			line = rest[slashes%2:]
		case quoted && strings.HasPrefix(line, `""`):
			*word += `"`
			line = line[2:]
		case line[0] == '"':
			quoted = !quoted
			line = line[1:]
		case line[0] == ' ' && !quoted:
			words = append(words, "")
			line = line[1:]
		default:
			*word += line[:1]
			line = line[1:]
		}
	}
	return words
}
