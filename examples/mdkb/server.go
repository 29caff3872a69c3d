package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcpcall/jsonrpc"
)

const (
	modernRevision         = "2026-07-28"
	codeUnsupportedVersion = -32022
	maxBatch               = 50

	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"

	serverInfo = `{"name":"mdkb","version":"1.0.0"}`
	// offer is the members that initialize and server/discover have in common.
	offer        = `"capabilities":{"tools":{}},"instructions":"` + instructions + `"`
	instructions = "A read-only library of Markdown notes. List or search to find a note, " +
		"read its summary for the headings, then fetch only the section you need."
)

var (
	legacyRevisions = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}
	revisions       = append([]string{modernRevision}, legacyRevisions...)
)

// server keeps nothing between requests, so they may run concurrently and each
// may belong to either era.
type server struct {
	notes  library
	apiKey string
}

// request is a JSON-RPC request with its params taken apart.
type request struct {
	id, method   string
	params, meta jsonrpc.Object
	modern       bool
}

func newRequest(message jsonrpc.Message) request {
	params := jsonrpc.ParseObject(message.Params)
	meta := jsonrpc.ParseObject(params.Get("_meta"))
	hasModernMeta := meta.Get(metaVersion) != "" || meta.Get(metaCapabilities) != ""
	return request{
		id:     message.ID,
		method: message.Method,
		params: params,
		meta:   meta,
		modern: message.Method == "server/discover" || hasModernMeta,
	}
}

// answerFrame passes each request in frame to answer and returns the reply,
// which is empty if none is due. wellFormed is false if frame was refused whole.
func answerFrame(frame string, answer func(request) jsonrpc.Message) (reply string, wellFormed bool) {
	if err := jsonrpc.Validate(frame); err != nil {
		return refusal(jsonrpc.CodeParseError, err.Error()), false
	}
	messages, err := jsonrpc.Parse(frame)
	if err != nil || len(messages) > maxBatch {
		problem := fmt.Sprintf("expected a JSON-RPC message, or a batch of 1 to %d", maxBatch)
		return refusal(jsonrpc.CodeInvalidRequest, problem), false
	}
	var replies []string
	for _, message := range messages {
		if message.IsRequest() {
			replies = append(replies, answer(newRequest(message)).String())
		}
	}
	reply = strings.Join(replies, ",")
	if reply != "" && strings.HasPrefix(strings.TrimSpace(frame), "[") {
		reply = "[" + reply + "]" // 2025-03-26 requires batches
	}
	return reply, true
}

func (s server) answer(r request) jsonrpc.Message {
	if err := checkMeta(r); err != nil {
		return jsonrpc.Message{ID: r.id, Error: err}
	}
	result, err := s.dispatch(r)
	if err != nil || !r.modern {
		return jsonrpc.Message{ID: r.id, Result: result, Error: err}
	}
	members := jsonrpc.ParseObject(result)
	members.Set("resultType", `"complete"`)
	if r.method != "tools/call" { // the other answers are the same for every client
		members.Set("ttlMs", "3600000")
		members.Set("cacheScope", `"public"`)
	}
	members.Set("_meta", `{"io.modelcontextprotocol/serverInfo":`+serverInfo+`}`)
	return jsonrpc.Message{ID: r.id, Result: members.String()}
}

// checkMeta checks what a modern request carries in place of a handshake.
func checkMeta(r request) *jsonrpc.Error {
	version := stringOf(r.meta.Get(metaVersion))
	switch {
	case !r.modern:
		return nil
	case version != "" && !slices.Contains(revisions, version):
		return unsupportedVersion(version)
	case version == "" || jsonrpc.ParseObject(r.meta.Get(metaCapabilities)) == nil:
		const message = "params._meta needs " + metaVersion + " and " + metaCapabilities
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
	}
	return nil
}

func (s server) dispatch(r request) (string, *jsonrpc.Error) {
	switch {
	case r.method == "server/discover":
		return `{"supportedVersions":` + encode(revisions) + `,` + offer + `}`, nil
	case r.method == "initialize" && !r.modern:
		version := stringOf(r.params.Get("protocolVersion"))
		if !slices.Contains(legacyRevisions, version) {
			version = legacyRevisions[0] // a counter-offer, which the client may decline
		}
		return `{"protocolVersion":"` + version + `","serverInfo":` + serverInfo + `,` + offer + `}`, nil
	case r.method == "ping" && !r.modern:
		return `{}`, nil
	case r.method == "tools/list":
		return `{"tools":` + encode(tools) + `}`, nil
	case r.method == "tools/call":
		return s.callTool(stringOf(r.params.Get("name")), r.params.Get("arguments"))
	}
	return "", &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Method not found: " + label(r.method)}
}

func unsupportedVersion(version string) *jsonrpc.Error {
	data := `{"supported":` + encode(revisions) + `,"requested":` + jsonrpc.Quote(label(version)) + `}`
	return &jsonrpc.Error{Code: codeUnsupportedVersion, Message: "Unsupported protocol version", Data: data}
}

// refusal is the error response to something whose id could not be read.
func refusal(code int64, message string) string {
	return jsonrpc.Message{Error: &jsonrpc.Error{Code: code, Message: message}}.String()
}

// stringOf decodes a JSON string. Any other JSON text gives "".
func stringOf(text string) (decoded string) {
	_ = json.Unmarshal([]byte(text), &decoded)
	return decoded
}

// encode is json.Marshal without HTML escapes, which an agent would have to read.
func encode[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // cannot fail for this program's types
	return strings.TrimSpace(text.String())
}
