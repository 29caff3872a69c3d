package clitest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// TestStatsExample runs the first example of docs/stats.md in a copy of what it
// needs, and wants the output that the page shows, times apart.
func TestStatsExample(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the examples are written for a Unix shell")
	}
	t.Parallel()
	doc, err := os.ReadFile("docs/stats.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```.*?```text\n(.*?)```").FindStringSubmatch(string(doc))
	if blocks == nil {
		t.Fatal("the page has no example")
	}
	work := t.TempDir()
	for _, folder := range []string{"examples", "jsonrpc"} {
		err = errors.Join(err, os.CopyFS(filepath.Join(work, folder), os.DirFS(folder)))
	}
	if err := errors.Join(err, exec.Command("cp", "go.mod", "go.sum", work).Run()); err != nil {
		t.Fatal(err)
	}
	shell := exec.Command("sh", "-ec", blocks[1])
	shell.Dir = work
	shell.Env = append(os.Environ(), "KB_ROOT=", "MCP_API_KEY=")
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	withoutTimes := func(text string) string {
		text = regexp.MustCompile(`[\d.]+ m?s\b|\d{4}-.* UTC`).ReplaceAllString(text, "TIME")
		return strings.Join(strings.Fields(text), " ")
	}
	if withoutTimes(string(output)) != withoutTimes(blocks[2]) {
		t.Errorf("the page shows another output than\n%s", output)
	}
	page, err := os.ReadFile(filepath.Join(work, "calls.html"))
	const underItsTool = `extract_md_summary</span><small class="failed">3.×.FILE_NOT_FOUND<`
	if err != nil || !regexp.MustCompile(underItsTool).Match(page) {
		t.Errorf("the dashboard lacks %s (%v)", underItsTool, err)
	}
}
