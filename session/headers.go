package session

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
	"mcpcall/session/transport"
)

const (
	headerKeyword = "x-mcp-header"
	maxMarks      = 100 // in one schema
	maxMarkDepth  = 32  // in schemas; each level reads all that is below it
)

// dress adds the headers that a revision wants on a message over HTTP.
func dress(conn transport.Conn, speech dialect, message jsonrpc.Message, extra http.Header) transport.Request {
	request := transport.Request{Message: message, Resumable: !speech.modern}
	if conn.Kind() == transport.Stdio || speech.revision == "" {
		return request
	}
	request.Header = http.Header{}
	maps.Copy(request.Header, extra)
	request.Header.Set("MCP-Protocol-Version", speech.revision)
	if speech.modern && !message.IsResponse() {
		request.Header.Set("Mcp-Method", headerValue(message.Method))
		if doesWork(message.Method) {
			source := "name"
			if message.Method == "resources/read" {
				source = "uri"
			}
			request.Header.Set("Mcp-Name", headerValue(gjson.Get(message.Params, source).Str))
		}
	}
	return request
}

// headerValue encodes text that a header could not carry as it is.
func headerValue(text string) string {
	const opening, closing = "=?base64?", "?="
	plain := text == strings.TrimSpace(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) &&
		(!strings.HasPrefix(text, opening) || !strings.HasSuffix(text, closing))
	if plain {
		return text
	}
	return opening + base64.StdEncoding.EncodeToString([]byte(text)) + closing
}

// mirrorsParams reports whether x-mcp-header applies to this session.
func (s *Session) mirrorsParams() bool {
	conn, speech := s.current()
	return speech.modern && conn.Kind() == transport.HTTP
}

// paramHeaders returns the Mcp-Param-* headers of a request.
func (s *Session) paramHeaders(ctx context.Context, method string, params jsonrpc.Object) (http.Header, error) {
	if method != "tools/call" || !s.mirrorsParams() {
		return nil, nil
	}
	name := gjson.Parse(params.Get("name")).Str
	tool, _, err := s.Tool(ctx, name)
	if err != nil && !isReply(err) { // a server that will not list may still be called
		return nil, err
	}
	if reason := s.leftOut[name]; reason != nil {
		return nil, fmt.Errorf("tool %s cannot be called over HTTP: %w", name, reason)
	}
	mirrored, _ := mirroredParams(tool.Get("inputSchema")) // List has checked it
	header := http.Header{}
	for _, param := range mirrored {
		value := params.Get("arguments")
		for _, property := range param.path {
			value = jsonrpc.ParseObject(value).Get(property)
		}
		if text, ok := primitiveText(gjson.Parse(value)); ok {
			header.Set("Mcp-Param-"+param.header, headerValue(text))
		}
	}
	return header, nil
}

func primitiveText(value gjson.Result) (text string, ok bool) {
	switch {
	case value.Type == gjson.Null || value.Type == gjson.JSON:
		return "", false
	case value.Type == gjson.String:
		return value.Str, true
	case value.Type == gjson.Number && strings.ContainsAny(value.Raw, ".eE") && value.Num == math.Trunc(value.Num):
		return strconv.FormatFloat(value.Num, 'f', -1, 64), true // 1e3 is the integer 1000
	}
	return value.Raw, true
}

type mirroredParam struct {
	header string
	path   []string
}

// mirroredParams returns the parameters that a tool's schema marks with
// x-mcp-header, or the reason why the marks are invalid.
func mirroredParams(schema gjson.Result) ([]mirroredParam, error) {
	var found []mirroredParam
	// reachable says that only "properties" led to node.
	var walk func(node gjson.Result, path []string, reachable bool, depth int) error
	walk = func(node gjson.Result, path []string, reachable bool, depth int) error {
		if node.Type != gjson.JSON || !strings.Contains(node.Raw, headerKeyword) {
			return nil
		}
		if depth > maxMarkDepth {
			return fmt.Errorf("%s lies deeper than the limit of %d levels", headerKeyword, maxMarkDepth)
		}
		for key, value := range node.All() {
			var err error
			switch key.Str {
			case headerKeyword:
				err = checkMark(node, value, reachable && len(path) > 0, found)
				found = append(found, mirroredParam{value.Str, path})
			case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
				for name, child := range value.All() {
					if err := walk(child, append(slices.Clip(path), name.Str), reachable && key.Str == "properties", depth+1); err != nil {
						return err
					}
				}
			case "default", "const", "enum", "examples": // data, not schemas
			default:
				err = walk(value, path, false, depth+1)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	err := walk(schema, nil, true, 0)
	return found, err
}

func checkMark(property, mark gjson.Result, reachable bool, earlier []mirroredParam) error {
	types := slices.DeleteFunc(property.Get("type").Array(), func(t gjson.Result) bool { return t.Str == "null" })
	switch {
	case len(earlier) == maxMarks:
		return fmt.Errorf("%s is used more than %d times, which is the limit", headerKeyword, maxMarks)
	case !transport.IsHeaderName(mark.Str):
		return fmt.Errorf("%s %s is no valid header name", headerKeyword, mark.Raw)
	case !reachable:
		return fmt.Errorf("%s %s is not on a plain property", headerKeyword, mark.Raw)
	case len(types) == 0 || slices.ContainsFunc(types, func(t gjson.Result) bool {
		return t.Str != "string" && t.Str != "integer" && t.Str != "boolean"
	}):
		return fmt.Errorf("%s %s is not on a string, integer or boolean", headerKeyword, mark.Raw)
	case slices.ContainsFunc(earlier, func(p mirroredParam) bool { return strings.EqualFold(p.header, mark.Str) }):
		return fmt.Errorf("%s %s is used twice", headerKeyword, mark.Raw)
	}
	return nil
}
