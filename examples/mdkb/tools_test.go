package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"mcpcall/jsonrpc"
)

func newServer(t *testing.T, folder string) server {
	t.Helper()
	notes, err := openLibrary(folder)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(notes.close)
	return server{notes: notes}
}

// call returns a tool's answer, having checked that the result agrees with it.
func call(t *testing.T, s server, name, arguments string) string {
	t.Helper()
	text, rpcErr := s.callTool(name, arguments)
	if rpcErr != nil {
		t.Fatal(rpcErr)
	}
	var result struct {
		Content           []struct{ Text string }
		StructuredContent json.RawMessage
		IsError           bool
	}
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		t.Fatal(err)
	}
	answer := result.Content[0].Text
	success := jsonrpc.ParseObject(answer).Get("success")
	if answer != string(result.StructuredContent) || success != strconv.FormatBool(!result.IsError) {
		t.Errorf("the result contradicts itself: %s", text)
	}
	return answer
}

func errorCode(answer string) string { return stringOf(jsonrpc.ParseObject(answer).Get("error_code")) }

func TestAnswers(t *testing.T) {
	s := newServer(t, "")
	for _, test := range []struct{ tool, arguments, want string }{
		{
			tool: "list_markdown_files",
			want: `{"success":true,"files":[{"path":"code-review.md","title":"Code review"},` +
				`{"path":"git-workflow.md","title":"Git workflow"},{"path":"logging-zh.md",` +
				`"title":"日志规范"},{"path":"retries.md","title":"Timeouts and retries"},` +
				`{"path":"runbooks/backups.md","title":"Database backups"}],"total":5,"truncated":false}`,
		},
		{
			tool:      "list_markdown_files",
			arguments: `{"max_results":1.0}`,
			want: `{"success":true,"files":[{"path":"code-review.md","title":"Code review"}],"total":5,` +
				`"truncated":true}`,
		},
		{
			tool:      "search_markdown_by_keyword",
			arguments: `{"keyword":"A TIMEOUT","max_results":1}`,
			want: `{"success":true,"matches":[{"path":"code-review.md","line":15,` +
				`"snippet":"Every error is handled or returned, and every network call has a timeout."}],` +
				`"total":2,"truncated":true}`,
		},
		{
			tool:      "search_markdown_by_keyword",
			arguments: `{"keyword":"敏感","max_results":null}`,
			want: `{"success":true,"matches":[{"path":"logging-zh.md","line":13,"snippet":"## 敏感信息"}],` +
				`"total":1,"truncated":false}`,
		},
		{
			tool:      "search_markdown_by_keyword",
			arguments: `{"keyword":".*("}`,
			want:      `{"success":true,"matches":[],"total":0,"truncated":false}`,
		},
		{
			tool:      "extract_md_summary",
			arguments: `{"path":"./logging-zh.md","max_chars":2}`,
			want: `{"success":true,"path":"logging-zh.md","title":"日志规范","summary":"日志…",` +
				`"headings":[{"heading":"日志规范","level":1,"line":1},{"heading":"日志级别","level":2,"line":5},` +
				`{"heading":"结构化字段","level":2,"line":9},{"heading":"敏感信息","level":2,"line":13}],` +
				`"truncated":true}`,
		},
		{
			tool:      "get_markdown_section",
			arguments: `{"path":"code-review.md","heading":"## what to look for"}`,
			want: `{"success":true,"path":"code-review.md","heading":"What to look for","level":2,"line":9,` +
				`"content":"## What to look for\n\n` +
				`Read the tests first: they show what the author believes the code does.\n\n` +
				`### Error handling\n\n` +
				`Every error is handled or returned, and every network call has a timeout.\n\n` +
				`### Naming\n\nA name says what a thing is for. A comment says why it is that way.",` +
				`"truncated":false}`,
		},
		{
			tool:      "get_markdown_section",
			arguments: `{"path":"logging-zh.md","heading":"敏感信息","max_chars":11}`,
			want: `{"success":true,"path":"logging-zh.md","heading":"敏感信息","level":2,"line":13,` +
				`"content":"## 敏感信息\n\n不要…","truncated":true}`,
		},
		{
			tool:      "get_markdown_section",
			arguments: `{"path":"git-workflow.md","heading":"Update main first"}`,
			want: `{"success":false,"error_code":"SECTION_NOT_FOUND",` +
				`"human_message":"git-workflow.md has no heading \"Update main first\".",` +
				`"agent_guidance":"Call again with one of the note's headings, or use search_markdown_by_keyword. ` +
				`Headings: [\"Git workflow\",\"Branches\",\"Commit messages\",\"Undoing a change\"]."}`,
		},
		{
			tool:      "extract_md_summary",
			arguments: `{"path":"backups.md"}`,
			want: `{"success":false,"error_code":"FILE_NOT_FOUND",` +
				`"human_message":"There is no note \"backups.md\".",` +
				`"agent_guidance":"Call again with another path from list_markdown_files. ` +
				`Notes: [\"code-review.md\",\"git-workflow.md\",\"logging-zh.md\",\"retries.md\",\"runbooks/backups.md\"]."}`,
		},
		{
			tool:      "search_markdown_by_keyword",
			arguments: `{"query":"git"}`,
			want: `{"success":false,"error_code":"INVALID_ARGUMENT",` +
				`"human_message":"There is no argument \"query\".",` +
				`"agent_guidance":"Call again with these arguments: keyword (required string, up to 1000 characters); ` +
				`max_results (optional integer, 1 to 100); api_key (optional string)."}`,
		},
	} {
		if got := call(t, s, test.tool, test.arguments); got != test.want {
			t.Errorf("%s %s\n got %s\nwant %s", test.tool, test.arguments, got, test.want)
		}
	}
}

