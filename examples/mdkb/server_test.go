package main

import (
	"strings"
	"testing"
)

const (
	modernMeta = `"_meta":{"` + metaVersion + `":"2026-07-28","` + metaCapabilities + `":{}}`
	signature  = `"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"mdkb","version":"1.0.0"}}`
	cacheable  = `"resultType":"complete","ttlMs":3600000,"cacheScope":"public",` + signature
)

func rpc(method, params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":{` + params + `}}`
}

func TestStdio(t *testing.T) {
	s := newServer(t, "")
	for name, test := range map[string]struct{ send, want string }{
		"initialize":        {rpc("initialize", `"protocolVersion":"2024-11-05"`), `"result":{"protocolVersion":"2024-11-05","serverInfo":{"name":"mdkb",`},
		"counter-offer":     {rpc("initialize", `"protocolVersion":"2026-07-28"`), `"protocolVersion":"2025-11-25"`},
		"notification":      {`{"jsonrpc":"2.0","method":"notifications/initialized"}`, ``},
		"big id":            {`{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`, `{"jsonrpc":"2.0","id":9007199254740993,"result":{}}`},
		"batch":             {`[` + rpc("ping", ``) + `,{"jsonrpc":"2.0","method":"x"}]`, `[{"jsonrpc":"2.0","id":1,"result":{}}]`},
		"discover":          {rpc("server/discover", modernMeta), `"supportedVersions":["2026-07-28","2025-11-25","2025-06-18","2025-03-26","2024-11-05"],"capabilities":{"tools":{}}`},
		"legacy list":       {rpc("tools/list", ``), `"required":["path","heading"],"additionalProperties":false},"annotations":{"readOnlyHint":true,"openWorldHint":false}}]}}`},
		"modern list":       {rpc("tools/list", modernMeta), `],` + cacheable + `}}`},
		"modern call":       {rpc("tools/call", `"name":"list_markdown_files",`+modernMeta), `"isError":false,"resultType":"complete",` + signature + `}}`},
		"no modern ping":    {rpc("ping", modernMeta), `"code":-32601`},
		"no meta":           {rpc("server/discover", ``), `"code":-32602`},
		"no capabilities":   {rpc("tools/list", `"_meta":{"`+metaVersion+`":"2026-07-28"}`), `"code":-32602`},
		"future revision":   {rpc("tools/list", strings.Replace(modernMeta, "2026", "2099", 1)), `"code":-32022,"message":"Unsupported protocol version","data":{"supported":["2026-07-28","2025-11-25","2025-06-18","2025-03-26","2024-11-05"],"requested":"2099-07-28"}`},
		"unknown tool":      {rpc("tools/call", `"name":"nope"`), `"error":{"code":-32602,"message":"Unknown tool: nope"}`},
		"list of arguments": {rpc("tools/call", `"name":"list_markdown_files","arguments":[]`), `"code":-32602`},
		"not JSON":          {`hello`, `"code":-32700`},
		"not JSON-RPC":      {`{"hello":1}`, `"code":-32600`},
	} {
		// The ping shows that the server carries on, whatever came before.
		var out strings.Builder
		if err := s.serveStdio(strings.NewReader(test.send+"\n"+rpc("ping", ``)+"\n"), &out); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got, carriedOn := strings.CutSuffix(out.String(), `{"jsonrpc":"2.0","id":1,"result":{}}`+"\n")
		if !carriedOn || !strings.Contains(got, test.want) || strings.Count(got, "\n") != min(len(test.want), 1) {
			t.Errorf("%s:\n got %s\nwant %s", name, out.String(), test.want)
		}
	}
}
