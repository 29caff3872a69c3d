package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func TestHTTP(t *testing.T) {
	const (
		modern  = "MCP-Protocol-Version: 2026-07-28\n"
		calling = modern + "Mcp-Method: tools/call\n"
	)
	ping, list := rpc("ping", ``), rpc("tools/list", modernMeta)
	listFiles := rpc("tools/call", `"name":"list_markdown_files",`+modernMeta)
	notification := `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	s := newServer(t, "")
	for name, test := range map[string]struct {
		line, headers, body string
		status              int
		want                string
	}{
		"initialize":        {"POST /mcp", "", rpc("initialize", `"protocolVersion":"2025-06-18"`), 200, `"protocolVersion":"2025-06-18"`},
		"notification":      {"POST /mcp", "", notification, 202, ``},
		"legacy call":       {"POST /mcp", "MCP-Protocol-Version: 2025-11-25\nMcp-Session-Id: stale", rpc("tools/call", `"name":"list_markdown_files"`), 200, `"total":5`},
		"legacy method":     {"POST /mcp", "", rpc("nope", ``), 200, `"code":-32601`},
		"unknown revision":  {"POST /mcp", "MCP-Protocol-Version: 1999", ping, 400, `"code":-32022`},
		"notifying in it":   {"POST /mcp", "MCP-Protocol-Version: 1999", notification, 400, `"code":-32022`},
		"modern list":       {"POST /mcp", modern + "Mcp-Method: tools/list", list, 200, cacheable},
		"modern call":       {"POST /mcp", calling + "Mcp-Name: list_markdown_files", listFiles, 200, `"total":5`},
		"encoded name":      {"POST /mcp", calling + "Mcp-Name: =?base64?bGlzdF9tYXJrZG93bl9maWxlcw==?=", listFiles, 200, `"total":5`},
		"broken encoding":   {"POST /mcp", calling + "Mcp-Name: =?base64?bGlzdF9tYXJrZG93bl9maWxlcw?=", listFiles, 400, `"code":-32020`},
		"name not encoded":  {"POST /mcp", calling + "Mcp-Name: é", rpc("tools/call", `"name":"é",`+modernMeta), 400, `"code":-32020`},
		"other name":        {"POST /mcp", calling + "Mcp-Name: other", listFiles, 400, `"code":-32020`},
		"two names":         {"POST /mcp", calling + "Mcp-Name: list_markdown_files\nMcp-Name: other", listFiles, 400, `"code":-32020`},
		"no name":           {"POST /mcp", calling, listFiles, 400, `"code":-32020`},
		"other method":      {"POST /mcp", calling, list, 400, `"code":-32020`},
		"no method":         {"POST /mcp", modern, list, 400, `"code":-32020`},
		"no version":        {"POST /mcp", "Mcp-Method: tools/list", list, 400, `"code":-32020`},
		"other version":     {"POST /mcp", modern + "Mcp-Method: tools/list", strings.Replace(list, "2026", "2099", 1), 400, `"code":-32020`},
		"future revision":   {"POST /mcp", "MCP-Protocol-Version: 2099-07-28\nMcp-Method: tools/list", strings.Replace(list, "2026", "2099", 1), 400, `"code":-32022`},
		"no meta":           {"POST /mcp", modern + "Mcp-Method: tools/list", rpc("tools/list", ``), 400, `"code":-32602`},
		"modern method":     {"POST /mcp", modern + "Mcp-Method: nope", rpc("nope", modernMeta), 404, `"code":-32601`},
		"unknown tool":      {"POST /mcp", calling + "Mcp-Name: nope", rpc("tools/call", `"name":"nope",`+modernMeta), 200, `"code":-32602`},
		"local origin":      {"POST /mcp", "Origin: http://localhost:6274", ping, 200, `"result":{}`},
		"IPv6 origin":       {"POST /mcp", "Origin: http://[::1]:6274", ping, 200, `"result":{}`},
		"origin equal host": {"POST http://rebound.example/mcp", "Origin: http://rebound.example", ping, 403, `Origin not allowed`},
		"lookalike origin":  {"POST /mcp", "Origin: http://localhost.example", ping, 403, `Origin not allowed`},
		"null origin":       {"GET /mcp", "Origin: null", ``, 403, `Origin not allowed`},
		"GET":               {"GET /mcp", "", ``, 405, ``},
		"DELETE":            {"DELETE /mcp", "", ``, 405, ``},
		"other path":        {"POST /", "", ping, 404, ``},
		"empty body":        {"POST /mcp", "", ``, 400, `"code":-32700`},
		"large body":        {"POST /mcp", "", ping + strings.Repeat(" ", maxRequestBytes), 413, `"code":-32600`},
	} {
		method, target, _ := strings.Cut(test.line, " ")
		r, w := httptest.NewRequest(method, target, strings.NewReader(test.body)), httptest.NewRecorder()
		for line := range strings.Lines(test.headers) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			r.Header.Add(key, value)
		}
		s.ServeHTTP(w, r)
		got, isJSON := w.Body.String(), w.Header().Get("Content-Type") == "application/json"
		if w.Code != test.status || !strings.Contains(got, test.want) || isJSON != (test.want != "") {
			t.Errorf("%s: got %d %s, want %d %s", name, w.Code, got, test.status, test.want)
		}
	}
}

func TestListen(t *testing.T) {
	t.Setenv("MCP_HTTP_HOST", "")
	t.Setenv("MCP_HTTP_PORT", "")
	if got := httpAddress(); got != "127.0.0.1:8000" {
		t.Errorf("the default address is %s", got)
	}
	t.Setenv("MCP_HTTP_PORT", "0")
	s := newServer(t, "")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	log, logWriter := io.Pipe()
	go func() { logWriter.CloseWithError(s.listen(ctx, httpAddress(), logWriter)) }()

	line, err := bufio.NewReader(log).ReadString('\n')
	announced := regexp.MustCompile(`^mdkb: listening on (http://127\.0\.0\.1:[1-9]\d*/mcp)\n$`).FindStringSubmatch(line)
	if announced == nil {
		t.Fatalf("announced %q, %v", line, err)
	}
	response, err := http.Post(announced[1], "application/json", strings.NewReader(rpc("ping", ``)))
	if err != nil {
		t.Fatal(err)
	}
	if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusOK {
		t.Errorf("got %s, %v", response.Status, err)
	}
	stop()
	if rest, err := io.ReadAll(log); err != nil || len(rest) > 0 {
		t.Errorf("on stopping: %q, %v", rest, err)
	}
}
