package sessiontest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"mcpcall/jsonrpc"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// messagesPath is where an HTTP+SSE client is told to post.
	messagesPath = "/messages"
)

// Handler follows a script over HTTP, at any path, for one client.
type Handler struct {
	server *server
	log    io.WriteCloser
	// standalone queues work for the standalone stream, which belongs to no request.
	standalone chan func(*response)

	mu          sync.Mutex // guards the fields below
	connections []string   // the client's addresses, in order of first use
	session     string
	sessions    int
	lastID      string // of the latest request, for the steps of a GET
}

// NewHandler returns a Handler for script. A malformed step panics.
func NewHandler(script string) (*Handler, error) {
	s, err := newServer(script)
	if err != nil {
		return nil, err
	}
	log, err := openRecord(s.recordHTTP)
	return &Handler{server: s, log: log, standalone: make(chan func(*response), 64)}, err
}

// Close ends the records, so that steps which are still running add nothing.
func (h *Handler) Close() {
	// Writes are not buffered, so a failure to close loses nothing.
	_ = h.log.Close()
	_ = h.server.log.Close()
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var message jsonrpc.Message
	if r.Method == http.MethodPost {
		message = must(jsonrpc.Parse(string(body)))[0]
	}
	about := h.recordRequest(r, message)
	reply := &response{
		handler: h,
		writer:  w,
		ended:   make(chan struct{}),
		modern:  revisionOf(message) != "",
	}
	go func() {
		h.server.run(h.server.stepsFor(r.Method), about, reply)
		if !reply.hasEnded() {
			h.serve(r, string(body), message, reply)
		}
	}()
	select {
	case <-reply.ended:
	case <-r.Context().Done():
		if !reply.hasEnded() && message.IsRequest() {
			fmt.Fprintln(h.log, "hung up on", message.Method)
		}
		reply.end()
	}
	if reply.dropped.Load() {
		panic(http.ErrAbortHandler)
	}
}

// recordRequest records a request, and returns what ${id} means to its method's steps.
func (h *Handler) recordRequest(r *http.Request, message jsonrpc.Message) jsonrpc.Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	if message.IsRequest() {
		h.lastID = message.ID
	}
	if !slices.Contains(h.connections, r.RemoteAddr) {
		h.connections = append(h.connections, r.RemoteAddr)
	}
	what := r.Method
	if what == http.MethodPost {
		what = cmp.Or(message.Method, "response")
	}
	connection := slices.Index(h.connections, r.RemoteAddr) + 1
	line := make([]byte, 0, 512)
	line = fmt.Appendf(line, "%s %s %s #%d", what, r.Proto, r.RequestURI, connection)
	header := r.Header.Clone()
	header.Set("Host", r.Host)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		line = fmt.Appendf(line, " [%s: %s]", name, strings.Join(header[name], ", "))
	}
	fmt.Fprintf(h.log, "%s\n", line)
	return jsonrpc.Message{ID: h.lastID}
}

// serve is what a correct and strict server does with a request.
func (h *Handler) serve(r *http.Request, frame string, message jsonrpc.Message, reply *response) {
	old := h.server.transport == oldSSE
	status, complaint := h.refusal(r, message)
	switch {
	case status != 0:
		reply.perform("status", fmt.Sprint(status, " ", complaint))
		return
	case r.Method == http.MethodDelete:
		reply.perform("status", "204")
		return
	case r.Method == http.MethodGet:
		if old && !reply.hasBegun() {
			reply.perform("bytes", "event: endpoint\ndata: "+messagesPath+"\n\n")
		}
		reply.serveStandalone()
		return
	case message.Method == "initialize" && h.server.sessions:
		reply.perform("header", sessionHeader+": "+h.newSession())
	}
	var to wire = reply
	if old {
		to = sseWire{reply}
	}
	answer := h.server.receive(frame, to)
	if answer != nil {
		answer()
	}
	if answer == nil || old {
		reply.perform("status", "202")
	} else if message.Method == "subscriptions/listen" {
		reply.serveStandalone()
	}
}

// refusal returns the status and body with which a strict server rejects a
// request, or 0 for a correct one.
func (h *Handler) refusal(r *http.Request, message jsonrpc.Message) (status int, body string) {
	old := h.server.transport == oldSSE
	isPost := r.Method == http.MethodPost
	switch {
	case old && isPost && r.URL.Path != messagesPath, !old && !isPost && !h.server.sessions:
		return http.StatusMethodNotAllowed, ""
	case isPost && r.Header.Get("Content-Type") != "application/json":
		return http.StatusUnsupportedMediaType, ""
	case old:
		return 0, ""
	}
	return h.streamableRefusal(r, message)
}

// streamableRefusal checks the headers that Streamable HTTP requires.
func (h *Handler) streamableRefusal(r *http.Request, message jsonrpc.Message) (status int, body string) {
	accept := r.Header.Get("Accept")
	lacksEvents := r.Method != http.MethodDelete && !strings.Contains(accept, "text/event-stream")
	lacksJSON := r.Method == http.MethodPost && !strings.Contains(accept, "application/json")
	if lacksEvents || lacksJSON {
		return http.StatusNotAcceptable, ""
	}

	revision := revisionOf(message)
	version := r.Header.Get("MCP-Protocol-Version")
	mirrorsBody := version == revision && r.Header.Get("Mcp-Method") == message.Method
	if revision != "" && !mirrorsBody {
		mismatch := &jsonrpc.Error{Code: codeHeaderMismatch, Message: "Header mismatch"}
		return http.StatusBadRequest, jsonrpc.Message{ID: message.ID, Error: mismatch}.String()
	}

	afterHandshake := message.Method != "initialize" && revision == ""
	wantSession := ""
	if afterHandshake {
		wantSession = h.currentSession()
	}
	switch {
	case r.Header.Get(sessionHeader) != wantSession:
		return http.StatusBadRequest, "wrong " + sessionHeader
	case afterHandshake && version == "":
		return http.StatusBadRequest, "no MCP-Protocol-Version"
	}
	return 0, ""
}

func (h *Handler) currentSession() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.session
}

func (h *Handler) newSession() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sessions++
	h.session = fmt.Sprintf("session%d-0123456789abcdef", h.sessions)
	return h.session
}

// modernStatus is the status that the modern era gives an answer.
func modernStatus(answer string) int {
	switch gjson.Get(answer, "error.code").Int() {
	case jsonrpc.CodeMethodNotFound:
		return http.StatusNotFound
	case codeHeaderMismatch, codeCapabilityMissing, codeUnsupportedVersion:
		return http.StatusBadRequest
	}
	return http.StatusOK
}

// sseWire is the wire of a message over HTTP+SSE. Its POST has only a status
// to give, and everything else goes to the one stream.
type sseWire struct{ post *response }

func (w sseWire) send(message string) { w.perform("write", message) }

func (w sseWire) hasEnded() bool { return w.post.hasEnded() }

func (w sseWire) perform(action, text string) {
	if action == "status" || action == "header" {
		w.post.perform(action, text)
		return
	}
	w.post.perform("status", "202")
	if w.post.sentStatus() == http.StatusAccepted {
		w.post.handler.standalone <- func(stream *response) { stream.perform(action, text) }
	}
}
