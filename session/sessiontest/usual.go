package sessiontest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

const (
	modernRevision = "2026-07-28"
	serverInfo     = `{"name":"mock","version":"1.0"}`
)

// Error codes of the modern era.
const (
	codeHeaderMismatch     = -32020
	codeCapabilityMissing  = -32021
	codeUnsupportedVersion = -32022
)

var defaultTools = []string{
	`{"name":"echo","description":"Returns its arguments.",` +
		`"inputSchema":{"type":"object","properties":{"text":{"type":"string"}}},` +
		`"annotations":{"readOnlyHint":true}}`,
	`{"name":"add","description":"Adds two numbers.",` +
		`"inputSchema":{"type":"object","properties":{"a":{"type":"number"},"b":{"type":"number"}},` +
		`"required":["a","b"]}}`,
	`{"name":"wipe","description":"Pretends to delete everything.",` +
		`"inputSchema":{"type":"object"},"annotations":{"destructiveHint":true}}`,
	`{"name":"fail","description":"Always fails.","inputSchema":{"type":"object"}}`,
}

// revisionOf returns the revision that a modern request names, or "".
func revisionOf(request jsonrpc.Message) string {
	return gjson.Get(request.Params, `_meta.io\.modelcontextprotocol/protocolVersion`).Str
}

// usualAnswer is what a correct and strict server of the script's era says.
func (s *server) usualAnswer(request jsonrpc.Message) (string, *jsonrpc.Error) {
	revision := revisionOf(request)
	s.mu.Lock()
	initialized := s.initialized
	s.mu.Unlock()
	switch {
	case revision == modernRevision && (s.era == "modern" || s.era == "both"):
		result, rpcErr := s.answerMethod(request)
		return completed(request, result), rpcErr
	case s.era == "modern" || s.era == "both" && revision != "":
		return "", &jsonrpc.Error{
			Code:    codeUnsupportedVersion,
			Message: "Unsupported protocol version",
			Data:    `{"supported":["` + modernRevision + `"]}`,
		}
	case request.Method == "initialize":
		return s.initializeResult(request), nil
	case request.Method == "server/discover":
		return "", methodNotFound()
	case !initialized:
		return "", &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "Not initialized"}
	}
	return s.answerMethod(request)
}

// completed adds the members that the result of a modern request needs.
func completed(request jsonrpc.Message, result string) string {
	if revisionOf(request) == "" {
		return result
	}
	object := jsonrpc.ParseObject(result)
	method := request.Method
	if strings.HasSuffix(method, "/list") || method == "server/discover" || method == "resources/read" {
		object.Set("ttlMs", "0")
		object.Set("cacheScope", `"private"`)
	}
	object.Set("resultType", `"complete"`)
	return object.String()
}

// initializeResult agrees to the client's revision, unless the script names one.
func (s *server) initializeResult(request jsonrpc.Message) string {
	revision := s.era
	if s.era == "legacy" || s.era == "both" {
		revision = gjson.Get(request.Params, "protocolVersion").Str
	}
	const format = `{"protocolVersion":%q,"capabilities":%s,"serverInfo":%s}`
	return fmt.Sprintf(format, revision, s.capabilities, serverInfo)
}

func (s *server) answerMethod(request jsonrpc.Message) (string, *jsonrpc.Error) {
	tools := s.tools
	if tools == nil {
		tools = defaultTools
	}
	switch request.Method {
	case "server/discover":
		const format = `{"supportedVersions":[%q],"capabilities":%s,` +
			`"_meta":{"io.modelcontextprotocol/serverInfo":%s}}`
		return fmt.Sprintf(format, modernRevision, s.capabilities, serverInfo), nil
	case "ping", "logging/setLevel":
		return "{}", nil
	case "tools/list":
		return `{"tools":[` + strings.Join(tools, ",") + "]}", nil
	case "tools/call":
		return callTool(tools, gjson.Get(request.Params, "name").Str, gjson.Get(request.Params, "arguments"))
	}
	return "", methodNotFound()
}

func callTool(tools []string, name string, args gjson.Result) (string, *jsonrpc.Error) {
	hasName := func(tool string) bool { return gjson.Get(tool, "name").Str == name }
	switch {
	case !slices.ContainsFunc(tools, hasName):
		return "", &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "Unknown tool: " + name}
	case name == "fail":
		return `{"content":[{"type":"text","text":"it broke"}],"isError":true}`, nil
	case name != "add":
		return textResult(args.Raw), nil
	case args.Get("a").Type != gjson.Number || args.Get("b").Type != gjson.Number:
		return "", &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "a and b must be numbers"}
	}
	return textResult(fmt.Sprint(args.Get("a").Num + args.Get("b").Num)), nil
}

func textResult(text string) string {
	return `{"content":[{"type":"text","text":` + jsonrpc.Quote(text) + "}]}"
}

func methodNotFound() *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Method not found"}
}
