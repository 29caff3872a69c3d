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

// withHeaders adds the headers that the version requires on a message over HTTP.
func (v version) withHeaders(conn transport.Conn, message jsonrpc.Message, extra http.Header) transport.Request {
	request := transport.Request{Message: message, Resumable: !v.modern}
	if conn.Kind() == transport.Stdio || v.revision == "" {
		return request
	}
	request.Header = http.Header{}
	maps.Copy(request.Header, extra)
	request.Header.Set("MCP-Protocol-Version", v.revision)
	if v.modern && !message.IsResponse() {
		request.Header.Set("Mcp-Method", headerValue(message.Method))
		if source := nameSource(message.Method); source != "" {
			request.Header.Set("Mcp-Name", headerValue(gjson.Get(message.Params, source).Str))
		}
	}
	return request
}

// nameSource returns the member of a method's params that Mcp-Name repeats, or "".
func nameSource(method string) string {
	switch {
	case method == "resources/read":
		return "uri"
	case isInvocation(method):
		return "name"
	case namesTask(method):
		return "taskId"
	}
	return ""
}

// headerValue returns text as it is, or in base64 where a header cannot carry it.
func headerValue(text string) string {
	const opening, closing = "=?base64?", "?="
	padded := text != strings.TrimSpace(text)
	unprintable := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	looksEncoded := strings.HasPrefix(text, opening) && strings.HasSuffix(text, closing)
	if padded || unprintable || looksEncoded {
		return opening + base64.StdEncoding.EncodeToString([]byte(text)) + closing
	}
	return text
}

// mirrorsParams reports whether x-mcp-header applies to this session.
func (s *Session) mirrorsParams() bool {
	conn, v := s.current()
	return v.modern && conn.Kind() == transport.HTTP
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
	if reason := s.invalidTools[name]; reason != nil {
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

// primitiveText returns a string, number or boolean as a header spells it.
func primitiveText(value gjson.Result) (text string, ok bool) {
	switch value.Type {
	case gjson.Null, gjson.JSON:
		return "", false
	case gjson.String:
		return value.Str, true
	case gjson.Number:
		isInteger := value.Num == math.Trunc(value.Num)
		if isInteger && strings.ContainsAny(value.Raw, ".eE") {
			return strconv.FormatFloat(value.Num, 'f', -1, 64), true // 1e3 is the integer 1000
		}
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
	var finder markFinder
	err := finder.walk(schema, nil, true, 0)
	return finder.found, err
}

// markFinder collects the x-mcp-header marks of one schema.
type markFinder struct {
	found []mirroredParam
}

// walk visits node and the schemas below it. reachable says that only
// "properties" led to node, which is where a mark is allowed.
func (f *markFinder) walk(node gjson.Result, path []string, reachable bool, depth int) error {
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
			err = checkMark(node, value, reachable && len(path) > 0, f.found)
			f.found = append(f.found, mirroredParam{value.Str, path})
		case "properties":
			err = f.walkMembers(value, path, reachable, depth+1)
		case "patternProperties", "dependentSchemas", "$defs", "definitions":
			err = f.walkMembers(value, path, false, depth+1)
		case "default", "const", "enum", "examples": // data, not schemas
		default:
			err = f.walk(value, path, false, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// walkMembers walks an object that maps names to schemas.
func (f *markFinder) walkMembers(object gjson.Result, path []string, reachable bool, depth int) error {
	for name, child := range object.All() {
		childPath := append(slices.Clip(path), name.Str)
		if err := f.walk(child, childPath, reachable, depth); err != nil {
			return err
		}
	}
	return nil
}

func checkMark(property, mark gjson.Result, reachable bool, earlier []mirroredParam) error {
	hasSameHeader := func(p mirroredParam) bool { return strings.EqualFold(p.header, mark.Str) }
	switch {
	case len(earlier) == maxMarks:
		return fmt.Errorf("%s is used more than %d times, which is the limit", headerKeyword, maxMarks)
	case !transport.IsHeaderName(mark.Str):
		return fmt.Errorf("%s %s is no valid header name", headerKeyword, mark.Raw)
	case !reachable:
		return fmt.Errorf("%s %s is not on a plain property", headerKeyword, mark.Raw)
	case !fitsInHeader(property):
		return fmt.Errorf("%s %s is not on a string, integer or boolean", headerKeyword, mark.Raw)
	case slices.ContainsFunc(earlier, hasSameHeader):
		return fmt.Errorf("%s %s is used twice", headerKeyword, mark.Raw)
	}
	return nil
}

// fitsInHeader reports whether a property is a string, integer or boolean. It
// may also allow null.
func fitsInHeader(property gjson.Result) bool {
	fits := false
	for _, name := range property.Get("type").Array() {
		switch name.Str {
		case "string", "integer", "boolean":
			fits = true
		case "null":
		default:
			return false
		}
	}
	return fits
}
