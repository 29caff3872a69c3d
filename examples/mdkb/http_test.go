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
		"initialize": {
			line:   "POST /mcp",
			body:   rpc("initialize", `"protocolVersion":"2025-06-18"`),
			status: 200,
			want:   `"protocolVersion":"2025-06-18"`,
		},
		"notification": {
			line:   "POST /mcp",
			body:   notification,
			status: 202,
		},
		"legacy call": {
			line:    "POST /mcp",
			headers: "MCP-Protocol-Version: 2025-11-25\nMcp-Session-Id: stale",
			body:    rpc("tools/call", `"name":"list_markdown_files"`),
			status:  200,
			want:    `"total":5`,
		},
		"legacy method": {
			line:   "POST /mcp",
			body:   rpc("nope", ``),
			status: 200,
			want:   `"code":-32601`,
		},
		"unknown revision": {
			line:    "POST /mcp",
			headers: "MCP-Protocol-Version: 1999",
			body:    ping,
			status:  400,
			want:    `"code":-32022`,
		},
		"notifying in it": {
			line:    "POST /mcp",
			headers: "MCP-Protocol-Version: 1999",
			body:    notification,
			status:  400,
			want:    `"code":-32022`,
		},
		"modern list": {
			line:    "POST /mcp",
			headers: modern + "Mcp-Method: tools/list",
			body:    list,
			status:  200,
			want:    cacheable,
		},
		"modern call": {
			line:    "POST /mcp",
			headers: calling + "Mcp-Name: list_markdown_files",
			body:    listFiles,
			status:  200,
			want:    `"total":5`,
		},
		"encoded name": {
			line:    "POST /mcp",
			headers: calling + "Mcp-Name: =?base64?bGlzdF9tYXJrZG93bl9maWxlcw==?=",
			body:    listFiles,
			status:  200,
			want:    `"total":5`,
		},
		"broken encoding": {
			line:    "POST /mcp",
			headers: calling + "Mcp-Name: =?base64?bGlzdF9tYXJrZG93bl9maWxlcw?=",
			body:    listFiles,
			status:  400,
			want:    `"code":-32020`,
		},
		"name not encoded": {
			line:    "POST /mcp",
			headers: calling + "Mcp-Name: é",
			body:    rpc("tools/call", `"name":"é",`+modernMeta),
			status:  400,
			want:    `"code":-32020`,
		},
		"other name": {
			line:    "POST /mcp",
			headers: calling + "Mcp-Name: other",
			body:    listFiles,
			status:  400,
			want:    `"code":-32020`,
		},
		"two names": {
			line:    "POST /mcp",
			headers: calling + "Mcp-Name: list_markdown_files\nMcp-Name: other",
			body:    listFiles,
			status:  400,
			want:    `"code":-32020`,
		},
		"no name": {
			line:    "POST /mcp",
			headers: calling,
			body:    listFiles,
			status:  400,
			want:    `"code":-32020`,
		},
		"other method": {
			line:    "POST /mcp",
			headers: calling,
			body:    list,
			status:  400,
			want:    `"code":-32020`,
		},
		"no method": {
			line:    "POST /mcp",
			headers: modern,
			body:    list,
			status:  400,
			want:    `"code":-32020`,
		},
		"no version": {
			line:    "POST /mcp",
			headers: "Mcp-Method: tools/list",
			body:    list,
			status:  400,
			want:    `"code":-32020`,
		},
		"other version": {
			line:    "POST /mcp",
			headers: modern + "Mcp-Method: tools/list",
			body:    strings.Replace(list, "2026", "2099", 1),
			status:  400,
			want:    `"code":-32020`,
		},
		"future revision": {
			line:    "POST /mcp",
			headers: "MCP-Protocol-Version: 2099-07-28\nMcp-Method: tools/list",
			body:    strings.Replace(list, "2026", "2099", 1),
			status:  400,
			want:    `"code":-32022`,
		},
		"no meta": {
			line:    "POST /mcp",
			headers: modern + "Mcp-Method: tools/list",
			body:    rpc("tools/list", ``),
			status:  400,
			want:    `"code":-32602`,
		},
		"modern method": {
			line:    "POST /mcp",
			headers: modern + "Mcp-Method: nope",
			body:    rpc("nope", modernMeta),
			status:  404,
			want:    `"code":-32601`,
		},
		"unknown tool": {
			line:    "POST /mcp",
			headers: calling + "Mcp-Name: nope",
			body:    rpc("tools/call", `"name":"nope",`+modernMeta),
			status:  200,
			want:    `"code":-32602`,
		},
		"local origin": {
			line:    "POST /mcp",
			headers: "Origin: http://localhost:6274",
			body:    ping,
			status:  200,
			want:    `"result":{}`,
		},
		"IPv6 origin": {
			line:    "POST /mcp",
			headers: "Origin: http://[::1]:6274",
			body:    ping,
			status:  200,
			want:    `"result":{}`,
		},
		"origin equal host": {
			line:    "POST http://rebound.example/mcp",
			headers: "Origin: http://rebound.example",
			body:    ping,
			status:  403,
			want:    `Origin not allowed`,
		},
		"lookalike origin": {
			line:    "POST /mcp",
			headers: "Origin: http://localhost.example",
			body:    ping,
			status:  403,
			want:    `Origin not allowed`,
		},
		"null origin": {
			line:    "GET /mcp",
			headers: "Origin: null",
			status:  403,
			want:    `Origin not allowed`,
		},
		"GET": {
			line:   "GET /mcp",
			status: 405,
		},
		"DELETE": {
			line:   "DELETE /mcp",
			status: 405,
		},
		"other path": {
			line:   "POST /",
			body:   ping,
			status: 404,
		},
		"empty body": {
			line:   "POST /mcp",
			status: 400,
			want:   `"code":-32700`,
		},
		"large body": {
			line:   "POST /mcp",
			body:   ping + strings.Repeat(" ", maxRequestBytes),
			status: 413,
			want:   `"code":-32600`,
		},
	} {
		method, target, _ := strings.Cut(test.line, " ")
		r := httptest.NewRequest(method, target, strings.NewReader(test.body))
		w := httptest.NewRecorder()
		for line := range strings.Lines(test.headers) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			r.Header.Add(key, value)
		}
		s.ServeHTTP(w, r)
		got := w.Body.String()
		isJSON := w.Header().Get("Content-Type") == "application/json"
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
	announcement := regexp.MustCompile(`^mdkb: listening on (http://127\.0\.0\.1:[1-9]\d*/mcp)\n$`)
	announced := announcement.FindStringSubmatch(line)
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
