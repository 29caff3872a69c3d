//go:build interop && linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mcpcall/cmd/internal/jsontext"
	"mcpcall/jsonrpc"
)

// runServer serves list.json, and leaves its environment and what it received in dir.
func runServer(dir string) error {
	text, err := os.ReadFile(filepath.Join(dir, "list.json"))
	received, openErr := os.OpenFile(filepath.Join(dir, "received.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	envErr := os.WriteFile(filepath.Join(dir, "environment"), []byte(strings.Join(os.Environ(), "\x00")), 0o600)
	err = errors.Join(err, openErr, envErr)
	if err != nil {
		return err
	}
	list := gjson.Parse(jsontext.Compact(string(text)))
	time.Sleep(time.Duration(list.Get("startSeconds").Int()) * time.Second)
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		fmt.Fprintln(received, lines.Text())
		request := gjson.Parse(lines.Text())
		if id := request.Get("id"); id.Exists() && request.Get("method").Exists() {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", id.Raw, answer(list, request))
		}
	}
	return lines.Err()
}

func answer(list, request gjson.Result) string {
	const identity = `{"name":"observer","version":"1"}`
	method := request.Get("method").Str
	isModern := list.Get("modern").Bool()
	var result jsonrpc.Object
	switch {
	case method == "server/discover" && isModern:
		result = jsonrpc.ParseObject(`{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},` +
			`"_meta":{"io.modelcontextprotocol/serverInfo":` + identity + `}}`)
	case method == "initialize":
		result = jsonrpc.ParseObject(`{"capabilities":{"tools":{}},"serverInfo":` + identity + "}")
		result.Set("protocolVersion", request.Get("params.protocolVersion").Raw)
	case method == "tools/list":
		page := request.Get("params.cursor").Int()
		result = jsonrpc.ParseObject(list.Get(fmt.Sprint("pages.", page)).Raw)
	case method == "tools/call":
		result = jsonrpc.ParseObject(list.Get("result").Raw)
	case method != "ping":
		return `"error":{"code":-32601,"message":"no such method"}`
	}
	if request.Get(`params._meta.io\.modelcontextprotocol/protocolVersion`).Exists() {
		result.Set("resultType", `"complete"`)
		if method != "tools/call" {
			result.Set("ttlMs", "0")
			result.Set("cacheScope", `"private"`)
		}
	}
	return `"result":` + result.String()
}
