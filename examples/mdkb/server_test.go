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
		"initialize": {
			send: rpc("initialize", `"protocolVersion":"2024-11-05"`),
			want: `"result":{"protocolVersion":"2024-11-05","serverInfo":{"name":"mdkb",`,
		},
		"counter-offer": {
			send: rpc("initialize", `"protocolVersion":"2026-07-28"`),
			want: `"protocolVersion":"2025-11-25"`,
		},
		"notification": {
			send: `{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		},
		"big id": {
			send: `{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`,
			want: `{"jsonrpc":"2.0","id":9007199254740993,"result":{}}`,
		},
		"batch": {
			send: `[` + rpc("ping", ``) + `,{"jsonrpc":"2.0","method":"x"}]`,
			want: `[{"jsonrpc":"2.0","id":1,"result":{}}]`,
		},
		"discover": {
			send: rpc("server/discover", modernMeta),
			want: `"supportedVersions":["2026-07-28","2025-11-25","2025-06-18","2025-03-26","2024-11-05"],` +
				`"capabilities":{"tools":{}}`,
		},
		"legacy list": {
			send: rpc("tools/list", ``),
			want: `"required":["path","heading"],"additionalProperties":false},` +
				`"annotations":{"readOnlyHint":true,"openWorldHint":false}}]}}`,
		},
		"modern list": {
			send: rpc("tools/list", modernMeta),
			want: `],` + cacheable + `}}`,
		},
		"modern call": {
			send: rpc("tools/call", `"name":"list_markdown_files",`+modernMeta),
			want: `"isError":false,"resultType":"complete",` + signature + `}}`,
		},
		"no modern ping": {
			send: rpc("ping", modernMeta),
			want: `"code":-32601`,
		},
		"no meta": {
			send: rpc("server/discover", ``),
			want: `"code":-32602`,
		},
		"no capabilities": {
			send: rpc("tools/list", `"_meta":{"`+metaVersion+`":"2026-07-28"}`),
			want: `"code":-32602`,
		},
		"future revision": {
			send: rpc("tools/list", strings.Replace(modernMeta, "2026", "2099", 1)),
			want: `"code":-32022,"message":"Unsupported protocol version",` +
				`"data":{"supported":["2026-07-28","2025-11-25","2025-06-18","2025-03-26","2024-11-05"],` +
				`"requested":"2099-07-28"}`,
		},
		"unknown tool": {
			send: rpc("tools/call", `"name":"nope"`),
			want: `"error":{"code":-32602,"message":"Unknown tool: nope"}`,
		},
		"list of arguments": {
			send: rpc("tools/call", `"name":"list_markdown_files","arguments":[]`),
			want: `"code":-32602`,
		},
		"not JSON": {
			send: `hello`,
			want: `"code":-32700`,
		},
		"not JSON-RPC": {
			send: `{"hello":1}`,
			want: `"code":-32600`,
		},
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
