// Bad is an MCP server that lists its tools without an error, and that agents have
// trouble with all the same. It is for mcpcall doctor to find fault with. Its tools do nothing.
package main

import (
	"bufio"
	_ "embed"
	"fmt"
	"os"

	"github.com/tidwall/gjson"
)

// pages holds the two results of tools/list.
//
//go:embed pages.json
var pages string

func main() {
	fmt.Println("bad server is ready") // a log line belongs on stderr
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request := gjson.Parse(lines.Text())
		if id := request.Get("id"); id.Exists() {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", id.Raw, answer(request))
		}
	}
}

// answer returns the member of a response that holds its result or error.
func answer(request gjson.Result) string {
	switch request.Get("method").Str {
	case "initialize":
		return `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},` +
			`"serverInfo":{"name":"bad","version":"1.0.0"}}`
	case "ping":
		return `"result":{}`
	case "tools/list":
		page := "0"
		if request.Get("params.cursor").Exists() { // any cursor will do
			page = "1"
		}
		return `"result":` + gjson.Get(pages, page+"|@ugly").Raw
	case "tools/call": // and so will any name
		return `"result":{"content":[{"type":"text","text":"done"}]}`
	}
	return `"error":{"code":-32601,"message":"no such method"}`
}