func TestArgumentsAndKey(t *testing.T) {
	s := newServer(t, "")
	for _, test := range []struct{ key, arguments, code string }{
		{"", `{}`, "INVALID_ARGUMENT"},
		{"", `{"keyword":" "}`, "INVALID_ARGUMENT"},
		{"", `{"keyword":7}`, "INVALID_ARGUMENT"},
		{"", `{"keyword":"` + strings.Repeat("a", 1001) + `"}`, "INVALID_ARGUMENT"},
		{"", `{"keyword":"a","max_results":0}`, "INVALID_ARGUMENT"},
		{"", `{"keyword":"a","max_results":101}`, "INVALID_ARGUMENT"},
		{"", `{"keyword":"a","max_results":1.5}`, "INVALID_ARGUMENT"},
		{"", `{"keyword":"a","max_results":1e999}`, "INVALID_ARGUMENT"},
		{"", `{"keyword":"a","max_results":"5"}`, "INVALID_ARGUMENT"},
		{"", `{"keyword":"a","max_results":100,"api_key":"unneeded"}`, ""},
		{"sesame", `{}`, "UNAUTHORIZED"},
		{"sesame", `{"keyword":"a","api_key":"sesam"}`, "UNAUTHORIZED"},
		{"sesame", `{"keyword":"a","api_key":"sesame"}`, ""},
	} {
		s.apiKey = test.key
		if got := call(t, s, "search_markdown_by_keyword", test.arguments); errorCode(got) != test.code {
			t.Errorf("key %q, %s: got %s, want code %q", test.key, test.arguments, got, test.code)
		}
	}
}

func TestRoot(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"kb/a.md":              "needle",
		"kb/sub/B.MD":          "",
		"kb/plain.txt":         "needle",
		"kb/.trash/old.md":     "needle",
		"kb/folder.md/x":       "",
		"kb/huge.md":           strings.Repeat("x", maxNoteBytes+1),
		"kb-private/secret.md": "needle",
	} {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{
		"alias":          "kb",
		"kb/inside.md":   "sub/B.MD",
		"kb/loop.md":     "loop.md",
		"kb/out":         "../kb-private",
		"kb/out.md":      "../kb-private/secret.md",
		"kb/absolute.md": filepath.Join(top, "kb-private/secret.md"),
	} {
		path := filepath.Join(top, link)
		err := os.Symlink(target, path)
		if err == nil {
			_, err = os.Lstat(path) // Wine reports success, and makes none
		}
		if err != nil {
			t.Skip("no symlinks here:", err)
		}
	}
	s := newServer(t, filepath.Join(top, "alias"))
	for code, paths := range map[string][]string{
		"": {"a.md", "./sub/../a.md", "inside.md", top + "/kb/a.md", top + "/alias/sub/B.MD"},
		"PATH_OUTSIDE_ROOT": {
			"../kb-private/secret.md", "../absent.txt", top + "/kb-private/secret.md",
			"out.md", "absolute.md", "out/secret.md",
		},
		"FILE_NOT_FOUND": {
			"absent.md", ".", "plain.txt", ".trash/old.md", "folder.md", "loop.md", "a.md/b.md", "a\x00.md",
		},
		"FILE_TOO_LARGE": {"huge.md"},
	} {
		for _, path := range paths {
			if got := call(t, s, "extract_md_summary", `{"path":`+jsonrpc.Quote(path)+`}`); errorCode(got) != code {
				t.Errorf("%q: got %s, want code %q", path, got, code)
			}
		}
	}
	const wantPaths = "a.md huge.md inside.md sub/B.MD"
	if got := strings.Join(s.notes.paths(), " "); got != wantPaths {
		t.Errorf("listed %s, want %s", got, wantPaths)
	}
	want := `{"success":true,"matches":[{"path":"a.md","line":1,"snippet":"needle"}],` +
		`"total":1,"truncated":false,"unreadable_files":1}`
	if got := call(t, s, "search_markdown_by_keyword", `{"keyword":"needle"}`); got != want {
		t.Errorf("found %s, want %s", got, want)
	}
	for _, bad := range []string{"absent", "kb/a.md"} {
		_, err := openLibrary(filepath.Join(top, bad))
		if err == nil || !strings.HasPrefix(err.Error(), "KB_ROOT must be a readable folder") {
			t.Errorf("KB_ROOT=%s: got %v", bad, err)
		}
	}
}
